/* A database that is one SQLite file. */
#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>

#include "fingerprint.h"
#include "sql/driver.h"

#define OWNER_ONLY 0600
#define FINE_TICK_US 20000
#define COARSE_TICK_US 2000000

/* The journal stays SQLite's default, rollback: a write-ahead log keeps deleted rows for as long as
 * a reader is open, and cannot be read from a read-only mount. */
static const gchar settings[] = "PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA;"
                                "PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON;";

typedef struct {
  FiSql parent;
  sqlite3 *handle;
  gboolean must_write;
} Connection;

typedef struct {
  FiRows parent;
  sqlite3_stmt *handle;
} Rows;

typedef struct {
  FiSqlWatch parent;
  guint64 fingerprint;
} Watch;

static sqlite3 *
handle_of (FiSql *self)
{
  return ((Connection *) self)->handle;
}

static void
check (FiSql *self, gint result)
{
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
    return;

  const gchar *reason = sqlite3_errmsg (handle_of (self));
  gint cause = sqlite3_system_errno (handle_of (self));
  if (result == SQLITE_NOTADB)
    fi_sql_check_format (self, FI_SQL_FOREIGN);
  else if (result == SQLITE_READONLY)
    fi_sql_fail (self, FI_ERROR_READ_ONLY, "%s, or its folder, is read-only", self->name);
  else if (result == SQLITE_CORRUPT || result == SQLITE_ERROR)
    fi_sql_fail (self, self->kind->fault, "%s is damaged: %s", self->name, reason);
  else if ((result == SQLITE_IOERR || result == SQLITE_CANTOPEN) && cause != 0)
    fi_sql_fail (self, self->kind->fault, "%s: %s", self->name, g_strerror (cause));
  else
    fi_sql_fail (self, self->kind->fault, "%s: %s", self->name, reason);
}

static void
run_script (FiSql *self, const gchar *sql)
{
  fi_sql_end_queries (self);
  if (!self->error)
    check (self, sqlite3_exec (handle_of (self), sql, NULL, NULL, NULL));
}

static void
disconnect (FiSql *self)
{
  g_hash_table_remove_all (self->statements);
  sqlite3_close (g_steal_pointer (&((Connection *) self)->handle));
}

/* Even a reader asks to write, which is how it rolls back what a killed writer left half done.
 * SQLite settles for reading where it must. */
