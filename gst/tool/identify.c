#include <math.h>
#include <stdio.h>

#include "cli/progress.h"
#include "cli/table.h"
#include "commands.h"

typedef struct {
  gboolean json, aligned;
  FiAnalyzerParams params;
  FiRoster *roster;
  GPtrArray *entries;
  FiAnalyzer **analyzers; /* One for each thread, made on its first job. */
  CliTable *table;
  CliStatus status;
} Work;

static gchar *
describe_candidates (const FiFace *face)
{
  GString *text = g_string_new (face->n_candidates > 0 ? "" : "-");

  for (guint i = 0; i < face->n_candidates; i++)
    g_string_append_printf (
        text, "%s%s %.1f", i > 0 ? ", " : "", face->candidates[i].name, face->candidates[i].score);
  return g_string_free (text, FALSE);
}

/* The table's cells, row after row. */
static GStrv
describe_faces (const Work *work, const gchar *file, const FiResult *result)
{
  GPtrArray *cells = g_ptr_array_new_null_terminated (0, NULL, TRUE);

  for (guint i = 0; i < MAX (result->n_faces, 1); i++) {
    const FiFace *face = result->n_faces > 0 ? &result->faces[i] : NULL;

    g_ptr_array_add (cells, g_strdup (file));
    g_ptr_array_add (cells, face ? g_strdup_printf ("%u", i + 1) : g_strdup ("-"));
    g_ptr_array_add (cells,
        face ? g_strdup_printf ("%dx%d+%d+%d", face->box.w, face->box.h, face->box.x, face->box.y)
             : g_strdup ("-"));
    g_ptr_array_add (cells, g_strdup (face ? fi_status_name (face->status) : "no face"));
    g_ptr_array_add (cells, g_strdup (face && face->name ? face->name : "-"));
    g_ptr_array_add (cells,
        face && isfinite (face->score) ? g_strdup_printf ("%.1f", face->score) : g_strdup ("-"));
    if (work->params.top > 0)
      g_ptr_array_add (cells, face ? describe_candidates (face) : g_strdup ("-"));
  }
  return (GStrv) g_ptr_array_free (cells, FALSE);
}

/* Returns text, since a result lasts only until its analyzer's next job. */
static gpointer
identify (guint job, guint thread, gpointer data, GError **error)
{
  Work *work = data;
  const FiEntry *entry = work->entries->pdata[job];
  FiAnalyzer **analyzer = &work->analyzers[thread];

  if (entry->error) {
    g_propagate_error (error, g_error_copy (entry->error));
    return NULL;
  }
  if (!*analyzer && !(*analyzer = fi_analyzer_new (&work->params, error)))
    return NULL;
  fi_analyzer_set_roster (*analyzer, work->roster);

  g_autoptr (FiPhoto) photo = fi_photo_load (entry->file, 0, error);
  const FiResult *result = photo
      ? fi_analyzer_analyse_still (*analyzer, fi_photo_get_image (photo), work->aligned, error)
      : NULL;
  if (!result)
    return NULL;
  if (!work->json)
    return describe_faces (work, entry->file, result);

  GStrv lines = g_new0 (gchar *, 2);
  lines[0] = fi_json_photo (entry->file, result);
  return lines;
}

static gboolean
print (guint job, gpointer result, const GError *error, gpointer data)
{
  Work *work = data;
  const FiEntry *entry = work->entries->pdata[job];
  GStrv text = result;

  if (error) {
    cli_refuse (entry->file, error, work->json);
    work->status = CLI_FAILED;
  } else if (work->json) {
    cli_progress_hide ();
    puts (text[0]);
  } else {
    for (; *text; text++)
      cli_table_add (work->table, "%s", *text);
  }
  cli_progress_show ("Identifying", job + 1, work->entries->len);
  return fflush (stdout) == 0;
}

/* A photo that the gallery had to skip is input that was refused. */
static gboolean
load_gallery (Work *work, GError **error)
{
  /* The weights load while the gallery does. */
  work->analyzers[0] = fi_analyzer_new (&work->params, error);

  gboolean loaded = work->analyzers[0] &&
      fi_roster_wait_with_progress (work->roster, NULL, cli_show_loading, NULL, error);
  for (GError *warning; (warning = fi_roster_pop_warning (work->roster)); g_error_free (warning)) {
    cli_message ("%s", warning->message);
    if (warning->code != FI_ERROR_NOT_FOUND && warning->code != FI_ERROR_DOUBTFUL)
      work->status = CLI_FAILED;
  }
  return loaded;
}

static CliStatus
identify_all (Work *work, const gchar *gallery, const gchar *matcher, const gchar *const *paths)
{
  g_autoptr (FiRoster) roster = fi_roster_new (gallery, matcher, NULL);
  g_autoptr (GPtrArray) entries = fi_find_photos (paths, FI_FIND_UNNAMED);
  guint n_threads = g_get_num_processors ();
  g_autofree FiAnalyzer **analyzers = g_new0 (FiAnalyzer *, n_threads);
  g_autoptr (GError) error = NULL;

  work->roster = roster;
  work->entries = entries;
  work->analyzers = analyzers;
  if (!load_gallery (work, &error)) {
    work->status = cli_fail (error);
  } else if (entries->len == 0) {
    cli_message ("no photos were found to identify");
    work->status = CLI_FAILED;
  } else {
    fi_jobs_run (&(FiJobs){ .n_jobs = entries->len,
        .n_threads = n_threads,
        .work = identify,
        .deliver = print,
        .free_result = (GDestroyNotify) g_strfreev,
        .data = work });
  }
  for (guint i = 0; i < n_threads; i++)
    g_clear_pointer (&analyzers[i], fi_analyzer_free);
  return work->status;
}

CliStatus
command_identify (gchar **words)
{
  g_auto (CliMatching) matching = CLI_MATCHING_INIT;
  Work work = { .params = FI_ANALYZER_PARAMS_INIT };
  gint top = 0;
  const GOptionEntry options[] = {
    { "top", 0, 0, G_OPTION_ARG_INT, &top, "List this many candidates for each face", "N" },
    { "aligned", 0, 0, G_OPTION_ARG_NONE, &work.aligned, "Each photo is already a face crop",
        NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "GALLERY PATH...", 2, G_MAXUINT,
          "Names the faces in photos, from left to right. A folder is searched in depth.",
          "Examples:\n"
          "  faceident identify people/ party.jpg\n"
          "  faceident identify people.db holiday/ --top 3 --json\n",
          options, &matching, .json = &work.json });

  if (!arguments)
    return CLI_USAGE;
  if (top < 0 || top > FI_MAX_TOP) {
    cli_message ("--top must be from 0 to %d", FI_MAX_TOP);
    return CLI_USAGE;
  }

  g_autoptr (CliTable) table = cli_table_new ((const gchar *[]){
      "FILE", "FACE", "BOX", "STATUS", "NAME", "SCORE", top > 0 ? "CANDIDATES" : NULL, NULL });
  work.table = table;
  work.params.matcher = matching.matcher;
  work.params.top = top;
  work.params.false_alarm_rate = matching.false_alarm_rate;
  work.params.min_face_size = matching.min_face_size;

  CliStatus status =
      identify_all (&work, arguments[0], matching.matcher, (const gchar *const *) arguments + 1);
  cli_table_print (table);
  return status;
}
