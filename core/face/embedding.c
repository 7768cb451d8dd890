#include "face/embedding.h"

#include <string.h>

#define CHIP_SIDE 150

static const FiLevels levels = { { 122.782f, 117.001f, 104.298f }, 1 / 256.0f };

/* The map from the network's input into the portrait, framed as dlib frames its chips. */
static FiAffine
chip_to_picture (const FiPortrait *portrait)
{
  static const FiPoint wanted[] = { { 48, 46 }, { 100, 46 }, { 73.5f, 81.5f }, { 74, 105.5f } };
  FiPoint found[] = {
    fi_point_between (
        portrait->points[33], portrait->points[133]), /* The eyes, by their corners. */
    fi_point_between (portrait->points[362], portrait->points[263]),
    fi_portrait_landmark (portrait, FI_LANDMARK_NOSE_TIP),
    fi_portrait_landmark (portrait, FI_LANDMARK_MOUTH),
  };
  FiAffine to_chip = fi_affine_fit_similarity (found, wanted, G_N_ELEMENTS (found));

  return fi_affine_invert (&to_chip);
}

gboolean
fi_embedding_compute (FiEngine *engine, const FiPortrait *portrait, gboolean mirrored,
    FiEmbedding *embedding, GError **error)
{
  g_autoptr (FiRun) run =
      fi_engine_borrow (engine, FI_NET_RECOGNITION, CHIP_SIDE, CHIP_SIDE, error);
  FiAffine to_picture = chip_to_picture (portrait);

  if (!run)
    return FALSE;
  if (mirrored)
    to_picture = fi_affine_chain (&(FiAffine){ -1, 0, 148, 0, 1, 0 }, &to_picture);

  fi_picture_warp_floats (portrait->picture, &to_picture, &levels, CHIP_SIDE, fi_run_input (run));
  fi_run_invoke (run);
  memcpy (embedding->whole, fi_run_output (run, 0), sizeof embedding->whole);
  memcpy (embedding->map, fi_run_output (run, 1), sizeof embedding->map);
  return TRUE;
}
