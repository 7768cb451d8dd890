/* Copying a database whole, between any two stores. */
#pragma once

#include "sql/sql.h"

G_BEGIN_DECLS

/* Copies every row of @from, at one moment, into @to, which is of the same kind and has none. Ids
 * stay as they are, and those that were given out are not given again. All is copied or nothing.
 * @progress counts rows, and may be NULL. */
gboolean fi_sql_copy (FiSql *from, FiSql *to, FiProgress progress, gpointer data, GError **error);

G_END_DECLS
