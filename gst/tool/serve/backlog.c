#include "serve/backlog.h"

#include <gst/video/video.h>

#include "video/chain.h"

#define MAX_BACKLOG (2 * GST_SECOND)

GstClockTime
serve_measure_delay (GstElement *element, const GstSegment *segment, const GstBuffer *buffer)
{
  GstClockTime now = gst_element_get_current_running_time (element);
  GstClockTime due = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;

  return GST_CLOCK_TIME_IS_VALID (now) && now > due ? now - due : 0;
}

gboolean
serve_is_live (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if (gst_pad_query (pad, query))
    gst_query_parse_latency (query, &live, NULL, NULL);
  return live;
}

/* Over TCP, packets come without their times of arrival, and so the jitter buffer would let a
 * camera's clock drift from ours by seconds a day, until every frame seemed late. */
static GstPadProbeReturn
stamp_arrival (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (!GST_BUFFER_DTS_IS_VALID (info->data)) {
    info->data = gst_buffer_make_writable (GST_BUFFER (info->data));
    GST_BUFFER_DTS (info->data) = gst_element_get_current_running_time (GST_PAD_PARENT (pad));
  }
  return GST_PAD_PROBE_OK;
}

/* Drops from a late frame up to a key frame that is not, so that no picture is ever smeared. */
static GstPadProbeReturn
skip_backlog (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstVideoDecoder *decoder = GST_VIDEO_DECODER (GST_PAD_PARENT (pad));
  g_autoptr (GstPad) upstream = gst_pad_get_peer (pad);
  gboolean *skipping = data;

  if (serve_measure_delay (GST_ELEMENT (decoder), &decoder->input_segment, info->data) >
      MAX_BACKLOG)
    *skipping = *skipping || (upstream && serve_is_live (upstream));
  else if (!GST_BUFFER_FLAG_IS_SET (info->data, GST_BUFFER_FLAG_DELTA_UNIT))
    *skipping = FALSE;
  return *skipping ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

void
serve_backlog_watch (GstElement *element)
{
  if (g_str_equal (G_OBJECT_TYPE_NAME (element), "GstRtpJitterBuffer"))
    video_add_probe (element, "sink", GST_PAD_PROBE_TYPE_BUFFER, stamp_arrival, NULL);
  else if (GST_IS_VIDEO_DECODER (element))
    gst_pad_add_probe (GST_VIDEO_DECODER_SINK_PAD (element), GST_PAD_PROBE_TYPE_BUFFER,
        skip_backlog, g_new0 (gboolean, 1), g_free);
}
