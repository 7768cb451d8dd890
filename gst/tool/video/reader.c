#include "video/reader.h"

#include "faceident/elements.h"
#include "faceident/filter.h"
#include "video/chain.h"

/* The elements' base class already turns buffers into images. */
#define VIDEO_TYPE_READER (video_reader_get_type ())
G_DECLARE_FINAL_TYPE (VideoReader, video_reader, VIDEO, READER, GstFaceIdentFilter)

struct _VideoReader {
  GstFaceIdentFilter parent;

  VideoFrameFunc func;
  gpointer data;
};

G_DEFINE_TYPE (VideoReader, video_reader, GST_TYPE_FACE_IDENT_FILTER)

static GstFlowReturn
video_reader_transform_ip (GstBaseTransform *transform, GstBuffer *buffer)
{
  VideoReader *self = VIDEO_READER (transform);
  g_auto (GstFiFrame) frame = { 0 };
  gint64 duration;

  if (!gst_fi_frame_map (&frame, &self->parent, buffer, GST_MAP_READ))
    return GST_FLOW_ERROR;
  if (!gst_pad_peer_query_duration (transform->sinkpad, GST_FORMAT_TIME, &duration))
    duration = -1;
  return self->func (&frame.image, gst_fi_stream_time (transform, buffer), duration, self->data)
      ? GST_FLOW_OK
      : GST_FLOW_EOS;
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
  GST_BASE_TRANSFORM_CLASS (klass)->transform_ip = video_reader_transform_ip;
}

VideoOutcome
video_read (
    const gchar *path, VideoFrameFunc func, VideoWarnFunc warn, gpointer data, GError **error)
{
  static const gchar *const descriptions[] = { "videoconvert", "framereader", "fakesink", NULL };
  g_autoptr (VideoDecoder) decoder = video_decoder_new (path, "it", error);

  if (!decoder)
    return VIDEO_FAILED;
  gst_element_register (NULL, "framereader", GST_RANK_NONE, VIDEO_TYPE_READER);

  g_autoptr (GPtrArray) chain =
      video_add_chain (video_decoder_get_pipeline (decoder), NULL, descriptions, error);
  if (!chain)
    return VIDEO_FAILED;

  VideoReader *reader = chain->pdata[1];
  reader->func = func;
  reader->data = data;
  return video_decoder_run (
      decoder, chain->pdata[0], &(VideoHooks){ .warn = warn, .data = data }, error);
}
