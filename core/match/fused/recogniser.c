#include "match/fused/recogniser.h"

#include <string.h>

#define MIN_VALUES 16

#define THUMBNAIL_SIDE 16
#define LEAST_BRIGHTEST 180.0f /* A darker chip is brightened until its lightest grey is this. */

/* Where ArcFace's training puts the landmarks in a chip of 112 pixels, whose first has its middle
 * at 0. */
#define STANDARD_SIDE 112
static const FiPoint standard_landmarks[FI_N_LANDMARKS] = { { 38.29f, 51.70f }, { 73.53f, 51.50f },
  { 56.03f, 71.74f }, { 41.55f, 92.37f }, { 70.73f, 92.20f } };

gboolean
fi_recogniser_read_sizes (FiRecogniser *self, FiModels *models, GError **error)
{
  const FiGraph *graph = fi_models_get_graph (models, FI_MODEL_RECOGNISER, error);

  if (!graph)
    return FALSE;

  const FiLayer *in = fi_graph_layer (graph, 0), *out = fi_graph_layer (graph, graph->outputs[0]);
  self->side = in->width;
  self->n_values = out->channels;
  if (in->width != in->height)
    g_set_error (error, FI_ERROR, FI_ERROR_MODEL,
        "the recognition network takes %u x %u pixels, and must take a square", in->width,
        in->height);
  else if (out->width * out->height > 1 || out->channels < MIN_VALUES ||
      out->channels > FI_MAX_EMBEDDING_VALUES)
    g_set_error (error, FI_ERROR, FI_ERROR_MODEL,
        "the recognition network gives %u x %u x %u values, and must give one embedding of %d to "
        "%d",
        out->height, out->width, out->channels, MIN_VALUES, FI_MAX_EMBEDDING_VALUES);
  else
    return TRUE;
  return FALSE;
}

static FiAffine
chip_to_picture (const FiPortrait *portrait, gfloat side)
{
  FiPoint found[FI_N_LANDMARKS], wanted[FI_N_LANDMARKS];

  for (FiLandmark i = 0; i < FI_N_LANDMARKS; i++) {
    found[i] = fi_portrait_landmark (portrait, i);
    wanted[i] = (FiPoint){ (standard_landmarks[i].x + 0.5f) * side / STANDARD_SIDE,
      (standard_landmarks[i].y + 0.5f) * side / STANDARD_SIDE };
  }

  FiAffine to_chip = fi_affine_fit_similarity (found, wanted, FI_N_LANDMARKS);
  return fi_affine_invert (&to_chip);
}

/* These networks were trained on photos that are well exposed. */
static FiLevels
brighten (FiLevels levels, const FiPortrait *portrait, const FiAffine *to_picture, guint side)
{
  FiAffine from_thumbnail = fi_affine_chain (
      &(FiAffine){ .xx = (gfloat) side / THUMBNAIL_SIDE, .yy = (gfloat) side / THUMBNAIL_SIDE },
      to_picture);
  guint8 grey[THUMBNAIL_SIDE * THUMBNAIL_SIDE], brightest = 1;

  fi_picture_warp_grey (portrait->picture, &from_thumbnail, THUMBNAIL_SIDE, THUMBNAIL_SIDE, grey);
  for (gsize i = 0; i < sizeof grey; i++)
    brightest = MAX (brightest, grey[i]);

  gfloat gain = MAX (LEAST_BRIGHTEST / brightest, 1);
  return (FiLevels){ levels.offset / gain, levels.gain * gain, levels.blue_first };
}

gboolean
fi_recogniser_embed (const FiRecogniser *self, FiEngine *engine, const FiPortrait *portrait,
    gfloat *embedding, GError **error)
{
  FiAffine to_picture = chip_to_picture (portrait, self->side);
  FiLevels levels = brighten (self->levels, portrait, &to_picture, self->side);
  g_autoptr (FiRun) run =
      fi_engine_borrow (engine, FI_MODEL_RECOGNISER, self->side, self->side, error);

  if (!run)
    return FALSE;
  fi_picture_warp_floats (portrait->picture, &to_picture, &levels, self->side, fi_run_input (run));
  fi_run_invoke (run);
  memcpy (embedding, fi_run_output (run, 0), self->n_values * sizeof *embedding);
  return TRUE;
}
