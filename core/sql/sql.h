/* The database under a gallery or a history: an SQLite file, or a schema on a PostgreSQL server.
 *
 * All work happens between fi_sql_begin() and fi_sql_end(), which one thread at a time gets
 * between. After a failure the calls in between do nothing and give no rows, and the end rolls back
 * and reports it, so callers check once. On both stores a transaction sees one moment, and writers
 * take turns, so what a writer has read stays true until it ends, and ids rise in order of commit.
 *
 * The SQL that both take is SQLite's, kept to this:
 *
 * - Schemas: CREATE TABLE and CREATE [UNIQUE] INDEX [... WHERE], and no rows. The types, in
 *   capitals, are INTEGER (64 bits), REAL (64 bits), TEXT (any bytes but NUL; sorted as bytes) and
 *   BLOB, and FI_SQL_ID for a key that is given out. No foreign keys, triggers, views, rowid or
 *   WITHOUT ROWID. Avoid PostgreSQL's reserved words as names: end, group, user, offset, order...
 * - Parameters: ? or ?1, each of them used. No ? within quotes. "IN " FI_SQL_LIST (1) takes a list.
 * - Values keep their types. A condition is no number: select it or test it, but write
 *   "WHERE ?1 != 0" and "CASE WHEN a THEN 1 ELSE 0 END". Compare text only with text.
 * - INSERT with its columns named, ON CONFLICT DO NOTHING, ON CONFLICT (columns) DO UPDATE SET
 *   a = excluded.a, and RETURNING. Not OR REPLACE, OR IGNORE, or NULL for an id to be given out.
 * - A subquery in FROM has an alias, and JOIN has ON (not CROSS JOIN). With GROUP BY, select only
 *   aggregates and what is grouped by. HAVING and WHERE cannot use a result's alias. LIMIT is never
 *   negative. Say NULLS FIRST or LAST where it matters, and ORDER BY wherever order does.
 * - IS only with NULL; otherwise IS [NOT] DISTINCT FROM.
 * - Functions: count, sum, avg, min and max (of one argument), abs, coalesce, nullif, length,
 *   substr, ||, CAST to those types, and window functions. Not LIKE, GLOB, ifnull, iif or dates.
 *
 * On a server each query is a round trip, so ask for many rows at once. */
#pragma once

#include "faceident/gallery.h"
#include "sql/location.h"

G_BEGIN_DECLS

/* Never reused, even after its row is deleted. The column must be named id. */
#define FI_SQL_ID "INTEGER PRIMARY KEY AUTOINCREMENT"

/* A file's deleted rows are wiped where they lie, but when SQLite rebalances a page it may leave
 * behind copies of the rows that it moved. Only a row's first page ever moves, so the columns after
 * this one, which is never named again, are out of harm's way. It costs a file 4 kB a row; for
 * small rows there is fi_sql_scrub(). */
#define FI_SQL_PADDING "padding BLOB DEFAULT (zeroblob(4096))"

/* The last columns of a table that holds faces. See fi_sql_crc() and fi_row_payload(). */
#define FI_SQL_PAYLOAD "crc INTEGER NOT NULL, " FI_SQL_PADDING ", data BLOB NOT NULL"

#define FI_SQL_LIST(parameter) "(SELECT value FROM json_each(?" #parameter "))"

/* What a database holds. */
typedef struct {
  const gchar *noun;     /* "gallery". On a server its tables are in the schema faceident_NOUN. */
  const gchar *advice;   /* For whoever named something else: "give a file made by ...". */
  FiError fault;         /* For one that is foreign, damaged, too new, or cannot be written. */
  gint32 application_id; /* Marks a file. */
  gint format;           /* From 1. Later ones are refused. */
  const gchar *schema;
} FiSqlKind;

typedef struct _FiSql FiSql;
typedef struct _FiRows FiRows;

/* @location is a path or a libpq URI, and @kind is static. What is made is for its owner alone, and
 * what is refused is left as it was. An empty file counts as an empty database. Fails with
 * FI_ERROR_NOT_FOUND, FI_ERROR_READ_ONLY, FI_ERROR_UNAVAILABLE or kind->fault. */
FiSql *fi_sql_open (const FiSqlKind *kind, const gchar *location, FiOpenMode mode, GError **error);
void fi_sql_free (FiSql *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiSql, fi_sql_free)

