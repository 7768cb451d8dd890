#include "gallery/database.h"

#include <errno.h>
#include <fcntl.h>
#include <zlib.h>

#include "gallery/entry.h"

#define APPLICATION_ID 1179207777 /* "FIGa" */
#define FORMAT 1
#define OWNER_ONLY 0600

/* secure_delete wipes a row where it lies, but when SQLite rebalances a page it may leave behind
 * copies of the rows that it moved. Only a row's first page ever moves, so a page of padding keeps
 * faces out of harm's way. The tables that hold names are small, and are scrubbed instead. */
#define PAYLOAD "crc INTEGER NOT NULL, padding BLOB DEFAULT (zeroblob(4096)), data BLOB NOT NULL"

static const gchar schema[] =
    "CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE);"
    "CREATE TABLE photos (id INTEGER PRIMARY KEY AUTOINCREMENT, person INTEGER NOT NULL,"
    " file TEXT NOT NULL, digest BLOB NOT NULL, UNIQUE (digest, person));"
    "CREATE INDEX photos_by_person ON photos (person);"
    "CREATE TABLE portraits (photo INTEGER PRIMARY KEY, " PAYLOAD ");"
    "CREATE TABLE templates (photo INTEGER NOT NULL, matcher TEXT NOT NULL,"
    " recipe TEXT NOT NULL, " PAYLOAD ", PRIMARY KEY (photo, matcher));"
    "CREATE TABLE models (matcher TEXT PRIMARY KEY, " PAYLOAD ");"
    "CREATE TABLE model_faces (matcher TEXT NOT NULL, position INTEGER NOT NULL,"
    " name TEXT NOT NULL, photo INTEGER, PRIMARY KEY (matcher, position));"
    "PRAGMA application_id = " G_STRINGIFY (APPLICATION_ID);
static const gchar stamp[] = "PRAGMA user_version = " G_STRINGIFY (FORMAT);

#define REWRITE(table) \
  "CREATE TEMP TABLE kept AS SELECT * FROM " table "; DELETE FROM " table ";" \
  "INSERT INTO " table " SELECT * FROM kept; DROP TABLE kept;"

/* The journal stays SQLite's default, rollback: a write-ahead log keeps deleted rows for as long as
 * a reader is open, and cannot be read from a read-only mount. */
static const gchar settings[] = "PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA;"
                                "PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON;";

/* How long to wait for other connections. */
static const gint patience_ms[] = {
  [FI_ACCESS_READ] = 10000, [FI_ACCESS_WRITE] = 60000, [FI_ACCESS_CACHE] = 300
};

struct _FiDatabase {
  gchar *path;
  sqlite3 *handle;
  GMutex lock;
  GHashTable *statements; /* By the address of their SQL. */
  GError *error;
};

void
fi_database_fail (FiDatabase *self, FiError code, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  if (!self->error)
    self->error = g_error_new_valist (FI_ERROR, code, format, arguments);
  va_end (arguments);
}

static void
fail_as_foreign (FiDatabase *self)
{
  fi_database_fail (self, FI_ERROR_GALLERY,
      "%s is not a gallery: give a folder of photos, or a file made by `faceident enroll`",
      self->path);
}

static void
check (FiDatabase *self, gint result)
{
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
    return;

  const gchar *reason = sqlite3_errmsg (self->handle);
  gint cause = sqlite3_system_errno (self->handle);
  if (result == SQLITE_NOTADB)
    fail_as_foreign (self);
  else if (result == SQLITE_READONLY)
    fi_database_fail (self, FI_ERROR_READ_ONLY, "%s, or its folder, is read-only", self->path);
  else if (result == SQLITE_CORRUPT || result == SQLITE_ERROR)
    fi_database_fail (self, FI_ERROR_GALLERY, "%s is damaged: %s", self->path, reason);
  else if ((result == SQLITE_IOERR || result == SQLITE_CANTOPEN) && cause != 0)
    fi_database_fail (self, FI_ERROR_GALLERY, "%s: %s", self->path, g_strerror (cause));
  else
    fi_database_fail (self, FI_ERROR_GALLERY, "%s: %s", self->path, reason);
}

