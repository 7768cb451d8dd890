/* Fingerprints tell versions of a thing apart. They start from 0, and are no defence against
 * forgery. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

G_BEGIN_DECLS

guint64 fi_fingerprint_add (guint64 fingerprint, gconstpointer data, gsize size);
guint64 fi_fingerprint_add_text (guint64 fingerprint, const gchar *text);
guint64 fi_fingerprint_of_file (const struct stat *status);

G_END_DECLS
