#include "history/sources.h"

FiSource *
fi_source_new (FiSourceKind kind, const gchar *label, const gchar *name)
{
  FiSource *self = g_atomic_rc_box_new0 (FiSource);

  self->kind = kind;
  self->label = g_strdup (label ? label : name);
  self->name = g_strdup (name);
  return self;
}

FiSource *
fi_source_ref (FiSource *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize (gpointer data)
{
  FiSource *self = data;

  g_free (self->label);
  g_free (self->name);
  g_free (self->path);
  g_free (self->timecode);
}

void
fi_source_unref (FiSource *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

gint64
fi_source_store (FiHistory *history, const FiSource *source)
{
  return fi_sql_run (history->sql,
      "INSERT INTO sources"
      " (kind, label, name, keep_us, path, fingerprint, is_whole, rate_n, rate_d, timecode)"
      " VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?, ?) ON CONFLICT (kind, label) DO UPDATE SET"
      " name = excluded.name, keep_us = excluded.keep_us, path = excluded.path,"
      " fingerprint = excluded.fingerprint, rate_n = excluded.rate_n, rate_d = excluded.rate_d,"
      " timecode = excluded.timecode RETURNING id",
      "issnsnnns", (gint64) source->kind, source->label, source->name, source->keep_us,
      source->path, (gint64) source->fingerprint, (gint64) source->rate_n, (gint64) source->rate_d,
      source->timecode);
}

/* Files in different folders may have been given by the same relative path. */
GArray *
fi_sources_find (FiHistory *history, const gchar *text)
{
  g_autofree gchar *path = fi_path_make_absolute (text);
  gboolean is_path =
      fi_sql_run (history->sql, "SELECT id FROM sources WHERE path = ? LIMIT 1", "s", path) != 0;
  FiRows *rows = fi_sql_query (history->sql, "SELECT id, name, path FROM sources", "");
  GArray *ids = fi_ids_new ();

  while (fi_rows_next (rows)) {
    g_autofree gchar *shown = g_utf8_make_valid (fi_row_text (rows, 1), -1);

    if (is_path && !fi_row_is_null (rows, 2)
            ? g_str_equal (fi_row_text (rows, 2), path)
            : g_str_equal (fi_row_text (rows, 1), text) || g_str_equal (shown, text))
      fi_ids_add (ids, fi_row_int (rows, 0));
  }
  return ids;
}

GPtrArray *
fi_history_list_sources (FiHistory *self, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  fi_sql_begin (self->sql, FI_ACCESS_READ);

  FiRows *rows = fi_sql_query (self->sql,
      "SELECT name FROM sources s WHERE EXISTS (SELECT 1 FROM visits WHERE source_id = s.id)"
      " GROUP BY name ORDER BY min(kind), name",
      "");
  while (fi_rows_next (rows))
    g_ptr_array_add (names, g_utf8_make_valid (fi_row_text (rows, 0), -1));
  return fi_sql_end (self->sql, error) ? g_steal_pointer (&names) : NULL;
}

static FiSource *
read_file (FiRows *rows)
{
  FiSource *file = fi_source_new (FI_SOURCE_FILE, fi_row_text (rows, 0), fi_row_text (rows, 1));

  file->path = g_strdup (fi_row_text (rows, 2));
  file->fingerprint = fi_row_int (rows, 3);
  file->is_whole = fi_row_int (rows, 4) != 0;
  file->rate_n = CLAMP (fi_row_int (rows, 5), 0, G_MAXINT);
  file->rate_d = CLAMP (fi_row_int (rows, 6), 0, G_MAXINT);
  file->timecode = fi_row_is_null (rows, 7) ? NULL : g_strdup (fi_row_text (rows, 7));
  return file;
}

GPtrArray *
fi_history_list_files (FiHistory *self, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_source_unref);

  fi_sql_begin (self->sql, FI_ACCESS_READ);

  FiRows *rows = fi_sql_query (self->sql,
      "SELECT label, name, path, fingerprint, is_whole, rate_n, rate_d, timecode FROM sources"
      " WHERE kind = ? ORDER BY id",
      "i", (gint64) FI_SOURCE_FILE);
  while (fi_rows_next (rows))
    g_ptr_array_add (files, read_file (rows));
  return fi_sql_end (self->sql, error) ? g_steal_pointer (&files) : NULL;
}

gboolean
fi_history_move_files (FiHistory *self, const GPtrArray *files, GError **error)
{
  fi_history_begin_change (self);
  for (guint i = 0; i < files->len; i++) {
    const FiSource *file = files->pdata[i];

    fi_sql_run (self->sql,
        "UPDATE sources SET name = ?, path = ?, fingerprint = ? WHERE kind = ? AND label = ?",
        "ssnis", file->name, file->path, (gint64) file->fingerprint, (gint64) FI_SOURCE_FILE,
        file->label);
  }
  return fi_history_end_change (self, error);
}

gboolean
fi_history_set_keep (FiHistory *self, const FiSource *camera, GError **error)
{
  fi_sql_begin (self->sql, FI_ACCESS_WRITE);
  fi_sql_run (self->sql, "UPDATE sources SET keep_us = ? WHERE kind = ? AND label = ?", "nis",
      camera->keep_us, (gint64) FI_SOURCE_CAMERA, camera->label);
  return fi_sql_end (self->sql, error);
}
