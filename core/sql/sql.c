#include <zlib.h>

#include "config.h"
#include "sql/driver.h"

static const FiSqlDriver *
find_driver (const gchar *location)
{
  if (!fi_location_is_server (location))
    return &fi_sqlite_driver;
#ifdef HAVE_POSTGRESQL
  return &fi_postgresql_driver;
#else
  return NULL;
#endif
}

void
fi_sql_fail (FiSql *self, FiError code, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  if (!self->error)
    self->error = g_error_new_valist (FI_ERROR, code, format, arguments);
  va_end (arguments);
}

gboolean
fi_sql_has_failed (const FiSql *self)
{
  return self->error != NULL;
}

void
fi_sql_fail_as_missing (FiSql *self)
{
  fi_sql_fail (self, FI_ERROR_NOT_FOUND, "there is no %s at %s: %s", self->kind->noun, self->name,
      self->kind->advice);
}

void
fi_sql_check_format (FiSql *self, gint64 format)
{
  const FiSqlKind *kind = self->kind;

  if (format < FI_SQL_BLANK)
    fi_sql_fail (self, kind->fault, "%s is not a %s: %s", self->name, kind->noun, kind->advice);
  else if (format > kind->format)
    fi_sql_fail (self, kind->fault,
        "%s is a %s of format %" G_GINT64_FORMAT ", and this release reads up to %d", self->name,
        kind->noun, format, kind->format);
}

guint
fi_sql_patience_ms (FiAccess access)
{
  static const guint patience_ms[] = {
    [FI_ACCESS_READ] = 10000, [FI_ACCESS_WRITE] = 60000, [FI_ACCESS_CACHE] = 300
  };

  return patience_ms[access];
}

void
fi_sql_end_queries (FiSql *self)
{
  GHashTableIter statements;

  g_hash_table_iter_init (&statements, self->statements);
  for (gpointer rows; g_hash_table_iter_next (&statements, NULL, &rows);)
    self->driver->reset (rows);
}

void
fi_sql_begin (FiSql *self, FiAccess access)
{
  g_mutex_lock (&self->lock);
  self->must_announce = access == FI_ACCESS_WRITE;
  if (!self->error)
    self->driver->begin (self, access);
}

void
fi_sql_announce (FiSql *self, gint64 key)
{
  self->must_announce = FALSE;
  if (self->driver->announce)
    self->driver->announce (self, key);
}

gboolean
fi_sql_end (FiSql *self, GError **error)
{
  if (self->must_announce)
    fi_sql_announce (self, 0);
  fi_sql_end_queries (self);
  if (!self->error)
    self->driver->commit (self);

  g_autoptr (GError) failure = g_steal_pointer (&self->error);
  if (failure)
    self->driver->roll_back (self);
  g_clear_error (&self->error);
  g_mutex_unlock (&self->lock);

  if (!failure)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

FiRows *
fi_sql_get_statement (FiSql *self, const gchar *sql)
{
  FiRows *rows = g_hash_table_lookup (self->statements, sql);

  if (!rows) {
    rows = g_malloc0 (self->driver->rows_size);
    rows->database = self;
    rows->sql = g_strdup (sql);
    g_hash_table_insert (self->statements, rows->sql, rows);
  }
  return rows;
}

static void
rows_free (gpointer data)
{
  FiRows *rows = data;

  rows->database->driver->finalize (rows);
  g_free (rows->sql);
  g_free (rows);
}

void
fi_rows_execute (FiRows *rows, const FiSqlValue *values, guint n_values)
{
  rows->database->driver->reset (rows);
  if (!rows->database->error)
    rows->database->driver->execute (rows, values, n_values);
}

static gchar *
join_integers (const GArray *integers)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < integers->len; i++)
    g_string_append_printf (
        text, "%s%" G_GINT64_FORMAT, i > 0 ? "," : "", g_array_index (integers, gint64, i));
  return g_string_free (text, FALSE);
}

