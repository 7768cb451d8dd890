#include "track/changes.h"

#include <math.h>
#include <string.h>

#include "face/detector.h"

#define CELLS_PER_FACE 4 /* Across the smallest. A cell's mean has little noise left in it. */
#define MARGIN_CELLS 3
#define LEAST_DIFFERENCE 3
#define SURE_DIFFERENCE 12
#define LEAST_NEIGHBOURS 6 /* Changed cells among nine; fewer are an edge that stirs. */

/* In cells. The detector is built anew for each size, so there are few. */
static const FiBox sizes[] = { { .w = 24, .h = 24 }, { .w = 32, .h = 32 }, { .w = 24, .h = 64 },
  { .w = 32, .h = 64 } };
#define LARGEST (sizes[G_N_ELEMENTS (sizes) - 1])
/* Keeps a window from being rounded up to the detector's next size. */
#define SLACK_CELLS 0.5f
/* Of the cost of the whole area. What a window's edge cuts gives false hints, which cost too. */
#define WORTHWHILE_COST 0.75f

/* @rect moved, and if need be cut, to lie in @area. */
static FiRect
confine (FiRect rect, FiRect area)
{
  rect.x = MAX (MIN (rect.x, area.x + area.w - rect.w), area.x);
  rect.y = MAX (MIN (rect.y, area.y + area.h - rect.h), area.y);
  return fi_rect_intersect (rect, area);
}

void
fi_changes_clear (FiChanges *self)
{
  g_clear_pointer (&self->searched, g_free);
  g_clear_pointer (&self->changed, g_free);
}

/* Shadows and exposure change a bright cell by more than a dark one. */
static inline gboolean
is_different (guint8 now, guint8 before)
{
  return ABS (now - before) >= CLAMP (MAX (now, before) / 10, LEAST_DIFFERENCE, SURE_DIFFERENCE);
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

/* Marks the changed cells, and takes them as searched. */
static void
mark_changes (FiChanges *self, const guint8 *grey)
{
  gint width = self->width, height = self->height, stride = width + 2;
  gfloat gain = exposure_gain (self, grey);
  g_autofree guint8 *differs = g_malloc0 ((gsize) stride * (height + 2));

  for (gint y = 0; y < height; y++) {
    for (gint x = 0, i = y * width; x < width; x++, i++)
      differs[(y + 1) * stride + x + 1] =
          is_different (grey[i], MIN (self->searched[i] * gain + 0.5f, 255));
  }
  for (gint y = 0; y < height; y++) {
    for (gint x = 0, i = y * width; x < width; x++, i++) {
      const guint8 *nine = differs + y * stride + x;
      gint n_near = 0;

      self->changed[i] = FALSE;
      if (!nine[stride + 1])
        continue;
      for (gint j = 0; j < 9; j++)
        n_near += nine[j / 3 * stride + j % 3];
      if (n_near >= LEAST_NEIGHBOURS) {
        self->changed[i] = TRUE;
        self->searched[i] = MIN (grey[i] / gain + 0.5f, 255);
      }
    }
  }
}

/* The box around the changed cells in @within; empty if there are none. */
static FiBox
bound_changes (const FiChanges *self, FiBox within)
{
  gint left = G_MAXINT, right = -1, top = G_MAXINT, bottom = -1;

  for (gint y = within.y; y < MIN (within.y + within.h, self->height); y++) {
    for (gint x = within.x; x < MIN (within.x + within.w, self->width); x++) {
      if (self->changed[y * self->width + x]) {
        left = MIN (left, x);
        right = MAX (right, x);
        top = MIN (top, y);
        bottom = y;
      }
    }
  }
  return right < 0 ? (FiBox){ 0 } : (FiBox){ left, top, right + 1 - left, bottom + 1 - top };
}

/* How many cells from @start a window of @size answers for. It needs no margin at an edge. */
static gint
reach (gint start, gint size, gint limit)
{
  gint end = MAX (start - MARGIN_CELLS, 0) + size;

  return (end >= limit ? limit : end - MARGIN_CELLS) - start;
}

/* Covers the changes in a strip of cells with windows from the top down. */
static void
cover_strip (const FiChanges *self, FiBox strip, GArray *windows)
{
  for (FiBox rest; (rest = bound_changes (self, strip)).w > 0;) {
    rest.h = reach (rest.y, LARGEST.h, self->height);

    FiBox held = bound_changes (self, rest);
    const FiBox *size = sizes;
    while (held.w > reach (held.x, size->w, self->width) ||
        held.h > reach (held.y, size->h, self->height))
      size++;

    FiRect window = fi_rect_around ((FiPoint){ held.x + held.w / 2.0f, held.y + held.h / 2.0f },
        size->w - SLACK_CELLS, size->h - SLACK_CELLS);

    g_array_append_val (windows, window);
    strip.y = rest.y + rest.h;
  }
}

/* Adds windows, in cells. */
static void
cover_changes (const FiChanges *self, GArray *windows)
{
  FiBox strip = { 0, 0, 1, self->height };

  for (; strip.x < self->width; strip.x += strip.w) {
    strip.w = 1;
    if (bound_changes (self, strip).w > 0) {
      strip.w = reach (strip.x, LARGEST.w, self->width);
      cover_strip (self, strip, windows);
    }
  }
}

GArray *
fi_changes_find (FiChanges *self, const FiImage *image, FiRect area, gfloat min_face_size)
{
  GArray *windows = g_array_new (FALSE, FALSE, sizeof (FiRect));
  gfloat cell = min_face_size / CELLS_PER_FACE;
  FiChanges now = { 0 };
  g_autofree guint8 *grey =
      fi_view_extract_grey (image, area, 1 / cell, &now.width, &now.height, &now.to_view);
  gsize n_cells = (gsize) now.width * now.height;

  if (!self->searched || now.width != self->width || now.height != self->height ||
      now.to_view.x0 != self->to_view.x0 || now.to_view.y0 != self->to_view.y0) {
    fi_changes_clear (self);
    *self = now;
    self->searched = g_steal_pointer (&grey);
    self->changed = memset (g_malloc (n_cells), TRUE, n_cells);
    return g_array_append_val (windows, area);
  }

  mark_changes (self, grey);
  cover_changes (self, windows);

  gfloat cost = 0;
  for (guint i = 0; i < windows->len; i++) {
    FiRect *window = &g_array_index (windows, FiRect, i);
    FiPoint centre = fi_affine_apply (&self->to_view, fi_rect_centre (*window));

    *window = confine (fi_rect_around (centre, window->w * cell, window->h * cell), area);
    cost += fi_detect_cost (*window, min_face_size);
  }
  if (cost > WORTHWHILE_COST * fi_detect_cost (area, min_face_size))
    g_array_append_val (g_array_set_size (windows, 0), area);
  return windows;
}

gfloat
fi_changes_measure (const FiChanges *self, FiRect rect)
{
  FiAffine from_view = fi_affine_invert (&self->to_view);
  FiRect cells = fi_rect_intersect (
      fi_affine_bounds (&from_view, rect), (FiRect){ 0, 0, self->width, self->height });
  gint right = MIN (ceilf (cells.x + cells.w), self->width);
  gint bottom = MIN (ceilf (cells.y + cells.h), self->height);
  guint n_changed = 0;

  for (gint y = cells.y; y < bottom; y++) {
    for (gint x = cells.x; x < right; x++)
      n_changed += self->changed[y * self->width + x];
  }
  return n_changed * self->to_view.xx * self->to_view.yy;
}
