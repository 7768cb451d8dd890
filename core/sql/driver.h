/* What differs between SQLite and PostgreSQL. A driver reports failure with fi_sql_fail(). */
#pragma once

#include "sql/sql.h"

G_BEGIN_DECLS

#define FI_SQL_MAX_VALUES 32 /* In one statement, or one row. */

typedef enum {
  FI_SQL_UNTYPED,
  FI_SQL_INTEGER,
  FI_SQL_REAL,
  FI_SQL_TEXT,
  FI_SQL_BLOB,
  FI_SQL_INTEGERS, /* As text, with commas between. Only ever a parameter. */
} FiSqlType;

typedef struct {
  FiSqlType type;
  gboolean is_null;
  gint64 integer;
  gdouble real;
  gconstpointer data; /* Text ends with a NUL, which @size leaves out. */
  gsize size;
} FiSqlValue;

/* What a driver finds in place of a format. */
enum {
  FI_SQL_FOREIGN = -1,
  FI_SQL_BLANK = 0
};

typedef struct {
  /* The sizes of the driver's structs, which start with the three below. */
  gsize connection_size, rows_size, watch_size;

  void (*connect) (FiSql *self, FiOpenMode mode);
  void (*disconnect) (FiSql *self);
  /* These two are called in a transaction. */
  gint64 (*read_format) (FiSql *self);
  void (*create) (FiSql *self);
  /* For a blank database that is not to be made. */
  void (*open_blank) (FiSql *self);

  void (*begin) (FiSql *self, FiAccess access);
  void (*commit) (FiSql *self);
  void (*roll_back) (FiSql *self);

  void (*execute) (FiRows *rows, const FiSqlValue *values, guint n_values);
  gboolean (*next) (FiRows *rows);
  /* NULL past the last column. */
  const gchar *(*get_column_name) (FiRows *rows, gint column);
  /* Of the type that it has, or as @wanted if that is FI_SQL_TEXT or FI_SQL_BLOB. */
  FiSqlValue (*get_value) (FiRows *rows, gint column, FiSqlType wanted);
  void (*reset) (FiRows *rows);
  void (*finalize) (FiRows *rows);

  /* The highest FI_SQL_ID that @table has given out. */
  gint64 (*get_last_id) (FiSql *self, const gchar *table);
  void (*set_last_id) (FiSql *self, const gchar *table, gint64 id);

  /* Appends the keys that were announced, with 0 for "anything". */
  void (*poll) (FiSqlWatch *watch, GArray *keys);

  /* Each of the rest may be NULL. */
  void (*stop_watching) (FiSqlWatch *watch);
  void (*announce) (FiSql *self, gint64 key);
  void (*note_filled) (FiSql *self, const gchar *table);
  void (*scrub) (FiSql *self, const gchar *table);
  void (*check_integrity) (FiSql *self, GPtrArray *faults);
} FiSqlDriver;

extern const FiSqlDriver fi_sqlite_driver, fi_postgresql_driver;

struct _FiSql {
  const FiSqlDriver *driver;
  const FiSqlKind *kind;
  gchar *location, *name;
  gboolean is_open; /* fi_sql_open() has returned it. */
  GMutex lock;
  GHashTable *statements; /* FiRows, by their SQL. */
  gboolean must_announce;
  GError *error;
};

struct _FiRows {
  FiSql *database;
  gchar *sql;
  gboolean is_streamed;
};

struct _FiSqlWatch {
  const FiSqlDriver *driver;
  const FiSqlKind *kind;
  gchar *location;
};

/* How long to wait for other connections. */
guint fi_sql_patience_ms (FiAccess access);

/* The statement for @sql, which is run with fi_rows_execute(). */
FiRows *fi_sql_get_statement (FiSql *self, const gchar *sql);
void fi_rows_execute (FiRows *rows, const FiSqlValue *values, guint n_values);
void fi_sql_end_queries (FiSql *self);

void fi_sql_fail_as_missing (FiSql *self);
/* Fails unless @format is blank or one that this release reads. */
void fi_sql_check_format (FiSql *self, gint64 format);

G_END_DECLS