static FiRows *
query (FiSql *self, const gchar *sql, gboolean is_streamed, const gchar *types, va_list arguments)
{
  FiSqlValue values[FI_SQL_MAX_VALUES];
  guint n_values = strlen (types);

  g_assert (n_values <= FI_SQL_MAX_VALUES);
  for (guint i = 0; i < n_values; i++) {
    if (types[i] == 'i' || types[i] == 'n') {
      gint64 integer = va_arg (arguments, gint64);

      values[i] = (FiSqlValue){ FI_SQL_INTEGER, types[i] == 'n' && !integer, .integer = integer };
    } else if (types[i] == 'd') {
      values[i] = (FiSqlValue){ FI_SQL_REAL, .real = va_arg (arguments, gdouble) };
    } else if (types[i] == 's') {
      const gchar *text = va_arg (arguments, const gchar *);

      values[i] =
          (FiSqlValue){ FI_SQL_TEXT, !text, .data = text, .size = text ? strlen (text) : 0 };
    } else if (types[i] == 'b') {
      GBytes *bytes = va_arg (arguments, GBytes *);

      values[i] = (FiSqlValue){ FI_SQL_BLOB, .is_null = !bytes };
      if (bytes)
        values[i].data = g_bytes_get_data (bytes, &values[i].size);
    } else {
      g_assert (types[i] == 'l');
      values[i] =
          (FiSqlValue){ FI_SQL_INTEGERS, .data = join_integers (va_arg (arguments, GArray *)) };
    }
  }

  FiRows *rows = fi_sql_get_statement (self, sql);
  rows->is_streamed = is_streamed;
  fi_rows_execute (rows, values, n_values);
  for (guint i = 0; i < n_values; i++) {
    if (values[i].type == FI_SQL_INTEGERS)
      g_free ((gpointer) values[i].data);
  }
  return rows;
}

FiRows *
fi_sql_query (FiSql *self, const gchar *sql, const gchar *types, ...)
{
  va_list arguments;

  va_start (arguments, types);
  FiRows *rows = query (self, sql, FALSE, types, arguments);
  va_end (arguments);
  return rows;
}

FiRows *
fi_sql_stream (FiSql *self, const gchar *sql, const gchar *types, ...)
{
  va_list arguments;

  va_start (arguments, types);
  FiRows *rows = query (self, sql, TRUE, types, arguments);
  va_end (arguments);
  return rows;
}

gint64
fi_sql_run (FiSql *self, const gchar *sql, const gchar *types, ...)
{
  va_list arguments;

  va_start (arguments, types);
  FiRows *rows = query (self, sql, FALSE, types, arguments);
  va_end (arguments);
  if (!fi_rows_next (rows))
    return 0;

  gint64 first = fi_row_int (rows, 0);
  while (fi_rows_next (rows))
    continue;
  return first;
}

gboolean
fi_rows_next (FiRows *rows)
{
  return !rows->database->error && rows->database->driver->next (rows);
}

static FiSqlValue
get_value (FiRows *rows, gint column, FiSqlType wanted)
{
  return rows->database->driver->get_value (rows, column, wanted);
}

gboolean
fi_row_is_null (FiRows *rows, gint column)
{
  return get_value (rows, column, FI_SQL_UNTYPED).is_null;
}

gint64
fi_row_int (FiRows *rows, gint column)
{
  FiSqlValue value = get_value (rows, column, FI_SQL_UNTYPED);

  /* Any number may be found in a damaged file. */
  return value.type == FI_SQL_REAL && ABS (value.real) < 0x1p63 ? (gint64) value.real
                                                                : value.integer;
}

gdouble
fi_row_double (FiRows *rows, gint column)
{
  FiSqlValue value = get_value (rows, column, FI_SQL_UNTYPED);

  return value.type == FI_SQL_REAL ? value.real : (gdouble) value.integer;
}

const gchar *
fi_row_text (FiRows *rows, gint column)
{
  const gchar *text = get_value (rows, column, FI_SQL_TEXT).data;

  return text ? text : "";
}

gconstpointer
fi_row_blob (FiRows *rows, gint column, gsize *size)
{
  FiSqlValue value = get_value (rows, column, FI_SQL_BLOB);

  *size = value.data ? value.size : 0;
  return value.data ? value.data : "";
}

GBytes *
fi_row_bytes (FiRows *rows, gint column)
{
  gsize size;
  gconstpointer data = fi_row_blob (rows, column, &size);

  return g_bytes_new (data, size);
}

gint64
fi_sql_crc (GBytes *data)
{
  return crc32_z (0, g_bytes_get_data (data, NULL), g_bytes_get_size (data));
}

GBytes *
fi_row_payload (FiRows *rows, gint column)
{
  g_autoptr (GBytes) data = fi_row_bytes (rows, column + 1);

  return fi_sql_crc (data) == fi_row_int (rows, column) ? g_steal_pointer (&data) : NULL;
}

