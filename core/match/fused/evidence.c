#include "match/fused/evidence.h"

#include <math.h>

/* Over five sets of photos that were each taken in one place, the lamp added up to this much to
 * strangers' likenesses. */
#define LAMP_TEXTURES 12.0f
#define LAMP_EMBEDDINGS 0.7f
/* The likeness of conditions at which two pictures are as likely as not to be from one place. */
#define LAMP_CONDITIONS 2.5f

void
fi_pair_discount_lamp (FiPair *pair, gfloat share)
{
  gfloat chance = share / (1 + expf (2 * (LAMP_CONDITIONS - pair->cues[FI_PAIR_CONDITIONS])));

  pair->textures -= chance * LAMP_TEXTURES * sqrtf (pair->cues[FI_PAIR_COUNTED]);
  pair->embeddings -= chance * LAMP_EMBEDDINGS;
}

FiWeighing
fi_evidence_weigh (const FiPair *pair, const gfloat *outputs, gboolean has_embeddings)
{
  gfloat weight = has_embeddings ? 1 / (1 + expf (-outputs[FI_TEXTURES_LOG_ODDS])) : 1;
  gfloat rest = 1 - weight;
  FiWeighing self = {
    .embeddings = has_embeddings ? (pair->embeddings - outputs[FI_EMBEDDINGS_MEAN]) *
            expf (-outputs[FI_EMBEDDINGS_LOG_DEVIATION])
                                 : 0,
    .textures =
        (pair->textures - outputs[FI_TEXTURES_MEAN]) * expf (-outputs[FI_TEXTURES_LOG_DEVIATION]),
    .correlation = tanhf (outputs[FI_CORRELATION]),
    .weight = weight,
  };

  self.deviation = sqrtf (rest * rest + weight * weight + 2 * self.correlation * rest * weight);
  self.sum = (rest * self.embeddings + weight * self.textures) / self.deviation;
  self.evidence = self.sum * expf (-outputs[FI_LOG_TAIL]);
  return self;
}

gfloat
fi_evidence_of (const FiScoring *scoring, const FiPair *pair, gboolean has_embeddings)
{
  FiActivations result;

  fi_perceptron_run (&scoring->regression, pair->cues, &result);
  return fi_evidence_weigh (pair, result.outputs, has_embeddings).evidence;
}
