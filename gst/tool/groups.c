#include <stdio.h>

#include "cli/progress.h"
#include "cli/table.h"
#include "commands.h"
#include "visits/reading.h"
#include "visits/sheet.h"

static void
print_groups (const GPtrArray *groups, gboolean json)
{
  g_autoptr (CliTable) table =
      cli_table_new ((const gchar *[]){ "GROUP", "VISITS", "SOURCES", "LAST SEEN", "NAME", NULL });

  cli_progress_hide ();
  for (guint i = 0; i < groups->len; i++) {
    const FiGroup *group = groups->pdata[i];
    g_autofree gchar *text = json ? fi_group_to_json (group) : history_format_date (group->last_us);

    if (json) {
      puts (text);
      continue;
    }
    cli_table_add_id (table, group->number);
    cli_table_add (table, "%u", group->n_visits);
    cli_table_add (table, "%u", group->n_sources);
    cli_table_add (table, "%s", text);
    cli_table_add (table, "%s", group->name ? group->name : "-");
  }
  cli_table_print (table);
  fflush (stdout);
}

CliStatus
command_groups (gchar **words)
{
  g_auto (HistoryOptions) options = HISTORY_OPTIONS_INIT;
  g_autofree gchar *sheet = NULL;
  gboolean json = FALSE, ignored = FALSE;
  const GOptionEntry entries[] = {
    HISTORY_GALLERY_ENTRIES (options),
    { "sheet", 0, 0, G_OPTION_ARG_FILENAME, &sheet, "Draw the groups, numbered, in one picture",
        "PNG" },
    { "ignored", 0, 0, G_OPTION_ARG_NONE, &ignored, "List the groups that are ignored instead",
        NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "HISTORY", 1, 1,
          "Lists the people in a history, as numbered groups of visits, the most often seen first.",
          "Examples:\n"
          "  faceident groups history.db --sheet groups.png\n"
          "  faceident groups history.db --gallery people.db\n",
          entries, .json = &json, .uses_models = TRUE });

  if (!arguments)
    return CLI_USAGE;
  if (sheet &&
      (cli_is_same_file (sheet, arguments[0]) || cli_is_same_file (sheet, options.gallery) ||
          cli_would_replace_other_kind (sheet, (const gchar *[]){ ".png", NULL }))) {
    cli_message ("--sheet would overwrite a file that is no picture");
    return CLI_USAGE;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (FiHistory) history = history_open (arguments[0], FI_OPEN_READ, &options, &error);
  g_autoptr (GPtrArray) groups = history
      ? fi_history_list_groups (
            history, ignored ? FI_GROUPS_IGNORED : FI_GROUPS_ALL, NULL, 0, NULL, &error)
      : NULL;
  if (!groups)
    return cli_fail (error);

  print_groups (groups, json);
  if (groups->len == 0 && !json)
    cli_message ("there are no groups");
  if (sheet && !sheet_save (history, groups, sheet, &error))
    return cli_fail (error);
  cli_progress_hide ();
  if (sheet && groups->len > SHEET_MAX_GROUPS)
    cli_message ("the sheet shows the %d groups that were seen most often", SHEET_MAX_GROUPS);
  return CLI_DONE;
}
