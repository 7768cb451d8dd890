#include "colorimetry.h"

GstVideoColorimetry
gst_fi_stated_colorimetry (const GstCaps *caps)
{
  const gchar *text = gst_structure_get_string (gst_caps_get_structure (caps, 0), "colorimetry");
  GstVideoColorimetry stated = { 0 };

  if (text)
    gst_video_colorimetry_from_string (&stated, text);
  return stated;
}

gboolean
gst_fi_video_info_from_caps (GstVideoInfo *info, const GstCaps *caps)
{
  if (!gst_video_info_from_caps (info, caps))
    return FALSE;

  GstVideoColorimetry stated = gst_fi_stated_colorimetry (caps);
  GstVideoColorimetry *used = &info->colorimetry;

  /* Grey is let through without a matrix, and videoconvert then tints it. */
  if (used->matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN)
    used->matrix = GST_VIDEO_COLOR_MATRIX_BT601;
  if (stated.range != GST_VIDEO_COLOR_RANGE_UNKNOWN)
    used->range = stated.range;
  if (stated.transfer != GST_VIDEO_TRANSFER_UNKNOWN)
    used->transfer = stated.transfer;
  if (stated.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    used->primaries = stated.primaries;
  return TRUE;
}

void
gst_fi_image_set_colorimetry (FiImage *image, const GstVideoColorimetry *colorimetry)
{
  image->full_range = colorimetry->range == GST_VIDEO_COLOR_RANGE_0_255;

  if (colorimetry->matrix == GST_VIDEO_COLOR_MATRIX_BT709)
    image->matrix = FI_MATRIX_BT709;
  else if (colorimetry->matrix == GST_VIDEO_COLOR_MATRIX_BT2020)
    image->matrix = FI_MATRIX_BT2020;
  else
    image->matrix = FI_MATRIX_BT601;

  if (colorimetry->transfer == GST_VIDEO_TRANSFER_SMPTE2084)
    image->transfer = FI_TRANSFER_PQ;
  else if (colorimetry->transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67)
    image->transfer = FI_TRANSFER_HLG;
  else
    image->transfer = FI_TRANSFER_SDR;
}
