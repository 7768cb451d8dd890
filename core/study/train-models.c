/* Makes the fitted models in models/; see the README there. `union` is fitted in a run of its own,
 * since it uses the parts.model that the first has made. */
#include "study/training/scoring.h"
#include "study/training/trainer.h"
#include "study/training/union.h"

enum {
  STUDIO,
  PORTRAITS,
  NEWS,
  N_SETS
};

typedef struct {
  FiEngine *engine;
  GPtrArray *photos[N_SETS]; /* Of FiEntry. */
  FiPartsModel *parts;
  const gchar *folder;
} Trainer;

static void
ignore_progress (const gchar *label, gdouble done, gdouble total)
{
}

static void
ignore_refusal (const gchar *file, const GError *error, gpointer data)
{
}

static const FiListener listener = { ignore_progress, ignore_refusal, NULL };

/* Every other person of the studio is left out, so that accuracy can be measured on them. */
static void
halve (GPtrArray *photos)
{
  g_autofree gchar *name = NULL;
  gboolean kept = FALSE;

  for (guint i = 0; i < photos->len;) {
    const FiEntry *entry = photos->pdata[i];

    if (g_strcmp0 (entry->name, name) != 0) {
      g_free (name);
      name = g_strdup (entry->name);
      kept = !kept;
    }
    if (kept)
      i++;
    else
      g_ptr_array_remove_index (photos, i);
  }
}

static gboolean
collect (const Trainer *self, guint set, const FiRecogniser *recogniser, GPtrArray *examples,
    GError **error)
{
  FiCollection collection = { self->engine, self->parts, recogniser, set == STUDIO,
    .held_in_only = set != STUDIO && !recogniser, &listener };

  return fi_examples_collect (&collection, self->photos[set], examples, error);
}

static gboolean
is_sharp (const FiExample *example)
{
  return !example->variant.poor;
}

/* The news photos give only strangers' statistics, and teach nothing else. */
static gboolean
fit_features (const Trainer *self, GError **error)
{
  g_autoptr (GPtrArray) examples = fi_examples_new ();
  g_autoptr (GPtrArray) studio = g_ptr_array_new (), strangers = g_ptr_array_new ();
  g_autoptr (GPtrArray) teachers = g_ptr_array_new ();

  if (!fi_fit_shape (self->parts, self->engine, self->photos[STUDIO], error))
    return FALSE;
  for (guint set = 0, n_sorted = 0; set < N_SETS; set++) {
    if (!collect (self, set, NULL, examples, error))
      return FALSE;
    for (; n_sorted < examples->len; n_sorted++) {
      g_ptr_array_add (set == STUDIO ? studio : strangers, examples->pdata[n_sorted]);
      if (set != NEWS)
        g_ptr_array_add (teachers, examples->pdata[n_sorted]);
    }
  }

  g_autoptr (GPtrArray) sharp = fi_examples_choose (studio, is_sharp);
  fi_fit_textures (&self->parts->textures, sharp, strangers);
  fi_fit_occlusion_net (self->parts, teachers);
  fi_fit_conditions (self->parts, studio, strangers);
  return TRUE;
}

/* Takes @file. */
static gboolean
save (const Trainer *self, const gchar *name, GBytes *file, GError **error)
{
  g_autoptr (GBytes) owned = file;
  g_autofree gchar *path = g_build_filename (self->folder, name, NULL);

  return g_file_set_contents (
      path, g_bytes_get_data (owned, NULL), g_bytes_get_size (owned), error);
}

static gboolean
fit_scoring (const Trainer *self, GError **error)
{
  FiModels *models = fi_engine_get_models (self->engine);
  g_autoptr (GPtrArray) examples = fi_examples_new ();
  FiRecogniser sface = { .levels.gain = 1 };

  if (!fi_recogniser_read_sizes (&sface, models, error))
    return FALSE;
  for (guint set = 0; set < N_SETS; set++) {
    if (!collect (self, set, &sface, examples, error))
      return FALSE;
  }

  g_autoptr (FiFusedModel) fused = fi_fit_fused (self->parts, &sface, examples);
  g_strlcpy (
      fused->network, fi_models_get_checksum (models, FI_MODEL_RECOGNISER), sizeof fused->network);
  fi_fit_parts_scoring (self->parts, examples);
  fi_fit_quality (self->parts, fused, examples);
  return save (self, "parts.model", fi_parts_model_write (self->parts), error) &&
      save (self, "fused.model", fi_fused_model_write (fused), error);
}

static gboolean
train (Trainer *self, gboolean union_only, GError **error)
{
  if (!fi_models_has (fi_engine_get_models (self->engine), FI_MODEL_RECOGNISER)) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_MODEL, "training needs the full set of models");
    return FALSE;
  }
  for (guint set = 0; set < N_SETS; set++) {
    if (self->photos[set]->len < 2) {
      g_set_error_literal (error, FI_ERROR, FI_ERROR_NOT_FOUND, "a folder has no named photos");
      return FALSE;
    }
  }
  halve (self->photos[STUDIO]);
  if (!union_only)
    return fi_algebra_load (error) && fit_features (self, error) && fit_scoring (self, error);

  FiPrior prior;
  return fi_fit_union (self->engine, self->photos[STUDIO], self->photos[NEWS], &prior, error) &&
      save (self, "union.model", fi_union_model_write (&prior), error);
}

int
main (int argc, char **argv)
{
  gboolean union_only = argc == N_SETS + 3 && g_str_equal (argv[N_SETS + 2], "union");

  if (argc != N_SETS + 2 && !union_only) {
    g_printerr ("Usage: train-models STUDIO PORTRAITS NEWS OUTPUT_FOLDER [union]\n");
    return 2;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, &error);
  g_autoptr (FiPartsModel) parts = fi_parts_model_new ();
  Trainer trainer = { engine, .parts = parts, .folder = argv[1 + N_SETS] };

  for (guint set = 0; set < N_SETS; set++)
    trainer.photos[set] = fi_find_photos ((const gchar *[]){ argv[1 + set], NULL }, FI_FIND_NAMED);

  gboolean trained = engine && train (&trainer, union_only, &error);
  for (guint set = 0; set < N_SETS; set++)
    g_ptr_array_unref (trainer.photos[set]);
  if (!trained)
    g_printerr ("train-models: %s\n", error->message);
  return !trained;
}
