#include <stdio.h>

#include "cli/json.h"
#include "cli/progress.h"
#include "commands.h"
#include "visits/reading.h"

CliStatus
command_forget (gchar **words)
{
  g_auto (HistoryOptions) options = HISTORY_OPTIONS_INIT;
  gboolean json = FALSE;
  const GOptionEntry entries[] = {
    HISTORY_GALLERY_ENTRIES (options),
    HISTORY_QUERY_ENTRIES (options),
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "HISTORY", 1, 1,
          "Erases from a history, for good, the visits that meet all the options given.\n"
          "`faceident visits` with the same options shows which they are.",
          "Examples:\n"
          "  faceident forget history.db --group 4\n"
          "  faceident forget history.db --gallery people.db --name 'Ada Lovelace'\n"
          "  faceident forget history.db --source door --until 2026-05-31\n",
          entries, .json = &json, .uses_models = TRUE });

  if (!arguments)
    return CLI_USAGE;
  if (!options.name && !options.group && !options.source && !options.since && !options.until) {
    cli_message ("say what to forget, with --group, --name, --source, --since or --until");
    return CLI_USAGE;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (FiVisitQuery) query = history_make_query (&options, &error);
  g_autoptr (FiHistory) history =
      query ? history_open (arguments[0], FI_OPEN_CHANGE, &options, &error) : NULL;
  guint n_erased;
  if (!history || !fi_history_forget (history, query, &n_erased, &error))
    return cli_fail (error);

  cli_progress_hide ();
  if (json) {
    g_autoptr (JsonObject) line = json_object_new ();

    json_object_set_int_member (line, "erased", n_erased);
    cli_json_print (line);
  } else {
    printf ("Erased %u %s\n", n_erased, n_erased == 1 ? "visit" : "visits");
  }
  return CLI_DONE;
}
