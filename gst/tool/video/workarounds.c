#include "video/workarounds.h"

#include <gst/video/video.h>

#include "video/framing.h"

#define MAX_REPEATED_READS 100

typedef struct {
  guint64 offset;
  guint n_repeats;
} Reads;

typedef struct {
  GstBus *bus;            /* The one that the element's bin gave it. */
  GstElement *pipeline;   /* Without a reference, since it holds the element. */
  GThread *adding_thread; /* Only compared. */
} Relay;

typedef struct {
  GstClockTime packet_time, packet_duration, first_frame_time;
} Stamps;

/* gst-libav 1.22 reports the end of a file to FFmpeg 5 as a read of no bytes, and on many GIFs
 * FFmpeg then asks again for ever. A read that fails lets it finish. */
static GstPadProbeReturn
fail_endless_reads (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Reads *reads = data;

  reads->n_repeats = info->offset == reads->offset ? reads->n_repeats + 1 : 0;
  reads->offset = info->offset;
  return reads->n_repeats > MAX_REPEATED_READS ? GST_PAD_PROBE_HANDLED : GST_PAD_PROBE_PASS;
}

/* decodebin discards an element's errors until it has finished plugging it, so as to try another.
 * But by then a demuxer's own thread is running, and may already have given up on the file. And a
 * bin that sees an error while it starts never plays, not even what had been read. The errors of
 * streaming threads therefore go straight to the pipeline's bus. */
static GstBusSyncReply
relay_message (GstBus *bus, GstMessage *message, gpointer data)
{
  const Relay *relay = data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR && g_thread_self () != relay->adding_thread)
    gst_element_post_message (relay->pipeline, message);
  else
    gst_bus_post (relay->bus, message);
  return GST_BUS_DROP;
}

static void
free_relay (gpointer relay)
{
  gst_object_unref (((Relay *) relay)->bus);
  g_free (relay);
}

static void
relay_errors (GstElement *element, GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_bus_new ();
  Relay *relay = g_new (Relay, 1);

  *relay = (Relay){ gst_element_get_bus (element), pipeline, g_thread_self () };
  gst_bus_set_sync_handler (bus, relay_message, relay, free_relay);
  gst_element_set_bus (element, bus);
}

/* qtdemux ignores a video track that is much shorter than the movie. In 1.22 it also adds an edit
 * list's offset to each time that it compares with the movie's duration, so a clip that was trimmed
 * at its start loses as much at its end. Kept from knowing the duration, it plays every track. */
static GstPadProbeReturn
hide_duration (GstPad *pad, GstPadProbeInfo *info, gpointer duration)
{
  guint8 head[128]; /* The moov box starts a pulled buffer, or follows the ftyp in a pushed one. */
  gsize size = gst_buffer_extract (info->data, 0, head, sizeof head);
  const guint8 *type = size > 40 ? memmem (head + 8, size - 40, "mvhd", 4) : NULL;

  if (!type || memcmp (type - 8, "moov", 4) != 0)
    return GST_PAD_PROBE_OK;

  gboolean is_wide = type[4] == 1;
  gsize at = type - head + (is_wide ? 28 : 20);
  guint32 timescale = video_read_big_endian (head + at - 4, 4);
  guint64 ticks = video_read_big_endian (head + at, is_wide ? 8 : 4);

  /* All ones stand for a duration that is not known. */
  if (timescale > 0 && ticks != (is_wide ? G_MAXUINT64 : G_MAXUINT32))
    *(GstClockTime *) duration = gst_util_uint64_scale (ticks, GST_SECOND, timescale);
  info->data = gst_buffer_make_writable (info->data);
  gst_buffer_memset (info->data, at, 0, is_wide ? 8 : 4);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
tell_duration (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const GstClockTime *duration = data;
  GstFormat format = GST_FORMAT_UNDEFINED;

  if (GST_QUERY_TYPE (info->data) == GST_QUERY_DURATION)
    gst_query_parse_duration (info->data, &format, NULL);
  if (format != GST_FORMAT_TIME || *duration == 0)
    return GST_PAD_PROBE_OK;
  gst_query_set_duration (info->data, format, *duration);
  return GST_PAD_PROBE_HANDLED;
}

static void
on_mp4_pad_added (GstElement *demuxer, GstPad *pad, GstClockTime *duration)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, tell_duration, duration, NULL);
}

/* A camera that sends bare JPEGs over HTTP gives no times, and multipartdemux passes on those of
 * its input. How fast a recording of a known size arrives means nothing. */
static GstPadProbeReturn
stamp_arrival (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  gint64 *first_us = data, size;

  if (!*first_us && gst_pad_peer_query_duration (pad, GST_FORMAT_BYTES, &size) && size > 0)
    return GST_PAD_PROBE_REMOVE;
  if (!*first_us)
    *first_us = g_get_monotonic_time ();
  info->data = gst_buffer_make_writable (info->data);
  GST_BUFFER_PTS (info->data) = (g_get_monotonic_time () - *first_us) * GST_USECOND;
  return GST_PAD_PROBE_OK;
}

/* Under HLS, tsdemux starts its segment at the stream's clock, which runs ahead of the first frame.
 * Each quality has a demuxer of its own, so the first one's delay is kept with their @bin. */
