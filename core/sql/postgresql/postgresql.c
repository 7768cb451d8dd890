/* A database that is a schema on a PostgreSQL server. The schema, and the channel on which its
 * changes are announced, are both named faceident_NOUN. */
#include "sql/postgresql/dialect.h"
#include "sql/postgresql/session.h"

#define RECONNECT_US G_USEC_PER_SEC
#define HEARTBEAT_US (5 * G_USEC_PER_SEC)

typedef struct {
  FiRows parent;
  gchar name[24];
  guint generation; /* Of the connection on which it is prepared. */
  PGresult *result;
  gint row;
  GPtrArray *texts; /* Those of the present row that had to be decoded. */
} Rows;

typedef struct {
  FiSqlWatch parent;
  FiSql *database; /* NULL unless it listens. */
  gint64 due_us;   /* For the next heartbeat, or attempt to connect. */
} Watch;

static FiSession *
session_of (FiSql *self)
{
  return (FiSession *) self;
}

static void
connect_to (FiSql *self, FiOpenMode mode)
{
  fi_session_connect (session_of (self));
}

static void
disconnect (FiSql *self)
{
  fi_session_close (session_of (self));
}

static gint64
read_format (FiSql *self)
{
  FiSession *session = session_of (self);
  gint64 format = fi_session_run (session, FI_BRIEF_SILENCE_MS,
      "SELECT CASE WHEN count(*) = 0 THEN %d WHEN bool_or(relname = 'faceident') THEN 1 ELSE %d END"
      " FROM pg_class WHERE relnamespace = to_regnamespace('faceident_%s')",
      FI_SQL_BLANK, FI_SQL_FOREIGN, self->kind->noun);

  if (format > 0)
    format = fi_session_run (session, FI_LONG_SILENCE_MS,
        "SELECT coalesce(max(format), %d) FROM faceident_%s.faceident", FI_SQL_FOREIGN,
        self->kind->noun);
  return format;
}

static void
create (FiSql *self)
{
  FiSession *session = session_of (self);
  g_autofree gchar *schema = fi_dialect_translate (self->kind->schema);
  const gchar *noun = self->kind->noun;

  /* IF NOT EXISTS would ask for a privilege that a role which was given the schema may lack. */
  if (!fi_session_run (
          session, FI_BRIEF_SILENCE_MS, "SELECT to_regnamespace('faceident_%s')::oid", noun))
    fi_session_run (session, FI_LONG_SILENCE_MS, "CREATE SCHEMA faceident_%s", noun);
  fi_session_run (session, FI_LONG_SILENCE_MS,
      "CREATE TABLE faceident_%s.faceident AS SELECT %d AS format; %s", noun, self->kind->format,
      schema);
}

static void
start_transaction (FiSql *self, FiAccess access)
{
  fi_session_run (session_of (self), FI_BRIEF_SILENCE_MS,
      "BEGIN ISOLATION LEVEL %s; SET LOCAL lock_timeout = %u",
      access == FI_ACCESS_READ ? "REPEATABLE READ READ ONLY" : "READ COMMITTED",
      fi_sql_patience_ms (access));
}

/* A later release on another machine may have changed it. */
static void
check_format_again (FiSql *self, guint silence_ms)
{
  fi_sql_check_format (
      self, fi_session_run (session_of (self), silence_ms, "SELECT max(format) FROM faceident"));
}

/* A writer reads whatever is committed, so once it has the lock it sees all earlier writes. */
static void
begin (FiSql *self, FiAccess access)
{
  FiSession *session = session_of (self);

  /* A connection that has lain idle may have died unseen, of a restart that is long over. */
  start_transaction (self, access);
  if (!session->handle) {
    g_clear_error (&self->error);
    fi_session_connect (session);
    start_transaction (self, access);
  }
  if (access != FI_ACCESS_READ)
    fi_session_run (session, FI_LONG_SILENCE_MS, "SELECT pg_advisory_xact_lock(%d)",
        self->kind->application_id);
  if (self->is_open)
    check_format_again (self, FI_LONG_SILENCE_MS);
}

static void
commit (FiSql *self)
{
  fi_session_run (session_of (self), FI_LONG_SILENCE_MS, "COMMIT");
}

static void
roll_back (FiSql *self)
{
  fi_session_run (session_of (self), FI_BRIEF_SILENCE_MS, "ROLLBACK");
}

static void
announce (FiSql *self, gint64 key)
{
  fi_session_run (session_of (self), FI_LONG_SILENCE_MS,
      "NOTIFY faceident_%s, '%" G_GINT64_FORMAT "'", self->kind->noun, key);
}

static gboolean
prepare (Rows *rows, const Oid *types, guint n_types)
{
  FiSession *session = session_of (rows->parent.database);

  if (rows->generation == session->generation)
    return TRUE;

  g_autofree gchar *sql = fi_dialect_translate (rows->parent.sql);
  g_snprintf (rows->name, sizeof rows->name, "%p", (gpointer) rows);
  fi_session_check_sent (
      session, fi_pq.sendPrepare (session->handle, rows->name, sql, n_types, types));
  if (!fi_session_settle (session))
    return FALSE;
  rows->generation = session->generation;
  return TRUE;
}

