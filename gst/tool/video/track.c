#include "video/track.h"

#include "faceident/colorimetry.h"
#include "faceident/elements.h"

#define USUAL_DURATION (40 * GST_MSECOND)
#define LEAST_STEP (2 * GST_MSECOND) /* Containers count in milliseconds. */

/* Frames are missing where none comes for this long, and for several times their usual step. */
#define LEAST_HOLE (250 * GST_MSECOND)
#define LEAST_HOLE_STEPS 4

/* Timestamps that fall back by more than this have begun again. */
#define MAX_OVERLAP GST_SECOND

struct _VideoTrack {
  GstElement parent;
  GstPad *sink, *src;

  /* Under the sink pad's stream lock. */
  GstSegment segment;
  gboolean is_video;
  GstClockTime programme_start; /* Until the programme's first segment has come. */
  GstClockTime offset;          /* Added to running times. */
  GstClockTime last_stamp;      /* The last buffer's time as it came, */
  GstClockTime last_time;       /* and as it left. */
  GstClockTime last_step;       /* From the buffer before that. */

  VideoTrackProgress progress; /* Written under the object lock too. */
};

G_DEFINE_TYPE (VideoTrack, video_track, GST_TYPE_ELEMENT)

/* Stream time will not do, as that of MPEG and FLV files starts wherever their clock stood. */
static GstClockTime
to_player_time (VideoTrack *self, GstClockTime timestamp)
{
  guint64 running;

  if (self->segment.format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (timestamp))
    return GST_CLOCK_TIME_NONE;
  if (gst_segment_to_running_time_full (&self->segment, GST_FORMAT_TIME, timestamp, &running) < 0)
    running = 0;
  return running + self->offset;
}

/* Returns GST_CLOCK_TIME_NONE for a frame whose time nothing tells. */
static GstClockTime
choose_time (VideoTrack *self, GstBuffer *buffer)
{
  GstClockTime time = to_player_time (self, GST_BUFFER_PTS (buffer));
  gboolean is_stamped = GST_CLOCK_TIME_IS_VALID (time), is_stuck = time == self->last_stamp;

  self->last_stamp = time;
  if (self->progress.n_buffers == 0)
    return is_stamped ? time : 0;
  if (!is_stamped && !GST_BUFFER_DURATION_IS_VALID (buffer) && self->is_video)
    return GST_CLOCK_TIME_NONE;

  if (!is_stamped || is_stuck || time + MAX_OVERLAP < self->last_time ||
      (!self->is_video && time > self->progress.end + VIDEO_MAX_SILENCE))
    time = self->progress.end;
  return self->is_video ? MAX (time, self->last_time + LEAST_STEP) : time;
}

static void
advance (VideoTrack *self, GstClockTime time, GstClockTime duration)
{
  VideoTrackProgress *progress = &self->progress;
  GstClockTime step = time - self->last_time;
  gboolean is_hole = progress->n_buffers > 1 && time > progress->end + LEAST_HOLE &&
      step > LEAST_HOLE_STEPS * self->last_step;

  GST_OBJECT_LOCK (self);
  if (is_hole && progress->n_holes++ == 0) {
    progress->first_hole_start = progress->end;
    progress->first_hole_end = time;
  }
  progress->n_buffers++;
  progress->end = time + duration;
  GST_OBJECT_UNLOCK (self);
  self->last_time = time;
  self->last_step = step;
}

static GstFlowReturn
video_track_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  VideoTrack *self = VIDEO_TRACK (parent);
  GstClockTime time = choose_time (self, buffer);

  if (!GST_CLOCK_TIME_IS_VALID (time)) {
    gst_buffer_unref (buffer);
    GST_ELEMENT_ERROR (self, STREAM, FORMAT,
        ("its frames have no timestamps and no frame rate, as in raw MJPEG; put it in a container, "
         "as with `ffmpeg -r 25 -i FILE -c copy FILE.mkv`"),
        (NULL));
    return GST_FLOW_ERROR;
  }

  buffer = gst_buffer_make_writable (buffer);
  GST_BUFFER_PTS (buffer) = time;
  GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  if (!GST_BUFFER_DURATION_IS_VALID (buffer))
    GST_BUFFER_DURATION (buffer) = self->is_video ? USUAL_DURATION : 0;
  advance (self, time, GST_BUFFER_DURATION (buffer));

  GstFlowReturn flow = gst_pad_push (self->src, buffer);
  /* Otherwise only the demuxer might speak, and the video would be blamed. */
  if (flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
        ("GStreamer cannot convert its %s", self->is_video ? "pictures" : "sound"), (NULL));
  return flow;
}

/* Spells out the colorimetry, so that no later element has defaults of its own to apply. */
static GstEvent *
take_caps (VideoTrack *self, GstEvent *event)
{
  GstCaps *given;
  GstVideoInfo info;

  gst_event_parse_caps (event, &given);
  self->is_video = gst_structure_has_name (gst_caps_get_structure (given, 0), "video/x-raw");
  if (!self->is_video || !gst_fi_video_info_from_caps (&info, given))
    return event;

  g_autoptr (GstCaps) caps = gst_caps_copy (given);
  g_autofree gchar *colorimetry = gst_video_colorimetry_to_string (&info.colorimetry);

  if (colorimetry)
    gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
  if (GST_VIDEO_INFO_IS_YUV (&info) &&
      gst_fi_stated_colorimetry (given).matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN)
    gst_caps_set_simple (caps, VIDEO_MATRIX_IS_ASSUMED, G_TYPE_BOOLEAN, TRUE, NULL);
  gst_event_unref (event);
  return gst_event_new_caps (caps);
}

