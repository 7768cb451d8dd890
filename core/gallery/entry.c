#include "gallery/entry.h"

#define GOLDEN_RATIO G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)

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

static guint64
mix (guint64 fingerprint, guint64 value)
{
  guint64 product = (fingerprint + 1) * GOLDEN_RATIO;

  return (product ^ product >> 32) + value;
}

guint64
fi_fingerprint_add (guint64 fingerprint, gconstpointer data, gsize size)
{
  for (const guint8 *byte = data; size > 0; size--)
    fingerprint = mix (fingerprint, *byte++);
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
  const guint64 facts[] = { status->st_dev, status->st_ino, status->st_size, status->st_mtim.tv_sec,
    status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec };
  guint64 fingerprint = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    fingerprint = mix (fingerprint, facts[i]);
  return fingerprint;
}
