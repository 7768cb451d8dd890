#include <math.h>
#include <stdio.h>

#include "cli/progress.h"
#include "cli/table.h"
#include "commands.h"
#include "history/sources.h"
#include "video/report.h"
#include "visits/export.h"
#include "visits/reading.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A file's visits stay together, though others were recorded at the same time. */
static gint64
get_sorting_time (const FiVisit *visit)
{
  return visit->time_us -
      (visit->is_live || visit->start_ns == FI_TIME_NONE ? 0 : (gint64) (visit->start_ns / 1000));
}

static gint
by_start (gconstpointer a, gconstpointer b)
{
  const FiVisit *first = *(const FiVisit *const *) a, *second = *(const FiVisit *const *) b;

  return first->start_ns != second->start_ns ? COMPARE (first->start_ns, second->start_ns)
                                             : COMPARE (first->serial, second->serial);
}

static gint
oldest_first (gconstpointer a, gconstpointer b)
{
  const FiVisit *first = *(const FiVisit *const *) a, *second = *(const FiVisit *const *) b;
  gint order = COMPARE (get_sorting_time (first), get_sorting_time (second));

  if (order == 0)
    order = strcmp (first->source, second->source);
  return order != 0 ? order : by_start (a, b);
}

static void
add_stream_time (CliTable *table, const FiVisit *visit, guint64 time_ns)
{
  g_autofree gchar *text = NULL;

  if (visit->end_ns == FI_TIME_NONE)
    text = g_strdup ("-");
  else if (visit->is_live)
    text = history_format_date (visit->time_us + (gint64) (time_ns - visit->start_ns) / 1000);
  else
    text = video_format_time (time_ns);
  cli_table_add (table, "%s", visit->is_live && strchr (text, ' ') ? strchr (text, ' ') + 1 : text);
}

/* A camera's times are by the wall clock, and a file's are those that a player shows. */
static void
print_table (const GPtrArray *visits)
{
  g_autoptr (CliTable) table = cli_table_new (
      (const gchar *[]){ "DATE", "FROM", "TO", "GROUP", "WHO", "SCORE", "SOURCE", NULL });

  for (guint i = 0; i < visits->len; i++) {
    const FiVisit *visit = visits->pdata[i];
    g_autofree gchar *date = history_format_date (visit->time_us);

    cli_table_add (table, "%.10s", date);
    add_stream_time (table, visit, visit->start_ns);
    add_stream_time (table, visit, visit->end_ns);
    cli_table_add_id (table, visit->group);
    cli_table_add (table, visit->name ? "%s" : "(%s)",
        visit->name ? visit->name : fi_status_name (visit->status));
    if (isfinite (visit->score) && (visit->name || visit->score >= 1))
      cli_table_add (table, "%.1f", visit->score);
    else
      cli_table_add (table, "-");
    cli_table_add (table, "%s", visit->source);
  }
  cli_table_print (table);
}

static void
print_json (const GPtrArray *visits)
{
  for (guint i = 0; i < visits->len; i++) {
    g_autofree gchar *line = fi_visit_to_json (visits->pdata[i]);

    puts (line);
  }
}

/* Leaves those that have a place on the time line of one video, in its order. */
static gboolean
keep_to_timeline (GPtrArray *visits, GError **error)
{
  for (guint i = 1; i < visits->len; i++) {
    const FiVisit *first = visits->pdata[0], *other = visits->pdata[i];

    if (!g_str_equal (first->source, other->source) || g_strcmp0 (first->path, other->path) != 0) {
      g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
          "subtitles and markers are for one video, and these visits are from %s, %s and perhaps "
          "more: give --source",
          first->source, other->source);
      return FALSE;
    }
  }
  for (guint i = visits->len; i-- > 0;) {
    if (((FiVisit *) visits->pdata[i])->end_ns == FI_TIME_NONE)
      g_ptr_array_remove_index_fast (visits, i);
  }
  g_ptr_array_sort (visits, by_start);
  return TRUE;
}

