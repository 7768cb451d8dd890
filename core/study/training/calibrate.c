#include "study/training/calibrate.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>

#include "face/subject.h"
#include "match/vector.h"
#include "study/training/scoring.h"

#define NETWORK_FILE "recogniser.onnx"
#define MAX_TRIAL_PEOPLE 60
#define MIN_SEPARATION 2.0
/* A network tells people apart nearly as well with red and blue swapped, so a less usual convention
 * must do better by this much. */
#define LESS_USUAL_MARGIN 1.03

/* An ONNX file does not say how it wants its pixels. The most usual come first. */
static const struct {
  FiLevels levels;
  const gchar *words;
} conventions[] = {
  { { 127.5f, 1 / 127.5f, FALSE }, "RGB from -1 to 1" },
  { { 0, 1, FALSE }, "RGB from 0 to 255" },
  { { 127.5f, 1 / 127.5f, TRUE }, "BGR from -1 to 1" },
  { { 0, 1, TRUE }, "BGR from 0 to 255" },
  { { 0, 1 / 255.0f, FALSE }, "RGB from 0 to 1" },
};

typedef struct {
  const FiCalibrateParams *params;
  FiCalibrateResult *result;
  FiEngine *engine;
  GBytes *network;
  FiRecogniser recogniser;
  GPtrArray *photos; /* Of FiEntry. */
} Calibration;

static void
calibration_clear (Calibration *self)
{
  g_clear_pointer (&self->engine, fi_engine_free);
  g_clear_pointer (&self->network, g_bytes_unref);
  g_clear_pointer (&self->photos, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Calibration, calibration_clear)

static const gchar *
get_name (const GPtrArray *photos, guint index)
{
  return index < photos->len ? ((const FiEntry *) photos->pdata[index])->name : NULL;
}

static gint
by_name (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 ((*(FiEntry *const *) a)->name, (*(FiEntry *const *) b)->name);
}

static gboolean
check_people (guint n_people, guint n_twice, GError **error)
{
  if (n_people >= FI_CALIBRATE_MIN_PEOPLE && n_twice >= FI_CALIBRATE_MIN_PEOPLE_TWICE)
    return TRUE;
  g_set_error (error, FI_ERROR, FI_ERROR_UNTRAINED,
      "too few photos: it takes %d people, %d of them in two photos or more, and there are %u and "
      "%u",
      FI_CALIBRATE_MIN_PEOPLE, FI_CALIBRATE_MIN_PEOPLE_TWICE, n_people, n_twice);
  return FALSE;
}

static gboolean
list_photos (Calibration *self, GError **error)
{
  const FiListener *listener = self->params->listener;
  GPtrArray *photos = self->photos = fi_find_photos (self->params->folders, FI_FIND_NAMED);
  guint n_people = 0, n_twice = 0;

  for (guint i = photos->len; i-- > 0;) {
    const FiEntry *entry = photos->pdata[i];

    if (entry->error) {
      listener->refuse (entry->file, entry->error, listener->data);
      g_ptr_array_remove_index (photos, i);
    }
  }
  if (photos->len > FI_CALIBRATE_MAX_PHOTOS) {
    g_set_error (error, FI_ERROR, FI_ERROR_LIMIT, "there are %u photos, and at most %d can be used",
        photos->len, FI_CALIBRATE_MAX_PHOTOS);
    return FALSE;
  }
  g_ptr_array_sort (photos, by_name);
  for (guint i = 0; i < photos->len; i++) {
    gboolean is_first = g_strcmp0 (get_name (photos, i), get_name (photos, i - 1)) != 0;

    n_people += is_first;
    n_twice += is_first && g_strcmp0 (get_name (photos, i), get_name (photos, i + 1)) == 0;
  }
  return check_people (n_people, n_twice, error);
}

/* Returns two portraits each of some people, side by side. */
static GPtrArray *
load_trial_pairs (const Calibration *self)
{
  GPtrArray *portraits = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_portrait_free);
  const GPtrArray *photos = self->photos;

  for (guint i = 0; i < photos->len && portraits->len < 2 * MAX_TRIAL_PEOPLE; i++) {
    if (g_strcmp0 (get_name (photos, i), get_name (photos, i - 1)) == 0 ||
        g_strcmp0 (get_name (photos, i), get_name (photos, i + 1)) != 0)
      continue;

    g_autoptr (FiPortrait) first =
        fi_subject_load (self->engine, ((FiEntry *) photos->pdata[i])->file, 0, FALSE, NULL);
    FiPortrait *second = first
        ? fi_subject_load (self->engine, ((FiEntry *) photos->pdata[i + 1])->file, 0, FALSE, NULL)
        : NULL;
    if (second) {
      g_ptr_array_add (portraits, g_steal_pointer (&first));
      g_ptr_array_add (portraits, second);
    }
  }
  return portraits;
}

/* How many deviations of the strangers' cosines one person's lie above them. */
static gboolean
measure_separation (const Calibration *self, const FiRecogniser *recogniser,
    const GPtrArray *portraits, gdouble *separation, GError **error)
{
  gsize n = recogniser->n_values;
  g_autofree gfloat *embeddings = g_new (gfloat, portraits->len * n);
  gdouble same = 0, mean = 0, squares = 0, n_people = portraits->len / 2.0,
          n_strangers = n_people * (n_people - 1);

  for (guint i = 0; i < portraits->len; i++) {
    if (!fi_recogniser_embed (
            recogniser, self->engine, portraits->pdata[i], embeddings + i * n, error))
      return FALSE;
  }
  fi_vector_normalise (embeddings, portraits->len, n);
  for (guint i = 0; i < portraits->len; i += 2) {
    for (guint j = 1; j < portraits->len; j += 2) {
      gdouble cosine = fi_vector_dot (embeddings + i * n, embeddings + j * n, n);

      same += j == i + 1 ? cosine / n_people : 0;
      mean += j == i + 1 ? 0 : cosine / n_strangers;
      squares += j == i + 1 ? 0 : cosine * cosine / n_strangers;
    }
  }
  *separation = (same - mean) / sqrt (squares - mean * mean);
  return TRUE;
}

