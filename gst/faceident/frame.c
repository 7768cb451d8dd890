#include "frame.h"

#include "colorimetry.h"

#define DMABUF "memory:DMABuf"
#define VA_MEMORY "memory:VAMemory"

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
  { GST_VIDEO_FORMAT_NV16, FI_FORMAT_NV16 },
  { GST_VIDEO_FORMAT_NV24, FI_FORMAT_NV24 },
  { GST_VIDEO_FORMAT_VUYA, FI_FORMAT_VUYX },
  { GST_VIDEO_FORMAT_P010_10LE, FI_FORMAT_P010 },
  { GST_VIDEO_FORMAT_P012_LE, FI_FORMAT_P010 },
  { GST_VIDEO_FORMAT_P016_LE, FI_FORMAT_P010 },
  { GST_VIDEO_FORMAT_I420_10LE, FI_FORMAT_I420_10 },
  { GST_VIDEO_FORMAT_I420_12LE, FI_FORMAT_I420_12 },
  { GST_VIDEO_FORMAT_I422_10LE, FI_FORMAT_I422_10 },
  { GST_VIDEO_FORMAT_I422_12LE, FI_FORMAT_I422_12 },
  { GST_VIDEO_FORMAT_Y444_10LE, FI_FORMAT_Y444_10 },
  { GST_VIDEO_FORMAT_Y444_12LE, FI_FORMAT_Y444_12 },
  { GST_VIDEO_FORMAT_Y444_16LE, FI_FORMAT_Y444_16 },
  { GST_VIDEO_FORMAT_Y210, FI_FORMAT_Y210 },
  { GST_VIDEO_FORMAT_Y212_LE, FI_FORMAT_Y210 },
  { GST_VIDEO_FORMAT_Y410, FI_FORMAT_Y410 },
  { GST_VIDEO_FORMAT_GBR_10LE, FI_FORMAT_GBR_10 },
  { GST_VIDEO_FORMAT_RGB10A2_LE, FI_FORMAT_RGB10A2 },
  { GST_VIDEO_FORMAT_BGR10A2_LE, FI_FORMAT_BGR10A2 },
  { GST_VIDEO_FORMAT_GRAY8, FI_FORMAT_GRAY8 },
};

FiBox
gst_fi_box_clip (FiBox box, FiBox bounds)
{
  gint64 x = MAX (box.x, bounds.x), y = MAX (box.y, bounds.y);
  gint64 w = MIN ((gint64) box.x + box.w, (gint64) bounds.x + bounds.w) - x;
  gint64 h = MIN ((gint64) box.y + box.h, (gint64) bounds.y + bounds.h) - y;

  return w > 0 && h > 0 ? (FiBox){ x, y, w, h } : (FiBox){ 0 };
}

static const FiFormat *
find_core_format (GstVideoFormat format)
{
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (formats[i].video == format)
      return &formats[i].core;
  }
  return NULL;
}

#if GST_CHECK_VERSION(1, 24, 0)
/* DMABuf caps that give the layout. A format without a modifier is linear, and so can be read. */
static GstCaps *
make_drm_caps (void)
{
  GstCaps *caps =
      gst_caps_from_string ("video/x-raw(" DMABUF "), format=DMA_DRM, "
                            "width=" GST_VIDEO_SIZE_RANGE ", height=" GST_VIDEO_SIZE_RANGE
                            ", framerate=" GST_VIDEO_FPS_RANGE);
  GValue names = G_VALUE_INIT;

  gst_value_list_init (&names, G_N_ELEMENTS (formats));
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    guint32 fourcc = gst_video_dma_drm_fourcc_from_format (formats[i].video);
    GValue name = G_VALUE_INIT;

    if (fourcc == 0)
      continue;
    g_value_take_string (
        g_value_init (&name, G_TYPE_STRING), gst_video_dma_drm_fourcc_to_string (fourcc, 0));
    gst_value_list_append_and_take_value (&names, &name);
  }
  gst_structure_take_value (gst_caps_get_structure (caps, 0), "drm-format", &names);
  return caps;
}
#endif

