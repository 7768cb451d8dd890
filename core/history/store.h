/* An open history from the inside: its database, its tables, and the models that it compares with.
 *
 * The calls in this folder that take no GError work within the caller's transaction, and fail it if
 * need be. docs/history.md describes the tables. */
#pragma once

#include "faceident/history.h"
#include "match/matcher.h"
#include "sql/sql.h"

G_BEGIN_DECLS

extern const FiSqlKind fi_history_kind;

struct _FiHistory {
  FiSql *sql;
  gchar *model_dir;
  FiEngine *engine; /* This and the matcher are NULL until fi_history_load_models(). */
  FiMatcher *matcher;
  FiRoster *roster;
  gdouble false_alarm_rate;
  struct _FiShortlist *shortlist; /* Of a writer; may be NULL. */
};

/* A visit's place among the groups. The numbers are stored. */
#define FI_ROLE_SETTLED 0  /* In a group; or too poor for any. */
#define FI_ROLE_EXEMPLAR 1 /* One of the best of its subgroup, which stand for it. */
#define FI_ROLE_LOOSE 2    /* Too poor to found a group, and has matched none yet. */
#define FI_ROLE_PENDING 3  /* Not compared yet. */

/* The same for SQL, which uses a partial index only if it is given the very number. */
#define FI_IS_SETTLED " role = " G_STRINGIFY (FI_ROLE_SETTLED) " "
#define FI_IS_EXEMPLAR " role = " G_STRINGIFY (FI_ROLE_EXEMPLAR) " "
#define FI_IS_LOOSE " role = " G_STRINGIFY (FI_ROLE_LOOSE) " "
#define FI_IS_PENDING " role = " G_STRINGIFY (FI_ROLE_PENDING) " "

/* For the list that is a statement's first parameter. */
#define FI_IN_LIST " IN " FI_SQL_LIST (1) " "

/* Rows that hold faces are read this many at a time. */
#define FI_BATCH_ROWS 256

/* Rises with every change. */
#define FI_COUNTER_REVISION "revision"
/* Rises whenever visits are erased or moved, which a shortlist cannot follow. */
#define FI_COUNTER_GENERATION "generation"

gint64 fi_history_get_counter (FiHistory *self, const gchar *counter);
void fi_history_raise_counter (FiHistory *self, const gchar *counter);

/* As fi_sql_begin() and fi_sql_end(), for a change. */
void fi_history_begin_change (FiHistory *self);
gboolean fi_history_end_change (FiHistory *self, GError **error);

/* Fails the transaction as @error says, and frees that. */
void fi_history_fail (FiHistory *self, GError *error);

/* Fails with FI_ERROR_MODEL. */
gboolean fi_history_load_models (FiHistory *self, GError **error);
/* Likewise within a transaction. Returns NULL if that has failed. */
const FiMatcher *fi_history_need_matcher (FiHistory *self);

/* Lists of ids, and tables that ids are the keys of. */
GArray *fi_ids_new (void);
/* The first column of the @rows that are left. */
GArray *fi_ids_from_rows (FiRows *rows);
/* Up to @n of @ids, from @first on. */
GArray *fi_ids_slice (const GArray *ids, guint first, guint n);
/* Puts them in order, each once. */
void fi_ids_sort (GArray *ids);

#define FI_ID(ids, index) g_array_index (ids, gint64, index)
#define FI_KEY(id) GSIZE_TO_POINTER ((gsize) (id))

static inline GArray *
fi_ids_add (GArray *ids, gint64 id)
{
  return g_array_append_val (ids, id);
}

G_END_DECLS
