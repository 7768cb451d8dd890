#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cli/progress.h"
#include "cli/table.h"
#include "commands.h"
#include "faceident/elements.h"
#include "video/chain.h"
#include "video/decoder.h"
#include "video/encoder.h"
#include "video/hindsight.h"
#include "video/report.h"

/* In the redaction of what cannot be read twice. */
#define STREAM_LOOKAHEAD GST_SECOND

typedef struct {
  CliMatching matching;
  gboolean json;
  gchar *output, *redact, *style;
  GstFiCovering covering;
} Options;

typedef struct {
  gchar *name; /* Or else the status. */
  gdouble from_s, to_s, score;
} Visit;

typedef struct {
  const Options *options;
  VideoDecoder *decoder; /* Of the pass that is running, as is the encoder. */
  VideoEncoder *encoder;
  GstElement *analyzer;
  VideoHindsight *hindsight;
  gboolean is_copying;   /* This is the second pass. */
  GHashTable *warnings;  /* Those that have been given. */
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
  g_free (self->style);
  g_strfreev (self->covering.keep);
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
    cli_progress_show (scan->is_copying ? "Copying" : "Scanning", (gdouble) position / GST_SECOND,
        (gdouble) duration / GST_SECOND);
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
      if (warning->code == GST_RESOURCE_ERROR_READ)
        scan->status = CLI_FAILED;
    }
  }
  /* The muxer finishes its file only at the end of the stream. */
  if (interrupted_us && !scan->ending) {
    scan->ending = TRUE;
    video_decoder_stop (scan->decoder);
  }
  if (video_hindsight_is_exhausted (scan->hindsight))
    video_decoder_stop (scan->decoder);
  show_progress (scan);
}

static void
warn (const gchar *text, gpointer data)
{
  if (g_hash_table_add (((Scan *) data)->warnings, g_strdup (text)))
    cli_message ("%s", text);
}

static GstPadProbeReturn
drop_later_sound (GstPad *pad, GstPadProbeInfo *info, gpointer hindsight)
{
  return GST_BUFFER_PTS (info->data) < video_hindsight_get_end (hindsight) ? GST_PAD_PROBE_OK
                                                                           : GST_PAD_PROBE_DROP;
}

