#include <stdio.h>

#include "cli/json.h"
#include "cli/progress.h"
#include "commands.h"
#include "visits/archive.h"
#include "visits/indexer.h"
#include "visits/reading.h"

#define DEFAULT_RATE 3

typedef struct {
  gboolean json;
  Indexer indexer;
  GPtrArray *videos;
  guint n_indexed, n_skipped, n_refused, n_partial, n_visits;

  GMutex lock; /* Over the progress. */
  gdouble n_bytes, n_bytes_read;
} Work;

typedef struct {
  VideoOutcome outcome;
  guint n_visits;
} Result;

static void
advance (gpointer video, gdouble share, gpointer data)
{
  Work *work = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&work->lock);

  work->n_bytes_read += share * ((ArchiveVideo *) video)->n_bytes;
  cli_progress_show ("Indexing", work->n_bytes_read, work->n_bytes);
}

static gpointer
index_video (guint job, guint thread, gpointer data, GError **error)
{
  Work *work = data;
  ArchiveVideo *video = work->videos->pdata[job];

  if (video->error || video->state != ARCHIVE_NEW)
    return NULL;

  Result *result = g_new (Result, 1);
  result->outcome =
      indexer_read (&work->indexer, video->source, video, &result->n_visits, &video->error);
  return result;
}

/* Lines come one by one, since the work may take days. */
static void
print_line (const Work *work, const gchar *status, const gchar *file, const Result *result)
{
  g_autofree gchar *shown = cli_printable (file);
  g_autoptr (JsonObject) line = json_object_new ();

  cli_progress_hide ();
  cli_json_set_text (line, "file", file);
  cli_json_set_text (line, "status", status);
  if (result)
    json_object_set_int_member (line, "visits", result->n_visits);

  if (work->json)
    cli_json_print (line);
  else if (result)
    printf ("%5u %-6s  %s\n", result->n_visits, result->n_visits == 1 ? "visit" : "visits", shown);
  else if (g_str_equal (status, "moved"))
    printf ("%12s  %s\n", "has moved", shown);
  fflush (stdout);
}

static gboolean
report (guint job, gpointer outcome, const GError *unused, gpointer data)
{
  Work *work = data;
  const ArchiveVideo *video = work->videos->pdata[job];
  const Result *result = outcome;

  if (video->error) {
    work->n_refused++;
    cli_refuse (video->file, video->error, work->json);
  } else if (!result) {
    work->n_skipped++;
    print_line (work, video->state == ARCHIVE_MOVED ? "moved" : "skipped", video->file, NULL);
  } else if (result->outcome != VIDEO_FAILED) {
    work->n_indexed++;
    work->n_partial += result->outcome == VIDEO_PARTIAL;
    work->n_visits += result->n_visits;
    print_line (work, "indexed", video->file, result);
  }
  return TRUE;
}

static gboolean
index_videos (Work *work, FiHistory *history, GError **error)
{
  guint n_new = 0;

  for (guint i = 0; i < work->videos->len; i++) {
    const ArchiveVideo *video = work->videos->pdata[i];

    if (!video->error && video->state == ARCHIVE_NEW) {
      work->n_bytes += video->n_bytes;
      n_new++;
    }
  }
  if (n_new > 0 && !gst_init_check (NULL, NULL, error))
    return FALSE;

  work->indexer.history = history;
  work->indexer.params.n_threads = MAX (g_get_num_processors () / MAX (n_new, 1), 1);
  fi_jobs_run (&(FiJobs){ .n_jobs = work->videos->len,
      .work = index_video,
      .deliver = report,
      .free_result = g_free,
      .data = work });
  cli_message ("%u indexed, with %u %s; %u there already, %u refused", work->n_indexed,
      work->n_visits, work->n_visits == 1 ? "visit" : "visits", work->n_skipped, work->n_refused);
  if (work->indexer.failure)
    g_propagate_error (error, work->indexer.failure);
  return !work->indexer.failure;
}

/* Another machine's models may leave work both before and after. */
static CliStatus
run (Work *work, const gchar *location, const gchar *const *paths)
{
  g_autoptr (GPtrArray) videos = work->videos = archive_find (paths);
  g_autoptr (GError) error = NULL;

  if (videos->len == 0) {
    cli_message ("no videos were found to index");
    return CLI_FAILED;
  }

  g_autoptr (FiHistory) history = fi_history_open (location, FI_OPEN_CREATE, NULL, &error);
  if (!history || !fi_history_update (history, NULL, history_show_updating, NULL, &error) ||
      !archive_compare (videos, history, &error) || !index_videos (work, history, &error) ||
      !fi_history_update (history, NULL, history_show_updating, NULL, &error))
    return cli_fail (error);
  return work->n_refused + work->n_partial > 0 ? CLI_FAILED : CLI_DONE;
}

CliStatus
command_index (gchar **words)
{
  Work work = { .indexer = { FI_ANALYZER_PARAMS_INIT, .advance = advance, .data = &work } };
  gint min_face_size = FI_DEFAULT_MIN_FACE_SIZE;
  gdouble rate = DEFAULT_RATE;
  const GOptionEntry options[] = {
    { "min-face-size", 0, 0, G_OPTION_ARG_INT, &min_face_size,
        "The smallest face to look for (default " G_STRINGIFY (FI_DEFAULT_MIN_FACE_SIZE) ")",
        "PIXELS" },
    { "frame-rate", 0, 0, G_OPTION_ARG_DOUBLE, &rate,
        "Frames to analyse in each second, or 0 for all (default " G_STRINGIFY (DEFAULT_RATE) ")",
        "N" },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "HISTORY PATH...", 2, G_MAXUINT,
          "Adds the visits in videos, or in folders of them, to a history, which is made if need "
          "be.\nIt needs no gallery, and skips the videos that the history has.",
          "Examples:\n"
          "  faceident index history.db videos/\n"
          "  faceident index history.db street.mp4 --min-face-size 32\n",
          options, .json = &work.json, .uses_models = TRUE });

  if (!arguments)
    return CLI_USAGE;

  const gchar *fault = rate == 0 || rate >= 1 ? cli_find_size_fault (min_face_size)
                                              : "--frame-rate must be 0, or at least 1";
  if (fault) {
    cli_message ("%s", fault);
    return CLI_USAGE;
  }
  work.indexer.params.min_face_size = min_face_size;
  work.indexer.spacing_ns = rate > 0 ? GST_SECOND / rate : 0;
  return run (&work, arguments[0], (const gchar *const *) arguments + 1);
}
