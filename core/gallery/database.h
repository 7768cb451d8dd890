/* The SQLite connection under a gallery file, and its format.
 *
 * All work happens between fi_database_begin() and fi_database_end(), which one thread at a time
 * gets between. After a failure the calls in between do nothing and give no rows, and the end rolls
 * back and reports it, so callers check once. */
#pragma once

#include <sqlite3.h>

#include "faceident/gallery.h"

G_BEGIN_DECLS

typedef struct _FiDatabase FiDatabase;

/* Fails as fi_gallery_open() does. */
FiDatabase *fi_database_open (const gchar *path, FiOpenMode mode, GError **error);
void fi_database_free (FiDatabase *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiDatabase, fi_database_free)

typedef enum {
  FI_ACCESS_READ,
  FI_ACCESS_WRITE,
  FI_ACCESS_CACHE, /* A write that is not worth waiting long for. */
} FiAccess;

void fi_database_begin (FiDatabase *self, FiAccess access);
gboolean fi_database_end (FiDatabase *self, GError **error);

/* Fails the transaction, unless it has failed already. */
void fi_database_fail (FiDatabase *self, FiError code, const gchar *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Binds a value to @sql, a static string, for each letter of @types: i for a gint64, s for a
 * string, and b for a GBytes. They must last until the rows are read. The statement stays the
 * database's, and is started over by the next query with the same @sql. SQL may call crc32(). */
sqlite3_stmt *fi_database_query (FiDatabase *self, const gchar *sql, const gchar *types, ...);

/* Moves to the next row, if there is one. */
gboolean fi_database_next (FiDatabase *self, sqlite3_stmt *rows);

/* Runs a query to its end, and returns the first value that it gave, or 0. */
gint64 fi_database_run (FiDatabase *self, const gchar *sql, const gchar *types, ...);

/* Never NULL. Valid until the next row. */
const gchar *fi_row_text (sqlite3_stmt *rows, gint column);
/* A copy. */
GBytes *fi_row_bytes (sqlite3_stmt *rows, gint column);

/* Leaves no trace in the file of the rows deleted so far. Ends every query. */
void fi_database_scrub (FiDatabase *self);

G_END_DECLS
