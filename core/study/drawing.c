#include "study/drawing.h"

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
