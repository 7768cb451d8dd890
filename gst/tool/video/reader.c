#include "video/reader.h"

#include "faceident/elements.h"
#include "faceident/filter.h"
#include "video/chain.h"
#include "video/thinning.h"

/* The elements' base class already turns buffers into images. */
#define VIDEO_TYPE_READER (video_reader_get_type ())
G_DECLARE_FINAL_TYPE (VideoReader, video_reader, VIDEO, READER, GstFaceIdentFilter)

struct _VideoReader {
  GstFaceIdentFilter parent;

  const VideoReading *reading;
  guint64 n_frames;
  GstClockTime time, next_time; /* Of the latest frame, and of the next that is wanted. */
  GstBuffer *passed_over;       /* The latest frame, unless it was given. */
};

G_DEFINE_TYPE (VideoReader, video_reader, GST_TYPE_FACE_IDENT_FILTER)

static GstFlowReturn
give_frame (VideoReader *self, GstBuffer *buffer)
{
  GstBaseTransform *transform = GST_BASE_TRANSFORM (self);
  g_auto (GstFiFrame) frame = { 0 };
  gint64 duration;

  if (!gst_fi_frame_map (&frame, &self->parent, buffer, GST_MAP_READ))
    return GST_FLOW_ERROR;
  if (!gst_pad_peer_query_duration (transform->sinkpad, GST_FORMAT_TIME, &duration))
    duration = -1;
  return self->reading->func (&frame.image, self->time, duration, self->reading->data)
      ? GST_FLOW_OK
      : GST_FLOW_EOS;
}

static GstFlowReturn
video_reader_transform_ip (GstBaseTransform *transform, GstBuffer *buffer)
{
  VideoReader *self = VIDEO_READER (transform);
  const VideoReading *reading = self->reading;

  if (self->n_frames++ == 0 && reading->facts)
    video_facts_read_first_frame (reading->facts, buffer);
  self->time = gst_fi_stream_time (transform, buffer);
  gst_buffer_replace (&self->passed_over, self->time < self->next_time ? buffer : NULL);
  if (self->passed_over)
    return GST_FLOW_OK;
  if (reading->spacing_ns > 0 && GST_CLOCK_TIME_IS_VALID (self->time))
    self->next_time = (self->time / reading->spacing_ns + 1) * reading->spacing_ns;
  return give_frame (self, buffer);
}

static void
finish (VideoReader *self)
{
  VideoFacts *facts = self->reading->facts;

  if (self->passed_over)
    give_frame (self, self->passed_over);
  /* Where the rate varies, its mean stands for it. */
  if (facts && facts->rate_n == 0 && GST_CLOCK_TIME_IS_VALID (self->time) && self->time > 0)
    gst_util_double_to_fraction (
        (self->n_frames - 1.0) * GST_SECOND / self->time, &facts->rate_n, &facts->rate_d);
}

static gboolean
video_reader_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  VideoReader *self = VIDEO_READER (transform);

  if (self->reading->facts)
    video_facts_read_event (self->reading->facts, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    finish (self);
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS || GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    gst_clear_buffer (&self->passed_over);
  return GST_BASE_TRANSFORM_CLASS (video_reader_parent_class)->sink_event (transform, event);
}

static void
video_reader_finalize (GObject *object)
{
  gst_clear_buffer (&VIDEO_READER (object)->passed_over);
  G_OBJECT_CLASS (video_reader_parent_class)->finalize (object);
}

static void
video_reader_init (VideoReader *self)
{
}

static void
video_reader_class_init (VideoReaderClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Frame reader",
      "Filter/Analyzer/Video", "Hands each frame to the command", GST_FI_AUTHOR);
  G_OBJECT_CLASS (klass)->finalize = video_reader_finalize;
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = video_reader_sink_event;
  GST_BASE_TRANSFORM_CLASS (klass)->transform_ip = video_reader_transform_ip;
}

static gpointer
register_reader (gpointer unused)
{
  gst_element_register (NULL, "framereader", GST_RANK_NONE, VIDEO_TYPE_READER);
  return NULL;
}

VideoOutcome
video_read (
    const gchar *path, VideoFrameFunc func, VideoWarnFunc warn, gpointer data, GError **error)
{
  return video_read_some (path, &(VideoReading){ .func = func, .warn = warn, .data = data }, error);
}

VideoOutcome
video_read_some (const gchar *path, const VideoReading *reading, GError **error)
{
  static GOnce registered = G_ONCE_INIT;
  static const gchar *const descriptions[] = { "videoconvert", "framereader", "fakesink", NULL };
  g_autoptr (VideoDecoder) decoder = video_decoder_new (path, "it", error);

  if (!decoder)
    return VIDEO_FAILED;
  g_once (&registered, register_reader, NULL);
  if (reading->spacing_ns > 0)
    video_thin_out (video_decoder_get_pipeline (decoder), reading->spacing_ns);
  if (reading->facts)
    video_facts_read_file (reading->facts, path);

  g_autoptr (GPtrArray) chain =
      video_add_chain (video_decoder_get_pipeline (decoder), NULL, descriptions, error);
  if (!chain)
    return VIDEO_FAILED;

  VideoReader *reader = chain->pdata[1];
  reader->reading = reading;
  return video_decoder_run (decoder, chain->pdata[0],
      &(VideoHooks){ .warn = reading->warn, .data = reading->data }, error);
}
