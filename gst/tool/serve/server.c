#include "serve/server.h"

#include <stdio.h>

#include "cli/cli.h"
#include "serve/acceptor.h"
#include "serve/exchange.h"
#include "serve/guard.h"

struct _ServeServer {
  ServeService *service;
  SoupServer *soup;
  ServeAcceptor *acceptor;
  gboolean has_tls;
  ServeGuard *guard;
};

static void
on_headers (SoupServerMessage *message, ServeServer *self)
{
  serve_exchange_begin (
      self->service, message, serve_guard_judge (self->guard, message, self->has_tls));
}

/* A handler would not hear of the requests that libsoup answers itself, or of their bodies. */
static void
on_request_started (SoupServer *soup, SoupServerMessage *message, ServeServer *self)
{
  g_signal_connect (message, "got-headers", G_CALLBACK (on_headers), self);
}

static void
on_request (SoupServer *soup, SoupServerMessage *message, const gchar *path, GHashTable *query,
    gpointer unused)
{
  serve_exchange_answer (message);
}

static GInetAddress *
get_address (ServeServer *self)
{
  return g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (self->service->config->address));
}

static void
print_address (ServeServer *self, const gchar *new_token)
{
  g_autofree gchar *host = g_inet_address_get_is_any (get_address (self))
      ? g_strdup (g_get_host_name ())
      : g_inet_address_to_string (get_address (self));
  g_autofree gchar *link = g_uri_join (G_URI_FLAGS_NONE, self->has_tls ? "https" : "http", NULL,
      host, serve_acceptor_get_port (self->acceptor), "/", NULL, NULL);

  if (new_token)
    printf ("Open this link to log in, and keep it to yourself: %s?token=%s\n", link, new_token);
  else
    printf ("The page is at %s and its token is in %s\n", link,
        gst_structure_get_string (self->service->config->service, "token-file"));
  fflush (stdout);
}

static gboolean
load_certificate (ServeServer *self, GTlsCertificate **certificate, GError **error)
{
  const GstStructure *keys = self->service->config->service;
  const gchar *path = gst_structure_get_string (keys, "tls-certificate");
  const gchar *key = gst_structure_get_string (keys, "tls-key");

  *certificate = path ? g_tls_certificate_new_from_files (path, key ? key : path, error) : NULL;
  g_prefix_error (error, "tls-certificate or tls-key: ");
  return !path || *certificate;
}

/* Takes @guard. */
static void
set_guard (ServeServer *self, ServeGuard *guard)
{
  if (self->guard && !serve_guard_has_same_token (self->guard, guard))
    serve_feed_drop_all (self->service->feed);
  g_clear_pointer (&self->guard, serve_guard_free);
  self->guard = guard;
}

static gboolean
load_token (ServeServer *self, GError **error)
{
  g_autofree gchar *new_token = NULL;
  ServeGuard *guard = serve_guard_new (
      gst_structure_get_string (self->service->config->service, "token-file"), &new_token, error);

  if (guard && (new_token || !self->guard))
    print_address (self, new_token);
  if (guard)
    set_guard (self, guard);
  return guard != NULL;
}

gboolean
serve_server_reload (ServeServer *self, GError **error)
{
  g_autoptr (GTlsCertificate) certificate = NULL;

  if (!load_certificate (self, &certificate, error) || !load_token (self, error))
    return FALSE;
  serve_acceptor_set_certificate (self->acceptor, certificate);
  return TRUE;
}

ServeServer *
serve_server_new (ServeService *service, GError **error)
{
  g_autoptr (ServeServer) self = g_new0 (ServeServer, 1);

  self->service = service;
  self->has_tls = gst_structure_has_field (service->config->service, "tls-certificate");
  self->soup = soup_server_new ("raw-paths", TRUE, NULL);
  g_signal_connect (self->soup, "request-started", G_CALLBACK (on_request_started), self);
  soup_server_add_handler (self->soup, NULL, on_request, NULL, NULL);

  self->acceptor = serve_acceptor_new (self->soup, service->config->address, error);
  g_prefix_error (error, "listen: ");
  /* The token is last, so that the start which makes it is one that prints its link. */
  if (!self->acceptor || !serve_server_reload (self, error))
    return NULL;
  if (!self->has_tls && !g_inet_address_get_is_loopback (get_address (self)))
    cli_message ("without tls-certificate, the token and the faces cross the network unencrypted");
  return g_steal_pointer (&self);
}

void
serve_server_free (ServeServer *self)
{
  g_clear_pointer (&self->acceptor, serve_acceptor_free);
  soup_server_disconnect (self->soup);
  g_object_unref (self->soup);
  g_clear_pointer (&self->guard, serve_guard_free);
  g_free (self);
}
