#include "gallery/entry.h"

FiEntry *
fi_entry_copy (const FiEntry *entry)
{
  FiEntry *copy = g_memdup2 (entry, sizeof *entry);

  copy->file = g_strdup (entry->file);
  copy->name = g_strdup (entry->name);
  copy->error = entry->error ? g_error_copy (entry->error) : NULL;
  return copy;
}

void
fi_entry_free (FiEntry *entry)
{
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
  return g_ptr_array_new_with_free_func ((GDestroyNotify) fi_entry_free);
}

FiEntry *
fi_entries_add (GPtrArray *entries, const gchar *file)
{
  FiEntry *entry = g_new0 (FiEntry, 1);

  entry->file = g_strdup (file);
  g_ptr_array_add (entries, entry);
  return entry;
}
