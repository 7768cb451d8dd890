#include <string.h>

#include "boxed/define.h"
#include "faceident/boxed.h"
#include "image/planes.h"
#include "image/view.h"

FI_DEFINE_PLAIN_TYPE (FiBox, fi_box)
FI_DEFINE_PLAIN_TYPE (FiPoint, fi_point)
G_DEFINE_BOXED_TYPE (FiImage, fi_image, fi_image_copy, fi_image_free)
G_DEFINE_BOXED_TYPE (FiPhoto, fi_photo, g_atomic_rc_box_acquire, fi_photo_free)

/* Gives @image its planes from @pixels, one after another with no padding. */
static void
lay_out (FiImage *image, const FiPlaneSize sizes[3], const guint8 *pixels)
{
  for (guint i = 0; i < G_N_ELEMENTS (image->planes); i++) {
    image->planes[i] = pixels;
    image->strides_bytes[i] = sizes[i].row_bytes;
    pixels += (gsize) image->strides_bytes[i] * sizes[i].n_rows;
  }
}

/* G_MAXINT64 if a row is too long for a stride. */
static guint64
count_bytes (const FiPlaneSize *sizes, guint n_planes)
{
  guint64 n_bytes = 0;

  for (guint i = 0; i < n_planes; i++) {
    if (sizes[i].row_bytes > G_MAXINT)
      return G_MAXINT64;
    n_bytes += sizes[i].row_bytes * sizes[i].n_rows;
  }
  return n_bytes;
}

FiImage *
fi_image_new (
    FiFormat format, gint width, gint height, const guint8 *pixels, gsize n_bytes, GError **error)
{
  FiImage view = { .format = format, .width = width, .height = height };
  FiPlaneSize sizes[3];
  guint n_planes = fi_planes_measure (&view, sizes);

  if (n_planes > 0 && n_bytes != count_bytes (sizes, n_planes)) {
    g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
        "a picture of %d x %d in that format has %" G_GUINT64_FORMAT " bytes, and %" G_GSIZE_FORMAT
        " were given",
        width, height, count_bytes (sizes, n_planes), n_bytes);
    return NULL;
  }
  lay_out (&view, sizes, pixels);
  return fi_view_check (&view, error) ? fi_image_copy (&view) : NULL;
}

/* The pixels follow the struct. A copy of an image whose planes cannot be read has none. */
FiImage *
fi_image_copy (const FiImage *self)
{
  FiPlaneSize sizes[3] = { 0 };
  guint n_planes = fi_planes_are_valid (self) ? fi_planes_measure (self, sizes) : 0;
  FiImage *copy = g_malloc (sizeof *copy + count_bytes (sizes, n_planes));

  *copy = *self;
  lay_out (copy, sizes, (const guint8 *) (copy + 1));
  for (guint i = 0; i < n_planes; i++) {
    for (gssize y = 0; y < sizes[i].n_rows; y++)
      memcpy ((guint8 *) copy->planes[i] + y * copy->strides_bytes[i],
          self->planes[i] + y * self->strides_bytes[i], sizes[i].row_bytes);
  }
  return copy;
}

void
fi_image_free (FiImage *self)
{
  g_free (self);
}
