#include "filter.h"

#include "colorimetry.h"
#include "meta.h"
#include "workarounds.h"

/* The cheapest to analyse come first. */
static const struct {
  GstVideoFormat video;
  FiFormat core;
} formats[] = {
  { GST_VIDEO_FORMAT_I420, FI_FORMAT_I420 },
  { GST_VIDEO_FORMAT_YV12, FI_FORMAT_YV12 },
  { GST_VIDEO_FORMAT_NV12, FI_FORMAT_NV12 },
  { GST_VIDEO_FORMAT_NV21, FI_FORMAT_NV21 },
  { GST_VIDEO_FORMAT_Y42B, FI_FORMAT_Y42B },
  { GST_VIDEO_FORMAT_Y444, FI_FORMAT_Y444 },
  { GST_VIDEO_FORMAT_YUY2, FI_FORMAT_YUY2 },
  { GST_VIDEO_FORMAT_UYVY, FI_FORMAT_UYVY },
  { GST_VIDEO_FORMAT_BGRx, FI_FORMAT_BGRX },
  { GST_VIDEO_FORMAT_BGRA, FI_FORMAT_BGRX },
  { GST_VIDEO_FORMAT_RGBx, FI_FORMAT_RGBX },
  { GST_VIDEO_FORMAT_RGBA, FI_FORMAT_RGBX },
  { GST_VIDEO_FORMAT_xRGB, FI_FORMAT_XRGB },
  { GST_VIDEO_FORMAT_ARGB, FI_FORMAT_XRGB },
  { GST_VIDEO_FORMAT_xBGR, FI_FORMAT_XBGR },
  { GST_VIDEO_FORMAT_ABGR, FI_FORMAT_XBGR },
  { GST_VIDEO_FORMAT_RGB, FI_FORMAT_RGB },
  { GST_VIDEO_FORMAT_BGR, FI_FORMAT_BGR },
  { GST_VIDEO_FORMAT_GRAY8, FI_FORMAT_GRAY8 },
};

G_DEFINE_ABSTRACT_TYPE (GstFaceIdentFilter, gst_face_ident_filter, GST_TYPE_BASE_TRANSFORM)

FiBox
gst_fi_box_clip (FiBox box, FiBox bounds)
{
  gint64 x = MAX (box.x, bounds.x), y = MAX (box.y, bounds.y);
  gint64 w = MIN ((gint64) box.x + box.w, (gint64) bounds.x + bounds.w) - x;
  gint64 h = MIN ((gint64) box.y + box.h, (gint64) bounds.y + bounds.h) - y;

  return w > 0 && h > 0 ? (FiBox){ x, y, w, h } : (FiBox){ 0 };
}

GstClockTime
gst_fi_stream_time (GstBaseTransform *transform, GstBuffer *buffer)
{
  if (transform->segment.format != GST_FORMAT_TIME)
    return GST_CLOCK_TIME_NONE;
  return gst_segment_to_stream_time (&transform->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));
}

void
gst_face_ident_filter_get_size (
    GstFaceIdentFilter *self, GstBuffer *buffer, gint *width, gint *height)
{
  /* With a crop meta, the caps may give the size after cropping. */
  const GstVideoMeta *whole =
      gst_buffer_get_video_crop_meta (buffer) ? gst_buffer_get_video_meta (buffer) : NULL;

  *width = whole ? (gint) whole->width : self->info.width;
  *height = whole ? (gint) whole->height : self->info.height;
}

static FiFormat
core_format (GstVideoFormat format)
{
  gsize i = 0;

  while (i < G_N_ELEMENTS (formats) - 1 && formats[i].video != format)
    i++;
  return formats[i].core;
}

static FiBox
shown_part (GstBuffer *buffer, FiBox whole)
{
  const GstVideoCropMeta *meta = gst_buffer_get_video_crop_meta (buffer);
  FiBox crop = meta
      ? gst_fi_box_clip ((FiBox){ meta->x, meta->y, meta->width, meta->height }, whole)
      : whole;

  return crop.w > 0 ? crop : whole;
}

