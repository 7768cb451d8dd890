#include <stdio.h>

#include "cli/json.h"
#include "cli/progress.h"
#include "commands.h"
#include "gallery/database.h"
#include "history/store.h"
#include "sql/copy.h"

static const FiSqlKind *const kinds[] = { &fi_gallery_kind, &fi_history_kind };

static const FiSqlKind *
find_kind (const gchar *noun)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (g_str_equal (kinds[i]->noun, noun))
      return kinds[i];
  }
  return NULL;
}

/* Adds the kinds that @from holds to @held. */
static gboolean
find_held (const gchar *from, const gchar *to, GPtrArray *held, GError **error)
{
  g_autofree gchar *name = fi_location_describe (from);
  gboolean may_hold = fi_location_is_server (from) || g_file_test (from, G_FILE_TEST_IS_REGULAR);

  for (gsize i = 0; may_hold && i < G_N_ELEMENTS (kinds); i++) {
    gboolean is_held;

    if (!fi_sql_holds (kinds[i], from, &is_held, error))
      return FALSE;
    if (is_held)
      g_ptr_array_add (held, (gpointer) kinds[i]);
  }
  if (held->len == 0)
    g_set_error (error, FI_ERROR, FI_ERROR_NOT_FOUND,
        "%s is no database with a gallery or a history; `faceident enroll` and `index` make them",
        name);
  else if (held->len > 1 && !fi_location_is_server (to))
    g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
        "%s holds a gallery and a history, and a file takes one: give --only gallery or "
        "--only history",
        name);
  else
    return TRUE;
  return FALSE;
}

static void
show_progress (guint done, guint total, gpointer n_rows)
{
  *(guint *) n_rows = done;
  cli_progress_show ("Copying", done, total);
}

static gboolean
copy (const FiSqlKind *kind, const gchar *from, const gchar *to, gboolean json, GError **error)
{
  g_autoptr (FiSql) source = fi_sql_open (kind, from, FI_OPEN_READ, error);
  g_autoptr (FiSql) target = source ? fi_sql_open (kind, to, FI_OPEN_CREATE, error) : NULL;
  guint n_rows = 0;

  if (!target || !fi_sql_copy (source, target, show_progress, &n_rows, error))
    return FALSE;

  cli_progress_hide ();
  if (json) {
    g_autoptr (JsonObject) line = json_object_new ();

    cli_json_set_text (line, "copied", kind->noun);
    json_object_set_int_member (line, "rows", n_rows);
    cli_json_print (line);
  } else {
    g_autofree gchar *name = cli_printable (fi_sql_get_name (target));

    printf ("Copied the %s to %s\n", kind->noun, name);
  }
  return TRUE;
}

CliStatus
command_copy (gchar **words)
{
  gboolean json = FALSE;
  g_autofree gchar *only = NULL;
  const GOptionEntry options[] = {
    { "only", 0, 0, G_OPTION_ARG_STRING, &only,
        "From a database that holds both, copy only the gallery or the history", "KIND" },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "FROM TO", 2, 2,
          "Copies a gallery or a history, ids and all, between files and PostgreSQL databases.\n"
          "TO must be new or empty, and FROM is left as it is.",
          "Examples:\n"
          "  faceident copy people.db postgresql://faces@server/site\n"
          "  faceident copy postgresql://faces@server/site backup.db --only gallery\n",
          options, .json = &json });
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;

  if (!arguments)
    return CLI_USAGE;
  if (only && !find_kind (only)) {
    cli_message ("--only must be gallery or history");
    return CLI_USAGE;
  }

  if (only)
    g_ptr_array_add (wanted, (gpointer) find_kind (only));
  else if (!find_held (arguments[0], arguments[1], wanted, &error))
    return cli_fail (error);
  for (guint i = 0; i < wanted->len; i++) {
    if (!copy (wanted->pdata[i], arguments[0], arguments[1], json, &error))
      return cli_fail (error);
  }
  return CLI_DONE;
}
