#include "serve/exchange.h"

#include <unistd.h>

#include "serve/api.h"
#include "serve/download.h"
#include "serve/guard.h"
#include "serve/hangup.h"
#include "serve/routes.h"

#define MAX_PHOTO_BYTES 50000000
#define MAX_JSON_BYTES 1000000
#define EXCHANGE_KEY "faceident-exchange"

#define POLICY "frame-ancestors 'none'; base-uri 'none'; form-action 'self'; "
#define PAGE_POLICY POLICY "default-src 'self'; img-src 'self' data:"
#define LOGIN_POLICY POLICY "default-src 'none'; style-src 'unsafe-inline'; img-src data:"

static const gchar *const common_headers[][2] = {
  /* So that an erased face does not live on in a browser. */
  { "Cache-Control", "no-store" },
  /* libsoup 3.2 never frees a kept connection that the client has closed. */
  { "Connection", "close" },
  { "Content-Security-Policy", PAGE_POLICY },
  { "Cross-Origin-Resource-Policy", "same-origin" },
  { "Referrer-Policy", "same-origin" },
  { "X-Content-Type-Options", "nosniff" },
};

/* Belongs to its message. */
typedef struct {
  ServeRequest request;
  const ServeRoute *route;
  GError *error;
  gboolean finished; /* The client has gone, or the server is closing. */
} Exchange;

static void
free_exchange (gpointer data)
{
  Exchange *self = data;
  ServeRequest *request = &self->request;

  g_free (request->item);
  g_clear_pointer (&request->query, g_hash_table_unref);
  g_clear_pointer (&request->body, g_bytes_unref);
  g_clear_pointer (&request->json, json_object_unref);
  g_free (request->reply_type);
  g_clear_pointer (&request->reply, g_bytes_unref);
  if (request->reply_fd >= 0)
    close (request->reply_fd);
  g_clear_error (&self->error);
  g_free (self);
}

static guint
choose_status (const GError *error)
{
  if (error->domain == SERVE_HTTP_ERROR)
    return error->code;

  switch (error->domain == FI_ERROR ? error->code : -1) {
    case FI_ERROR_PARAMS:
    case FI_ERROR_LIMIT:
    case FI_ERROR_NAME:
      return SOUP_STATUS_BAD_REQUEST;
    case FI_ERROR_NOT_FOUND:
      return SOUP_STATUS_NOT_FOUND;
    case FI_ERROR_READ_ONLY:
      return SOUP_STATUS_CONFLICT;
    case FI_ERROR_PHOTO:
    case FI_ERROR_NO_FACE:
    case FI_ERROR_AMBIGUOUS:
      return SOUP_STATUS_UNPROCESSABLE_ENTITY;
    default:
      return SOUP_STATUS_INTERNAL_SERVER_ERROR;
  }
}

static void
set_header (Exchange *self, const gchar *name, const gchar *value)
{
  soup_message_headers_replace (
      soup_server_message_get_response_headers (self->request.message), name, value);
}

static void
respond (Exchange *self)
{
  ServeRequest *request = &self->request;
  SoupServerMessage *message = request->message;
  guint status = self->error ? choose_status (self->error)
      : request->reply       ? SOUP_STATUS_OK
                             : SOUP_STATUS_NO_CONTENT;

  if (self->error && !request->reply) {
    g_autoptr (JsonObject) object = json_object_new ();

    cli_json_set_text (object, "error", self->error->message);
    serve_request_reply_json (request, object);
  }
  if (request->reply_type)
    set_header (self, "Content-Type", request->reply_type);

  if (request->reply_fd >= 0) {
    serve_download_start (message, g_steal_fd (&request->reply_fd));
  } else if (self->error || !soup_server_message_get_status (message)) {
    soup_server_message_set_status (
        message, status, status == SERVE_STATUS_TOO_MANY_REQUESTS ? "Too Many Requests" : NULL);
    if (request->reply)
      soup_message_body_append_bytes (
          soup_server_message_get_response_body (message), request->reply);
  }
  /* libsoup would apply it again, and to any number of ranges. */
  soup_message_headers_remove (soup_server_message_get_request_headers (message), "Range");
}

