/* Live events, sent to each listener as server-sent events. For the main thread. */
#pragma once

#include <libsoup/soup.h>

G_BEGIN_DECLS

typedef struct _ServeFeed ServeFeed;

ServeFeed *serve_feed_new (void);
void serve_feed_free (ServeFeed *self);

/* Makes the response to @message a stream of the events from now on. */
void serve_feed_add (ServeFeed *self, SoupServerMessage *message);

/* @json is one line. A listener who has fallen far behind is dropped. */
void serve_feed_send (ServeFeed *self, const gchar *kind, const gchar *json);

void serve_feed_drop_all (ServeFeed *self);

G_END_DECLS
