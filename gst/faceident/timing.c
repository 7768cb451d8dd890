#include "timing.h"

#include "filter.h"

/* Decoding, converting and the scheduler take time that no element declares as latency. */
#define LATENESS_ALLOWED (40 * GST_MSECOND)

/* The longest run of dropped frames that tracks are followed across. */
#define MAX_DROPPED_TIME GST_SECOND

void
gst_fi_timing_reset (GstFiTiming *self)
{
  *self = (GstFiTiming){ .frame.time = GST_CLOCK_TIME_NONE, .previous.time = GST_CLOCK_TIME_NONE };
}

void
gst_fi_timing_forget_latency (GstFiTiming *self)
{
  self->has_latency = FALSE;
}

static void
query_latency (GstFiTiming *self, GstBaseTransform *element)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();

  self->has_latency = gst_pad_peer_query (element->sinkpad, query);
  if (self->has_latency)
    gst_query_parse_latency (query, &self->live, &self->upstream_latency, NULL);
}

/* How long ago @buffer was captured, by the pipeline's clock; 0 if that cannot be told. Sinks that
 * show nothing send no QoS events, so those will not do. */
static GstClockTimeDiff
measure_age (GstBaseTransform *element, GstBuffer *buffer)
{
  if (element->segment.format != GST_FORMAT_TIME)
    return 0;

  GstClockTime now = gst_element_get_current_running_time (GST_ELEMENT (element));
  GstClockTime captured =
      gst_segment_to_running_time (&element->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));

  return GST_CLOCK_TIME_IS_VALID (now) && GST_CLOCK_TIME_IS_VALID (captured)
      ? GST_CLOCK_DIFF (captured, now)
      : 0;
}

/* Leaky queues and hurried decoders flag a discontinuity after each frame that they drop. The
 * people in the picture are still the same. */
static gboolean
follows_dropped_frames (const GstFiTiming *self)
{
  const GstFiMoment *previous = &self->previous;

  if (!GST_CLOCK_TIME_IS_VALID (previous->time) || !GST_CLOCK_TIME_IS_VALID (self->frame.time))
    return FALSE;

  GstClockTimeDiff step = GST_CLOCK_DIFF (previous->time, self->frame.time);
  return step > (GstClockTimeDiff) previous->duration * 3 / 2 && step <= MAX_DROPPED_TIME;
}

void
gst_fi_timing_advance (
    GstFiTiming *self, GstBaseTransform *element, GstBuffer *buffer, GstClockTime pipeline_latency)
{
  if (!self->has_latency)
    query_latency (self, element);

  GstClockTimeDiff age = self->live ? measure_age (element, buffer) : 0;

  self->previous = self->frame;
  self->frame = (GstFiMoment){
    .time = gst_fi_stream_time (element, buffer),
    .duration = GST_BUFFER_DURATION_IS_VALID (buffer) ? GST_BUFFER_DURATION (buffer) : 0,
    .captured_us = self->live ? g_get_real_time () - age / GST_USECOND : 0,
  };
  self->late =
      age - LATENESS_ALLOWED > (GstClockTimeDiff) MAX (self->upstream_latency, pipeline_latency);
  /* Played backwards, every group of pictures begins with a discontinuity. */
  self->broken =
      GST_BUFFER_IS_DISCONT (buffer) && element->segment.rate > 0 && !follows_dropped_frames (self);
}

gchar *
gst_fi_timing_format_capture (const GstFiTiming *self, GstClockTime time)
{
  /* An earlier time is counted from the previous frame, as the timestamps may just have jumped. */
  const GstFiMoment *near =
      time == self->frame.time || !self->previous.captured_us ? &self->frame : &self->previous;
  gint64 us = near->captured_us;

  if (!us)
    return NULL;
  if (GST_CLOCK_TIME_IS_VALID (time) && GST_CLOCK_TIME_IS_VALID (near->time))
    us += GST_CLOCK_DIFF (near->time, time) / GST_USECOND;
  return fi_format_time (us);
}