static GstPadProbeReturn
remove_hls_delay (GstPad *pad, GstPadProbeInfo *info, gpointer bin)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment;

  if (!event || !GST_BUFFER_PTS_IS_VALID (info->data))
    return GST_PAD_PROBE_OK;
  gst_event_parse_segment (event, &segment);

  gint64 time = gst_segment_to_running_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (info->data));
  gint64 *delay = g_memdup2 (&time, sizeof time);

  if (!g_object_replace_data (bin, "delay", NULL, delay, g_free, NULL))
    g_free (delay);
  gst_pad_set_offset (pad, -MAX (*(gint64 *) g_object_get_data (bin, "delay"), 0));
  return GST_PAD_PROBE_REMOVE;
}

static void
on_hls_pad_added (GstElement *demuxer, GstPad *pad, GstBin *bin)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, remove_hls_delay, bin, NULL);
}

static gboolean
is_a (gpointer element, const gchar *factory_name)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  return factory && g_str_equal (GST_OBJECT_NAME (factory), factory_name);
}

static gboolean
holds (GstBin *bin, const gchar *factory_name)
{
  g_autoptr (GstIterator) elements =
      gst_bin_iterate_all_by_element_factory_name (bin, factory_name);
  g_auto (GValue) element = G_VALUE_INIT;

  return gst_iterator_next (elements, &element) == GST_ITERATOR_OK;
}

static void
mend_demuxer (GstElement *demuxer, GstBin *parent)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (demuxer, "sink");

  if (g_str_has_prefix (GST_ELEMENT_NAME (demuxer), "avdemux_")) {
    gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_PULL | GST_PAD_PROBE_TYPE_BLOCK, fail_endless_reads,
        g_new0 (Reads, 1), g_free);
  } else if (is_a (demuxer, "multipartdemux")) {
    gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_BUFFER, stamp_arrival, g_new0 (gint64, 1), g_free);
  } else if (is_a (demuxer, "qtdemux")) {
    GstClockTime *duration = g_new0 (GstClockTime, 1);

    gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_BUFFER, hide_duration, duration, g_free);
    g_signal_connect (demuxer, "pad-added", G_CALLBACK (on_mp4_pad_added), duration);
  } else if (is_a (demuxer, "tsdemux") && holds (parent, "hlsdemux")) {
    g_signal_connect (demuxer, "pad-added", G_CALLBACK (on_hls_pad_added), parent);
  }
}

/* AVI has decoding times alone, and avidemux passes off a keyframe's as its presentation time. With
 * B-frames that is too early, and the decoder counts on from it. Given no presentation times but
 * the first, it hands out the decoding times in order, as players do. */
static GstPadProbeReturn
drop_presentation_times (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (!GST_BUFFER_IS_DISCONT (info->data) && GST_BUFFER_DTS_IS_VALID (info->data)) {
    info->data = gst_buffer_make_writable (info->data);
    GST_BUFFER_PTS (info->data) = GST_CLOCK_TIME_NONE;
  }
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
note_packet_time (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Stamps *stamps = data;

  stamps->packet_time = GST_BUFFER_PTS (info->data);
  stamps->packet_duration = GST_BUFFER_DURATION (info->data);
  return GST_PAD_PROBE_OK;
}

/* gst-libav 1.22 gives every frame the time of the first where the codec paints over its last
 * frame, as GIF and screen recorders' codecs do. These put out each frame as its packet comes. */
static GstPadProbeReturn
restore_frame_time (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Stamps *stamps = data;

  if (!GST_CLOCK_TIME_IS_VALID (stamps->first_frame_time)) {
    stamps->first_frame_time = GST_BUFFER_PTS (info->data);
    return GST_PAD_PROBE_OK;
  }
  if (GST_BUFFER_PTS (info->data) != stamps->first_frame_time)
    return GST_PAD_PROBE_REMOVE;

  info->data = gst_buffer_make_writable (info->data);
  GST_BUFFER_PTS (info->data) = stamps->packet_time;
  GST_BUFFER_DURATION (info->data) = stamps->packet_duration;
  return GST_PAD_PROBE_OK;
}

static void
mend_decoder (GstElement *decoder, GstBin *parent)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (decoder, "sink");
  g_autoptr (GstPad) src = gst_element_get_static_pad (decoder, "src");
  Stamps *stamps = g_new (Stamps, 1);

  *stamps = (Stamps){ GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE };
  gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_BUFFER, note_packet_time, stamps, g_free);
  gst_pad_add_probe (src, GST_PAD_PROBE_TYPE_BUFFER, restore_frame_time, stamps, NULL);
  if (holds (parent, "avidemux"))
    gst_pad_add_probe (sink, GST_PAD_PROBE_TYPE_BUFFER, drop_presentation_times, NULL, NULL);
}

static void
on_element_added (GstBin *source, GstBin *parent, GstElement *element, GstElement *pipeline)
{
  const gchar *kind = gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS);

  /* Other bins, such as rtspsrc, deal with their own children's errors. */
  if (is_a (element, "decodebin") || (parent != source && !is_a (parent, "decodebin")))
    return;

  relay_errors (element, pipeline);
  if (kind && strstr (kind, "Demux"))
    mend_demuxer (element, parent);
  else if (GST_IS_VIDEO_DECODER (element))
    mend_decoder (element, parent);
}

void
video_apply_workarounds (GstElement *source, GstElement *pipeline)
{
  g_signal_connect (source, "deep-element-added", G_CALLBACK (on_element_added), pipeline);
}
