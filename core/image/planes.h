/* The pixel formats: reads a box of any of them as separate planes, at any size. */
#pragma once

#include "image/picture.h"

G_BEGIN_DECLS

typedef struct {
  gint64 row_bytes; /* Without padding. */
  gint n_rows;
} FiPlaneSize;

/* Sets @sizes from the format, width and height alone. Returns the number of planes, or 0 if those
 * make no sense. */
guint fi_planes_measure (const FiImage *image, FiPlaneSize sizes[3]);

/* Whether the format is known, and has planes with strides wide enough for the image. */
gboolean fi_planes_are_valid (const FiImage *image);

/* @box lies inside the image, and starts on an even column and row. */
FiPicture *fi_planes_read (const FiImage *image, FiBox box, gint width, gint height);
guint8 *fi_planes_read_grey (const FiImage *image, FiBox box, gint width, gint height);

G_END_DECLS
