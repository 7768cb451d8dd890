#include "serve/hangup.h"

/* Closing a socket with unread bytes resets it, and the client would never see the response. So
 * what it sends is thrown away until it has heard, or for this long. */
#define LINGER_S 5
#define CHUNK_BYTES 65536

typedef struct {
  GIOStream *stream;
  GString *response;
  GCancellable *cancellable;
  guint timer;
  guint8 chunk[CHUNK_BYTES];
} Farewell;

static gboolean
give_up (gpointer data)
{
  Farewell *self = data;

  self->timer = 0;
  g_cancellable_cancel (self->cancellable);
  return G_SOURCE_REMOVE;
}

static void
finish (Farewell *self)
{
  g_clear_handle_id (&self->timer, g_source_remove);
  g_io_stream_close_async (self->stream, G_PRIORITY_DEFAULT, NULL, NULL, NULL);
  g_object_unref (self->stream);
  g_object_unref (self->cancellable);
  g_string_free (self->response, TRUE);
  g_free (self);
}

static void discard (Farewell *self);

static void
on_read (GObject *input, GAsyncResult *result, gpointer self)
{
  if (g_input_stream_read_finish (G_INPUT_STREAM (input), result, NULL) > 0)
    discard (self);
  else
    finish (self);
}

static void
discard (Farewell *self)
{
  g_input_stream_read_async (g_io_stream_get_input_stream (self->stream), self->chunk, CHUNK_BYTES,
      G_PRIORITY_LOW, self->cancellable, on_read, self);
}

static void
on_written (GObject *output, GAsyncResult *result, gpointer self)
{
  if (g_output_stream_write_all_finish (G_OUTPUT_STREAM (output), result, NULL, NULL))
    discard (self);
  else
    finish (self);
}

static void
append_header (const gchar *name, const gchar *value, gpointer text)
{
  g_string_append_printf (text, "%s: %s\r\n", name, value);
}

static GString *
format_response (SoupServerMessage *message)
{
  SoupMessageHeaders *headers = soup_server_message_get_response_headers (message);
  g_autoptr (GBytes) body =
      soup_message_body_flatten (soup_server_message_get_response_body (message));
  GString *text = g_string_new (NULL);

  soup_message_headers_set_content_length (headers, g_bytes_get_size (body));
  g_string_printf (text, "HTTP/1.1 %u %s\r\n", soup_server_message_get_status (message),
      soup_server_message_get_reason_phrase (message));
  soup_message_headers_foreach (headers, append_header, text);
  g_string_append (text, "\r\n");
  return g_string_append_len (text, g_bytes_get_data (body, NULL), g_bytes_get_size (body));
}

static gboolean
take_connection (gpointer message)
{
  Farewell *self = g_new (Farewell, 1);

  self->response = format_response (message);
  self->stream = soup_server_message_steal_connection (message);
  self->cancellable = g_cancellable_new ();
  self->timer = g_timeout_add_seconds (LINGER_S, give_up, self);
  g_output_stream_write_all_async (g_io_stream_get_output_stream (self->stream),
      self->response->str, self->response->len, G_PRIORITY_DEFAULT, self->cancellable, on_written,
      self);
  return G_SOURCE_REMOVE;
}

void
serve_hang_up (SoupServerMessage *message)
{
  /* The connection cannot be taken from within libsoup's own reading of it. */
  soup_server_message_pause (message);
  g_idle_add_full (G_PRIORITY_HIGH, take_connection, g_object_ref (message), g_object_unref);
}
