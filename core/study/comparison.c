#include "study/comparison.h"

#include "study/drawing.h"

#define TILE 256
#define GRID 216 /* Of a tile; the rest shows what lies around. */
#define GAP 16
#define LINE 24
#define MIN_COLUMNS 2 /* For the title's sake. */

void
fi_comparison_clear (FiComparison *self)
{
  g_free (self->name);
  g_free (self->detail);
  g_clear_pointer (&self->enrolled, fi_portrait_free);
}

/* A part set aside is tinted and struck through, so that it shows without colour too. */
static void
draw_parts (cairo_t *cr, const FiExplanation *explanation)
{
  guint n = explanation->per_side;
  gdouble side = 1.0 / n;

  cairo_set_line_width (cr, 1.0 / GRID);
  for (guint row = 0; row < n; row++) {
    for (guint column = 0; column < n; column++) {
      gdouble x = column * side, y = row * side;

      cairo_rectangle (cr, x, y, side, side);
      if (explanation->counted[row * n + column] < 0.5f) {
        cairo_set_source_rgba (cr, 0.85, 0.15, 0.1, 0.45);
        cairo_fill_preserve (cr);
        cairo_move_to (cr, x, y + side);
        cairo_line_to (cr, x + side, y);
      }
      cairo_set_source_rgba (cr, 1, 1, 1, 0.4);
      cairo_stroke (cr);
    }
  }
}

/* The face turned and scaled so that the grid lies square in the middle of the tile. */
static void
draw_tile (cairo_t *cr, gdouble x, gdouble y, const FiPicture *picture, const FiAffine *to_picture,
    const FiExplanation *explanation)
{
  g_autoptr (cairo_surface_t) source = fi_drawing_wrap (picture);
  FiAffine to_grid = fi_affine_invert (to_picture);

  cairo_save (cr);
  cairo_rectangle (cr, x, y, TILE, TILE);
  cairo_clip (cr);
  cairo_set_source_rgb (cr, 0.8, 0.8, 0.8);
  cairo_paint (cr);
  cairo_translate (cr, x + (TILE - GRID) / 2.0, y + (TILE - GRID) / 2.0);
  cairo_scale (cr, GRID, GRID);

  cairo_save (cr);
  fi_drawing_transform (cr, &to_grid);
  cairo_set_source_surface (cr, source, 0, 0);
  cairo_paint (cr);
  cairo_restore (cr);

  draw_parts (cr, explanation);
  cairo_restore (cr);
}

gboolean
fi_comparisons_save (const gchar *title, const FiPortrait *face, const FiComparison *comparisons,
    guint n_comparisons, const gchar *path, GError **error)
{
  gint width = GAP + MAX (n_comparisons, MIN_COLUMNS) * (TILE + GAP);
  gint top = GAP + 3 * LINE + GAP / 2, bottom = top + 2 * TILE + GAP;
  g_autoptr (cairo_surface_t) surface =
      cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, bottom + 2 * LINE + GAP / 2);
  g_autoptr (cairo_t) cr = cairo_create (surface);

  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_paint (cr);
  fi_drawing_write (cr, GAP, GAP, width - 2 * GAP, "Sans Bold 18px", title);
  fi_drawing_write (cr, GAP, GAP + LINE + 4, width - 2 * GAP, "Sans 13px",
      "Above, the face in question; below, its best matches in order.");
  fi_drawing_write (cr, GAP, GAP + 2 * LINE, width - 2 * GAP, "Sans 13px",
      "Clear parts counted. Red parts, struck through, were set aside.");
  for (guint i = 0; i < n_comparisons; i++) {
    const FiComparison *one = &comparisons[i];
    gdouble x = GAP + i * (TILE + GAP);

    draw_tile (cr, x, top, face->picture, &one->explanation.to_picture, &one->explanation);
    draw_tile (cr, x, top + TILE + GAP / 2.0, one->enrolled->picture, &one->to_enrolled,
        &one->explanation);
    fi_drawing_write (cr, x, bottom, TILE, "Sans Bold 15px", one->name);
    fi_drawing_write (cr, x, bottom + LINE, TILE, "Sans 13px", one->detail);
  }
  return fi_drawing_save (surface, path, error);
}
