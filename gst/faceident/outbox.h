/* Events that wait for a broker: a bounded queue that drops what has gone stale, and counts. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define GST_FI_OUTBOX_CAPACITY 1000

/* Zeroed to begin with, but for @max_age_us. The caller does the locking. */
typedef struct {
  gint64 max_age_us;
  GQueue waiting;
  gpointer taken; /* Sent, and not yet acknowledged. */
  guint64 n_published, n_dropped;
} GstFiOutbox;

/* Copies @text. If the outbox is full, its oldest event is dropped. */
void gst_fi_outbox_add (GstFiOutbox *self, const gchar *text);

/* Drops the waiting events that are too old. */
void gst_fi_outbox_expire (GstFiOutbox *self);

/* Takes the oldest fresh event, which stays valid until it is settled. Returns NULL if there is
 * none, or if the last is not settled yet. */
const gchar *gst_fi_outbox_take (GstFiOutbox *self);

/* Counts the event taken, if there is one, as published; or else puts it back. */
void gst_fi_outbox_settle (GstFiOutbox *self, gboolean published);

gboolean gst_fi_outbox_is_empty (const GstFiOutbox *self);

/* Frees every event. */
void gst_fi_outbox_clear (GstFiOutbox *self);

G_END_DECLS
