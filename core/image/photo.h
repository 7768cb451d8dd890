/* What the library knows of photo files beyond fi_photo_load(). */
#pragma once

#include <stdio.h>

#include "faceident/image.h"

G_BEGIN_DECLS

typedef FILE FiPhotoFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiPhotoFile, fclose)

/* Opens a regular file that starts as a picture does, and never waits for a pipe or a device. Fails
 * with FI_ERROR_PHOTO. */
FiPhotoFile *fi_photo_open (const gchar *path, GError **error);

/* As fi_photo_load(), with a limit of the caller's. */
FiPhoto *fi_photo_decode (FiPhotoFile *file, gint max_side, gint64 max_pixels, GError **error);

/* The longer side that the photo has at its full size. */
gint fi_photo_get_full_side (const FiPhoto *self);

typedef struct {
  gboolean cut_short;
  guint orientation; /* Exif's, from 1 to 8, where gdk-pixbuf would miss it; otherwise 0. */
} FiContainer;

/* Looks at the structure round the pixels. Any bytes are safe. */
FiContainer fi_photo_inspect (FiPhotoFile *file);

G_END_DECLS
