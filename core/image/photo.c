#include <gdk-pixbuf/gdk-pixbuf.h>

#include "image/view.h"

struct _FiPhoto {
  GdkPixbuf *pixbuf;
  FiImage image;
};

FiPhoto *
fi_photo_load (const gchar *path, gint max_side, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GdkPixbuf) stored = NULL;
  gint width = 0, height = 0;

  gdk_pixbuf_get_file_info (path, &width, &height);
  if ((gint64) width * height > FI_MAX_PHOTO_PIXELS) {
    g_set_error (error, FI_ERROR, FI_ERROR_LIMIT,
        "the photo is %d x %d, past the limit of %d megapixels", width, height,
        FI_MAX_PHOTO_PIXELS / 1000000);
    return NULL;
  }

  if (max_side > 0 && MAX (width, height) > max_side)
    stored = gdk_pixbuf_new_from_file_at_size (path, max_side, max_side, &cause);
  else
    stored = gdk_pixbuf_new_from_file (path, &cause);
  if (!stored) {
    g_set_error_literal (
        error, FI_ERROR, FI_ERROR_PHOTO, cause ? cause->message : "the photo is damaged");
    return NULL;
  }

  FiPhoto *self = g_new0 (FiPhoto, 1);
  self->pixbuf = gdk_pixbuf_apply_embedded_orientation (stored);
  self->image = (FiImage){
    .format = gdk_pixbuf_get_has_alpha (self->pixbuf) ? FI_FORMAT_RGBX : FI_FORMAT_RGB,
    .width = gdk_pixbuf_get_width (self->pixbuf),
    .height = gdk_pixbuf_get_height (self->pixbuf),
    .planes = { gdk_pixbuf_read_pixels (self->pixbuf) },
    .strides_bytes = { gdk_pixbuf_get_rowstride (self->pixbuf) },
  };
  return self;
}

void
fi_photo_free (FiPhoto *self)
{
  g_object_unref (self->pixbuf);
  g_free (self);
}

const FiImage *
fi_photo_get_image (const FiPhoto *self)
{
  return &self->image;
}
