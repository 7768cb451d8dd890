#include "study/training/calibrate.h"

#include <stdio.h>

#include "cli/json.h"
#include "cli/progress.h"
#include "commands.h"

typedef struct {
  gchar *network, *output;
  GStrv folders;
  gboolean json;
} Options;

static void
options_clear (Options *self)
{
  g_free (self->network);
  g_free (self->output);
  g_strfreev (self->folders);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

/* A collection of photos always has some that cannot be used, so they do not fail the command. */
static void
pass_over (const gchar *file, const GError *error, gpointer data)
{
  cli_refuse (file, error, ((const Options *) data)->json);
}

static void
print_result (const Options *options, const FiCalibrateResult *result)
{
  g_autofree gchar *shown = cli_printable (options->output);

  if (!options->json) {
    printf ("Calibrated on %u photos of %u people. The network takes %s, and gives %u values.\n"
            "Use it with --model-dir or model-dir set to %s.\n",
        result->n_photos, result->n_people, result->levels, result->n_values, shown);
    return;
  }

  g_autoptr (JsonObject) line = json_object_new ();
  cli_json_set_text (line, "output", options->output);
  json_object_set_int_member (line, "people", result->n_people);
  json_object_set_int_member (line, "photos", result->n_photos);
  json_object_set_int_member (line, "values", result->n_values);
  cli_json_set_text (line, "input", result->levels);
  cli_json_print (line);
}

CliStatus
command_calibrate (gchar **words)
{
  g_auto (Options) o = { 0 };
  const GOptionEntry options[] = {
    { "network", 0, 0, G_OPTION_ARG_FILENAME, &o.network,
        "A recognition network of the ArcFace kind", "FILE.onnx" },
    { "from", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &o.folders,
        "Named photos of many people, like those whom it will see; may be repeated", "DIR" },
    { "output", 0, 0, G_OPTION_ARG_FILENAME, &o.output, "The model directory to make",
        "MODEL_DIR" },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "--network FILE.onnx --from DIR --output MODEL_DIR", 0, 0,
          "Makes a model directory for your own recognition network, with its false-alarm rate "
          "measured.",
          "Example:\n"
          "  faceident calibrate --network arcface.onnx --from photos/ --output my-models\n"
          "  faceident identify people/ party.jpg --model-dir my-models\n",
          options, .json = &o.json, .uses_models = TRUE });
  g_autoptr (GError) error = NULL;
  FiCalibrateResult result;

  if (!arguments)
    return CLI_USAGE;
  if (!o.network || !o.folders || !o.output) {
    cli_message (
        "--network, --from and --output are all needed; `faceident calibrate --help` says more");
    return CLI_USAGE;
  }
  if (g_file_test (o.output, G_FILE_TEST_EXISTS) && !g_file_test (o.output, G_FILE_TEST_IS_DIR)) {
    cli_message ("--output must be a folder, and %s is a file", o.output);
    return CLI_USAGE;
  }

  FiListener listener = { cli_progress_show, pass_over, &o };
  if (!fi_calibrate (&(FiCalibrateParams){ o.network, (const gchar *const *) o.folders, o.output,
                         NULL, &listener },
          &result, &error))
    return cli_fail (error);
  cli_progress_hide ();
  print_result (&o, &result);
  return CLI_DONE;
}