GstCaps *
gst_fi_frame_make_caps (void)
{
  static const gchar *const memories[] = { GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY, VA_MEMORY,
    DMABUF };
  GstVideoFormat list[G_N_ELEMENTS (formats)];
  GstCaps *caps = gst_caps_new_empty ();

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    list[i] = formats[i].video;
  for (gsize i = 0; i < G_N_ELEMENTS (memories); i++)
    gst_caps_append (caps,
        gst_video_make_raw_caps_with_features (
            list, G_N_ELEMENTS (list), gst_caps_features_from_string (memories[i])));
#if GST_CHECK_VERSION(1, 24, 0)
  gst_caps_append (caps, make_drm_caps ());
#endif
  return caps;
}

gboolean
gst_fi_frame_info_from_caps (GstVideoInfo *info, const GstCaps *caps)
{
  g_autoptr (GstCaps) plain = gst_caps_copy (caps);

#if GST_CHECK_VERSION(1, 24, 0)
  GstVideoInfoDmaDrm drm;

  if (gst_video_is_dma_drm_caps (caps) && gst_video_info_dma_drm_from_caps (&drm, caps) &&
      drm.drm_modifier == 0)
    gst_caps_set_simple (plain, "format", G_TYPE_STRING,
        gst_video_format_to_string (gst_video_dma_drm_fourcc_to_format (drm.drm_fourcc)), NULL);
#endif
  return gst_caps_is_fixed (plain) && gst_fi_video_info_from_caps (info, plain) &&
      find_core_format (GST_VIDEO_INFO_FORMAT (info));
}

void
gst_fi_frame_get_size (const GstVideoInfo *info, GstBuffer *buffer, gint *width, gint *height)
{
  /* With a crop meta, the caps may give the size after cropping. */
  const GstVideoMeta *whole =
      gst_buffer_get_video_crop_meta (buffer) ? gst_buffer_get_video_meta (buffer) : NULL;

  *width = whole ? (gint) whole->width : info->width;
  *height = whole ? (gint) whole->height : info->height;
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

static gboolean
map_video (GstVideoFrame *video, const GstVideoInfo *info, GstBuffer *buffer, GstMapFlags flags)
{
#if GST_CHECK_VERSION(1, 24, 0)
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  /* GStreamer maps no frame whose meta leaves the format to the caps. */
  if (meta && meta->format == GST_VIDEO_FORMAT_DMA_DRM) {
    meta->format = GST_VIDEO_INFO_FORMAT (info);

    gboolean mapped = map_video (video, info, buffer, flags);
    meta->format = GST_VIDEO_FORMAT_DMA_DRM;
    return mapped;
  }
#endif
  /* A second reference would make the buffer read-only. */
  return gst_video_frame_map (video, info, buffer, flags | GST_VIDEO_FRAME_MAP_FLAG_NO_REF);
}

gboolean
gst_fi_frame_map_buffer (GstFiFrame *frame, const GstVideoInfo *info, GstBuffer *buffer,
    GstMapFlags flags, GError **error)
{
  FiImage *image = &frame->image;

  if (!map_video (&frame->video, info, buffer, flags)) {
    frame->video.buffer = NULL;
    g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
        "a buffer of %" G_GSIZE_FORMAT " bytes cannot be mapped as %d x %d %s: it is too short, "
        "or in memory that the CPU cannot read",
        gst_buffer_get_size (buffer), info->width, info->height, GST_VIDEO_INFO_NAME (info));
    return FALSE;
  }

  *image = (FiImage){
    .format = *find_core_format (GST_VIDEO_INFO_FORMAT (info)),
    .pixel_aspect = info->par_n > 0 ? (gdouble) info->par_n / info->par_d : 1,
    .interlaced = GST_VIDEO_FRAME_IS_INTERLACED (&frame->video),
  };
  gst_fi_image_set_colorimetry (image, &info->colorimetry);
  gst_fi_frame_get_size (info, buffer, &image->width, &image->height);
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
