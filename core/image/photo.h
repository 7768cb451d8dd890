/* What the library knows of photo files beyond fi_photo_load(). */
#pragma once

#include <gio/gio.h>

#include "faceident/image.h"

G_BEGIN_DECLS

/* Opens a regular file, and never waits for a pipe or a device. Fails with FI_ERROR_PHOTO. */
GInputStream *fi_photo_open (const gchar *path, GError **error);

/* Whether the file starts as a picture does. */
gboolean fi_photo_has_picture_content (const gchar *path);

/* As fi_photo_load(), from a seekable @stream, and with a limit of the caller's. */
FiPhoto *fi_photo_decode (GInputStream *stream, gint max_side, gint64 max_pixels, GError **error);

/* The longer side that the photo has at its full size. */
gint fi_photo_get_full_side (const FiPhoto *self);

G_END_DECLS