static void
open_handle (FiSql *self, const gchar *file)
{
  sqlite3 **handle = &((Connection *) self)->handle;

  check (self, sqlite3_open_v2 (file, handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
  if (self->error)
    return;

  /* Our schemas have neither, so none that somebody added to the file gets to run. */
  sqlite3_db_config (*handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  sqlite3_db_config (*handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  sqlite3_busy_timeout (*handle, fi_sql_patience_ms (FI_ACCESS_READ));
  run_script (self, settings);
}

static void
find_file (FiSql *self, FiOpenMode mode)
{
  gint fd = mode == FI_OPEN_CREATE
      ? open (self->location, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, OWNER_ONLY)
      : -1;
  struct stat status;

  if (fd >= 0)
    close (fd);
  else if (mode == FI_OPEN_CREATE && errno != EEXIST)
    fi_sql_fail (self, self->kind->fault, "the %s %s cannot be made: %s", self->kind->noun,
        self->name, g_strerror (errno));

  gint cause = stat (self->location, &status) == 0 ? 0 : errno;
  if (cause == ENOENT || cause == ENOTDIR)
    fi_sql_fail_as_missing (self);
  else if (cause != 0)
    fi_sql_fail (self, self->kind->fault, "%s: %s", self->name, g_strerror (cause));
  else if (!S_ISREG (status.st_mode))
    fi_sql_fail (self, self->kind->fault, "%s is not a regular file", self->name);
}

static void
connect_to (FiSql *self, FiOpenMode mode)
{
  /* SQLite gives a meaning of its own to some relative names, such as ":memory:" and "file:x". */
  g_autofree gchar *absolute = fi_path_make_absolute (self->location);

  ((Connection *) self)->must_write = mode != FI_OPEN_READ;
  find_file (self, mode);
  if (!self->error)
    open_handle (self, absolute);
}

static gint64
read_format (FiSql *self)
{
  gint64 application = fi_sql_run (self, "PRAGMA application_id", "");
  gint64 format = fi_sql_run (self, "PRAGMA user_version", "");
  struct stat status;

  if (stat (self->location, &status) == 0 && status.st_size == 0)
    format = FI_SQL_BLANK;
  else if (application != self->kind->application_id || format < 1)
    return FI_SQL_FOREIGN;
  if (((Connection *) self)->must_write && sqlite3_db_readonly (handle_of (self), "main"))
    check (self, SQLITE_READONLY);
  return format;
}

static void
create (FiSql *self)
{
  g_autofree gchar *stamp = g_strdup_printf ("PRAGMA application_id = %d; PRAGMA user_version = %d",
      self->kind->application_id, self->kind->format);

  chmod (self->location, OWNER_ONLY);
  run_script (self, self->kind->schema);
  run_script (self, stamp);
}

/* An empty file is a database whose making was cut short, or is under way. */
static void
open_blank (FiSql *self)
{
  disconnect (self);
  open_handle (self, ":memory:");
  run_script (self, self->kind->schema);
}

static void
begin (FiSql *self, FiAccess access)
{
  sqlite3_busy_timeout (handle_of (self), fi_sql_patience_ms (access));
  run_script (self, access == FI_ACCESS_READ ? "BEGIN" : "BEGIN IMMEDIATE");
}

static void
commit (FiSql *self)
{
  run_script (self, "COMMIT");
}

static void
roll_back (FiSql *self)
{
  if (handle_of (self))
    run_script (self, "ROLLBACK");
}

static gint
bind_value (sqlite3_stmt *handle, gint index, const FiSqlValue *value)
{
  if (value->is_null)
    return sqlite3_bind_null (handle, index);

  /* A null pointer would bind NULL. */
  gconstpointer data = value->data ? value->data : "";
  switch (value->type) {
    case FI_SQL_INTEGER:
      return sqlite3_bind_int64 (handle, index, value->integer);
    case FI_SQL_REAL:
      return sqlite3_bind_double (handle, index, value->real);
    case FI_SQL_TEXT:
      return sqlite3_bind_text64 (handle, index, data, value->size, SQLITE_STATIC, SQLITE_UTF8);
    case FI_SQL_INTEGERS:
      return sqlite3_bind_text (handle, index, g_strconcat ("[", data, "]", NULL), -1, g_free);
    default:
      return sqlite3_bind_blob64 (handle, index, data, value->size, SQLITE_STATIC);
  }
}

static void
execute (FiRows *rows, const FiSqlValue *values, guint n_values)
{
  FiSql *self = rows->database;
  sqlite3_stmt **handle = &((Rows *) rows)->handle;

  if (!*handle)
    check (self, sqlite3_prepare_v2 (handle_of (self), rows->sql, -1, handle, NULL));
  for (guint i = 0; i < n_values && !self->error; i++)
    check (self, bind_value (*handle, i + 1, &values[i]));
}

static gboolean
next (FiRows *rows)
{
  gint result = sqlite3_step (((Rows *) rows)->handle);

  check (rows->database, result);
  return result == SQLITE_ROW;
}

static const gchar *
get_column_name (FiRows *rows, gint column)
{
  return sqlite3_column_name (((Rows *) rows)->handle, column);
}

static FiSqlValue
get_value (FiRows *rows, gint column, FiSqlType wanted)
{
  sqlite3_stmt *handle = ((Rows *) rows)->handle;
  gint type = sqlite3_column_type (handle, column);
  FiSqlValue value = { wanted, .is_null = type == SQLITE_NULL };

  if (value.is_null)
    return value;
  if (!wanted && type == SQLITE_INTEGER)
    return (FiSqlValue){ FI_SQL_INTEGER, .integer = sqlite3_column_int64 (handle, column) };
  if (!wanted && type == SQLITE_FLOAT)
    return (FiSqlValue){ FI_SQL_REAL, .real = sqlite3_column_double (handle, column) };
  if (!wanted)
    value.type = type == SQLITE_TEXT ? FI_SQL_TEXT : FI_SQL_BLOB;
  value.data = value.type == FI_SQL_TEXT ? sqlite3_column_text (handle, column)
                                         : sqlite3_column_blob (handle, column);
  value.size = sqlite3_column_bytes (handle, column);
  return value;
}

static void
reset (FiRows *rows)
{
  sqlite3_reset (((Rows *) rows)->handle);
}

static void
finalize (FiRows *rows)
{
  sqlite3_finalize (((Rows *) rows)->handle);
}

static gint64
get_last_id (FiSql *self, const gchar *table)
{
  return fi_sql_run (self, "SELECT seq FROM sqlite_sequence WHERE name = ?", "s", table);
}

static void
set_last_id (FiSql *self, const gchar *table, gint64 id)
{
  fi_sql_run (self, "DELETE FROM sqlite_sequence WHERE name = ?", "s", table);
  fi_sql_run (self, "INSERT INTO sqlite_sequence VALUES (?, ?)", "si", table, id);
}

/* Indexes are built in half the time if their pages stay in memory. */
static void
scrub (FiSql *self, const gchar *table)
{
  g_autofree gchar *script =
      g_strdup_printf ("PRAGMA cache_size = -64000;"
                       "CREATE TEMP TABLE kept AS SELECT * FROM %s; DELETE FROM %s;"
                       "INSERT INTO %s SELECT * FROM kept; DROP TABLE kept;"
                       "PRAGMA cache_size = -2000",
          table, table, table);

  run_script (self, script);
}

static void
check_integrity (FiSql *self, GPtrArray *faults)
{
  FiRows *rows =
      fi_sql_query (self, "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'", "");

  while (fi_rows_next (rows))
    g_ptr_array_add (faults, g_strdup (fi_row_text (rows, 0)));
}

static gboolean
has_just_changed (const struct stat *status)
{
  gint64 changed_us = status->st_ctim.tv_sec * G_USEC_PER_SEC + status->st_ctim.tv_nsec / 1000;
  gint64 tick_us = status->st_ctim.tv_nsec == 0 ? COARSE_TICK_US : FINE_TICK_US;

  return ABS (g_get_real_time () - changed_us) < tick_us;
}

/* Asking works on network mounts too, where no change is ever announced. */
static void
poll_file (FiSqlWatch *watch, GArray *keys)
{
  struct stat status;
  /* A second write within one tick of the file system's clock would not show, so a file that has
   * only just changed counts as changing once more. */
  guint64 fingerprint = stat (watch->location, &status) == 0
      ? fi_fingerprint_of_file (&status) + has_just_changed (&status)
      : (guint64) errno;

  if (fingerprint != ((Watch *) watch)->fingerprint)
    g_array_append_vals (keys, &(gint64){ 0 }, 1);
  ((Watch *) watch)->fingerprint = fingerprint;
}

const FiSqlDriver fi_sqlite_driver = {
  .connection_size = sizeof (Connection),
  .rows_size = sizeof (Rows),
  .watch_size = sizeof (Watch),
  .connect = connect_to,
  .disconnect = disconnect,
  .read_format = read_format,
  .create = create,
  .open_blank = open_blank,
  .begin = begin,
  .commit = commit,
  .roll_back = roll_back,
  .execute = execute,
  .next = next,
  .get_column_name = get_column_name,
  .get_value = get_value,
  .reset = reset,
  .finalize = finalize,
  .get_last_id = get_last_id,
  .set_last_id = set_last_id,
  .poll = poll_file,
  .scrub = scrub,
  .check_integrity = check_integrity,
};
