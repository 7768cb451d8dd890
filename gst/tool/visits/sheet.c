#include "visits/sheet.h"

#include <math.h>

#include "cli/progress.h"
#include "history/visits.h"
#include "study/drawing.h"

#define TILE 144
#define FACE 96 /* Of a tile; the rest shows the hair, and what lies around. */
#define GAP 12
#define LINE 20
#define CELL_WIDTH (TILE + GAP)
#define CELL_HEIGHT (TILE + 2 * LINE + GAP + GAP / 2)
#define MIN_COLUMNS 5

static void
draw_face (cairo_t *cr, gdouble x, gdouble y, const FiPortrait *portrait)
{
  g_autoptr (cairo_surface_t) source = fi_drawing_wrap (portrait->picture);
  FiDetection face = fi_portrait_locate (portrait);
  FiPoint centre = fi_rect_centre (face.rect);

  if (!(face.rect.w >= 1))
    return;
  cairo_save (cr);
  cairo_rectangle (cr, x, y, TILE, TILE);
  cairo_clip (cr);
  cairo_translate (cr, x + TILE / 2.0, y + TILE / 2.0);
  cairo_rotate (cr, -round (face.roll / G_PI_2) * G_PI_2);
  cairo_scale (cr, FACE / face.rect.w, FACE / face.rect.w);
  cairo_translate (cr, -centre.x, -centre.y);
  fi_drawing_transform (cr, &portrait->to_view);
  cairo_set_source_surface (cr, source, 0, 0);
  cairo_paint (cr);
  cairo_restore (cr);
}

static void
draw_group (cairo_t *cr, gdouble x, gdouble y, const FiGroup *group, const GPtrArray *portraits)
{
  g_autofree gchar *title = g_strdup_printf (
      "\u200e%" G_GINT64_FORMAT "  %s", group->number, group->name ? group->name : "");
  g_autofree gchar *detail =
      g_strdup_printf ("%u %s", group->n_visits, group->n_visits == 1 ? "visit" : "visits");

  cairo_set_source_rgb (cr, 0.85, 0.85, 0.85);
  cairo_rectangle (cr, x, y, TILE, TILE);
  cairo_fill (cr);
  if (portraits->len > 0)
    draw_face (cr, x, y, portraits->pdata[0]);
  fi_drawing_write (cr, x, y + TILE + GAP / 3.0, TILE, "Sans Bold 16px", title);
  fi_drawing_write (cr, x, y + TILE + GAP / 3.0 + LINE, TILE, "Sans 13px", detail);
}

gboolean
sheet_save (FiHistory *history, const GPtrArray *groups, const gchar *path, GError **error)
{
  guint n = CLAMP (groups->len, 1, SHEET_MAX_GROUPS);
  guint columns = CLAMP ((guint) ceil (sqrt (1.5 * n)), MIN (n, MIN_COLUMNS), n);
  guint rows = (n + columns - 1) / columns;
  g_autoptr (cairo_surface_t) surface = cairo_image_surface_create (
      CAIRO_FORMAT_RGB24, GAP + columns * CELL_WIDTH, GAP + rows * CELL_HEIGHT);
  g_autoptr (cairo_t) cr = cairo_create (surface);

  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_paint (cr);
  if (groups->len == 0)
    fi_drawing_write (cr, GAP, GAP, TILE, "Sans 13px", "No groups");
  for (guint i = 0; i < MIN (n, groups->len); i++) {
    const FiGroup *group = groups->pdata[i];
    g_autoptr (GPtrArray) portraits =
        fi_history_unpack_portraits (history, group->best_visit, error);
    guint x = GAP + i % columns * CELL_WIDTH, y = GAP + i / columns * CELL_HEIGHT;

    if (!portraits)
      return FALSE;
    draw_group (cr, x, y, group, portraits);
    cli_progress_show ("Drawing", i, n);
  }
  return fi_drawing_save (surface, path, error);
}
