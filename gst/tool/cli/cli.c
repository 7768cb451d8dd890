#include "cli/cli.h"

#include <stdio.h>
#include <sys/stat.h>

#include "cli/progress.h"

void
cli_matching_clear (CliMatching *self)
{
  g_clear_pointer (&self->matcher, g_free);
}

static void
add_matching_options (GOptionContext *context, CliMatching *matching)
{
  const GOptionEntry options[] = {
    { "matcher", 0, 0, G_OPTION_ARG_STRING, &matching->matcher,
        "fused, parts, union or dsf (default " FI_DEFAULT_MATCHER ")", "NAME" },
    { "false-alarm-rate", 0, 0, G_OPTION_ARG_DOUBLE, &matching->false_alarm_rate,
        "The share of strangers who may be given a name (default " G_STRINGIFY (
            FI_DEFAULT_FALSE_ALARM_RATE) ")",
        "RATE" },
    { "min-face-size", 0, 0, G_OPTION_ARG_INT, &matching->min_face_size,
        "The smallest face to look for (default " G_STRINGIFY (FI_DEFAULT_MIN_FACE_SIZE) ")",
        "PIXELS" },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_add_main_entries (context, options, NULL);
}

const gchar *
cli_find_size_fault (gint min_face_size)
{
  if (min_face_size >= FI_SMALLEST_FACE_SIZE && min_face_size <= FI_MAX_FRAME_SIDE)
    return NULL;
  return "--min-face-size must be from " G_STRINGIFY (FI_SMALLEST_FACE_SIZE) " to " G_STRINGIFY (
      FI_MAX_FRAME_SIDE);
}

/* The text may lie in @error. */
static const gchar *
find_fault (const CliSyntax *syntax, guint n_arguments, GError **error)
{
  const CliMatching *matching = syntax->matching;

  if (n_arguments < syntax->min_arguments)
    return "an argument is missing";
  if (n_arguments > syntax->max_arguments)
    return "there are too many arguments";
  if (matching && !(matching->false_alarm_rate > 0 && matching->false_alarm_rate < 1))
    return "--false-alarm-rate must be above 0 and below 1";
  if (matching && !fi_matcher_check_name (matching->matcher, error))
    return (*error)->message;
  return matching ? cli_find_size_fault (matching->min_face_size) : NULL;
}

/* The choice reaches the library and the elements alike as their default. No thread runs yet. */
static void
choose_models (const gchar *model_dir)
{
  if (model_dir)
    g_setenv ("FACEIDENT_MODEL_DIR", model_dir, TRUE);

  g_autofree gchar *notice = fi_model_dir_get_notice (NULL);
  if (notice)
    cli_message ("%s", notice);
}

void
cli_show_loading (guint done, guint total, gpointer unused)
{
  cli_progress_show ("Preparing the gallery", done, total);
}

GStrv
cli_parse (gchar **words, const CliSyntax *syntax)
{
  g_autofree gchar *program = g_strconcat ("faceident ", words[0], NULL);
  g_autoptr (GOptionContext) context = g_option_context_new (syntax->arguments);
  g_auto (GStrv) unparsed = g_strdupv (words);
  g_auto (GStrv) arguments = NULL;
  g_autofree gchar *model_dir = NULL;
  g_autoptr (GError) error = NULL;
  const GOptionEntry json[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, syntax->json, "Print JSON Lines instead of a table", NULL },
    G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry common[] = {
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments, NULL, NULL },
    G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry models[] = {
    { "model-dir", 0, 0, G_OPTION_ARG_FILENAME, &model_dir,
        "The model directory (default $FACEIDENT_MODEL_DIR, or the installed one)", "DIR" },
    G_OPTION_ENTRY_NULL,
  };
  gboolean uses_models = syntax->uses_models || syntax->matching;

  g_set_prgname (program);
  g_option_context_set_summary (context, syntax->summary);
  g_option_context_set_description (context, syntax->examples);
  if (syntax->options)
    g_option_context_add_main_entries (context, syntax->options, NULL);
  if (syntax->matching)
    add_matching_options (context, syntax->matching);
  if (uses_models)
    g_option_context_add_main_entries (context, models, NULL);
  if (syntax->json)
    g_option_context_add_main_entries (context, json, NULL);
  g_option_context_add_main_entries (context, common, NULL);

  const gchar *fault = g_option_context_parse_strv (context, &unparsed, &error)
      ? find_fault (syntax, arguments ? g_strv_length (arguments) : 0, &error)
      : error->message;
  if (fault) {
    cli_message ("%s", fault);
    fprintf (stderr, "Usage: %s %s\n`%s --help` says more.\n", program, syntax->arguments, program);
    return NULL;
  }
  if (uses_models)
    choose_models (model_dir);
  return arguments ? g_steal_pointer (&arguments) : g_new0 (gchar *, 1);
}

gboolean
cli_is_same_file (const gchar *a, const gchar *b)
{
  struct stat first, second;

  return a && b && stat (a, &first) == 0 && stat (b, &second) == 0 &&
      first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

gboolean
cli_would_replace_other_kind (const gchar *path, const gchar *const *endings)
{
  g_autofree gchar *lower = g_ascii_strdown (path, -1);
  const gchar *ending = strrchr (lower, '.');
  struct stat status;

  return !(ending && g_strv_contains (endings, ending)) && stat (path, &status) == 0 &&
      S_ISREG (status.st_mode) && status.st_size > 0;
}

gchar *
cli_printable (const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  GString *shown = g_string_new (NULL);

  for (const gchar *next = valid; *next; next = g_utf8_next_char (next)) {
    gunichar character = g_utf8_get_char (next);

    if (g_unichar_iscntrl (character))
      g_string_append_printf (shown, "\\x%02x", character);
    else
      g_string_append_unichar (shown, character);
  }
  return g_string_free (shown, FALSE);
}

void
cli_message (const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree gchar *shown = cli_printable (text);
  cli_progress_hide ();
  fprintf (stderr, "faceident: %s\n", shown);
}

CliStatus
cli_fail (const GError *error)
{
  cli_message ("%s", error->message);
  return g_error_matches (error, FI_ERROR, FI_ERROR_PARAMS) ? CLI_USAGE : CLI_FAILED;
}

void
cli_refuse (const gchar *file, const GError *error, gboolean json)
{
  g_autofree gchar *line = fi_json_photo_error (file, error);

  cli_message ("%s: %s", file, error->message);
  if (json)
    puts (line);
}
