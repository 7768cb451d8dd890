#include "cli/json.h"
#include "cli/progress.h"
#include "cli/table.h"
#include "commands.h"
#include "gallery/store.h"
#include "study/training/dsf.h"

typedef struct {
  const gchar *path;
  gchar *from, *references;
  gboolean aligned, json;
  FiDsfTraining training;
  CliStatus status;
} Work;

static void
work_clear (Work *self)
{
  g_free (self->from);
  g_free (self->references);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Work, work_clear)

static void
refuse (const gchar *file, const GError *error, gpointer data)
{
  Work *work = data;

  cli_refuse (file, error, work->json);
  work->status = CLI_FAILED;
}

/* The photos in the folder at @path, or the gallery's own if that is NULL. */
static FiSamples *
load (Work *work, FiGallery *gallery, const gchar *path, GError **error)
{
  FiEngine *engine = fi_gallery_get_engine (gallery, error);
  FiSampleSource source = { path ? NULL : gallery, path, work->aligned };

  return engine
      ? fi_samples_load (engine, &source, &(FiListener){ cli_progress_show, refuse, work }, error)
      : NULL;
}

static gboolean
check_enough (const Work *work, const FiSamples *labelled, GError **error)
{
  g_autoptr (GError) shortage = NULL;
  g_autofree gchar *gallery = g_shell_quote (work->path);

  if (fi_samples_check (labelled, &shortage))
    return TRUE;
  g_set_error (error, FI_ERROR, FI_ERROR_UNTRAINED,
      "%s: %s. Add photos, or run `faceident train %s --from DIR` with a larger folder of any "
      "people",
      work->from ? work->from : work->path, shortage->message, gallery);
  return FALSE;
}

static gboolean
store (FiGallery *gallery, GBytes *trained, const FiSamples *samples, GError **error)
{
  g_autofree FiReference *references = g_new (FiReference, samples->n_faces);

  for (guint i = 0; i < samples->n_faces; i++)
    references[i] = (FiReference){ samples->entries[i]->name, samples->entries[i]->photo_id };
  return fi_gallery_write_model (gallery, "dsf", trained, references, samples->n_faces, error);
}

static void
print_summary (const Work *work, GBytes *trained)
{
  static const gchar *const keys[] = { "people", "photos", "references", "dimensions" };
  g_auto (FiDsfModel) model = { 0 };

  fi_dsf_model_unpack (&model, trained);

  const guint counts[] = { fi_samples_count_people (work->training.labelled),
    work->training.labelled->n_faces, model.subspace.n_features, model.subspace.n_dimensions };
  g_autoptr (JsonObject) line = json_object_new ();
  g_autoptr (CliTable) table = cli_table_new (
      (const gchar *[]){ "MATCHER", "PEOPLE", "PHOTOS", "REFERENCES", "DIMENSIONS", NULL });

  cli_json_set_text (line, "matcher", "dsf");
  cli_table_add (table, "dsf");
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    json_object_set_int_member (line, keys[i], counts[i]);
    cli_table_add (table, "%u", counts[i]);
  }
  if (work->json)
    cli_json_print (line);
  else
    cli_table_print (table);
}

static gboolean
train (Work *work, FiGallery *gallery, GError **error)
{
  g_autoptr (FiSamples) labelled = load (work, gallery, work->from, error);
  g_autoptr (FiSamples) references = NULL;

  if (!labelled || !check_enough (work, labelled, error) ||
      (work->references && !(references = load (work, gallery, work->references, error))))
    return FALSE;

  work->training.labelled = labelled;
  work->training.references = references;
  cli_progress_show ("Training", 0, 1);

  g_autoptr (GBytes) trained = fi_dsf_train (&work->training, error);
  if (!trained || !store (gallery, trained, references ? references : labelled, error))
    return FALSE;
  cli_progress_hide ();
  print_summary (work, trained);
  return TRUE;
}

CliStatus
command_train (gchar **words)
{
  g_auto (Work) work = { .training = FI_DSF_TRAINING_INIT };
  const GOptionEntry options[] = {
    { "from", 0, 0, G_OPTION_ARG_FILENAME, &work.from,
        "Named photos of any people (default the gallery's own)", "DIR" },
    { "references", 0, 0, G_OPTION_ARG_FILENAME, &work.references,
        "The faces that every face is measured against (default those trained on)", "DIR" },
    { "aligned", 0, 0, G_OPTION_ARG_NONE, &work.aligned,
        "Each picture in those folders is already a face crop", NULL },
    { "keep", 0, 0, G_OPTION_ARG_DOUBLE, &work.training.keep,
        "The share of the pixels that count, m/M (default " G_STRINGIFY (FI_DSF_DEFAULT_KEEP) ")",
        "SHARE" },
    { "lambda", 0, 0, G_OPTION_ARG_DOUBLE, &work.training.lambda,
        "How fast similarity falls with distance (default " G_STRINGIFY (FI_DSF_DEFAULT_LAMBDA) ")",
        "RATE" },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "GALLERY", 1, 1,
          "Fits the matcher dsf, and stores it in a gallery file. The other matchers need no\n"
          "training. People enrolled afterwards are recognised without training again.",
          .options = options, .json = &work.json, .uses_models = TRUE });
  g_autoptr (GError) error = NULL;

  if (!arguments)
    return CLI_USAGE;
  if (!fi_dsf_training_check (&work.training, &error))
    return cli_fail (error);

  g_autofree gchar *name = fi_location_describe (arguments[0]);
  work.path = name;
  g_autoptr (FiGallery) gallery = fi_gallery_open (arguments[0], FI_OPEN_CHANGE, NULL, &error);
  return gallery && train (&work, gallery, &error) ? work.status : cli_fail (error);
}
