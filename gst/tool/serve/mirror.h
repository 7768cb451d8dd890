/* Keeps a broker's retained messages equal to a table, over a connection that a thread of its own
 * keeps up. What the broker lost is sent again, and what it should not have is cleared, however
 * long either side was away. Any thread may call. */
#pragma once

#include "faceident/broker.h"

G_BEGIN_DECLS

typedef struct _ServeMirror ServeMirror;

/* Hears each message on the topics followed, from the mirror's thread. Returns whether the topic is
 * the mirror's to clear, if the broker has retained this and the table lacks it. */
typedef gboolean (*ServeMirrorFunc) (const gchar *topic, const gchar *payload, gpointer data);

/* Follows the topics that match @filters, which end with NULL. */
ServeMirror *serve_mirror_new (
    GstFiBroker *broker, const gchar *const *filters, ServeMirrorFunc hear, gpointer data);

/* Gives the last changes a moment to leave. @hear is not called once this has returned. */
void serve_mirror_free (ServeMirror *self);

/* Sets what @topic retains; NULL for nothing. */
void serve_mirror_set (ServeMirror *self, const gchar *topic, const gchar *payload);

/* Likewise for what the broker has already, from someone else. */
void serve_mirror_adopt (ServeMirror *self, const gchar *topic, const gchar *payload);

/* Sends @payload once, unretained, after the changes so far. It is dropped if the broker is away,
 * so that it never arrives stale. */
void serve_mirror_send (ServeMirror *self, const gchar *topic, GBytes *payload);

G_END_DECLS
