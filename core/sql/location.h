/* Where a gallery or a history is: a path, or a libpq URI. See also fi_location_describe(). */
#pragma once

#include "faceident/base.h"

G_BEGIN_DECLS

gboolean fi_location_is_server (const gchar *location);

/* Makes "people", "./people" and "people/" one path. Links are left as they are, since one may be
 * pointed elsewhere later. */
gchar *fi_path_make_absolute (const gchar *path);

/* Likewise, but a URI stays as it is. */
gchar *fi_location_make_absolute (const gchar *location);

G_END_DECLS
