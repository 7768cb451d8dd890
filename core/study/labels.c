#include "study/labels.h"

#include <csv.h>
#include <stdlib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
  GPtrArray *rows;  /* Of GStrv. */
  GPtrArray *cells; /* Of the row being read. */
} Reading;

static void
add_cell (void *text, size_t length, void *data)
{
  g_ptr_array_add (((Reading *) data)->cells,
      g_strstrip (g_utf8_normalize (length > 0 ? text : "", length, G_NORMALIZE_NFC)));
}

/* A spreadsheet writes an empty row as a line of commas. */
static void
end_row (int end, void *data)
{
  Reading *self = data;
  g_auto (GStrv) row = (GStrv) g_ptr_array_steal (self->cells, NULL);

  if (row && row[0] && *row[0])
    g_ptr_array_add (self->rows, g_steal_pointer (&row));
}

/* Returns an array of GStrv. */
static GPtrArray *
read_rows (const gchar *path, GError **error)
{
  g_autofree gchar *contents = NULL;
  gsize length;

  if (!g_file_get_contents (path, &contents, &length, error))
    return NULL;
  if (!g_utf8_validate_len (contents, length, NULL)) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_PARAMS, "it is not UTF-8 text");
    return NULL;
  }

  const gchar *text = contents + (g_str_has_prefix (contents, BYTE_ORDER_MARK) ? 3 : 0);
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  g_autoptr (GPtrArray) cells = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  Reading reading = { rows, cells };
  struct csv_parser parser;

  csv_init (&parser, CSV_STRICT_FINI | CSV_STRICT);
  csv_set_delim (&parser, text[strcspn (text, ",;\t")]);
  gboolean parsed =
      csv_parse (&parser, text, strlen (text), add_cell, end_row, &reading) == strlen (text) &&
      csv_fini (&parser, add_cell, end_row, &reading) == 0;
  csv_free (&parser);

  if (!parsed)
    g_set_error (
        error, FI_ERROR, FI_ERROR_PARAMS, "row %u has a stray quotation mark", rows->len + 1);
  else if (rows->len == 0 || g_strv_length (rows->pdata[0]) < 2)
    g_set_error_literal (error, FI_ERROR, FI_ERROR_PARAMS,
        "each row, from the first, should have a name or a photo, a comma, and a label");
  else
    return g_steal_pointer (&rows);
  return NULL;
}

/* From each row's first cell, and from the real path of the file that it names if it does, to the
 * row. */
static GHashTable *
index_rows (const GPtrArray *rows, const gchar *path, GError **error)
{
  g_autoptr (GHashTable) index = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree gchar *relative = g_path_get_dirname (path);
  g_autofree gchar *folder = g_canonicalize_filename (relative, NULL);

  for (guint i = 0; i < rows->len; i++) {
    const gchar *const *row = rows->pdata[i], *const *same = g_hash_table_lookup (index, row[0]);
    g_autofree gchar *file = g_canonicalize_filename (row[0], folder);
    gchar *real = realpath (file, NULL);

    if (real)
      g_hash_table_insert (index, real, (gpointer) row);
    g_hash_table_insert (index, g_strdup (row[0]), (gpointer) row);
    if (same && !g_strv_equal (same, row)) {
      g_set_error (error, FI_ERROR, FI_ERROR_PARAMS, "%s has two rows that differ", row[0]);
      return NULL;
    }
  }
  return g_steal_pointer (&index);
}

/* By the file itself, or by as much of the end of its path as a row has, or by its person. */
static GStrv
find_row (GHashTable *index, const FiProtocol *protocol, guint photo)
{
  const gchar *file = fi_protocol_photo (protocol, photo)->file;
  g_autofree gchar *real = realpath (file, NULL);
  GStrv row = real ? g_hash_table_lookup (index, real) : NULL;

  for (const gchar *end = file; !row && end; end = strchr (end, '/'))
    row = g_hash_table_lookup (index, end += *end == '/');
  return row ? row : g_hash_table_lookup (index, fi_protocol_name (protocol, photo));
}

static void
group_free (gpointer data)
{
  FiLabelled *self = data;

  g_free (self->column);
  g_free (self->label);
  g_free (self->members);
  g_free (self);
}

/* As people sort: 3-9 before 10-19. */
static gint
by_label (gconstpointer a, gconstpointer b)
{
  g_autofree gchar *first = g_utf8_collate_key_for_filename ((*(FiLabelled *const *) a)->label, -1);
  g_autofree gchar *second =
      g_utf8_collate_key_for_filename ((*(FiLabelled *const *) b)->label, -1);

  return strcmp (first, second);
}

/* @rows has each photo's, or NULL. */
static gboolean
add_column (GPtrArray *all, const FiProtocol *protocol, const GStrv *rows, guint column,
    const gchar *heading, GError **error)
{
  g_autoptr (GHashTable) known = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func (group_free);

  for (guint i = 0; i < protocol->photos->len; i++) {
    const gchar *label = rows[i] && column < g_strv_length (rows[i]) ? rows[i][column] : "";
    FiLabelled *group = g_hash_table_lookup (known, label);

    if (!(fi_protocol_photo (protocol, i)->roles & (FI_ROLE_PROBE | FI_ROLE_STRANGER)))
      continue;
    if (!group && all->len + groups->len == FI_MAX_LABELS) {
      g_set_error (error, FI_ERROR, FI_ERROR_LIMIT,
          "with the column %s it has more than %d different labels", heading, FI_MAX_LABELS);
      return FALSE;
    }
    if (!group) {
      group = g_new (FiLabelled, 1);
      *group =
          (FiLabelled){ g_strdup (heading), g_strdup (label), g_malloc0 (protocol->photos->len) };
      g_ptr_array_add (groups, group);
      g_hash_table_insert (known, group->label, group);
    }
    group->members[i] = TRUE;
  }
  g_ptr_array_sort (groups, by_label);
  g_ptr_array_extend_and_steal (all, g_steal_pointer (&groups));
  return TRUE;
}

static GPtrArray *
read_groups (const gchar *path, const FiProtocol *protocol, GError **error)
{
  g_autoptr (GPtrArray) rows = read_rows (path, error);
  g_autoptr (GHashTable) index = rows ? index_rows (rows, path, error) : NULL;

  if (!index)
    return NULL;

  g_autofree GStrv *own = g_new (GStrv, protocol->photos->len);
  GStrv first = rows->pdata[0];
  gboolean has_any = FALSE, has_headings = TRUE;
  for (guint i = 0; i < protocol->photos->len; i++) {
    own[i] = find_row (index, protocol, i);
    has_any |= own[i] != NULL;
    has_headings &= own[i] != rows->pdata[0];
  }
  if (!has_any) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_PARAMS,
        "its first column has none of these people's names, and none of their photos");
    return NULL;
  }

  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func (group_free);
  for (guint column = 1; column < g_strv_length (first); column++) {
    g_autofree gchar *number = g_strdup_printf ("column %u", column + 1);

    if (!add_column (groups, protocol, own, column,
            has_headings && *first[column] ? first[column] : number, error))
      return NULL;
  }
  return g_steal_pointer (&groups);
}

GPtrArray *
fi_labels_read (const gchar *path, const FiProtocol *protocol, GError **error)
{
  GPtrArray *groups = read_groups (path, protocol, error);
  g_autofree gchar *name = g_filename_display_name (path);

  if (!groups)
    g_prefix_error (error, "cannot take groups from %s: ", name);
  return groups;
}