static GstEvent *
take_segment (VideoTrack *self, GstEvent *event)
{
  g_autoptr (GstEvent) sent = gst_pad_get_sticky_event (self->src, GST_EVENT_SEGMENT, 0);
  GstSegment whole;

  gst_event_copy_segment (event, &self->segment);
  gst_event_unref (event);

  /* tsdemux starts a programme a few frames before the end of the one that it replaces. */
  if (GST_CLOCK_TIME_IS_VALID (self->programme_start)) {
    gboolean follows = self->segment.base > 0 && self->segment.base < self->programme_start;

    self->offset = follows ? self->programme_start - self->segment.base : 0;
  }
  self->programme_start = GST_CLOCK_TIME_NONE;

  gst_segment_init (&whole, GST_FORMAT_TIME);
  return sent ? NULL : gst_event_new_segment (&whole);
}

static void
push_gap (VideoTrack *self, GstClockTime end)
{
  GstClockTime start = self->progress.end;

  if (!GST_CLOCK_TIME_IS_VALID (end) || end <= start || !gst_pad_has_current_caps (self->src))
    return;

  GST_OBJECT_LOCK (self);
  self->progress.end = end;
  GST_OBJECT_UNLOCK (self);
  gst_pad_push_event (self->src, gst_event_new_gap (start, end - start));
}

static gboolean
video_track_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  VideoTrack *self = VIDEO_TRACK (parent);
  GstClockTime gap_start;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      if (gst_pad_has_current_caps (self->src) || video_track_has_ended (self))
        gst_clear_event (&event);
      break;
    case GST_EVENT_STREAM_GROUP_DONE:
      gst_clear_event (&event);
      break;
    case GST_EVENT_CAPS:
      event = take_caps (self, event);
      break;
    case GST_EVENT_SEGMENT:
      event = take_segment (self, event);
      break;
    case GST_EVENT_GAP:
      /* Only its start is sure: qtdemux's gaps may reach past the next buffer. */
      gst_event_parse_gap (event, &gap_start, NULL);
      gst_clear_event (&event);
      if (!self->is_video)
        push_gap (self, to_player_time (self, gap_start));
      break;
    default:
      break;
  }
  return !event || gst_pad_event_default (pad, parent, event);
}

static void
video_track_init (VideoTrack *self)
{
  GstElementClass *klass = GST_ELEMENT_GET_CLASS (self);

  self->sink =
      gst_pad_new_from_template (gst_element_class_get_pad_template (klass, "sink"), "sink");
  gst_pad_set_chain_function (self->sink, video_track_chain);
  gst_pad_set_event_function (self->sink, video_track_sink_event);
  GST_PAD_SET_PROXY_CAPS (self->sink);
  GST_PAD_SET_PROXY_ALLOCATION (self->sink);
  gst_element_add_pad (GST_ELEMENT (self), self->sink);

  self->src = gst_pad_new_from_template (gst_element_class_get_pad_template (klass, "src"), "src");
  gst_element_add_pad (GST_ELEMENT (self), self->src);

  gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
  self->last_stamp = GST_CLOCK_TIME_NONE;
}

static void
video_track_class_init (VideoTrackClass *klass)
{
  static GstStaticPadTemplate sink =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
  static GstStaticPadTemplate src =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &sink);
  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &src);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Track", "Generic",
      "Joins decoded streams into one, with a player's times", GST_FI_AUTHOR);
}

VideoTrack *
video_track_add (GstElement *branch)
{
  GstElement *track = g_object_new (VIDEO_TYPE_TRACK, NULL);

  gst_bin_add (GST_BIN (GST_ELEMENT_PARENT (branch)), track);
  gst_element_link_pads_full (track, "src", branch, "sink", GST_PAD_LINK_CHECK_NOTHING);
  gst_element_sync_state_with_parent (track);
  return VIDEO_TRACK (track);
}

gboolean
video_track_link (VideoTrack *self, GstPad *pad, GstClockTime start)
{
  if (video_track_is_linked (self))
    return FALSE;

  GST_PAD_STREAM_LOCK (self->sink);
  self->programme_start = start;
  GST_PAD_STREAM_UNLOCK (self->sink);
  return gst_pad_link (pad, self->sink) == GST_PAD_LINK_OK;
}

gboolean
video_track_is_linked (VideoTrack *self)
{
  return gst_pad_is_linked (self->sink);
}

VideoTrackProgress
video_track_get_progress (VideoTrack *self)
{
  GST_OBJECT_LOCK (self);
  VideoTrackProgress progress = self->progress;
  GST_OBJECT_UNLOCK (self);
  return progress;
}

gboolean
video_track_has_ended (VideoTrack *self)
{
  GST_OBJECT_LOCK (self->src);
  gboolean ended = GST_PAD_IS_EOS (self->src);
  GST_OBJECT_UNLOCK (self->src);
  return ended;
}

gboolean
video_track_is_waiting (VideoTrack *self)
{
  if (!GST_PAD_STREAM_TRYLOCK (self->sink))
    return FALSE;

  gboolean waiting = !video_track_has_ended (self);
  GST_PAD_STREAM_UNLOCK (self->sink);
  return waiting;
}

void
video_track_skip_to (VideoTrack *self, GstClockTime time)
{
  if (GST_PAD_STREAM_TRYLOCK (self->sink)) {
    push_gap (self, time);
    GST_PAD_STREAM_UNLOCK (self->sink);
  }
}

static void
push_eos (GstElement *element, gpointer unused)
{
  VideoTrack *self = VIDEO_TRACK (element);

  GST_PAD_STREAM_LOCK (self->sink);
  gst_pad_push_event (self->src, gst_event_new_eos ());
  GST_PAD_STREAM_UNLOCK (self->sink);
}

void
video_track_end (VideoTrack *self)
{
  gst_element_call_async (GST_ELEMENT (self), push_eos, NULL, NULL);
}