static gboolean
obey_guard (Exchange *self, guint verdict)
{
  const gchar *path = g_uri_get_path (soup_server_message_get_uri (self->request.message));

  if (verdict == SOUP_STATUS_OK)
    return TRUE;
  if (verdict == SOUP_STATUS_SEE_OTHER) {
    set_header (self, "Location", "./");
    return serve_fail (&self->error, verdict, "logged in; the page is at /");
  }
  if (verdict == SOUP_STATUS_FORBIDDEN)
    return serve_fail (&self->error, verdict, "another site's page may not use the cookie");

  if (g_str_equal (path, "/")) {
    set_header (self, "Content-Security-Policy", LOGIN_POLICY);
    serve_reply_with_resource (&self->request, "login.html", NULL);
  }
  if (verdict == SOUP_STATUS_UNAUTHORIZED) {
    set_header (self, "WWW-Authenticate", "Bearer");
    return serve_fail (&self->error, verdict, "the token is missing or wrong");
  }
  set_header (self, "Retry-After", "60");
  return serve_fail (&self->error, verdict, "too many wrong tokens came from this address");
}

static gboolean
find_route (Exchange *self)
{
  ServeRequest *request = &self->request;
  GUri *uri = soup_server_message_get_uri (request->message);
  g_autoptr (GString) allowed = g_string_new (NULL);

  self->route = serve_route_find (soup_server_message_get_method (request->message),
      g_uri_get_path (uri), &request->item, allowed, &self->error);
  if (!self->route) {
    if (allowed->len)
      set_header (self, "Allow", allowed->str);
    return FALSE;
  }
  request->query = serve_route_parse_query (self->route, g_uri_get_query (uri), &self->error);
  return request->query != NULL;
}

static gboolean
check_size (Exchange *self, goffset size)
{
  goffset most = self->route->body == SERVE_BODY_PHOTO ? MAX_PHOTO_BYTES : MAX_JSON_BYTES;

  return size <= most ||
      serve_fail (&self->error, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE,
          "the limit for this request is %d MB", (gint) (most / 1000000));
}

static void
on_chunk (SoupServerMessage *message, GBytes *chunk, Exchange *self)
{
  if (!self->error && !check_size (self, soup_server_message_get_request_body (message)->length)) {
    respond (self);
    serve_hang_up (message);
  }
}

static void
on_finished (Exchange *self)
{
  self->finished = TRUE;
}

void
serve_exchange_begin (ServeService *service, SoupServerMessage *message, guint verdict)
{
  SoupMessageHeaders *headers = soup_server_message_get_request_headers (message);
  goffset size = soup_message_headers_get_content_length (headers);
  Exchange *self = g_new0 (Exchange, 1);

  self->request = (ServeRequest){ service, service->stores, message, .reply_fd = -1 };
  g_object_set_data_full (G_OBJECT (message), EXCHANGE_KEY, self, free_exchange);
  for (gsize i = 0; i < G_N_ELEMENTS (common_headers); i++)
    set_header (self, common_headers[i][0], common_headers[i][1]);

  if (obey_guard (self, verdict) && find_route (self) && check_size (self, size)) {
    g_signal_connect (message, "got-chunk", G_CALLBACK (on_chunk), self);
    g_signal_connect_swapped (message, "finished", G_CALLBACK (on_finished), self);
    g_signal_connect_swapped (message, "disconnected", G_CALLBACK (on_finished), self);
    return;
  }
  respond (self);
  if (size != 0 || soup_message_headers_get_encoding (headers) == SOUP_ENCODING_CHUNKED)
    serve_hang_up (message);
}

static void
handle (gpointer data)
{
  Exchange *self = data;
  ServeRequest *request = &self->request;

  if (self->route->body == SERVE_BODY_JSON)
    request->json = serve_json_parse (
        g_bytes_get_data (request->body, NULL), g_bytes_get_size (request->body), &self->error);
  if (!self->error)
    self->route->handler (request, &self->error);
  if (self->error)
    g_clear_pointer (&request->reply, g_bytes_unref);
}

static void
resume (gpointer data)
{
  Exchange *self = data;

  if (!self->finished) {
    respond (self);
    soup_server_message_unpause (self->request.message);
  }
  g_object_unref (self->request.message);
}

void
serve_exchange_answer (SoupServerMessage *message)
{
  Exchange *self = g_object_get_data (G_OBJECT (message), EXCHANGE_KEY);

  self->request.body = soup_message_body_flatten (soup_server_message_get_request_body (message));
  if (self->route->lane == SERVE_LANE_MAIN) {
    handle (self);
    respond (self);
    return;
  }
  soup_server_message_pause (g_object_ref (message));
  serve_stores_run (self->request.service->stores, self->route->lane, handle, resume, self);
}
