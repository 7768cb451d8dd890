/* What a stream's caps say about its colours. */
#pragma once

#include <gst/video/video.h>

#include "faceident.h"

G_BEGIN_DECLS

/* As gst_video_info_from_caps(), which discards the whole colorimetry of YUV caps that give no
 * matrix, as those of most full-range H.264 do. Here only what is missing takes its default. */
gboolean gst_fi_video_info_from_caps (GstVideoInfo *info, const GstCaps *caps);

/* What @caps state, with every field that they leave out unknown. */
GstVideoColorimetry gst_fi_stated_colorimetry (const GstCaps *caps);

/* Sets the matrix, range and transfer function of @image. */
void gst_fi_image_set_colorimetry (FiImage *image, const GstVideoColorimetry *colorimetry);

G_END_DECLS
