#include "image/view.h"

#include <libyuv.h>
#include <math.h>

#include "image/planes.h"

#define MAX_PIXEL_ASPECT 16.0

/* Each orientation as libyuv does it: a flip from top to bottom or none, then a turn. */
static const struct {
  gboolean flip;
  enum RotationMode turn;
  FiAffine to_stored; /* Between unit squares. */
} orientations[] = {
  [FI_ORIENTATION_UPRIGHT] = { FALSE, kRotate0, { 1, 0, 0, 0, 1, 0 } },
  [FI_ORIENTATION_TURN_RIGHT] = { FALSE, kRotate90, { 0, 1, 0, -1, 0, 1 } },
  [FI_ORIENTATION_TURN_180] = { FALSE, kRotate180, { -1, 0, 1, 0, -1, 1 } },
  [FI_ORIENTATION_TURN_LEFT] = { FALSE, kRotate270, { 0, -1, 1, 1, 0, 0 } },
  [FI_ORIENTATION_FLIP_LEFT_RIGHT] = { TRUE, kRotate180, { -1, 0, 1, 0, 1, 0 } },
  [FI_ORIENTATION_FLIP_TOP_BOTTOM] = { TRUE, kRotate0, { 1, 0, 0, 0, -1, 1 } },
  [FI_ORIENTATION_TRANSPOSE] = { TRUE, kRotate90, { 0, 1, 0, 1, 0, 0 } },
  [FI_ORIENTATION_TRANSVERSE] = { TRUE, kRotate270, { 0, -1, 1, -1, 0, 1 } },
};

static gboolean
is_sideways (const FiImage *image)
{
  return orientations[image->orientation].to_stored.xx == 0;
}

static FiBox
shown_box (const FiImage *image)
{
  return image->crop.w > 0 && image->crop.h > 0 ? image->crop
                                                : (FiBox){ 0, 0, image->width, image->height };
}

gboolean
fi_view_check (const FiImage *image, GError **error)
{
  FiBox shown = shown_box (image);
  gdouble aspect = image->pixel_aspect;
  const gchar *fault = NULL;

  if (image->width < 1 || image->height < 1)
    fault = "it has no pixels";
  else if (!fi_planes_are_valid (image))
    fault = "its format, planes and strides do not agree";
  else if (shown.x < 0 || shown.y < 0 || shown.w > image->width - shown.x ||
      shown.h > image->height - shown.y)
    fault = "its crop reaches outside it";
  else if (aspect != 0 && !(aspect >= 1 / MAX_PIXEL_ASPECT && aspect <= MAX_PIXEL_ASPECT))
    fault = "its pixel aspect ratio is not between 1:16 and 16:1";
  else if ((guint) image->orientation >= G_N_ELEMENTS (orientations))
    fault = "its orientation is unknown";
  else if ((guint) image->transfer > FI_TRANSFER_HLG)
    fault = "its transfer function is unknown";

  if (fault)
    g_set_error (error, FI_ERROR, FI_ERROR_PARAMS, "cannot read a picture of %d x %d: %s",
        image->width, image->height, fault);
  return fault == NULL;
}

gboolean
fi_view_check_frame (const FiImage *image, GError **error)
{
  if (image->width <= FI_MAX_FRAME_SIDE && image->height <= FI_MAX_FRAME_SIDE)
    return fi_view_check (image, error);

  g_set_error (error, FI_ERROR, FI_ERROR_LIMIT, "a frame of %d x %d is past the limit of %d x %d",
      image->width, image->height, FI_MAX_FRAME_SIDE, FI_MAX_FRAME_SIDE);
  return FALSE;
}

FiRect
fi_view_bounds (const FiImage *image)
{
  FiBox shown = shown_box (image);
  gdouble aspect = image->pixel_aspect > 0 ? image->pixel_aspect : 1;
  gfloat w = shown.w * MAX (aspect, 1), h = shown.h * MAX (1 / aspect, 1);

  return is_sideways (image) ? (FiRect){ 0, 0, h, w } : (FiRect){ 0, 0, w, h };
}

FiAffine
fi_view_to_stored (const FiImage *image)
{
  const FiAffine *unit = &orientations[image->orientation].to_stored;
  FiRect view = fi_view_bounds (image);
  FiBox shown = shown_box (image);

  return (FiAffine){
    .xx = unit->xx * shown.w / view.w,
    .xy = unit->xy * shown.w / view.h,
    .x0 = unit->x0 * shown.w + shown.x,
    .yx = unit->yx * shown.h / view.w,
    .yy = unit->yy * shown.h / view.h,
    .y0 = unit->y0 * shown.h + shown.y,
  };
}

