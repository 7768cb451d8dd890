#include "cli/table.h"

#include <stdio.h>

#include "cli/cli.h"
#include "cli/progress.h"

#define GAP_COLUMNS 2

struct _CliTable {
  guint n_columns;
  GPtrArray *cells;
};

CliTable *
cli_table_new (const gchar *const *headings)
{
  CliTable *self = g_new0 (CliTable, 1);

  self->cells = g_ptr_array_new_with_free_func (g_free);
  for (; headings[self->n_columns]; self->n_columns++)
    cli_table_add (self, "%s", headings[self->n_columns]);
  return self;
}

void
cli_table_free (CliTable *self)
{
  g_ptr_array_unref (self->cells);
  g_free (self);
}

void
cli_table_add (CliTable *self, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_ptr_array_add (self->cells, cli_printable (text));
}

void
cli_table_add_id (CliTable *self, gint64 id)
{
  g_ptr_array_add (
      self->cells, id != 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, id) : g_strdup ("-"));
}

static gint
terminal_columns (const gchar *text)
{
  gint columns = 0;

  for (; *text; text = g_utf8_next_char (text)) {
    gunichar character = g_utf8_get_char (text);

    if (!g_unichar_iszerowidth (character))
      columns += g_unichar_iswide (character) ? 2 : 1;
  }
  return columns;
}

void
cli_table_print (const CliTable *self)
{
  g_autofree gint *widths = g_new0 (gint, self->n_columns);

  cli_progress_hide ();
  if (self->cells->len == self->n_columns)
    return;

  for (guint i = 0; i < self->cells->len; i++) {
    gint columns = terminal_columns (self->cells->pdata[i]);

    widths[i % self->n_columns] = MAX (widths[i % self->n_columns], columns);
  }
  for (guint i = 0; i < self->cells->len; i++) {
    const gchar *cell = self->cells->pdata[i];
    guint column = i % self->n_columns;

    if (column + 1 == self->n_columns)
      puts (cell);
    else
      printf ("%s%*s", cell, widths[column] - terminal_columns (cell) + GAP_COLUMNS, "");
  }
}