gboolean
gst_fi_frame_map (
    GstFiFrame *frame, GstFaceIdentFilter *filter, GstBuffer *buffer, GstMapFlags flags)
{
  GstVideoInfo *info = &filter->info;
  FiImage *image = &frame->image;

  /* A second reference would make the buffer read-only. */
  if (!gst_video_frame_map (&frame->video, info, buffer, flags | GST_VIDEO_FRAME_MAP_FLAG_NO_REF)) {
    frame->video.buffer = NULL;
    GST_ELEMENT_ERROR (filter, STREAM, FORMAT,
        ("A buffer of %" G_GSIZE_FORMAT " bytes cannot be mapped as %d x %d %s.",
            gst_buffer_get_size (buffer), info->width, info->height, GST_VIDEO_INFO_NAME (info)),
        (NULL));
    return FALSE;
  }

  *image = (FiImage){
    .format = core_format (GST_VIDEO_INFO_FORMAT (info)),
    .pixel_aspect = info->par_n > 0 ? (gdouble) info->par_n / info->par_d : 1,
    .orientation = (FiOrientation) filter->orientation,
    .interlaced = GST_VIDEO_FRAME_IS_INTERLACED (&frame->video),
  };
  gst_fi_image_set_colorimetry (image, &info->colorimetry);
  gst_face_ident_filter_get_size (filter, buffer, &image->width, &image->height);
  image->crop = shown_part (buffer, (FiBox){ 0, 0, image->width, image->height });
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++) {
    image->planes[i] = GST_VIDEO_FRAME_PLANE_DATA (&frame->video, i);
    image->strides_bytes[i] = GST_VIDEO_FRAME_PLANE_STRIDE (&frame->video, i);
  }
  return TRUE;
}

void
gst_fi_frame_unmap (GstFiFrame *frame)
{
  if (frame->video.buffer)
    gst_video_frame_unmap (&frame->video);
  frame->video.buffer = NULL;
}

static gboolean
gst_face_ident_filter_set_caps (GstBaseTransform *transform, GstCaps *in, GstCaps *out)
{
  return gst_fi_video_info_from_caps (&((GstFaceIdentFilter *) transform)->info, in);
}

static gboolean
gst_face_ident_filter_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstFaceIdentFilter *self = (GstFaceIdentFilter *) transform;
  GstTagList *tags;

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    self->orientation = GST_VIDEO_ORIENTATION_IDENTITY;
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    gst_event_parse_tag (event, &tags);
    if (gst_video_orientation_from_tag (tags, &self->orientation) &&
        self->orientation != GST_VIDEO_ORIENTATION_IDENTITY &&
        gst_fi_is_turned_upstream (transform->sinkpad, self->orientation))
      self->orientation = GST_VIDEO_ORIENTATION_IDENTITY;
  }
  return GST_BASE_TRANSFORM_CLASS (gst_face_ident_filter_parent_class)
      ->sink_event (transform, event);
}

static gboolean
gst_face_ident_filter_post_message (GstElement *element, GstMessage *message)
{
  return gst_fi_post_message (element, message, gst_face_ident_filter_parent_class);
}

static void
gst_face_ident_filter_init (GstFaceIdentFilter *self)
{
  gst_base_transform_set_in_place (GST_BASE_TRANSFORM (self), TRUE);
}

static void
gst_face_ident_filter_class_init (GstFaceIdentFilterClass *klass)
{
  GstVideoFormat list[G_N_ELEMENTS (formats)];

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    list[i] = formats[i].video;

  g_autoptr (GstCaps) caps = gst_video_make_raw_caps (list, G_N_ELEMENTS (list));
  GST_MINI_OBJECT_FLAG_SET (caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));

  GST_ELEMENT_CLASS (klass)->post_message = gst_face_ident_filter_post_message;
  klass->parent.set_caps = gst_face_ident_filter_set_caps;
  klass->parent.sink_event = gst_face_ident_filter_sink_event;
  gst_fi_meta_register ();
}