static void
end_queries (FiDatabase *self)
{
  GHashTableIter statements;

  g_hash_table_iter_init (&statements, self->statements);
  for (gpointer rows; g_hash_table_iter_next (&statements, NULL, &rows);)
    sqlite3_reset (rows);
}

static void
run_script (FiDatabase *self, const gchar *sql)
{
  end_queries (self);
  if (!self->error)
    check (self, sqlite3_exec (self->handle, sql, NULL, NULL, NULL));
}

void
fi_database_begin (FiDatabase *self, FiAccess access)
{
  g_mutex_lock (&self->lock);
  sqlite3_busy_timeout (self->handle, patience_ms[access]);
  run_script (self, access == FI_ACCESS_READ ? "BEGIN" : "BEGIN IMMEDIATE");
}

gboolean
fi_database_end (FiDatabase *self, GError **error)
{
  run_script (self, "COMMIT");

  gboolean done = !self->error;
  if (!done) {
    sqlite3_exec (self->handle, "ROLLBACK", NULL, NULL, NULL);
    g_propagate_error (error, g_steal_pointer (&self->error));
  }
  g_mutex_unlock (&self->lock);
  return done;
}

static sqlite3_stmt *
prepare (FiDatabase *self, const gchar *sql, const gchar *types, va_list values)
{
  sqlite3_stmt *rows = g_hash_table_lookup (self->statements, sql);

  if (!rows && !self->error) {
    check (self, sqlite3_prepare_v2 (self->handle, sql, -1, &rows, NULL));
    g_hash_table_insert (self->statements, (gpointer) sql, rows);
  }
  sqlite3_reset (rows);
  for (gint i = 1; *types && !self->error; i++, types++) {
    if (*types == 'i') {
      check (self, sqlite3_bind_int64 (rows, i, va_arg (values, gint64)));
    } else if (*types == 's') {
      check (self, sqlite3_bind_text (rows, i, va_arg (values, const gchar *), -1, SQLITE_STATIC));
    } else {
      gsize size;
      gconstpointer data = g_bytes_get_data (va_arg (values, GBytes *), &size);

      check (self, sqlite3_bind_blob64 (rows, i, data, size, SQLITE_STATIC));
    }
  }
  return rows;
}

sqlite3_stmt *
fi_database_query (FiDatabase *self, const gchar *sql, const gchar *types, ...)
{
  va_list values;

  va_start (values, types);
  sqlite3_stmt *rows = prepare (self, sql, types, values);
  va_end (values);
  return rows;
}

gboolean
fi_database_next (FiDatabase *self, sqlite3_stmt *rows)
{
  gint result = self->error ? SQLITE_DONE : sqlite3_step (rows);

  check (self, result);
  return result == SQLITE_ROW;
}

gint64
fi_database_run (FiDatabase *self, const gchar *sql, const gchar *types, ...)
{
  va_list values;

  va_start (values, types);
  sqlite3_stmt *rows = prepare (self, sql, types, values);
  va_end (values);
  if (!fi_database_next (self, rows))
    return 0;

  gint64 first = sqlite3_column_int64 (rows, 0);
  while (fi_database_next (self, rows))
    continue;
  return first;
}

const gchar *
fi_row_text (sqlite3_stmt *rows, gint column)
{
  const gchar *text = (const gchar *) sqlite3_column_text (rows, column);

  return text ? text : "";
}

GBytes *
fi_row_bytes (sqlite3_stmt *rows, gint column)
{
  gconstpointer data = sqlite3_column_blob (rows, column);

  return g_bytes_new (data, data ? sqlite3_column_bytes (rows, column) : 0);
}

void
fi_database_scrub (FiDatabase *self)
{
  run_script (self, REWRITE ("people") REWRITE ("photos") REWRITE ("model_faces"));
}

static void
sql_crc32 (sqlite3_context *context, gint n_values, sqlite3_value **values)
{
  const guint8 *data = sqlite3_value_blob (values[0]);

  sqlite3_result_int64 (context, crc32 (0, data, sqlite3_value_bytes (values[0])));
}

static void
close_handle (FiDatabase *self)
{
  g_hash_table_remove_all (self->statements);
  sqlite3_close (g_steal_pointer (&self->handle));
}

/* Even a reader asks to write, which is how it rolls back what a killed writer left half done.
 * SQLite settles for reading where it must. */
