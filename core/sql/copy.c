#include "sql/copy.h"

#include "sql/driver.h"

typedef struct {
  FiSql *from, *to;
  guint n_copied, n_rows;
  FiProgress progress;
  gpointer data;
} Copy;

/* The names of those tables of @kind whose definition contains @words. */
static GStrv
list_tables (const FiSqlKind *kind, const gchar *words)
{
  g_auto (GStrv) statements = g_strsplit (kind->schema, ";", 0);
  g_autoptr (GStrvBuilder) tables = g_strv_builder_new ();

  for (gchar **statement = statements; *statement; statement++) {
    g_auto (GStrv) start = g_strsplit_set (g_strstrip (*statement), " (", 4);

    if (g_str_has_prefix (*statement, "CREATE TABLE ") && strstr (*statement, words))
      g_strv_builder_add (tables, start[2]);
  }
  return g_strv_builder_end (tables);
}

static gint64
count_rows (FiSql *database, GStrv tables)
{
  gint64 n_rows = 0;

  for (; *tables; tables++) {
    g_autofree gchar *sql = g_strconcat ("SELECT count(*) FROM ", *tables, NULL);

    n_rows += fi_sql_run (database, sql, "");
  }
  return n_rows;
}

static void
copy_row (Copy *self, const gchar *table, FiRows *row)
{
  const FiSqlDriver *driver = self->from->driver;
  g_autoptr (GString) columns = g_string_new (NULL);
  g_autoptr (GString) marks = g_string_new (NULL);
  FiSqlValue values[FI_SQL_MAX_VALUES];
  guint n_values = 0;
  const gchar *column;

  for (gint i = 0; (column = driver->get_column_name (row, i)); i++) {
    /* The names come from FROM, and go into SQL. */
    if (n_values == FI_SQL_MAX_VALUES || column[strspn (column, G_CSET_a_2_z G_CSET_DIGITS "_")]) {
      fi_sql_check_format (self->from, FI_SQL_FOREIGN);
      return;
    }
    /* Each store pads in its own way. */
    if (g_str_equal (column, "padding"))
      continue;
    g_string_append_printf (columns, ",%s", column);
    g_string_append (marks, ",?");
    values[n_values++] = driver->get_value (row, i, FI_SQL_UNTYPED);
  }

  g_autofree gchar *sql =
      g_strdup_printf ("INSERT INTO %s (%s) VALUES (%s)", table, columns->str + 1, marks->str + 1);
  FiRows *insertion = fi_sql_get_statement (self->to, sql);
  fi_rows_execute (insertion, values, n_values);
  fi_rows_next (insertion);
}

static void
copy_table (Copy *self, const gchar *table)
{
  g_autofree gchar *sql = g_strconcat ("SELECT * FROM ", table, NULL);

  for (FiRows *rows = fi_sql_stream (self->from, sql, "");
       !self->to->error && fi_rows_next (rows);) {
    copy_row (self, table, rows);
    if (self->progress)
      self->progress (++self->n_copied, self->n_rows, self->data);
  }
  if (self->to->driver->note_filled)
    self->to->driver->note_filled (self->to, table);
}

static void
copy_last_id (Copy *self, const gchar *table)
{
  gint64 id = self->from->driver->get_last_id (self->from, table);

  if (id > self->to->driver->get_last_id (self->to, table))
    self->to->driver->set_last_id (self->to, table, id);
}

gboolean
fi_sql_copy (FiSql *from, FiSql *to, FiProgress progress, gpointer data, GError **error)
{
  g_auto (GStrv) tables = list_tables (from->kind, "");
  g_auto (GStrv) numbered = list_tables (from->kind, FI_SQL_ID);
  g_autoptr (GError) failure = NULL;

  fi_sql_begin (to, FI_ACCESS_WRITE);
  if (count_rows (to, tables) > 0)
    fi_sql_fail (to, to->kind->fault, "%s has a %s already: copy into a new or an empty one",
        to->name, to->kind->noun);

  fi_sql_begin (from, FI_ACCESS_READ);
  Copy copy = { from, to, 0, count_rows (from, tables), progress, data };
  for (gchar **table = tables; *table && !to->error; table++)
    copy_table (&copy, *table);
  for (gchar **table = numbered; *table; table++)
    copy_last_id (&copy, *table);

  if (!fi_sql_end (from, &failure))
    fi_sql_fail (to, failure->code, "%s", failure->message);
  return fi_sql_end (to, error);
}
