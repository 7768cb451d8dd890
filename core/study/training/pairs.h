/* Draws the pairs of examples that scoring is fitted to. */
#pragma once

#include "match/fused/evidence.h"
#include "study/training/examples.h"

G_BEGIN_DECLS

typedef enum {
  FI_PAIRING_STRANGERS,  /* Of one broad kind of face, as a user's gallery and visitors may be. */
  FI_PAIRING_SAME_SCENE, /* Strangers before one camera, or in the very same occluder. */
  FI_PAIRING_SAME_PERSON,
} FiPairing;

typedef struct {
  FiPair pair;
  FiPairing pairing;
  const FiExample *probe, *enrolled;
} FiTrainingPair;

/* Returns an array of FiTrainingPair, from those of @examples that are held out or in a studio.
 * @n_values is as in an FiComparison. The draw is seeded. */
GArray *fi_pairs_draw (const FiPartsModel *model, gsize n_values, const GPtrArray *examples);

G_END_DECLS