static void
connect_to (FiDatabase *self, const gchar *location)
{
  close_handle (self);
  check (self,
      sqlite3_open_v2 (location, &self->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
  if (self->error)
    return;

  /* A gallery has neither, so none that somebody added to the file gets to run. */
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  sqlite3_create_function (
      self->handle, "crc32", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, sql_crc32, NULL, NULL);
  sqlite3_busy_timeout (self->handle, patience_ms[FI_ACCESS_READ]);
  run_script (self, settings);
}

/* Within a transaction, by when any half-made beginning has been rolled back. */
static gboolean
is_blank (FiDatabase *self)
{
  gint64 application = fi_database_run (self, "PRAGMA application_id", "");
  gint64 format = fi_database_run (self, "PRAGMA user_version", "");
  struct stat status;

  if (!self->error && stat (self->path, &status) == 0 && status.st_size == 0)
    return TRUE;
  if (application != APPLICATION_ID || format < 1)
    fail_as_foreign (self);
  else if (format > FORMAT)
    fi_database_fail (self, FI_ERROR_GALLERY,
        "%s is a gallery of format %" G_GINT64_FORMAT ", and this release reads up to %d",
        self->path, format, FORMAT);
  return FALSE;
}

/* Another writer may have done so since this one looked. */
static gboolean
initialise (FiDatabase *self, GError **error)
{
  fi_database_begin (self, FI_ACCESS_WRITE);
  if (is_blank (self)) {
    chmod (self->path, OWNER_ONLY);
    run_script (self, schema);
    run_script (self, stamp);
  }
  return fi_database_end (self, error);
}

static gboolean
find_file (const gchar *path, FiOpenMode mode, GError **error)
{
  gint fd = mode == FI_OPEN_CREATE
      ? open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, OWNER_ONLY)
      : -1;
  struct stat status;

  if (fd >= 0)
    close (fd);
  else if (mode == FI_OPEN_CREATE && errno != EEXIST) {
    g_set_error (error, FI_ERROR, FI_ERROR_GALLERY, "the gallery %s cannot be made: %s", path,
        g_strerror (errno));
    return FALSE;
  }

  gint cause = stat (path, &status) == 0 ? 0 : errno;
  if (cause == ENOENT || cause == ENOTDIR)
    g_set_error (error, FI_ERROR, FI_ERROR_NOT_FOUND,
        "there is no gallery at %s: give a folder of photos, or a file made by `faceident enroll`",
        path);
  else if (cause != 0 || !S_ISREG (status.st_mode))
    g_set_error (error, FI_ERROR, FI_ERROR_GALLERY, "%s: %s", path,
        cause ? g_strerror (cause) : "it is neither a folder nor a regular file");
  else
    return TRUE;
  return FALSE;
}

static void
finalize_statement (gpointer rows)
{
  sqlite3_finalize (rows);
}

FiDatabase *
fi_database_open (const gchar *path, FiOpenMode mode, GError **error)
{
  if (!find_file (path, mode, error))
    return NULL;

  /* SQLite gives a meaning of its own to some relative names, such as ":memory:" and "file:x". */
  g_autofree gchar *absolute = fi_path_make_absolute (path);
  g_autoptr (FiDatabase) self = g_new0 (FiDatabase, 1);
  self->path = g_strdup (path);
  self->statements = g_hash_table_new_full (NULL, NULL, NULL, finalize_statement);
  g_mutex_init (&self->lock);
  connect_to (self, absolute);

  fi_database_begin (self, FI_ACCESS_READ);
  gboolean blank = is_blank (self);
  if (!self->error && mode != FI_OPEN_READ && sqlite3_db_readonly (self->handle, "main"))
    check (self, SQLITE_READONLY);
  if (!fi_database_end (self, error))
    return NULL;

  /* An empty file is a gallery whose making was cut short, or is under way. */
  if (blank && mode != FI_OPEN_CREATE) {
    connect_to (self, ":memory:");
    run_script (self, schema);
  } else if (blank && !initialise (self, error)) {
    return NULL;
  }
  return g_steal_pointer (&self);
}

void
fi_database_free (FiDatabase *self)
{
  close_handle (self);
  g_hash_table_unref (self->statements);
  g_mutex_clear (&self->lock);
  g_clear_error (&self->error);
  g_free (self->path);
  g_free (self);
}
