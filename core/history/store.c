#include "history/store.h"

#include "history/shortlist.h"

static const gchar schema[] =
    "CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);"

    "CREATE TABLE sources (id " FI_SQL_ID ", kind INTEGER NOT NULL, label TEXT NOT NULL,"
    " name TEXT NOT NULL, keep_us INTEGER, path TEXT, fingerprint INTEGER,"
    " is_whole INTEGER NOT NULL, rate_n INTEGER, rate_d INTEGER, timecode TEXT);"
    "CREATE UNIQUE INDEX sources_by_label ON sources (kind, label);"
    "CREATE INDEX sources_by_path ON sources (path);"

    "CREATE TABLE visits (id " FI_SQL_ID ", uuid TEXT NOT NULL, source_id INTEGER NOT NULL,"
    " start_ns INTEGER NOT NULL, end_ns INTEGER NOT NULL, time_us INTEGER NOT NULL,"
    " n_portraits INTEGER NOT NULL, quality REAL NOT NULL, least_quality REAL NOT NULL,"
    " is_good INTEGER NOT NULL, role INTEGER NOT NULL, group_id INTEGER, subgroup INTEGER,"
    " fit REAL);"
    "CREATE UNIQUE INDEX visits_by_uuid ON visits (uuid);"
    "CREATE INDEX visits_by_time ON visits (time_us, id, source_id, group_id);"
    "CREATE INDEX visits_by_source ON visits (source_id, time_us);"
    "CREATE INDEX visits_by_group ON visits (group_id, source_id, time_us);"
    "CREATE INDEX exemplars ON visits (group_id) WHERE" FI_IS_EXEMPLAR ";"
    "CREATE INDEX pending ON visits (id) WHERE" FI_IS_PENDING ";"

    "CREATE TABLE companions (visit_id INTEGER NOT NULL, other_id INTEGER NOT NULL,"
    " PRIMARY KEY (visit_id, other_id));"
    "CREATE TABLE portraits (visit_id INTEGER PRIMARY KEY, " FI_SQL_PAYLOAD ");"

    "CREATE TABLE recipes (id " FI_SQL_ID ", name TEXT NOT NULL UNIQUE,"
    " used_us INTEGER NOT NULL, whole_until INTEGER NOT NULL);"
    "CREATE TABLE templates (visit_id INTEGER NOT NULL, recipe_id INTEGER NOT NULL,"
    " " FI_SQL_PAYLOAD ", PRIMARY KEY (visit_id, recipe_id));"
    "CREATE TABLE sketches (visit_id INTEGER NOT NULL, recipe_id INTEGER NOT NULL, data BLOB,"
    " PRIMARY KEY (visit_id, recipe_id));"

    "CREATE TABLE visit_groups (id " FI_SQL_ID ", n_visits INTEGER NOT NULL,"
    " is_ignored INTEGER NOT NULL, merged_into INTEGER);"
    "CREATE INDEX groups_by_size ON visit_groups (is_ignored, n_visits DESC, id);"

    "CREATE TABLE corrections (id " FI_SQL_ID ", kind INTEGER NOT NULL, visit_id INTEGER,"
    " group_id INTEGER, name TEXT, photo INTEGER);"
    "CREATE TABLE moves (id " FI_SQL_ID ", correction_id INTEGER NOT NULL,"
    " visit_id INTEGER NOT NULL, group_id INTEGER NOT NULL, subgroup INTEGER, fit REAL,"
    " is_barred INTEGER NOT NULL);"
    "CREATE INDEX moves_by_visit ON moves (visit_id);";

const FiSqlKind fi_history_kind = {
  .noun = "history",
  .advice = "give a file made by `faceident index` or faceidenthistory",
  .fault = FI_ERROR_HISTORY,
  .application_id = 0x46694869, /* "FiHi" */
  .format = 1,
  .schema = schema,
};

G_DEFINE_BOXED_TYPE (FiHistory, fi_history, fi_history_ref, fi_history_unref)

FiHistory *
fi_history_open (const gchar *location, FiOpenMode mode, const gchar *model_dir, GError **error)
{
  FiSql *sql = fi_sql_open (&fi_history_kind, location, mode, error);

  if (!sql)
    return NULL;

  FiHistory *self = g_atomic_rc_box_new0 (FiHistory);
  self->sql = sql;
  self->model_dir = g_strdup (model_dir);
  self->false_alarm_rate = FI_DEFAULT_FALSE_ALARM_RATE;
  return self;
}

