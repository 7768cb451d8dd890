#include "serve/acceptor.h"

#include <gio/gnetworking.h>

#define BACKLOG 1024
/* Past this the oldest is closed, which leaves the cameras their descriptors and lets a newcomer
 * in.
 */
#define MAX_CONNECTIONS 256
/* A connection that keeps a read or a write waiting for this long is closed. */
#define IDLE_S 60
/* Closing TLS writes, and blocks. So the kernel must be first to give up on a client that has
 * stopped reading, as a paused player does. */
#define UNREAD_MS (IDLE_S * 1000 / 2)

struct _ServeAcceptor {
  SoupServer *soup;
  GSocketService *service;
  guint16 port;
  GTlsCertificate *certificate;
  GPtrArray *sockets; /* A GWeakRef to each, the oldest first. */
};

static void
free_weak_ref (gpointer ref)
{
  g_weak_ref_clear (ref);
  g_free (ref);
}

static void
keep_newest (ServeAcceptor *self, guint n_kept)
{
  for (guint i = self->sockets->len, n_open = 0; i-- > 0;) {
    g_autoptr (GSocket) socket = g_weak_ref_get (self->sockets->pdata[i]);
    gboolean is_open = socket && !g_socket_is_closed (socket);

    if (is_open && ++n_open <= n_kept)
      continue;
    if (is_open)
      g_socket_shutdown (socket, TRUE, TRUE, NULL);
    g_ptr_array_remove_index (self->sockets, i);
  }
}

static gboolean
on_incoming (
    GSocketService *service, GSocketConnection *connection, GObject *unused, ServeAcceptor *self)
{
  GSocket *socket = g_socket_connection_get_socket (connection);
  g_autoptr (GSocketAddress) local = g_socket_get_local_address (socket, NULL);
  g_autoptr (GSocketAddress) remote = g_socket_get_remote_address (socket, NULL);
  g_autoptr (GIOStream) stream = self->certificate
      ? g_tls_server_connection_new (G_IO_STREAM (connection), self->certificate, NULL)
      : g_object_ref (G_IO_STREAM (connection));

  if (!local || !remote || !stream)
    return TRUE;

  GWeakRef *ref = g_new (GWeakRef, 1);
  g_weak_ref_init (ref, socket);
  keep_newest (self, MAX_CONNECTIONS - 1);
  g_ptr_array_add (self->sockets, ref);
  g_socket_set_timeout (socket, IDLE_S);
  g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
  g_socket_set_option (socket, IPPROTO_TCP, TCP_USER_TIMEOUT, UNREAD_MS, NULL);
  soup_server_accept_iostream (self->soup, stream, local, remote, NULL);
  return TRUE;
}

ServeAcceptor *
serve_acceptor_new (SoupServer *soup, GSocketAddress *address, GError **error)
{
  g_autoptr (GSocketService) service =
      g_object_new (G_TYPE_SOCKET_SERVICE, "listen-backlog", BACKLOG, NULL);
  g_autoptr (GSocketAddress) bound = NULL;

  if (!g_socket_listener_add_address (G_SOCKET_LISTENER (service), address, G_SOCKET_TYPE_STREAM,
          G_SOCKET_PROTOCOL_TCP, NULL, &bound, error))
    return NULL;

  ServeAcceptor *self = g_new (ServeAcceptor, 1);
  *self = (ServeAcceptor){
    .soup = soup,
    .service = g_steal_pointer (&service),
    .port = g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound)),
    .sockets = g_ptr_array_new_with_free_func (free_weak_ref),
  };
  g_signal_connect (self->service, "incoming", G_CALLBACK (on_incoming), self);
  return self;
}

void
serve_acceptor_free (ServeAcceptor *self)
{
  g_signal_handlers_disconnect_by_data (self->service, self);
  g_socket_service_stop (self->service);
  g_object_unref (self->service);
  keep_newest (self, 0);
  g_clear_object (&self->certificate);
  g_ptr_array_unref (self->sockets);
  g_free (self);
}

guint16
serve_acceptor_get_port (const ServeAcceptor *self)
{
  return self->port;
}

void
serve_acceptor_set_certificate (ServeAcceptor *self, GTlsCertificate *certificate)
{
  g_set_object (&self->certificate, certificate);
}
