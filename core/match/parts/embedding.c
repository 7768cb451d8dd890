#include "match/parts/embedding.h"

#include <math.h>
#include <string.h>

#define CHIP_SIDE 150
#define CHIP_MIDDLE 74.0f
#define WHOLE_EYE_ROW 43.0f
#define WHOLE_EYE_DISTANCE 56.5f
#define UPPER_EYE_ROW 44.7f
#define UPPER_EYE_DISTANCE 58.0f
#define UPPER_LIMIT 0.25f /* On the mean shape: a mask seldom reaches above this. */

static const FiLevels levels = { { 122.782f, 117.001f, 104.298f }, 1 / 256.0f };

static FiAffine
chip_to_picture (const FiPartsModel *model, const FiPortrait *portrait, FiChip chip)
{
  FiPoint found[FI_MESH_POINTS], wanted[FI_MESH_POINTS];
  gfloat scale = WHOLE_EYE_DISTANCE, row = WHOLE_EYE_ROW, yaw, pitch;
  guint n = 0;

  if (chip == FI_CHIP_UPPER) {
    /* Points that lie in a row draw together as the head turns, and the fit would zoom in. */
    fi_portrait_pose (portrait, &yaw, &pitch);
    scale = UPPER_EYE_DISTANCE * powf (MAX (cosf (yaw), 0.3f), 0.7f);
    row = UPPER_EYE_ROW;
  }
  for (guint i = 0; i < FI_MESH_POINTS; i++) {
    if (chip != FI_CHIP_UPPER || model->shape[i].y < UPPER_LIMIT) {
      found[n] = portrait->points[i];
      wanted[n++] =
          (FiPoint){ CHIP_MIDDLE + model->shape[i].x * scale, row + model->shape[i].y * scale };
    }
  }

  FiAffine to_chip = fi_affine_fit_similarity (found, wanted, n);
  return fi_affine_invert (&to_chip);
}

/* In the colour of the brow, along a mask's edge: highest over the nose. */
static void
paint_lower_face (gfloat (*rgb)[CHIP_SIDE][3])
{
  const FiBox brow = { 45, 20, 60, 40 };
  gfloat skin[3] = { 0 };

  for (gint y = brow.y; y < brow.y + brow.h; y++) {
    for (gint x = brow.x; x < brow.x + brow.w; x++) {
      for (gint c = 0; c < 3; c++)
        skin[c] += rgb[y][x][c] / (brow.w * brow.h);
    }
  }
  for (gint y = 0; y < CHIP_SIDE; y++) {
    for (gint x = 0; x < CHIP_SIDE; x++) {
      if (y >= 62 + 0.2f * fabsf (x - CHIP_MIDDLE))
        memcpy (rgb[y][x], skin, sizeof skin);
    }
  }
}

/* Returns the run, with its outputs. */
static FiRun *
run_network (FiEngine *engine, const FiPortrait *portrait, FiChip chip, const FiAffine *to_picture,
    GError **error)
{
  FiRun *run = fi_engine_borrow (engine, FI_NET_RECOGNITION, CHIP_SIDE, CHIP_SIDE, error);

  if (!run)
    return NULL;
  fi_picture_warp_floats (portrait->picture, to_picture, &levels, CHIP_SIDE, fi_run_input (run));
  if (chip == FI_CHIP_UPPER)
    paint_lower_face ((gfloat (*)[CHIP_SIDE][3]) fi_run_input (run));
  fi_run_invoke (run);
  return run;
}

gboolean
fi_embedding_compute (FiEngine *engine, const FiPartsModel *model, const FiPortrait *portrait,
    FiChip chip, FiEmbedding *embedding, GError **error)
{
  FiAffine to_picture = chip_to_picture (model, portrait, chip);
  g_autoptr (FiRun) run = run_network (engine, portrait, chip, &to_picture, error);

  if (!run)
    return FALSE;
  memcpy (embedding->values, fi_run_output (run, 0), sizeof embedding->values);
  memcpy (embedding->map, fi_run_output (run, 1), sizeof embedding->map);
  return TRUE;
}

static void
average (gfloat *values, const gfloat *others, gsize n)
{
  for (gsize i = 0; i < n; i++)
    values[i] = (values[i] + others[i]) / 2;
}

gboolean
fi_embedding_add_mirror (FiEngine *engine, const FiPartsModel *model, const FiPortrait *portrait,
    FiChip chip, FiEmbedding *embedding, GError **error)
{
  static const FiAffine mirror = { -1, 0, 2 * CHIP_MIDDLE, 0, 1, 0 };
  FiAffine unmirrored = chip_to_picture (model, portrait, chip);
  FiAffine to_picture = fi_affine_chain (&mirror, &unmirrored);
  g_autoptr (FiRun) run = run_network (engine, portrait, chip, &to_picture, error);

  if (!run)
    return FALSE;
  average (embedding->values, fi_run_output (run, 0), G_N_ELEMENTS (embedding->values));
  average (embedding->map, fi_run_output (run, 1), G_N_ELEMENTS (embedding->map));
  return TRUE;
}
