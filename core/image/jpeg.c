#include <gdk-pixbuf/gdk-pixbuf.h>
#include <libyuv.h>

#include "image/view.h"

GBytes *
fi_picture_to_jpeg (const FiPicture *picture, gint quality, GError **error)
{
  g_autofree gchar *level = g_strdup_printf ("%d", quality);
  g_autoptr (GdkPixbuf) pixbuf =
      gdk_pixbuf_new (GDK_COLORSPACE_RGB, FALSE, 8, picture->width, picture->height);
  gchar *data;
  gsize size;

  ARGBToRAW (picture->pixels, picture->width * 4, gdk_pixbuf_get_pixels (pixbuf),
      gdk_pixbuf_get_rowstride (pixbuf), picture->width, picture->height);
  if (!gdk_pixbuf_save_to_buffer (pixbuf, &data, &size, "jpeg", error, "quality", level, NULL))
    return NULL;
  return g_bytes_new_take (data, size);
}

GBytes *
fi_image_to_jpeg (const FiImage *image, GError **error)
{
  if (!fi_view_check (image, error))
    return NULL;

  g_autoptr (FiPicture) picture = fi_view_extract (image, fi_view_bounds (image), 1, NULL);
  return fi_picture_to_jpeg (picture, FI_JPEG_QUALITY, error);
}