static GstElement *
take_sound (const GstCaps *caps, gpointer data, GError **error)
{
  Scan *scan = data;
  GstElement *branch = video_encoder_add_sound (scan->encoder, caps, error);

  /* After a first pass that was interrupted, the sound ends with the pictures. */
  if (branch && scan->is_copying && scan->ending)
    video_add_probe (branch, "sink", GST_PAD_PROBE_TYPE_BUFFER, drop_later_sound, scan->hindsight);
  return branch;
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

/* Builds the branch that finds the faces, and returns its elements. It ends in a painter, if there
 * is to be a copy. */
static GPtrArray *
add_analysis (Scan *scan, VideoDecoder *decoder, const gchar *gallery, GError **error)
{
  const Options *options = scan->options;
  const gchar *painter = options->redact ? "faceidentredact" : "faceidentoverlay";
  const gchar *const descriptions[] = { "queue", "videoconvert", "faceident",
    options->json ? "faceidentlog" : "identity", options->output ? painter : "fakesink", NULL };
  g_autofree gchar *source = name_source (video_decoder_get_uri (decoder));

  GST_ELEMENT_REGISTER (faceident, NULL);
  GST_ELEMENT_REGISTER (faceidentlog, NULL);
  GST_ELEMENT_REGISTER (faceidentoverlay, NULL);
  GST_ELEMENT_REGISTER (faceidentredact, NULL);

  GPtrArray *chain =
      video_add_chain (video_decoder_get_pipeline (decoder), NULL, descriptions, error);
  if (!chain)
    return NULL;

  scan->analyzer = chain->pdata[2];
  g_object_set (scan->analyzer, "gallery", gallery, "matcher", options->matching.matcher,
      "false-alarm-rate", options->matching.false_alarm_rate, "min-face-size",
      options->matching.min_face_size, "source-id", source, NULL);
  return chain;
}

static void
set_covering (GstElement *redactor, const GstFiCovering *covering)
{
  g_auto (GValue) keep = G_VALUE_INIT;

  gst_value_array_init (&keep, 0);
  for (gchar **name = covering->keep; name && *name; name++) {
    GValue item = G_VALUE_INIT;

    g_value_set_string (g_value_init (&item, G_TYPE_STRING), *name);
    gst_value_array_append_and_take_value (&keep, &item);
  }
  g_object_set_property (G_OBJECT (redactor), "keep", &keep);
  g_object_set (redactor, "who", covering->who, "style", covering->style, "lookahead",
      (gdouble) STREAM_LOOKAHEAD / GST_SECOND, NULL);
}

/* Each of a decoder's threads holds frames of its own, and redaction is slower than one of them. */
static void
decode_on_one_thread (GstBin *pipeline, GstBin *parent, GstElement *element, gpointer unused)
{
  if (GST_IS_VIDEO_DECODER (element))
    gst_util_set_object_arg (G_OBJECT (element), "max-threads", "1");
}

/* Runs @decoder into @first, and its sound into @encoder unless that is NULL. */
static gboolean
run_pass (
    Scan *scan, VideoDecoder *decoder, GstElement *first, VideoEncoder *encoder, GError **error)
{
  VideoHooks hooks = { encoder ? take_sound : NULL, watch, warn, scan };

  scan->decoder = decoder;
  scan->encoder = encoder;
  if (scan->options->redact)
    g_signal_connect (video_decoder_get_pipeline (decoder), "deep-element-added",
        G_CALLBACK (decode_on_one_thread), NULL);

  VideoOutcome outcome = video_decoder_run (decoder, first, &hooks, error);
  if (outcome == VIDEO_PARTIAL)
    scan->status = CLI_FAILED;
  return outcome != VIDEO_FAILED;
}

static gboolean
run_once (Scan *scan, VideoDecoder *decoder, const gchar *gallery, GError **error)
{
  const Options *options = scan->options;
  g_autoptr (GPtrArray) chain = add_analysis (scan, decoder, gallery, error);

  if (!chain)
    return FALSE;
  if (!options->output)
    return run_pass (scan, decoder, chain->pdata[0], NULL, error);

  GstElement *painter = chain->pdata[chain->len - 1];
  if (options->redact) {
    set_covering (painter, &options->covering);
    video_hindsight_watch (scan->hindsight, scan->analyzer, STREAM_LOOKAHEAD);
  }

  g_autoptr (VideoEncoder) encoder =
      video_encoder_new (video_decoder_get_pipeline (decoder), painter, options->output, error);
  return encoder && run_pass (scan, decoder, chain->pdata[0], encoder, error) &&
      video_encoder_commit (encoder, error);
}

static gchar *
read_etag (const gchar *path)
{
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  g_autoptr (GFileInfo) info = g_file_query_info (file, G_FILE_ATTRIBUTE_ETAG_VALUE, 0, NULL, NULL);

  return info ? g_strdup (g_file_info_get_etag (info)) : NULL;
}

/* Redacts a file with hindsight. The second pass is built first, so that a copy that cannot be made
 * is refused before the long work. */
static gboolean
run_twice (
    Scan *scan, VideoDecoder *decoder, const gchar *gallery, const gchar *video, GError **error)
{
  g_autofree gchar *etag = read_etag (video_decoder_get_path (decoder));
  g_autoptr (VideoDecoder) again = video_decoder_new (video, NULL, error);
  GstElement *pipeline = again ? video_decoder_get_pipeline (again) : NULL;
  g_autoptr (GPtrArray) copying = again
      ? video_add_chain (pipeline, NULL, (const gchar *[]){ "videoconvert", NULL }, error)
      : NULL;

  if (!copying)
    return FALSE;

  GstElement *painter = video_hindsight_make_painter (scan->hindsight);
  gst_bin_add (GST_BIN (pipeline), painter);
  gst_element_link (copying->pdata[0], painter);

  g_autoptr (VideoEncoder) encoder =
      video_encoder_new (pipeline, painter, scan->options->output, error);
  g_autoptr (GPtrArray) chain = encoder ? add_analysis (scan, decoder, gallery, error) : NULL;
  g_autoptr (GPtrArray) end = chain
      ? video_add_chain (video_decoder_get_pipeline (decoder), chain->pdata[chain->len - 1],
            (const gchar *[]){ "fakesink", NULL }, error)
      : NULL;
  if (!end)
    return FALSE;

  video_hindsight_watch (scan->hindsight, scan->analyzer, GST_CLOCK_TIME_NONE);
  if (!run_pass (scan, decoder, chain->pdata[0], NULL, error))
    return FALSE;
  scan->is_copying = TRUE;
  video_encoder_expect_size (encoder, video_hindsight_get_frame_pixels (scan->hindsight));
#ifdef __GLIBC__
  /* What the networks took would stay in the heaps of threads that have ended. */
  malloc_trim (0);
#endif
  if (!run_pass (scan, again, copying->pdata[0], encoder, error))
    return FALSE;

  g_autofree gchar *later_etag = read_etag (video_decoder_get_path (decoder));
  if (g_strcmp0 (etag, later_etag) != 0) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
        "%s changed while it was being redacted, so no copy was made", video);
    return FALSE;
  }
  return video_encoder_commit (encoder, error);
}

