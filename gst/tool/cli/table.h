/* A table for people to read, with its columns lined up in any script. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _CliTable CliTable;

/* @headings ends with NULL. */
CliTable *cli_table_new (const gchar *const *headings);
void cli_table_free (CliTable *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliTable, cli_table_free)

/* Fills the next cell, row after row. */
void cli_table_add (CliTable *self, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

/* Likewise with an id, or a dash for 0. */
void cli_table_add_id (CliTable *self, gint64 id);

/* Prints on standard output; nothing, if there are no rows. */
void cli_table_print (const CliTable *self);

G_END_DECLS
