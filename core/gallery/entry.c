#include "gallery/entry.h"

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
