#include "video/picture.h"

#include <gst/video/video.h>

#include "video/chain.h"
#include "video/report.h"
#include "video/track.h"

/* Both aim at a steady quality, whatever the size of the picture. With B-frames, mp4mux would end a
 * video of varying rate before its last frames. */
static const gchar *const encoders[] = {
  [VIDEO_CODEC_H264] = ("x264enc speed-preset=veryfast pass=qual quantizer=21 bitrate=100000 "
                        "option-string=bframes=0"),
  [VIDEO_CODEC_VP8] = ("vp8enc deadline=1 cpu-used=4 end-usage=cq cq-level=10 "
                       "target-bitrate=50000000 min-quantizer=8"),
};

/* GStreamer puts its default in place of an unknown matrix, but writes one that it has no name for
 * as unspecified. */
#define UNSPECIFIED_MATRIX 255

typedef struct {
  VideoCodec codec;
  GstElement *detour, *shape; /* Capsfilters. */
  GstVideoInfo info;          /* Of the copy. */
  gboolean is_untagged;
  gboolean has_started; /* A frame has come, so @info is final. */
  gboolean is_encoding; /* And it has reached the encoder. */
} Branch;

/* What every player takes: 4:2:0, at an even size. The colorimetry stays as it is where the codec
 * can state it; VP8 is BT.601 in limited range by definition. */
static void
plan_copy (Branch *self, const GstVideoInfo *source, const GstCaps *caps)
{
  GstVideoInfo *copy = &self->info;
  gboolean is_vp8 = self->codec == VIDEO_CODEC_VP8;

  gst_video_info_set_format (copy, GST_VIDEO_FORMAT_I420, MAX (GST_ROUND_DOWN_2 (source->width), 2),
      MAX (GST_ROUND_DOWN_2 (source->height), 2));
  copy->par_n = source->par_n;
  copy->par_d = source->par_d;
  copy->colorimetry = source->colorimetry;
  if (is_vp8 || !GST_VIDEO_INFO_IS_YUV (source))
    copy->colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
  if (is_vp8 || GST_VIDEO_INFO_IS_RGB (source))
    copy->colorimetry.range = GST_VIDEO_COLOR_RANGE_16_235;

  /* Players differ in the matrix that they assume, so the copy names none if its source did not. */
  self->is_untagged = !is_vp8 &&
      gst_structure_has_field (gst_caps_get_structure (caps, 0), VIDEO_MATRIX_IS_ASSUMED);

  g_autofree gchar *colorimetry = gst_video_colorimetry_to_string (&copy->colorimetry);
  g_autoptr (GstCaps) shape = gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, "I420",
      "width", G_TYPE_INT, copy->width, "height", G_TYPE_INT, copy->height, "pixel-aspect-ratio",
      GST_TYPE_FRACTION, copy->par_n, copy->par_d, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
  g_object_set (self->shape, "caps", shape, NULL);
}

/* The caps may change before the first frame, once videoflip has seen the orientation. */
static GstPadProbeReturn
follow_source (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Branch *self = data;
  GstCaps *caps;
  GstVideoInfo source;

  self->has_started |= (info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0;
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER || GST_EVENT_TYPE (info->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (info->data, &caps);
  if (!gst_video_info_from_caps (&source, caps))
    return GST_PAD_PROBE_OK;

  if (!self->has_started)
    plan_copy (self, &source, caps);
  else if (ABS (source.width - self->info.width) > 1 || ABS (source.height - self->info.height) > 1)
    video_post_note (self->shape, "changes its size midway; the copy stays at %d x %d",
        self->info.width, self->info.height);

  /* videoconvert changes the range only along with the matrix, so that takes a detour by RGB. */
  gboolean by_rgb =
      !GST_VIDEO_INFO_IS_RGB (&source) && source.colorimetry.range != self->info.colorimetry.range;
  g_autoptr (GstCaps) detour =
      gst_caps_from_string (by_rgb ? "video/x-raw,format=RGB" : "video/x-raw");
  g_object_set (self->detour, "caps", detour, NULL);
  return GST_PAD_PROBE_OK;
}

/* Muxers take one format for a track. What may still change here, such as the nominal frame rate,
 * does not affect the pixels. */
static GstPadProbeReturn
keep_first_caps (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Branch *self = data;
  GstCaps *given;

  self->is_encoding |= (info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0;
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER || GST_EVENT_TYPE (info->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  if (self->is_encoding)
    return GST_PAD_PROBE_DROP;
  if (!self->is_untagged)
    return GST_PAD_PROBE_OK;

  gst_event_parse_caps (info->data, &given);
  g_autoptr (GstCaps) caps = gst_caps_copy (given);
  g_autofree gchar *colorimetry =
      g_strdup_printf ("%d:%d:0:0", self->info.colorimetry.range, UNSPECIFIED_MATRIX);

  gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
  gst_event_unref (info->data);
  info->data = gst_event_new_caps (caps);
  return GST_PAD_PROBE_OK;
}

GPtrArray *
video_add_picture_branch (
    GstElement *pipeline, GstElement *upstream, VideoCodec codec, GError **error)
{
  const GstPadProbeType data = GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM;
  const gchar *const descriptions[] = { "queue", "videoflip video-direction=auto", "videoconvert",
    "capsfilter", "videoconvertscale", "capsfilter", encoders[codec], NULL };
  GPtrArray *chain = video_add_chain (pipeline, upstream, descriptions, error);

  if (!chain)
    return NULL;

  Branch *self = g_new (Branch, 1);
  *self = (Branch){ codec, .detour = chain->pdata[3], .shape = chain->pdata[5] };
  g_object_set_data_full (G_OBJECT (self->shape), "branch", self, g_free);
  video_add_probe (chain->pdata[1], "src", data, follow_source, self);
  video_add_probe (self->shape, "src", data, keep_first_caps, self);
  return chain;
}

void
video_picture_spare_memory (GstElement *encoder, VideoCodec codec)
{
  if (codec == VIDEO_CODEC_H264)
    g_object_set (encoder, "rc-lookahead", 0, "sync-lookahead", 0, "mb-tree", FALSE,
        "sliced-threads", TRUE, "ref", 1, "option-string", "bframes=0:subme=0", NULL);
}