static void
execute (FiRows *parent, const FiSqlValue *values, guint n_values)
{
  FiSession *session = session_of (parent->database);
  Rows *rows = (Rows *) parent;
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  Oid types[FI_SQL_MAX_VALUES];
  const gchar *data[FI_SQL_MAX_VALUES];
  gint sizes[FI_SQL_MAX_VALUES], formats[FI_SQL_MAX_VALUES];

  for (guint i = 0; i < n_values; i++) {
    FiParameter parameter = fi_dialect_encode (&values[i]);

    types[i] = parameter.type;
    formats[i] = parameter.is_binary;
    sizes[i] = parameter.data ? g_bytes_get_size (parameter.data) : 0;
    data[i] = sizes[i] > 0 ? g_bytes_get_data (parameter.data, NULL) : parameter.data ? "" : NULL;
    g_ptr_array_add (held, parameter.data);
  }

  if (!fi_session_settle (session) || !prepare (rows, types, n_values) ||
      !fi_session_check_sent (session,
          fi_pq.sendQueryPrepared (
              session->handle, rows->name, n_values, data, sizes, formats, TRUE)))
    return;
  if (parent->is_streamed)
    fi_pq.setSingleRowMode (session->handle);
  session->reader = parent;
  rows->result = fi_session_receive (session, FI_LONG_SILENCE_MS);
  rows->row = -1;
}

static void
reset (FiRows *parent)
{
  FiSession *session = session_of (parent->database);

  g_clear_pointer (&((Rows *) parent)->result, fi_pq_clear);
  g_clear_pointer (&((Rows *) parent)->texts, g_ptr_array_unref);
  if (session->reader == parent)
    fi_session_settle (session);
}

static gboolean
next (FiRows *parent)
{
  FiSession *session = session_of (parent->database);
  Rows *rows = (Rows *) parent;

  if (!rows->texts)
    rows->texts = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_set_size (rows->texts, 0);
  while (rows->result && ++rows->row >= fi_pq.ntuples (rows->result)) {
    fi_pq.clear (rows->result);
    rows->result =
        session->reader == parent ? fi_session_receive (session, FI_LONG_SILENCE_MS) : NULL;
    rows->row = -1;
  }
  return rows->result != NULL;
}

static const gchar *
get_column_name (FiRows *rows, gint column)
{
  return fi_pq.fname (((Rows *) rows)->result, column);
}

static FiSqlValue
get_value (FiRows *parent, gint column, FiSqlType wanted)
{
  Rows *rows = (Rows *) parent;

  return fi_dialect_decode (rows->result, rows->row, column, rows->texts);
}

static gint64
get_last_id (FiSql *self, const gchar *table)
{
  return fi_sql_run (
      self, "SELECT pg_sequence_last_value(pg_get_serial_sequence(?, 'id')::regclass)", "s", table);
}

static void
set_last_id (FiSql *self, const gchar *table, gint64 id)
{
  fi_sql_run (self, "SELECT setval(pg_get_serial_sequence(?, 'id'), ?)", "si", table, id);
}

/* Until autovacuum came by, queries would be planned for an empty table. */
static void
note_filled (FiSql *self, const gchar *table)
{
  fi_session_run (session_of (self), FI_LONG_SILENCE_MS, "ANALYZE %s", table);
}

static void
stop_watching (FiSqlWatch *watch)
{
  g_clear_pointer (&((Watch *) watch)->database, fi_sql_free);
}

static void
start_listening (Watch *self)
{
  g_autoptr (FiSql) database =
      fi_sql_open (self->parent.kind, self->parent.location, FI_OPEN_READ, NULL);

  if (database) {
    fi_session_run (
        session_of (database), FI_BRIEF_SILENCE_MS, "LISTEN faceident_%s", database->kind->noun);
    self->database = database->error ? NULL : g_steal_pointer (&database);
  }
  self->due_us = g_get_monotonic_time () + (self->database ? HEARTBEAT_US : RECONNECT_US);
}

/* The heartbeat finds a server that hangs, and a schema that has been dropped. */
static gboolean
still_listens (Watch *self)
{
  if (g_get_monotonic_time () >= self->due_us) {
    check_format_again (self->database, FI_BRIEF_SILENCE_MS);
    self->due_us = g_get_monotonic_time () + HEARTBEAT_US;
  }
  return !self->database->error && fi_pq.consumeInput (session_of (self->database)->handle);
}

static void
poll_server (FiSqlWatch *watch, GArray *keys)
{
  Watch *self = (Watch *) watch;

  if (self->database && still_listens (self)) {
    PGconn *handle = session_of (self->database)->handle;

    for (PGnotify *notice; (notice = fi_pq.notifies (handle)); fi_pq.freemem (notice))
      g_array_append_vals (keys, &(gint64){ g_ascii_strtoll (notice->extra, NULL, 10) }, 1);
    return;
  }

  /* Readers hear of a loss before any wait to connect again, and once more after it, since what
   * was announced meanwhile is lost. */
  if (self->database) {
    stop_watching (watch);
    self->due_us = 0;
  } else if (g_get_monotonic_time () >= self->due_us) {
    start_listening (self);
  } else {
    return;
  }
  g_array_append_vals (keys, &(gint64){ 0 }, 1);
}

const FiSqlDriver fi_postgresql_driver = {
  .connection_size = sizeof (FiSession),
  .rows_size = sizeof (Rows),
  .watch_size = sizeof (Watch),
  .connect = connect_to,
  .disconnect = disconnect,
  .read_format = read_format,
  .create = create,
  .open_blank = fi_sql_fail_as_missing,
  .begin = begin,
  .commit = commit,
  .roll_back = roll_back,
  .execute = execute,
  .next = next,
  .get_column_name = get_column_name,
  .get_value = get_value,
  .reset = reset,
  .finalize = reset,
  .get_last_id = get_last_id,
  .set_last_id = set_last_id,
  .poll = poll_server,
  .stop_watching = stop_watching,
  .announce = announce,
  .note_filled = note_filled,
};
