#include "history/add.h"

#include "history/forget.h"
#include "history/grouping.h"
#include "history/templates.h"

static void
add_companions (FiHistory *self, gint64 visit, const GPtrArray *uuids)
{
  for (guint i = 0; uuids && i < uuids->len; i++) {
    gint64 other =
        fi_sql_run (self->sql, "SELECT id FROM visits WHERE uuid = ?", "s", uuids->pdata[i]);

    if (other != 0)
      fi_sql_run (self->sql,
          "INSERT INTO companions (visit_id, other_id) VALUES (?1, ?2), (?2, ?1)"
          " ON CONFLICT DO NOTHING",
          "ii", visit, other);
  }
}

static void
add_visit (FiHistory *self, const FiVisitRecord *record, gint64 source, gint64 recipe)
{
  gboolean may_group = record->portraits && record->quality.usual >= FI_QUALITY_TO_NAME;
  gint64 visit = fi_sql_run (self->sql,
      "INSERT INTO visits (uuid, source_id, start_ns, end_ns, time_us, n_portraits, quality,"
      " least_quality, is_good, role) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
      " ON CONFLICT DO NOTHING RETURNING id",
      "siiiiiddii", record->uuid, source, (gint64) record->start_ns, (gint64) record->end_ns,
      record->time_us, (gint64) record->n_portraits, (gdouble) record->quality.usual,
      (gdouble) record->quality.least, (gint64) record->is_good,
      (gint64) (may_group ? FI_ROLE_PENDING : FI_ROLE_SETTLED));

  if (visit == 0)
    return;
  add_companions (self, visit, record->companions);
  if (!record->portraits)
    return;
  fi_sql_run (self->sql, "INSERT INTO portraits (visit_id, crc, data) VALUES (?, ?, ?)", "iib",
      visit, fi_sql_crc (record->portraits), record->portraits);
  fi_template_store (self, recipe, visit, record->template);
}

/* An analyzer may have had other models, or another matcher, than the history. */
static gboolean
prepare (FiHistory *self, FiVisitRecord *const *records, guint n, GError **error)
{
  if (!fi_history_load_models (self, error))
    return FALSE;
  for (guint i = 0; i < n; i++) {
    FiVisitRecord *record = records[i];

    if (!record->portraits || g_strcmp0 (record->recipe, self->matcher->recipe) == 0)
      continue;
    g_clear_pointer (&record->recipe, g_free);
    g_clear_pointer (&record->template, g_bytes_unref);
    if (!fi_template_compute (self, record->portraits, &record->template, error))
      return FALSE;
    record->recipe = g_strdup (self->matcher->recipe);
  }
  return TRUE;
}

/* Returns whether every visit of the history has been grouped. */
static gboolean
add_visits (FiHistory *self, FiVisitRecord *const *records, guint n)
{
  gint64 recipe = fi_recipe_use (self), source = 0;

  for (guint i = 0; i < n; i++) {
    if (i == 0 || records[i]->source != records[i - 1]->source)
      source = fi_source_store (self, records[i]->source);
    add_visit (self, records[i], source, recipe);
  }
  return fi_grouping_place_pending (self, n);
}

gboolean
fi_history_add (
    FiHistory *self, FiVisitRecord *const *records, guint n, gboolean *is_behind, GError **error)
{
  if (!prepare (self, records, n, error))
    return FALSE;
  fi_history_begin_change (self);

  gboolean is_grouped = add_visits (self, records, n);
  if (is_behind)
    *is_behind = !is_grouped;
  return fi_history_end_change (self, error);
}

static void
erase_outdated (FiHistory *self, gint64 source, const gchar *path, GHashTable *uuids)
{
  g_autoptr (GArray) former = fi_ids_from_rows (fi_sql_query (
      self->sql, "SELECT id FROM sources WHERE path = ? AND id != ?", "si", path, source));
  g_autoptr (GArray) sources = fi_ids_add (g_array_copy (former), source);
  g_autoptr (GArray) outdated = fi_ids_new ();
  FiRows *rows = fi_sql_query (
      self->sql, "SELECT id, uuid FROM visits WHERE source_id" FI_IN_LIST, "l", sources);

  while (fi_rows_next (rows)) {
    if (!g_hash_table_contains (uuids, fi_row_text (rows, 1)))
      fi_ids_add (outdated, fi_row_int (rows, 0));
  }
  fi_visits_erase (self, outdated, former);
}

gboolean
fi_history_finish_file (FiHistory *self, const FiSource *file, FiVisitRecord *const *records,
    guint n, GHashTable *uuids, GError **error)
{
  if (!prepare (self, records, n, error))
    return FALSE;
  fi_history_begin_change (self);
  add_visits (self, records, n);

  gint64 source = fi_source_store (self, file);
  erase_outdated (self, source, file->path, uuids);
  fi_sql_run (self->sql, "UPDATE sources SET is_whole = 1 WHERE id = ?", "i", source);
  return fi_history_end_change (self, error);
}