static gint
round_within (gfloat value, gint low, gint high)
{
  return value > low ? lroundf (MIN (value, high)) : low;
}

FiBox
fi_view_rect_to_box (const FiImage *image, FiRect rect)
{
  FiAffine to_stored = fi_view_to_stored (image);
  FiRect stored = fi_affine_bounds (&to_stored, rect);
  FiBox shown = shown_box (image);
  gint x = round_within (stored.x, shown.x, shown.x + shown.w);
  gint y = round_within (stored.y, shown.y, shown.y + shown.h);

  return (FiBox){ x, y, round_within (stored.x + stored.w, x, shown.x + shown.w) - x,
    round_within (stored.y + stored.h, y, shown.y + shown.h) - y };
}

FiRect
fi_view_box_to_rect (const FiImage *image, FiBox box)
{
  FiAffine to_stored = fi_view_to_stored (image);
  FiAffine to_view = fi_affine_invert (&to_stored);

  return fi_affine_bounds (&to_view, (FiRect){ box.x, box.y, box.w, box.h });
}

/* Widens a span to even ends, within @limit, and to one pixel at least. */
static void
widen (gint *start, gint *size, gint limit)
{
  gint first = MIN (*start, limit - 1) & ~1;

  *size = MIN (MAX ((*start + *size + 1) & ~1, first + 2), limit) - first;
  *start = first;
}

typedef struct {
  FiBox box;
  gint width, height;               /* Of the result. */
  gint stored_width, stored_height; /* Of the result before it is stood upright. */
  gint signed_height;               /* The same, negative where libyuv must flip. */
} Cut;

static Cut
plan_cut (const FiImage *image, FiRect rect, gfloat scale, FiAffine *to_view)
{
  FiBox shown = shown_box (image);
  Cut cut = { .box = fi_view_rect_to_box (image, rect) };

  widen (&cut.box.x, &cut.box.w, shown.x + shown.w);
  widen (&cut.box.y, &cut.box.h, shown.y + shown.h);

  FiRect part = fi_view_box_to_rect (image, cut.box);
  cut.width = MAX (lroundf (part.w * scale), 1);
  cut.height = MAX (lroundf (part.h * scale), 1);
  cut.stored_width = is_sideways (image) ? cut.height : cut.width;
  cut.stored_height = is_sideways (image) ? cut.width : cut.height;
  cut.signed_height =
      orientations[image->orientation].flip ? -cut.stored_height : cut.stored_height;

  if (to_view)
    *to_view = (FiAffine){ part.w / cut.width, 0, part.x, 0, part.h / cut.height, part.y };
  return cut;
}

FiPicture *
fi_view_extract (const FiImage *image, FiRect rect, gfloat scale, FiAffine *to_view)
{
  Cut cut = plan_cut (image, rect, scale, to_view);
  g_autoptr (FiPicture) stored =
      fi_planes_read (image, cut.box, cut.stored_width, cut.stored_height);

  if (image->orientation == FI_ORIENTATION_UPRIGHT)
    return g_steal_pointer (&stored);

  FiPicture *upright = fi_picture_new (cut.width, cut.height);
  ARGBRotate (stored->pixels, cut.stored_width * 4, upright->pixels, cut.width * 4,
      cut.stored_width, cut.signed_height, orientations[image->orientation].turn);
  return upright;
}

guint8 *
fi_view_extract_grey (
    const FiImage *image, FiRect rect, gfloat scale, gint *width, gint *height, FiAffine *to_view)
{
  Cut cut = plan_cut (image, rect, scale, to_view);
  g_autofree guint8 *stored =
      fi_planes_read_grey (image, cut.box, cut.stored_width, cut.stored_height);

  *width = cut.width;
  *height = cut.height;
  if (image->orientation == FI_ORIENTATION_UPRIGHT)
    return g_steal_pointer (&stored);

  guint8 *upright = g_malloc ((gsize) cut.width * cut.height);
  RotatePlane (stored, cut.stored_width, upright, cut.width, cut.stored_width, cut.signed_height,
      orientations[image->orientation].turn);
  return upright;
}
