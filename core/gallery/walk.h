/* Finds files in folders. */
#pragma once

#include <sys/stat.h>

#include "faceident/batch.h"

G_BEGIN_DECLS

typedef gboolean (*FiFileFilter) (const gchar *path, const struct stat *status);

/* As fi_find_photos() with FI_FIND_UNNAMED, for the files that @accept wants. */
GPtrArray *fi_find_files (const gchar *const *paths, FiFileFilter accept);

G_END_DECLS
