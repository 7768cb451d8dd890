#include "track/changes.h"

#include <math.h>
#include <string.h>

#define CELLS_PER_FACE 4 /* Across the smallest. A cell's mean has little noise left in it. */
#define MARGIN_CELLS 3
#define LEAST_DIFFERENCE 6
#define LEAST_NEIGHBOURS 3 /* Changed cells among nine; fewer are no face. */

/* In cells. The detector is built anew for each size, so there are only two. */
static const FiBox small_window = { .w = 32, .h = 32 }, tall_window = { .w = 32, .h = 64 };
/* Keeps a window from being rounded up to the detector's next size. */
#define SLACK_CELLS 0.5f

typedef struct {
  gint width, height;
  guint8 *changed;
} Map;

FiRect
fi_rect_confine (FiRect rect, FiRect area)
{
  rect.x = MAX (MIN (rect.x, area.x + area.w - rect.w), area.x);
  rect.y = MAX (MIN (rect.y, area.y + area.h - rect.h), area.y);
  return fi_rect_intersect (rect, area);
}

void
fi_changes_clear (FiChanges *self)
{
  g_clear_pointer (&self->searched, g_free);
}

/* In a dim picture a face makes less of a difference. */
static gint
least_difference (const guint8 *grey, gsize n_cells)
{
  guint8 low = 255, high = 0;

  for (gsize i = 0; i < n_cells; i++) {
    low = MIN (low, grey[i]);
    high = MAX (high, grey[i]);
  }
  return CLAMP ((high - low) / 16, 3, LEAST_DIFFERENCE);
}

/* Marks the changed cells, and takes them as searched. Returns their number. */
static guint
mark_changes (FiChanges *self, const guint8 *grey, Map *map)
{
  gint width = map->width, height = map->height;
  gint least = least_difference (grey, (gsize) width * height), stride = width + 2;
  g_autofree guint8 *differs = g_malloc0 ((gsize) stride * (height + 2));
  guint n_changed = 0;

  for (gint y = 0; y < height; y++) {
    for (gint x = 0, i = y * width; x < width; x++, i++)
      differs[(y + 1) * stride + x + 1] = ABS (grey[i] - self->searched[i]) >= least;
  }
  for (gint y = 0; y < height; y++) {
    for (gint x = 0, i = y * width; x < width; x++, i++) {
      const guint8 *nine = differs + y * stride + x;
      gint n_near = 0;

      if (!nine[stride + 1])
        continue;
      for (gint j = 0; j < 9; j++)
        n_near += nine[j / 3 * stride + j % 3];
      if (n_near >= LEAST_NEIGHBOURS) {
        map->changed[i] = TRUE;
        self->searched[i] = grey[i];
        n_changed++;
      }
    }
  }
  return n_changed;
}

/* The box around the changed cells in @within; empty if there are none. */
static FiBox
bound_changes (const Map *map, FiBox within)
{
  gint left = G_MAXINT, right = -1, top = G_MAXINT, bottom = -1;

  for (gint y = within.y; y < MIN (within.y + within.h, map->height); y++) {
    for (gint x = within.x; x < MIN (within.x + within.w, map->width); x++) {
      if (map->changed[y * map->width + x]) {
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

/* Covers the changes in a strip of the map with windows from the top down. */
static void
cover_strip (const Map *map, FiBox strip, GArray *windows)
{
  for (FiBox rest; (rest = bound_changes (map, strip)).w > 0;) {
    rest.h = reach (rest.y, tall_window.h, map->height);

    FiBox held = bound_changes (map, rest);
    FiBox size = held.h <= reach (held.y, small_window.h, map->height) ? small_window : tall_window;
    FiRect window = fi_rect_around ((FiPoint){ held.x + held.w / 2.0f, held.y + held.h / 2.0f },
        size.w - SLACK_CELLS, size.h - SLACK_CELLS);

    g_array_append_val (windows, window);
    strip.y = rest.y + rest.h;
  }
}

/* Returns the windows' area, in cells as they are. */
static gfloat
cover_changes (const Map *map, GArray *windows)
{
  FiBox strip = { 0, 0, 1, map->height };
  gfloat total = 0;

  for (; strip.x < map->width; strip.x += strip.w) {
    strip.w = 1;
    if (bound_changes (map, strip).w > 0) {
      strip.w = reach (strip.x, small_window.w, map->width);
      cover_strip (map, strip, windows);
    }
  }
  for (guint i = 0; i < windows->len; i++)
    total += g_array_index (windows, FiRect, i).w * g_array_index (windows, FiRect, i).h;
  return total;
}

GArray *
fi_changes_find (
    FiChanges *self, const FiImage *image, FiRect area, gfloat min_face_size, gfloat *changed_area)
{
  GArray *windows = g_array_new (FALSE, FALSE, sizeof (FiRect));
  gfloat cell = min_face_size / CELLS_PER_FACE;
  Map map;
  FiAffine to_view;
  g_autofree guint8 *grey =
      fi_view_extract_grey (image, area, 1 / cell, &map.width, &map.height, &to_view);

  if (!self->searched || map.width != self->width || map.height != self->height ||
      min_face_size != self->min_face_size || fi_rect_overlap (area, self->area) < 0.999f) {
    fi_changes_clear (self);
    *self = (FiChanges){ area, min_face_size, map.width, map.height, g_steal_pointer (&grey) };
    *changed_area = area.w * area.h;
    return g_array_append_val (windows, area);
  }

  g_autofree guint8 *changed = map.changed = g_malloc0 ((gsize) map.width * map.height);
  *changed_area = mark_changes (self, grey, &map) * cell * cell;
  if (*changed_area > 0 && cover_changes (&map, windows) > 0.9f * map.width * map.height)
    return g_array_append_val (g_array_set_size (windows, 0), area);

  for (guint i = 0; i < windows->len; i++) {
    FiRect *window = &g_array_index (windows, FiRect, i);
    FiPoint centre = fi_affine_apply (&to_view, fi_rect_centre (*window));

    *window = fi_rect_confine (fi_rect_around (centre, window->w * cell, window->h * cell), area);
  }
  return windows;
}