static gboolean
find_levels (Calibration *self, GError **error)
{
  g_autoptr (GPtrArray) portraits = load_trial_pairs (self);
  FiRecogniser tried = self->recogniser;
  gdouble to_beat = MIN_SEPARATION, separation;

  if (!check_people (FI_CALIBRATE_MIN_PEOPLE, portraits->len / 2, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (conventions); i++) {
    tried.levels = conventions[i].levels;
    if (!measure_separation (self, &tried, portraits, &separation, error))
      return FALSE;
    if (separation > to_beat) {
      to_beat = separation * LESS_USUAL_MARGIN;
      self->recogniser = tried;
      self->result->levels = conventions[i].words;
    }
  }
  if (!self->result->levels)
    g_set_error_literal (error, FI_ERROR, FI_ERROR_MODEL,
        "the network does not tell these people apart: it is no face recognition network of the "
        "ArcFace kind, or the photos are not sorted by person");
  return self->result->levels != NULL;
}

static FiFusedModel *
fit (Calibration *self, const FiPartsModel *parts, GError **error)
{
  FiCollection collection = { self->engine, parts, &self->recogniser,
    .listener = self->params->listener };
  g_autoptr (GPtrArray) examples = fi_examples_new ();

  if (!fi_examples_collect (&collection, self->photos, examples, error))
    return NULL;

  g_autoptr (GPtrArray) plain = fi_examples_choose (examples, fi_example_is_plain);
  self->result->n_photos = plain->len;
  self->result->n_people = fi_examples_count_people (plain);
  if (!check_people (self->result->n_people, FI_CALIBRATE_MIN_PEOPLE_TWICE, error))
    return NULL;

  FiFusedModel *model = fi_fit_fused (parts, &self->recogniser, examples);
  g_strlcpy (model->network,
      fi_models_get_checksum (fi_engine_get_models (self->engine), FI_MODEL_RECOGNISER),
      sizeof model->network);
  return model;
}

/* Adds the file to the directory, and to its @list. */
static gboolean
add_file (const Calibration *self, GKeyFile *list, FiModel model, const gchar *name, GBytes *file,
    GError **error)
{
  g_autofree gchar *path = g_build_filename (self->params->output, name, NULL);

  g_key_file_remove_group (list, fi_model_get_group (model), NULL);
  g_key_file_set_string (list, fi_model_get_group (model), "file", name);
  if (model <= FI_MODEL_RECOGNISER)
    g_key_file_set_string (list, fi_model_get_group (model), "sha256",
        fi_models_get_checksum (fi_engine_get_models (self->engine), model));
  return g_file_set_contents (path, g_bytes_get_data (file, NULL), g_bytes_get_size (file), error);
}

static gboolean
copy_model (const Calibration *self, GKeyFile *list, FiModel model, GError **error)
{
  const gchar *path = fi_models_get_path (fi_engine_get_models (self->engine), model);
  g_autofree gchar *name = path ? g_path_get_basename (path) : NULL;
  g_autoptr (GBytes) file = path ? fi_model_load_file (path, error) : NULL;

  return !path || (file && add_file (self, list, model, name, file, error));
}

/* The calibration holds only with these parts, and the installed directory may lack the detector.
 */
static gboolean
save (const Calibration *self, const FiFusedModel *model, GError **error)
{
  g_autofree gchar *path = g_build_filename (self->params->output, FI_MODELS_LIST, NULL);
  g_autoptr (GBytes) fitted = fi_fused_model_write (model);
  g_autoptr (GKeyFile) list = g_key_file_new ();

  if (g_mkdir_with_parents (self->params->output, 0777) != 0) {
    g_autofree gchar *name = g_filename_display_name (self->params->output);

    g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (errno), "%s cannot be made: %s",
        name, g_strerror (errno));
    return FALSE;
  }
  g_key_file_load_from_file (list, path, G_KEY_FILE_KEEP_COMMENTS, NULL);
  return copy_model (self, list, FI_MODEL_YUNET, error) &&
      copy_model (self, list, FI_MODEL_PARTS, error) &&
      add_file (self, list, FI_MODEL_RECOGNISER, NETWORK_FILE, self->network, error) &&
      add_file (self, list, FI_MODEL_FUSED, "fused.model", fitted, error) &&
      g_key_file_save_to_file (list, path, error);
}

gboolean
fi_calibrate (const FiCalibrateParams *params, FiCalibrateResult *result, GError **error)
{
  g_auto (Calibration)
      self = { params, result, .network = fi_model_load_file (params->network, error) };
  g_autoptr (FiModels) models = self.network
      ? fi_models_open_with_recogniser (
            params->model_dir ? params->model_dir : fi_default_model_dir (), params->network, error)
      : NULL;
  const FiPartsModel *parts = models ? fi_parts_model_get (models, error) : NULL;

  *result = (FiCalibrateResult){ 0 };
  if (!parts || !fi_recogniser_read_sizes (&self.recogniser, models, error) ||
      !list_photos (&self, error))
    return FALSE;
  self.engine = fi_engine_new_for_models (models);
  result->n_values = self.recogniser.n_values;

  g_autoptr (FiFusedModel) model = find_levels (&self, error) ? fit (&self, parts, error) : NULL;
  return model && save (&self, model, error);
}
