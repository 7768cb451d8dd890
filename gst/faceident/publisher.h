/* Publishes one camera's events and status over a connection that a thread of its own keeps up.
 * Any thread may call, and only gst_fi_publisher_close() ever waits. */
#pragma once

#include "broker.h"

G_BEGIN_DECLS

typedef struct _GstFiPublisher GstFiPublisher;

typedef struct {
  gboolean connected;
  gboolean idle; /* Nothing waits to be published. */
  guint64 n_published, n_dropped;
} GstFiPublisherState;

/* Publishes to @prefix/event and @prefix/status. Events older than @max_age_us are dropped. */
GstFiPublisher *gst_fi_publisher_new (GstFiBroker *broker, const gchar *prefix, gint64 max_age_us);

/* Gives the last events and `offline` a moment to leave. Frees @self, and returns
 * its last state, in which whatever is left counts as dropped. */
GstFiPublisherState gst_fi_publisher_close (GstFiPublisher *self);

/* Says that the camera has sent a frame, as an event does too. Until then it is not `online`. */
void gst_fi_publisher_set_online (GstFiPublisher *self);

void gst_fi_publisher_send (GstFiPublisher *self, const gchar *json);

GstFiPublisherState gst_fi_publisher_get_state (GstFiPublisher *self);

/* Takes the reason why the broker cannot be reached, given once for each outage; or NULL. */
gchar *gst_fi_publisher_pop_warning (GstFiPublisher *self);

G_END_DECLS
