/* From the SQL and the values of sql.h to PostgreSQL's, and back. */
#pragma once

#include "sql/driver.h"
#include "sql/postgresql/libpq.h"

G_BEGIN_DECLS

gchar *fi_dialect_translate (const gchar *sql);

/* A value as libpq sends it. */
typedef struct {
  Oid type;
  GBytes *data; /* NULL for NULL. It may point into the value. */
  gboolean is_binary;
} FiParameter;

FiParameter fi_dialect_encode (const FiSqlValue *value);

/* From a result in binary form. What the value points at is in @result, or is added to @texts. */
FiSqlValue fi_dialect_decode (const PGresult *result, gint row, gint column, GPtrArray *texts);

G_END_DECLS
