/* Making and comparing the entries that folders and gallery files list. */
#pragma once

#include <sys/stat.h>

#include "faceident/batch.h"

G_BEGIN_DECLS

/* An empty array that owns its FiEntry. */
GPtrArray *fi_entries_new (void);

/* Appends an entry that has only @file set. */
FiEntry *fi_entries_add (GPtrArray *entries, const gchar *file);

/* Makes "people", "./people" and "people/" one path. Links are left as they are, since one may be
 * pointed elsewhere later. */
gchar *fi_path_make_absolute (const gchar *path);

/* Fingerprints tell versions of a thing apart. They start from 0, and are no defence against
 * forgery. */
guint64 fi_fingerprint_add (guint64 fingerprint, gconstpointer data, gsize size);
guint64 fi_fingerprint_add_text (guint64 fingerprint, const gchar *text);
guint64 fi_fingerprint_of_file (const struct stat *status);

G_END_DECLS
