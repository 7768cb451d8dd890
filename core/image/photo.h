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

/* The Exif orientation, from 1 to 8, of a PNG or WebP file; otherwise 0. Any bytes are safe. */
guint fi_photo_read_orientation (FiPhotoFile *file);

G_END_DECLS
