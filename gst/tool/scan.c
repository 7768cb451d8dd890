#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cli/progress.h"
#include "cli/table.h"
#include "commands.h"
#include "faceident/elements.h"
#include "video/chain.h"
#include "video/decoder.h"
#include "video/encoder.h"
#include "video/report.h"

typedef struct {
  CliMatching matching;
  gboolean json;
  gchar *output, *redact;
} Options;

typedef struct {
  gchar *name; /* Or else the status. */
  gdouble from_s, to_s, score;
} Visit;

typedef struct {
  const Options *options;
  VideoDecoder *decoder;
  GstElement *analyzer;
  VideoEncoder *encoder;
  GPtrArray *visits;     /* For the table, in the order that they began. */
  GHashTable *under_way; /* Those that have not ended, by their UUIDs. */
  gboolean ending;       /* The pipeline has been told to end early. */
  gint gallery_percent;  /* Of the templates that had to be computed. */
  CliStatus status;
} Scan;

static _Atomic gint64 interrupted_us; /* 0 until a signal comes. */

static void
clear_options (Options *self)
{
  cli_matching_clear (&self->matching);
  g_free (self->output);
  g_free (self->redact);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, clear_options)

static void
free_visit (gpointer visit)
{
  g_free (((Visit *) visit)->name);
  g_free (visit);
}

static void
note_event (Scan *scan, const GstStructure *event)
{
  const gchar *uuid = gst_structure_get_string (event, "visit");
  const GstStructure *face = gst_value_get_structure (gst_structure_get_value (event, "face"));
  const gchar *name = gst_structure_get_string (face, "name");
  Visit *visit = g_hash_table_lookup (scan->under_way, uuid);

  if (!visit) {
    visit = g_new0 (Visit, 1);
    gst_structure_get_double (event, "pts", &visit->from_s);
    g_ptr_array_add (scan->visits, visit);
    g_hash_table_insert (scan->under_way, g_strdup (uuid), visit);
  }
  gst_structure_get_double (event, "pts", &visit->to_s);
  if (name)
    gst_structure_get_double (face, "score", &visit->score);
  g_free (visit->name);
  visit->name =
      name ? g_strdup (name) : g_strdup_printf ("(%s)", gst_structure_get_string (face, "status"));
  if (g_str_equal (gst_structure_get_string (event, "event"), fi_event_type_name (FI_EVENT_LEFT)))
    g_hash_table_remove (scan->under_way, uuid);
}

static void
add_time (CliTable *table, gdouble seconds)
{
  g_autofree gchar *text = video_format_time (seconds * GST_SECOND + 0.5);

  cli_table_add (table, "%s", text);
}

static void
print_visits (const GPtrArray *visits)
{
  g_autoptr (CliTable) table =
      cli_table_new ((const gchar *[]){ "FROM", "TO", "WHO", "SCORE", NULL });

  for (guint i = 0; i < visits->len; i++) {
    const Visit *visit = visits->pdata[i];

    add_time (table, visit->from_s);
    add_time (table, visit->to_s);
    cli_table_add (table, "%s", visit->name);
    if (visit->score > 0)
      cli_table_add (table, "%.1f", visit->score);
    else
      cli_table_add (table, "-");
  }
  cli_table_print (table);
}

static void
show_progress (Scan *scan)
{
  GstClockTime position, duration;

  /* The log's lines would run into the bar. */
  if (!(scan->options->json && isatty (STDOUT_FILENO)) && scan->gallery_percent % 100 == 0 &&
      video_decoder_get_position (scan->decoder, &position, &duration))
    cli_progress_show (
        "Scanning", (gdouble) position / GST_SECOND, (gdouble) duration / GST_SECOND);
}

static void
watch (GstMessage *message, gpointer data)
{
  Scan *scan = data;
  g_autoptr (GError) warning = NULL;

  if (message && message->src == GST_OBJECT (scan->analyzer)) {
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ELEMENT && !scan->options->json)
      note_event (scan, gst_message_get_structure (message));
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_PROGRESS) {
      gst_structure_get_int (
          gst_message_get_structure (message), "percent", &scan->gallery_percent);
      cli_show_loading (scan->gallery_percent, 100, NULL);
    }
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
      gst_message_parse_warning (message, &warning, NULL);
    /* The command has already said if the models are the basic set. */
    if (warning && warning->domain == GST_RESOURCE_ERROR) {
      cli_message ("%s", warning->message);
      /* A photo that the gallery had to skip is input that was refused. */
      if (warning->code != GST_RESOURCE_ERROR_NOT_FOUND)
        scan->status = CLI_FAILED;
    }
  }
  /* The muxer finishes its file only at the end of the stream. */
  if (interrupted_us && !scan->ending) {
    scan->ending = TRUE;
    video_decoder_stop (scan->decoder);
  }
  show_progress (scan);
}

static void
warn (const gchar *text, gpointer unused)
{
  cli_message ("%s", text);
}

static GstElement *
take_sound (const GstCaps *caps, gpointer data, GError **error)
{
  return video_encoder_add_sound (((Scan *) data)->encoder, caps, error);
}

/* The first asks for a clean end, and a later one quits. `timeout` and some terminals send two at
 * once, which count as one. */
static void
on_signal (int number)
{
  gint64 now_us = g_get_monotonic_time (), first_us = 0;

  if (!atomic_compare_exchange_strong (&interrupted_us, &first_us, now_us) &&
      now_us - first_us > G_USEC_PER_SEC)
    _exit (CLI_FAILED);
}

static void
catch_signals (void)
{
  const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

  sigaction (SIGINT, &action, NULL);
  sigaction (SIGTERM, &action, NULL);
}

