#include "track/changes.h"

#include <math.h>

#define CELLS_PER_FACE 4 /* Across the smallest. A cell's mean has little noise left in it. */
/* In grey levels. Shadows change a bright cell by more than a dark one, up to four times this. */
#define LEAST_DIFFERENCE 3
#define LEAST_NEIGHBOURS 6 /* Changed cells among nine; fewer are an edge that stirs. */

void
fi_changes_clear (FiChanges *self)
{
  g_clear_pointer (&self->searched, g_free);
}

static inline gboolean
is_different (guint8 now, guint8 before)
{
  return ABS (now - before) >=
      CLAMP (MAX (now, before) / 10, LEAST_DIFFERENCE, 4 * LEAST_DIFFERENCE);
}

/* A camera that changes its exposure changes every cell, and by much the same factor. */
static gfloat
exposure_gain (const FiChanges *self, const guint8 *grey)
{
  gsize n_cells = (gsize) self->width * self->height;
  guint64 now = 1, before = 1;

  for (gsize i = 0; i < n_cells; i++) {
    gboolean same_thing = ABS (grey[i] - self->searched[i]) < grey[i] / 6;

    now += same_thing * grey[i];
    before += same_thing * self->searched[i];
  }
  return (gfloat) now / before;
}

/* Returns the box around the cells in @area that have changed, and takes them as searched. */
static FiRect
bound_changes (FiChanges *self, const guint8 *grey, FiRect area)
{
  gint width = self->width, stride = width + 2, left = width, right = 0, top = self->height,
       bottom = 0;
  gfloat gain = exposure_gain (self, grey);
  g_autofree guint8 *differs = g_malloc0 ((gsize) stride * (self->height + 2));

  for (gint y = 0; y < self->height; y++) {
    for (gint x = 0, i = y * width; x < width; x++, i++)
      differs[(y + 1) * stride + x + 1] =
          is_different (grey[i], MIN (self->searched[i] * gain + 0.5f, 255));
  }
  for (gint y = MAX (area.y, 0); y < MIN (area.y + area.h, self->height); y++) {
    for (gint x = MAX (area.x, 0); x < MIN (area.x + area.w, width); x++) {
      const guint8 *nine = differs + y * stride + x;
      gint n_near = 0;

      for (gint j = 0; j < 9 && nine[stride + 1]; j++)
        n_near += nine[j / 3 * stride + j % 3];
      if (n_near < LEAST_NEIGHBOURS)
        continue;
      self->searched[y * width + x] = MIN (grey[y * width + x] / gain + 0.5f, 255);
      left = MIN (left, x);
      right = MAX (right, x + 1);
      top = MIN (top, y);
      bottom = y + 1;
    }
  }
  return (FiRect){ left, top, right - left, bottom - top };
}

/* Adds a face's width on either side of a span, rounds it up, and moves it to lie within @limit.
 * The detector is built anew for each size of its input. */
static void
widen (gfloat *start, gfloat *size, gfloat face_size, gfloat limit)
{
  gfloat step = 7.5f * face_size,
         wider = MIN (ceilf ((*size + 2 * face_size) / step) * step, limit);

  *start = CLAMP (*start + (*size - wider) / 2, 0, limit - wider);
  *size = wider;
}

FiRect
fi_changes_find (FiChanges *self, const FiImage *image, FiRect area, gfloat min_face_size)
{
  FiRect view = fi_view_bounds (image), changed = area;
  FiChanges now = { 0 };
  FiAffine to_view;
  g_autofree guint8 *grey = fi_view_extract_grey (
      image, view, CELLS_PER_FACE / min_face_size, &now.width, &now.height, &to_view);

  if (self->searched && now.width == self->width && now.height == self->height) {
    FiAffine to_cells = fi_affine_invert (&to_view);

    changed = bound_changes (self, grey, fi_affine_bounds (&to_cells, area));
    if (changed.w <= 0)
      return (FiRect){ 0 };
    changed = fi_affine_bounds (&to_view, changed);
  } else {
    fi_changes_clear (self);
    *self = (FiChanges){ now.width, now.height, g_steal_pointer (&grey) };
  }
  widen (&changed.x, &changed.w, min_face_size, view.w);
  widen (&changed.y, &changed.h, min_face_size, view.h);
  return changed;
}
