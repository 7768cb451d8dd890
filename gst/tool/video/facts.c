#include "video/facts.h"

#include <gst/video/video.h>

#include "video/timecode.h"

/* A recorder whose clock was never set writes the start of its container's epoch. */
#define FIRST_YEAR 1971
#define MATROSKA_EPOCH_US (978307200 * G_TIME_SPAN_SECOND)

void
video_facts_clear (VideoFacts *self)
{
  g_clear_pointer (&self->timecode, g_free);
}

void
video_facts_read_file (VideoFacts *self, const gchar *path)
{
  if (!self->timecode)
    self->timecode = video_timecode_read_track (path);
}

static void
take_date (VideoFacts *self, GDateTime *date)
{
  gint64 time_us = date ? g_date_time_to_unix (date) * G_USEC_PER_SEC : 0;

  if (!self->recorded_us && date && g_date_time_get_year (date) >= FIRST_YEAR &&
      time_us != MATROSKA_EPOCH_US)
    self->recorded_us = time_us;
}

static gboolean read_mxf_field (GQuark field, const GValue *value, gpointer self);

/* mxfdemux gives all of a file's metadata as one tree. */
static void
read_mxf (VideoFacts *self, const GstStructure *node)
{
  const gchar *created = gst_structure_get_string (node, "package-creation-date");
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  g_autoptr (GDateTime) date = created ? g_date_time_new_from_iso8601 (created, utc) : NULL;
  VideoTimecode timecode = { 0 };
  gint64 start;

  take_date (self, date);
  if (!self->timecode && gst_structure_get_int64 (node, "start-timecode", &start) &&
      gst_structure_get_uint (node, "rounded-timecode-base", &timecode.base) && timecode.base > 0) {
    timecode.frame = MAX (start, 0);
    gst_structure_get_boolean (node, "drop-frame", &timecode.drops_frames);
    self->timecode = video_timecode_format (&timecode);
  }
  gst_structure_foreach (node, read_mxf_field, self);
}

static gboolean
read_mxf_field (GQuark field, const GValue *value, gpointer self)
{
  if (GST_VALUE_HOLDS_STRUCTURE (value) && gst_value_get_structure (value))
    read_mxf (self, gst_value_get_structure (value));
  for (guint i = 0; GST_VALUE_HOLDS_ARRAY (value) && i < gst_value_array_get_size (value); i++)
    read_mxf_field (field, gst_value_array_get_value (value, i), self);
  return TRUE;
}

static void
read_tags (VideoFacts *self, const GstTagList *tags)
{
  const GValue *mxf = gst_tag_list_get_value_index (tags, "mxf-structure", 0);
  g_autoptr (GstDateTime) tagged = NULL;
  const gchar *comment;

  if (gst_tag_list_get_date_time (tags, GST_TAG_DATE_TIME, &tagged) &&
      gst_date_time_has_second (tagged)) {
    g_autoptr (GDateTime) date = gst_date_time_to_g_date_time (tagged);

    take_date (self, date);
  }
  for (guint i = 0; gst_tag_list_peek_string_index (tags, GST_TAG_EXTENDED_COMMENT, i, &comment);
       i++) {
    if (!self->timecode && g_ascii_strncasecmp (comment, "timecode=", strlen ("timecode=")) == 0)
      self->timecode = g_strdup (comment + strlen ("timecode="));
  }
  if (mxf)
    read_mxf_field (0, mxf, self);
}

void
video_facts_read_event (VideoFacts *self, GstEvent *event)
{
  GstTagList *tags;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    gst_event_parse_tag (event, &tags);
    read_tags (self, tags);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS && self->rate_n == 0) {
    gst_event_parse_caps (event, &caps);
    gst_structure_get_fraction (
        gst_caps_get_structure (caps, 0), "framerate", &self->rate_n, &self->rate_d);
  }
}

void
video_facts_read_first_frame (VideoFacts *self, GstBuffer *frame)
{
  GstVideoTimeCodeMeta *meta = gst_buffer_get_video_time_code_meta (frame);

  if (meta && !self->timecode)
    self->timecode = gst_video_time_code_to_string (&meta->tc);
}
