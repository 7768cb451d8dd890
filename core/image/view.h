/* An FiImage as a viewer sees it: cropped, upright, in SDR, with square pixels. Everything past
 * this file works in these view coordinates and knows nothing of formats, strides or orientation.
 */
#pragma once

#include "image/picture.h"

G_BEGIN_DECLS

/* Fails with FI_ERROR_PARAMS if @image contradicts itself. The calls below assume that it passed.
 */
gboolean fi_view_check (const FiImage *image, GError **error);

/* For a frame of video, which also fails with FI_ERROR_LIMIT past FI_MAX_FRAME_SIDE. */
gboolean fi_view_check_frame (const FiImage *image, GError **error);

/* The whole view, from (0, 0). Pixels that are not square are stretched, never squeezed. */
FiRect fi_view_bounds (const FiImage *image);

/* The map from the view to the stored picture. */
FiAffine fi_view_to_stored (const FiImage *image);

/* The stored pixels that @rect covers, clipped to the picture; empty if there are none. */
FiBox fi_view_rect_to_box (const FiImage *image, FiRect rect);
FiRect fi_view_box_to_rect (const FiImage *image, FiBox box);

/* Copies the part of @rect that lies in the view, @scale times as large, averaging where it
 * shrinks. The part is widened to whole chroma samples and is never empty; @to_view, if not NULL,
 * is set to the exact map from the result into the view. */
FiPicture *fi_view_extract (const FiImage *image, FiRect rect, gfloat scale, FiAffine *to_view);

/* Likewise for brightness alone (luma, or green), which is much cheaper. The result
 * is @width x @height bytes, which the caller frees. */
guint8 *fi_view_extract_grey (
    const FiImage *image, FiRect rect, gfloat scale, gint *width, gint *height, FiAffine *to_view);

G_END_DECLS
