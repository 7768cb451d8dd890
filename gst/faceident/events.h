/* Announces the analyzer's events: on the bus, as a signal, and to the listeners downstream. */
#pragma once

#include "timing.h"

G_BEGIN_DECLS

typedef struct _GstFiEvents GstFiEvents; /* One thread at a time. */

/* @element must outlive the result. @signal takes a GstStructure. */
GstFiEvents *gst_fi_events_new (GstBaseTransform *element, guint signal);
void gst_fi_events_free (GstFiEvents *self);

/* Call with no lock held, since applications' handlers run inside. */
void gst_fi_events_announce (
    GstFiEvents *self, const FiResult *result, const gchar *source, const GstFiTiming *timing);

G_END_DECLS
