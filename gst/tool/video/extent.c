#include "video/extent.h"

#include "video/framing.h"
#include "video/report.h"

/* Streams may end this much before their stated time in a file that is whole. */
#define SLACK GST_SECOND

struct _VideoExtent {
  GMutex lock;
  const gchar *demuxer;   /* The name of the outermost one's factory. */
  GstPad *video_pad;      /* Its first. Only compared. */
  GstClockTime duration;  /* The demuxer's, as it ended. */
  GstClockTime end;       /* The latest time in any of its streams, */
  GstClockTime video_end; /* and in that one. */
};

static void
note_buffer (VideoExtent *self, GstPad *pad, GstBuffer *buffer)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  GstClockTime stamp =
      GST_BUFFER_PTS_IS_VALID (buffer) ? GST_BUFFER_PTS (buffer) : GST_BUFFER_DTS (buffer);
  GstClockTime duration = GST_BUFFER_DURATION_IS_VALID (buffer) ? GST_BUFFER_DURATION (buffer) : 0;
  const GstSegment *segment = NULL;

  if (event)
    gst_event_parse_segment (event, &segment);
  if (!segment || segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (stamp))
    return;

  GstClockTime running = gst_segment_to_running_time (segment, GST_FORMAT_TIME, stamp);
  if (!GST_CLOCK_TIME_IS_VALID (running))
    return;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  /* Some durations count from the first timestamp, and others from zero. */
  self->end = MAX (self->end, MAX (running, stamp) + duration);
  if (pad == self->video_pad)
    self->video_end = MAX (self->video_end, running);
}

static void
note_duration (VideoExtent *self, GstPad *pad)
{
  gint64 duration;

  if (gst_pad_query_duration (pad, GST_FORMAT_TIME, &duration) && duration > 0) {
    g_mutex_lock (&self->lock);
    self->duration = MAX (self->duration, (GstClockTime) duration);
    g_mutex_unlock (&self->lock);
  }
}

static GstPadProbeReturn
watch_stream (GstPad *pad, GstPadProbeInfo *info, gpointer self)
{
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    note_buffer (self, pad, info->data);
  else if (GST_EVENT_TYPE (info->data) == GST_EVENT_EOS)
    note_duration (self, pad);
  return GST_PAD_PROBE_OK;
}

static void
on_pad_added (GstElement *demuxer, GstPad *pad, VideoExtent *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!self->video_pad && g_str_has_prefix (GST_PAD_NAME (pad), "video"))
    self->video_pad = pad;
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      watch_stream, self, NULL);
}

static void
on_element_added (GstBin *source, GstBin *parent, GstElement *element, VideoExtent *self)
{
  GstElementFactory *factory = gst_element_get_factory (element);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!self->demuxer && factory &&
      gst_element_factory_list_is_type (factory, GST_ELEMENT_FACTORY_TYPE_DEMUXER)) {
    self->demuxer = GST_OBJECT_NAME (factory);
    g_signal_connect (element, "pad-added", G_CALLBACK (on_pad_added), self);
  }
}

VideoExtent *
video_extent_new (GstElement *source)
{
  VideoExtent *self = g_new0 (VideoExtent, 1);

  g_mutex_init (&self->lock);
  g_signal_connect (source, "deep-element-added", G_CALLBACK (on_element_added), self);
  return self;
}

void
video_extent_free (VideoExtent *self)
{
  g_mutex_clear (&self->lock);
  g_free (self);
}

gchar *
video_extent_find_shortfall (VideoExtent *self, const gchar *path, GstClockTime end)
{
  g_autofree gchar *reached = video_format_time (end);
  g_autofree gchar *stated = video_format_time (self->duration);

  if (video_duration_is_stated (self->demuxer) && self->duration > MAX (self->end, end) + SLACK)
    return g_strdup_printf ("is cut short: it ends at %s of %s", reached, stated);
  if (path && video_file_is_cut (path, self->demuxer))
    return g_strdup_printf ("is cut short: it ends at %s", reached);
  if (self->video_end > end + SLACK)
    return g_strdup_printf ("is damaged: its pictures after %s cannot be decoded", reached);
  return NULL;
}

gboolean
video_extent_is_endless (VideoExtent *self)
{
  return g_strcmp0 (self->demuxer, "multipartdemux") == 0;
}

gboolean
video_extent_has_other_programmes (VideoExtent *self, const gchar *path)
{
  return path && video_file_count_programmes (path, self->demuxer) > 1;
}