static gboolean
print_edl (FiHistory *history, const GPtrArray *visits, const gchar *timecode, GError **error)
{
  const FiVisit *first = visits->len > 0 ? visits->pdata[0] : NULL;
  g_autofree gchar *title = g_path_get_basename (first ? first->source : "faceident");
  g_autoptr (GPtrArray) files = fi_history_list_files (history, error);
  ExportTimeline timeline = { .title = title };

  if (!files)
    return FALSE;
  for (guint i = 0; first && i < files->len; i++) {
    const FiSource *file = files->pdata[i];

    if (g_strcmp0 (file->path, first->path) == 0)
      timeline = (ExportTimeline){ title, file->rate_n, file->rate_d, file->timecode };
  }
  if (first && timeline.rate_n == 0)
    cli_message ("the frame rate of %s is unknown, and is taken to be 25", first->source);
  if (timecode)
    timeline.timecode = timecode;
  return export_edl (visits, &timeline, error);
}

static gboolean
print_visits (FiHistory *history, GPtrArray *visits, const gchar *format, const gchar *timecode,
    GError **error)
{
  g_ptr_array_sort (visits, oldest_first);
  if (g_str_equal (format, "json"))
    print_json (visits);
  else if (g_str_equal (format, "table"))
    print_table (visits);
  else if (g_str_equal (format, "csv"))
    export_csv (visits);
  else if (!keep_to_timeline (visits, error))
    return FALSE;
  else if (g_str_equal (format, "srt"))
    export_srt (visits);
  else if (g_str_equal (format, "vtt"))
    export_vtt (visits);
  else
    return print_edl (history, visits, timecode, error);
  return TRUE;
}

static const gchar *
find_fault (const gchar *format, gboolean json, const gchar *timecode)
{
  if (format &&
      !g_strv_contains ((const gchar *[]){ "table", "csv", "srt", "vtt", "edl", NULL }, format))
    return "--format must be table, csv, srt, vtt or edl";
  if (format && json)
    return "--json does not go with --format";
  if (timecode && g_strcmp0 (format, "edl") != 0)
    return "--timecode needs --format edl";
  return NULL;
}

CliStatus
command_visits (gchar **words)
{
  g_auto (HistoryOptions) options = HISTORY_OPTIONS_INIT;
  g_autofree gchar *format = NULL, *timecode = NULL;
  gboolean json = FALSE;
  const GOptionEntry entries[] = {
    HISTORY_GALLERY_ENTRIES (options),
    { "like", 0, 0, G_OPTION_ARG_FILENAME, &options.like,
        "Only the visits that match the face in this photo", "PHOTO" },
    HISTORY_QUERY_ENTRIES (options),
    { "format", 0, 0, G_OPTION_ARG_STRING, &format, "table, csv, srt, vtt or edl", "FORMAT" },
    { "timecode", 0, 0, G_OPTION_ARG_STRING, &timecode,
        "Where an EDL's timeline starts, if not at the video's own timecode", "HH:MM:SS:FF" },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "HISTORY", 1, 1,
          "Lists the visits in a history, the oldest first, with the names that a gallery gives.",
          "Examples:\n"
          "  faceident visits history.db --gallery people.db --since 2026-05-31\n"
          "  faceident visits history.db --like ada.jpg\n"
          "  faceident visits history.db --gallery people.db --source party.mp4 --format srt\n",
          entries, .json = &json, .uses_models = TRUE });

  if (!arguments)
    return CLI_USAGE;
  if (find_fault (format, json, timecode)) {
    cli_message ("%s", find_fault (format, json, timecode));
    return CLI_USAGE;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (FiVisitQuery) query = history_make_query (&options, &error);
  g_autoptr (FiHistory) history =
      query ? history_open (arguments[0], FI_OPEN_READ, &options, &error) : NULL;
  g_autoptr (GPtrArray) visits =
      history ? fi_history_list_visits (history, query, NULL, 0, NULL, &error) : NULL;

  cli_progress_hide ();
  if (!format)
    format = g_strdup (json ? "json" : "table");
  if (!visits || !print_visits (history, visits, format, timecode, &error))
    return cli_fail (error);
  if (visits->len == 0 && !json)
    cli_message ("there are no such visits");
  return CLI_DONE;
}
