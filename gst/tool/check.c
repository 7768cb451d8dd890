#include "cli/json.h"
#include "cli/progress.h"
#include "cli/table.h"
#include "commands.h"

typedef struct {
  gboolean json;
  CliTable *table;
  guint n_photos, n_findings;
  gboolean damaged;
} Tally;

static void
report (const FiFinding *finding, gpointer data)
{
  Tally *tally = data;
  const FiEntry *entry = finding->entry;

  tally->n_findings++;
  tally->damaged |= finding->kind == FI_FINDING_DAMAGE;
  if (tally->json) {
    g_autoptr (JsonObject) line = cli_json_describe_finding (finding);

    cli_json_print (line);
    return;
  }
  cli_table_add (tally->table, "%s", cli_finding_name (finding->kind));
  cli_table_add (tally->table, "%s", entry && entry->name ? entry->name : "-");
  cli_table_add_id (tally->table, entry ? entry->photo_id : 0);
  cli_table_add (tally->table, "%s", entry ? entry->file : "-");
  if (finding->other)
    cli_table_add (tally->table, "%s (compare %s)", finding->message, finding->other->file);
  else
    cli_table_add (tally->table, "%s", finding->message);
}

static void
show_progress (guint done, guint total, gpointer data)
{
  ((Tally *) data)->n_photos = done;
  cli_progress_show ("Checking", done, total);
}

CliStatus
command_check (gchar **words)
{
  g_auto (CliMatching) matching = CLI_MATCHING_INIT;
  g_autoptr (CliTable) table =
      cli_table_new ((const gchar *[]){ "FINDING", "NAME", "PHOTO", "FILE", "DETAIL", NULL });
  Tally tally = { .table = table };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "GALLERY", 1, 1,
          "Looks for damage, poor photos, photos unlike the rest of their person, and two names\n"
          "that look like one person. Only damage makes the exit status 1; the rest is advice.",
          .matching = &matching, .json = &tally.json });

  if (!arguments)
    return CLI_USAGE;

  g_autoptr (GError) error = NULL;
  FiCheckParams params = { .matcher = matching.matcher,
    .false_alarm_rate = matching.false_alarm_rate,
    .report = report,
    .progress = show_progress,
    .data = &tally };
  g_autoptr (FiGallery) gallery = fi_gallery_open (arguments[0], FI_OPEN_READ, NULL, &error);
  gboolean finished = gallery && fi_gallery_check (gallery, &params, &error);
  cli_table_print (table);
  if (!finished)
    return cli_fail (error);

  cli_message ("photos checked: %u; findings: %u", tally.n_photos, tally.n_findings);
  return tally.damaged ? CLI_FAILED : CLI_DONE;
}
