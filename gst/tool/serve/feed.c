#include "serve/feed.h"

/* Only a write finds out that a listener has gone, and proxies close a silent stream. */
#define KEEP_ALIVE_S 15
#define MAX_UNSENT_EVENTS 2000

struct _ServeFeed {
  GList *listeners;
  guint timer;
};

typedef struct {
  ServeFeed *feed;
  SoupServerMessage *message;
  guint n_unsent;
} Listener;

static void
forget (Listener *listener)
{
  listener->feed->listeners = g_list_remove (listener->feed->listeners, listener);
  g_signal_handlers_disconnect_by_data (listener->message, listener);
  g_object_unref (listener->message);
  g_free (listener);
}

static void
note_sent (Listener *listener)
{
  listener->n_unsent--;
}

static void
drop (Listener *listener)
{
  soup_message_body_complete (soup_server_message_get_response_body (listener->message));
  soup_server_message_unpause (listener->message);
  forget (listener);
}

static void
send_text (gpointer data, gpointer text)
{
  Listener *listener = data;

  if (++listener->n_unsent > MAX_UNSENT_EVENTS) {
    drop (listener);
    return;
  }
  soup_message_body_append (soup_server_message_get_response_body (listener->message),
      SOUP_MEMORY_COPY, text, strlen (text));
  soup_server_message_unpause (listener->message);
}

static gboolean
keep_alive (gpointer data)
{
  g_list_foreach (((ServeFeed *) data)->listeners, send_text, ":\n\n");
  return G_SOURCE_CONTINUE;
}

ServeFeed *
serve_feed_new (void)
{
  ServeFeed *self = g_new0 (ServeFeed, 1);

  self->timer = g_timeout_add_seconds (KEEP_ALIVE_S, keep_alive, self);
  return self;
}

void
serve_feed_free (ServeFeed *self)
{
  serve_feed_drop_all (self);
  g_source_remove (self->timer);
  g_free (self);
}

void
serve_feed_add (ServeFeed *self, SoupServerMessage *message)
{
  SoupMessageHeaders *headers = soup_server_message_get_response_headers (message);
  SoupMessageBody *body = soup_server_message_get_response_body (message);
  const gchar *greeting = "retry: 2000\n\n";
  Listener *listener = g_new (Listener, 1);

  *listener = (Listener){ self, g_object_ref (message), 1 };
  self->listeners = g_list_prepend (self->listeners, listener);
  g_signal_connect_swapped (message, "wrote-chunk", G_CALLBACK (note_sent), listener);
  g_signal_connect_swapped (message, "finished", G_CALLBACK (forget), listener);
  g_signal_connect_swapped (message, "disconnected", G_CALLBACK (forget), listener);

  soup_server_message_set_status (message, SOUP_STATUS_OK, NULL);
  soup_message_headers_set_encoding (headers, SOUP_ENCODING_CHUNKED);
  soup_message_headers_set_content_type (headers, "text/event-stream", NULL);
  soup_message_headers_replace (headers, "X-Accel-Buffering", "no");
  soup_message_body_set_accumulate (body, FALSE);
  soup_message_body_append (body, SOUP_MEMORY_STATIC, greeting, strlen (greeting));
}

void
serve_feed_send (ServeFeed *self, const gchar *kind, const gchar *json)
{
  g_autofree gchar *text = g_strdup_printf ("event: %s\ndata: %s\n\n", kind, json);

  g_list_foreach (self->listeners, send_text, text);
}

void
serve_feed_drop_all (ServeFeed *self)
{
  while (self->listeners)
    drop (self->listeners->data);
}