FiHistory *
fi_history_ref (FiHistory *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize (gpointer data)
{
  FiHistory *self = data;

  g_clear_pointer (&self->shortlist, fi_shortlist_free);
  g_clear_pointer (&self->roster, fi_roster_unref);
  g_clear_pointer (&self->matcher, fi_matcher_unref);
  g_clear_pointer (&self->engine, fi_engine_free);
  fi_sql_free (self->sql);
  g_free (self->model_dir);
}

void
fi_history_unref (FiHistory *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

void
fi_history_set_roster (FiHistory *self, FiRoster *roster, gdouble false_alarm_rate)
{
  g_return_if_fail (false_alarm_rate > 0 && false_alarm_rate < 1);

  G_GNUC_UNUSED g_autoptr (FiRoster) former = self->roster;

  self->roster = roster ? fi_roster_ref (roster) : NULL;
  self->false_alarm_rate = false_alarm_rate;
}

gint64
fi_history_get_counter (FiHistory *self, const gchar *counter)
{
  return fi_sql_run (self->sql, "SELECT value FROM counters WHERE name = ?", "s", counter);
}

void
fi_history_raise_counter (FiHistory *self, const gchar *counter)
{
  fi_sql_run (self->sql,
      "INSERT INTO counters (name, value) VALUES (?, 1)"
      " ON CONFLICT (name) DO UPDATE SET value = counters.value + 1",
      "s", counter);
}

gboolean
fi_history_get_revision (FiHistory *self, gint64 *revision, gint64 *serial, GError **error)
{
  fi_sql_begin (self->sql, FI_ACCESS_READ);
  if (revision)
    *revision = fi_history_get_counter (self, FI_COUNTER_REVISION);
  if (serial)
    *serial = fi_sql_run (self->sql, "SELECT max(id) FROM visits", "");
  return fi_sql_end (self->sql, error);
}

void
fi_history_begin_change (FiHistory *self)
{
  fi_sql_begin (self->sql, FI_ACCESS_WRITE);
  fi_history_raise_counter (self, FI_COUNTER_REVISION);
}

gboolean
fi_history_end_change (FiHistory *self, GError **error)
{
  if (fi_sql_end (self->sql, error))
    return TRUE;
  /* It may have followed what has now been rolled back. */
  g_clear_pointer (&self->shortlist, fi_shortlist_free);
  return FALSE;
}

void
fi_history_fail (FiHistory *self, GError *error)
{
  fi_sql_fail (self->sql, error->domain == FI_ERROR ? (FiError) error->code : FI_ERROR_HISTORY,
      "%s", error->message);
  g_error_free (error);
}

gboolean
fi_history_load_models (FiHistory *self, GError **error)
{
  if (!self->engine)
    self->engine = fi_engine_new (self->model_dir, 1, error);
  if (self->engine && !self->matcher)
    self->matcher = fi_matcher_open (NULL, self->engine, NULL, error);
  return self->matcher != NULL;
}

const FiMatcher *
fi_history_need_matcher (FiHistory *self)
{
  GError *error = NULL;

  if (!fi_sql_has_failed (self->sql) && !fi_history_load_models (self, &error))
    fi_history_fail (self, error);
  return fi_sql_has_failed (self->sql) ? NULL : self->matcher;
}

GArray *
fi_ids_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (gint64));
}

GArray *
fi_ids_from_rows (FiRows *rows)
{
  GArray *ids = fi_ids_new ();

  while (fi_rows_next (rows))
    fi_ids_add (ids, fi_row_int (rows, 0));
  return ids;
}

GArray *
fi_ids_slice (const GArray *ids, guint first, guint n)
{
  GArray *slice = fi_ids_new ();

  return first < ids->len
      ? g_array_append_vals (slice, &FI_ID (ids, first), MIN (n, ids->len - first))
      : slice;
}

static gint
rising (gconstpointer a, gconstpointer b)
{
  gint64 first = *(const gint64 *) a, second = *(const gint64 *) b;

  return (first > second) - (first < second);
}

void
fi_ids_sort (GArray *ids)
{
  guint n_kept = 0;

  g_array_sort (ids, rising);
  for (guint i = 0; i < ids->len; i++) {
    if (n_kept == 0 || FI_ID (ids, i) != FI_ID (ids, n_kept - 1))
      FI_ID (ids, n_kept++) = FI_ID (ids, i);
  }
  g_array_set_size (ids, n_kept);
}