/* A slip in a name would hide the very person who was to be seen. */
static gboolean
check_kept (gchar **names, const gchar *path, GError **error)
{
  g_autoptr (FiGallery) gallery = fi_gallery_open (path, FI_OPEN_READ, NULL, error);
  g_autoptr (GPtrArray) entries = gallery ? fi_gallery_list (gallery, error) : NULL;

  for (; entries && *names; names++) {
    guint i = 0;

    while (i < entries->len && g_strcmp0 (((FiEntry *) entries->pdata[i])->name, *names) != 0)
      i++;
    if (i == entries->len) {
      g_set_error (error, FI_ERROR, FI_ERROR_NOT_FOUND,
          "cannot keep %s: nobody in %s has that name", *names, path);
      return FALSE;
    }
  }
  return entries != NULL;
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

  if (!decoder ||
      !check_output (options->output, gallery, video_decoder_get_uri (decoder), error) ||
      (options->covering.keep && !check_kept (options->covering.keep, gallery, error)))
    return FALSE;

  catch_signals ();
  return options->redact && video_decoder_get_path (decoder)
      ? run_twice (scan, decoder, gallery, video, error)
      : run_once (scan, decoder, gallery, error);
}

static CliStatus
scan_video (const Options *options, const gchar *gallery, const gchar *video)
{
  g_autoptr (GPtrArray) visits = g_ptr_array_new_with_free_func (free_visit);
  g_autoptr (GHashTable) under_way = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) warnings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (VideoHindsight) hindsight = video_hindsight_new (&options->covering);
  Scan scan = { options, .hindsight = hindsight, .warnings = warnings, .visits = visits,
    .under_way = under_way };
  g_autoptr (GError) error = NULL;
  gboolean done = run (&scan, gallery, video, &error);

  cli_progress_hide ();
  print_visits (visits);
  /* An end that was asked for before the first frame is no fault of the video's. */
  if (!done && !(scan.ending && error->domain == GST_STREAM_ERROR))
    return cli_fail (error);
  if (done && options->redact)
    video_hindsight_print_summary (hindsight);
  if (scan.ending) {
    cli_message ("interrupted; %s",
        done ? "the results cover the video up to there" : "nothing was written");
    return CLI_FAILED;
  }
  if (!options->json && !options->redact && visits->len == 0)
    cli_message ("no faces were seen");
  return scan.status;
}

/* Fills in the covering from the options, or says what is wrong with them. */
static gboolean
settle_covering (Options *options)
{
  GstFiCovering *covering = &options->covering;
  const gchar *fault = NULL;

  covering->who = g_strcmp0 (options->redact, "all") == 0 ? GST_FI_WHO_ALL : GST_FI_WHO_STRANGERS;
  covering->style =
      g_strcmp0 (options->style, "soft") == 0 ? GST_FI_STYLE_SOFT : GST_FI_STYLE_SOLID;
  if (options->redact &&
      (!options->output ||
          !g_strv_contains ((const gchar *[]){ "all", "strangers", NULL }, options->redact)))
    fault = "--redact takes all or strangers, and needs --output";
  else if (options->style &&
      (!options->redact ||
          !g_strv_contains ((const gchar *[]){ "solid", "soft", NULL }, options->style)))
    fault = "--style takes solid or soft, and needs --redact";
  else if (covering->keep && covering->who != GST_FI_WHO_ALL)
    fault = "--keep needs --redact all; with strangers, everyone in the gallery is kept";
  if (fault) {
    cli_message ("%s", fault);
    return FALSE;
  }

  for (gchar **name = covering->keep; name && *name; name++) {
    g_autoptr (GError) error = NULL;
    gchar *normal = fi_name_normalise (*name, &error);

    if (!normal) {
      cli_message ("--keep: %s", error->message);
      return FALSE;
    }
    g_free (*name);
    *name = normal;
  }
  return TRUE;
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
    { "keep", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.covering.keep,
        "With --redact all, leave this person visible; may be repeated", "NAME" },
    { "style", 0, 0, G_OPTION_ARG_STRING, &options.style,
        "How covers look: solid (the default), or soft", "STYLE" },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "GALLERY VIDEO", 2, 2, "Lists who appears in a video file or URI, and when.",
          "Examples:\n"
          "  faceident scan people/ party.mp4\n"
          "  faceident scan people.db party.mp4 --output public.mp4 --redact strangers\n"
          "  faceident scan people.db talk.mp4 --output public.mp4 --redact all --keep Ada\n",
          entries, &options.matching, .json = &options.json });

  if (!arguments || !settle_covering (&options))
    return CLI_USAGE;
  /* To the element, this would mean no gallery. */
  if (!*arguments[0]) {
    cli_message ("the gallery's path is empty");
    return CLI_FAILED;
  }
  return scan_video (&options, arguments[0], arguments[1]);
}