void
fi_sql_scrub (FiSql *self, const gchar *table)
{
  fi_sql_end_queries (self);
  if (self->driver->scrub)
    self->driver->scrub (self, table);
}

void
fi_sql_check_integrity (FiSql *self, GPtrArray *faults)
{
  if (self->driver->check_integrity)
    self->driver->check_integrity (self, faults);
}

/* Within a transaction, by when any half-made beginning has been rolled back. */
static gboolean
is_blank (FiSql *self)
{
  gint64 format = self->error ? FI_SQL_FOREIGN : self->driver->read_format (self);

  fi_sql_check_format (self, format);
  return !self->error && format == FI_SQL_BLANK;
}

static gboolean
settle_blank (FiSql *self, FiOpenMode mode, GError **error)
{
  if (mode == FI_OPEN_CREATE) {
    fi_sql_begin (self, FI_ACCESS_WRITE);
    /* Another writer may have made it since this one looked. */
    if (is_blank (self))
      self->driver->create (self);
  } else {
    self->driver->open_blank (self);
    fi_sql_begin (self, FI_ACCESS_READ);
  }
  return fi_sql_end (self, error);
}

/* A failure to connect shows at the end of the first transaction. */
static FiSql *
connect_to (const FiSqlKind *kind, const gchar *location, FiOpenMode mode, GError **error)
{
  const FiSqlDriver *driver = find_driver (location);
  g_autofree gchar *name = fi_location_describe (location);

  if (!driver) {
    g_set_error (
        error, FI_ERROR, kind->fault, "%s: this faceident was built without PostgreSQL", name);
    return NULL;
  }

  FiSql *self = g_malloc0 (driver->connection_size);
  self->driver = driver;
  self->kind = kind;
  self->location = g_strdup (location);
  self->name = g_steal_pointer (&name);
  self->statements = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, rows_free);
  g_mutex_init (&self->lock);
  driver->connect (self, mode);
  return self;
}

gboolean
fi_sql_holds (const FiSqlKind *kind, const gchar *location, gboolean *is_held, GError **error)
{
  g_autoptr (FiSql) self = connect_to (kind, location, FI_OPEN_READ, error);

  if (!self)
    return FALSE;

  fi_sql_begin (self, FI_ACCESS_READ);
  *is_held = !self->error && self->driver->read_format (self) > FI_SQL_BLANK;
  return fi_sql_end (self, error);
}

FiSql *
fi_sql_open (const FiSqlKind *kind, const gchar *location, FiOpenMode mode, GError **error)
{
  g_autoptr (FiSql) self = connect_to (kind, location, mode, error);

  if (!self)
    return NULL;

  fi_sql_begin (self, FI_ACCESS_READ);
  gboolean blank = is_blank (self);
  if (!fi_sql_end (self, error) || (blank && !settle_blank (self, mode, error)))
    return NULL;
  self->is_open = TRUE;
  return g_steal_pointer (&self);
}

void
fi_sql_free (FiSql *self)
{
  self->driver->disconnect (self);
  g_hash_table_unref (self->statements);
  g_mutex_clear (&self->lock);
  g_clear_error (&self->error);
  g_free (self->location);
  g_free (self->name);
  g_free (self);
}

const gchar *
fi_sql_get_name (const FiSql *self)
{
  return self->name;
}

FiSqlWatch *
fi_sql_watch_new (const FiSqlKind *kind, const gchar *location)
{
  /* A URI that this build cannot open is as a file that is missing. */
  const FiSqlDriver *driver = find_driver (location) ? find_driver (location) : &fi_sqlite_driver;
  FiSqlWatch *self = g_malloc0 (driver->watch_size);

  self->driver = driver;
  self->kind = kind;
  self->location = fi_location_make_absolute (location);
  return self;
}

void
fi_sql_watch_free (FiSqlWatch *self)
{
  if (self->driver->stop_watching)
    self->driver->stop_watching (self);
  g_free (self->location);
  g_free (self);
}

gboolean
fi_sql_watch_poll (FiSqlWatch *self, GArray **keys)
{
  g_autoptr (GArray) heard = g_array_new (FALSE, FALSE, sizeof (gint64));
  gboolean are_known = TRUE;

  self->driver->poll (self, heard);
  for (guint i = 0; i < heard->len; i++)
    are_known &= g_array_index (heard, gint64, i) != 0;
  if (keys)
    *keys = are_known ? g_array_ref (heard) : NULL;
  return heard->len > 0;
}