/* Sets @is_held to whether the database at @location has a @kind in it, of any format. */
gboolean fi_sql_holds (
    const FiSqlKind *kind, const gchar *location, gboolean *is_held, GError **error);

/* Its location for messages, which has no password. */
const gchar *fi_sql_get_name (const FiSql *self);

typedef enum {
  FI_ACCESS_READ,
  FI_ACCESS_WRITE,
  FI_ACCESS_CACHE, /* A write that is not worth waiting long for, nor announcing. */
} FiAccess;

/* Connects again, if the server was lost. */
void fi_sql_begin (FiSql *self, FiAccess access);

/* After FI_ERROR_UNAVAILABLE the same work may be tried again later. The server may have been lost
 * just after it committed, so that work must do no harm when it is done twice. */
gboolean fi_sql_end (FiSql *self, GError **error);

/* Fails the transaction, unless it has failed already. */
void fi_sql_fail (FiSql *self, FiError code, const gchar *format, ...) G_GNUC_PRINTF (3, 4);
gboolean fi_sql_has_failed (const FiSql *self);

/* Binds a value to @sql for each letter of @types: i for a gint64, n likewise but with 0 as NULL,
 * d for a gdouble, s for a string, b for a GBytes (either may be NULL), and l for a GArray of
 * gint64. The values must last until the rows are read. The rows stay the database's, and last
 * until the transaction ends or the same @sql is run again; other queries may run meanwhile. Each
 * @sql is prepared once and kept, so it must always come with the same @types. A statement that
 * changes anything goes to fi_sql_run(). */
FiRows *fi_sql_query (FiSql *self, const gchar *sql, const gchar *types, ...);

/* Likewise, for more rows than memory should hold. Running any other query ends this one. */
FiRows *fi_sql_stream (FiSql *self, const gchar *sql, const gchar *types, ...);

/* Runs a query to its end, and returns the first value that it gave, or 0. */
gint64 fi_sql_run (FiSql *self, const gchar *sql, const gchar *types, ...);

/* Moves to the next row, and returns FALSE, once, if there is none. */
gboolean fi_rows_next (FiRows *rows);

/* Columns count from 0. NULL reads as 0 or as empty, and a condition as 0 or 1. */
gboolean fi_row_is_null (FiRows *rows, gint column);
gint64 fi_row_int (FiRows *rows, gint column);
gdouble fi_row_double (FiRows *rows, gint column);
/* These two are valid until the next row, and need not be aligned. */
const gchar *fi_row_text (FiRows *rows, gint column);
gconstpointer fi_row_blob (FiRows *rows, gint column, gsize *size);
/* A copy. */
GBytes *fi_row_bytes (FiRows *rows, gint column);

/* The crc to store beside @data. */
gint64 fi_sql_crc (GBytes *data);
/* For "crc, data" selected from @column on: a copy of the data, or NULL if it is damaged. */
GBytes *fi_row_payload (FiRows *rows, gint column);

/* Leaves no trace in a file of the rows deleted from @table so far, by writing it anew. Ends every
 * query. A server's files are beyond its clients' reach. */
void fi_sql_scrub (FiSql *self, const gchar *table);

/* Appends a sentence to @faults for each fault in a file's own structure. */
void fi_sql_check_integrity (FiSql *self, GPtrArray *faults);

/* Tells watches, on commit, that what this transaction changed is @key (not 0), besides any other
 * keys that it announces. A write that announces nothing may have changed anything. */
void fi_sql_announce (FiSql *self, gint64 key);

/* Notices changes to a database, by anyone, and its coming and going. One thread at a time. */
typedef struct _FiSqlWatch FiSqlWatch;

FiSqlWatch *fi_sql_watch_new (const FiSqlKind *kind, const gchar *location);
void fi_sql_watch_free (FiSqlWatch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiSqlWatch, fi_sql_watch_free)

/* Whether there may have been a change since the last call; TRUE the first time, and each second
 * while a server is away. Poll first, and then read. It costs a system call or two, but waits while
 * it connects. Sets @keys, unless it is NULL, to a new array of the gint64 that were announced, or
 * to NULL if anything may have changed, as is always so for a file. */
gboolean fi_sql_watch_poll (FiSqlWatch *self, GArray **keys);

G_END_DECLS
