#include "gallery/entry.h"

#define FNV_PRIME G_GUINT64_CONSTANT (0x100000001b3)

static void
entry_free (gpointer data)
{
  FiEntry *entry = data;

  if (!entry)
    return;
  g_free (entry->file);
  g_free (entry->name);
  g_clear_error (&entry->error);
  g_free (entry);
}

GPtrArray *
fi_entries_new (void)
{
  return g_ptr_array_new_with_free_func (entry_free);
}

FiEntry *
fi_entries_add (GPtrArray *entries, const gchar *file)
{
  FiEntry *entry = g_new0 (FiEntry, 1);

  entry->file = g_strdup (file);
  g_ptr_array_add (entries, entry);
  return entry;
}

gchar *
fi_path_make_absolute (const gchar *path)
{
  g_autofree gchar *here = g_get_current_dir ();

  /* An empty path names nothing, and ".." after a link does not undo it. */
  if (!*path || strstr (path, ".."))
    return !*path || g_path_is_absolute (path) ? g_strdup (path)
                                               : g_build_filename (here, path, NULL);
  return g_canonicalize_filename (path, here);
}

guint64
fi_fingerprint_add (guint64 fingerprint, gconstpointer data, gsize size)
{
  for (const guint8 *byte = data; size > 0; size--)
    fingerprint = (fingerprint ^ *byte++) * FNV_PRIME + 1;
  return fingerprint;
}

guint64
fi_fingerprint_add_text (guint64 fingerprint, const gchar *text)
{
  return fi_fingerprint_add (fingerprint, text, strlen (text) + 1);
}

guint64
fi_fingerprint_of_file (const struct stat *status)
{
  const gint64 facts[] = { status->st_dev, status->st_ino, status->st_size, status->st_mtim.tv_sec,
    status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec };

  return fi_fingerprint_add (0, facts, sizeof facts);
}
