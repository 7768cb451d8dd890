/* When a frame was captured, whether it is late, and whether it follows on from the last. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "faceident.h"

G_BEGIN_DECLS

typedef struct {
  GstClockTime time; /* In the stream, or GST_CLOCK_TIME_NONE. */
  GstClockTime duration;
  gint64 captured_us; /* By the wall clock; 0 unless the source is live. */
} GstFiMoment;

/* For the streaming thread. */
typedef struct {
  GstFiMoment frame, previous;
  gboolean late;   /* The source is live, and the frame is behind the clock. */
  gboolean broken; /* The frame does not follow on from the previous one. */

  /*< private >*/
  gboolean has_latency, live;
  GstClockTime upstream_latency;
} GstFiTiming;

void gst_fi_timing_reset (GstFiTiming *self);

/* Has the next frame ask upstream again whether it is live, and with what latency. */
void gst_fi_timing_forget_latency (GstFiTiming *self);

/* Moves on to @buffer, which @element has just been given. @pipeline_latency is that of the last
 * latency event, or 0. */
void gst_fi_timing_advance (
    GstFiTiming *self, GstBaseTransform *element, GstBuffer *buffer, GstClockTime pipeline_latency);

/* The wall clock in ISO 8601 at the capture of the recent frame at @time; NULL for a file. */
gchar *gst_fi_timing_format_capture (const GstFiTiming *self, GstClockTime time);

G_END_DECLS