/* The name of the file, or the camera's host: never a URI's password. */
static gchar *
name_source (const gchar *uri)
{
  g_autofree gchar *path = g_filename_from_uri (uri, NULL, NULL);
  gchar *host = NULL;

  if (path)
    return g_filename_display_basename (path);
  g_uri_split (uri, G_URI_FLAGS_NONE, NULL, NULL, &host, NULL, NULL, NULL, NULL, NULL);
  return host;
}

/* Builds the video branch, and returns its first element. */
static GstElement *
build (Scan *scan, const gchar *gallery, const gchar *uri, GError **error)
{
  const Options *options = scan->options;
  const gchar *painter = options->redact ? "faceidentredact" : "faceidentoverlay";
  const gchar *const descriptions[] = { "queue", "videoconvert", "faceident",
    options->json ? "faceidentlog" : "identity", options->output ? painter : "fakesink", NULL };
  g_autofree gchar *source = name_source (uri);
  GstElement *pipeline = video_decoder_get_pipeline (scan->decoder);

  GST_ELEMENT_REGISTER (faceident, NULL);
  GST_ELEMENT_REGISTER (faceidentlog, NULL);
  GST_ELEMENT_REGISTER (faceidentoverlay, NULL);
  GST_ELEMENT_REGISTER (faceidentredact, NULL);

  g_autoptr (GPtrArray) chain = video_add_chain (pipeline, NULL, descriptions, error);
  if (!chain)
    return NULL;

  GstElement *last = chain->pdata[chain->len - 1];
  scan->analyzer = chain->pdata[2];
  g_object_set (scan->analyzer, "gallery", gallery, "matcher", options->matching.matcher,
      "false-alarm-rate", options->matching.false_alarm_rate, "min-face-size",
      options->matching.min_face_size, "source-id", source, NULL);
  if (options->redact)
    gst_util_set_object_arg (G_OBJECT (last), "who", options->redact);
  if (options->output)
    scan->encoder = video_encoder_new (pipeline, last, options->output, error);
  return options->output && !scan->encoder ? NULL : chain->pdata[0];
}

static gboolean
check_output (const gchar *output, const gchar *gallery, const gchar *uri, GError **error)
{
  g_autoptr (GstUri) parts = gst_uri_from_string (uri);
  g_autofree gchar *input = parts ? gst_uri_get_path (parts) : NULL;

  if (cli_is_same_file (output, input) || cli_is_same_file (output, gallery)) {
    g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
        "%s is the input, which is never written over; give --output another name", output);
    return FALSE;
  }
  return !output || video_encoder_check_path (output, error);
}

static gboolean
run (Scan *scan, const gchar *gallery, const gchar *video, GError **error)
{
  const Options *options = scan->options;
  g_autoptr (VideoDecoder) decoder = video_decoder_new (video, NULL, error);

  if (!decoder || !check_output (options->output, gallery, video_decoder_get_uri (decoder), error))
    return FALSE;

  catch_signals ();
  scan->decoder = decoder;
  GstElement *first = build (scan, gallery, video_decoder_get_uri (decoder), error);
  g_autoptr (VideoEncoder) encoder = scan->encoder;
  VideoHooks hooks = { encoder ? take_sound : NULL, watch, warn, scan };
  VideoOutcome outcome = first ? video_decoder_run (decoder, first, &hooks, error) : VIDEO_FAILED;

  if (outcome == VIDEO_PARTIAL)
    scan->status = CLI_FAILED;
  return outcome != VIDEO_FAILED && (!encoder || video_encoder_commit (encoder, error));
}

static CliStatus
scan_video (const Options *options, const gchar *gallery, const gchar *video)
{
  g_autoptr (GPtrArray) visits = g_ptr_array_new_with_free_func (free_visit);
  g_autoptr (GHashTable) under_way = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Scan scan = { .options = options, .visits = visits, .under_way = under_way };
  g_autoptr (GError) error = NULL;
  gboolean done = run (&scan, gallery, video, &error);

  cli_progress_hide ();
  print_visits (visits);
  /* An end that was asked for before the first frame is no fault of the video's. */
  if (!done && !(scan.ending && error->domain == GST_STREAM_ERROR))
    return cli_fail (error);
  if (scan.ending) {
    cli_message ("interrupted; %s",
        done ? "the results cover the video up to there" : "nothing was written");
    return CLI_FAILED;
  }
  if (!options->json && visits->len == 0)
    cli_message ("no faces were seen");
  return scan.status;
}

CliStatus
command_scan (gchar **words)
{
  g_auto (Options) options = { .matching = CLI_MATCHING_INIT };
  const GOptionEntry entries[] = {
    { "output", 0, 0, G_OPTION_ARG_FILENAME, &options.output,
        "Write a copy with the names drawn in: .mp4, .mov, .mkv or .webm", "FILE" },
    { "redact", 0, 0, G_OPTION_ARG_STRING, &options.redact,
        "In that copy, hide faces instead: all, or strangers", "WHO" },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "GALLERY VIDEO", 2, 2, "Lists who appears in a video file or URI, and when.",
          "Examples:\n"
          "  faceident scan people/ party.mp4\n"
          "  faceident scan people.db party.mp4 --output public.mp4 --redact strangers\n",
          entries, &options.matching, .json = &options.json });

  if (!arguments)
    return CLI_USAGE;
  if (options.redact &&
      (!options.output ||
          !g_strv_contains ((const gchar *[]){ "all", "strangers", NULL }, options.redact))) {
    cli_message ("--redact takes all or strangers, and needs --output");
    return CLI_USAGE;
  }
  /* To the element, this would mean no gallery. */
  if (!*arguments[0]) {
    cli_message ("the gallery's path is empty");
    return CLI_FAILED;
  }
  return scan_video (&options, arguments[0], arguments[1]);
}
