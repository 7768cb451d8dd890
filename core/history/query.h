/* What a query holds, and the cursors of paged results. */
#pragma once

#include "history/store.h"

G_BEGIN_DECLS

/* NULL and 0 are unset. */
struct _FiVisitQuery {
  gchar *name, *visit, *like, *source;
  gint64 group, after;
  gint64 since_us, until_us;
};

gboolean fi_visit_query_is_empty (const FiVisitQuery *self);

/* The last row of a page: what the rows are sorted by, and its id. */
typedef struct {
  gint64 key, id;
} FiCursor;

gchar *fi_cursor_format (FiCursor cursor);

/* Leaves @cursor as it is if @text is NULL. Fails the transaction with FI_ERROR_PARAMS. */
void fi_cursor_parse (FiHistory *history, const gchar *text, FiCursor *cursor);

G_END_DECLS
