#include "study/drawing.h"

#include <pango/pangocairo.h>

cairo_surface_t *
fi_drawing_wrap (const FiPicture *picture)
{
  return cairo_image_surface_create_for_data ((guint8 *) picture->pixels, CAIRO_FORMAT_RGB24,
      picture->width, picture->height, picture->width * 4);
}

void
fi_drawing_transform (cairo_t *cr, const FiAffine *map)
{
  cairo_transform (cr, &(cairo_matrix_t){ map->xx, map->yx, map->xy, map->yy, map->x0, map->y0 });
}

void
fi_drawing_write (
    cairo_t *cr, gdouble x, gdouble y, gint width, const gchar *font, const gchar *text)
{
  g_autoptr (PangoLayout) layout = pango_cairo_create_layout (cr);
  g_autoptr (PangoFontDescription) description = pango_font_description_from_string (font);

  pango_layout_set_font_description (layout, description);
  pango_layout_set_width (layout, width * PANGO_SCALE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_text (layout, text, -1);
  cairo_set_source_rgb (cr, 0.1, 0.1, 0.1);
  cairo_move_to (cr, x, y);
  pango_cairo_show_layout (cr, layout);
}

static cairo_status_t
append (void *bytes, const guint8 *data, guint length)
{
  g_byte_array_append (bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

/* Through GLib, because cairo does not say why a file could not be written. */
gboolean
fi_drawing_save (cairo_surface_t *surface, const gchar *path, GError **error)
{
  g_autoptr (GByteArray) png = g_byte_array_new ();
  cairo_status_t status = cairo_surface_write_to_png_stream (surface, append, png);

  if (status != CAIRO_STATUS_SUCCESS) {
    g_set_error (
        error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: %s", path, cairo_status_to_string (status));
    return FALSE;
  }
  return g_file_set_contents_full (
      path, (const gchar *) png->data, png->len, G_FILE_SET_CONTENTS_NONE, 0666, error);
}
