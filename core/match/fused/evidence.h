/* Weighs a pair's two likenesses into evidence. How strangers score, and how much the parts count,
 * depend on the pair's cues, through the regression of an FiScoring. */
#pragma once

#include "match/fused/compare.h"

G_BEGIN_DECLS

/* A real lamp casts the same shadows on every face, which the made-up cameras of training do not.
 * Takes off this @share of the most that it may have added. */
void fi_pair_discount_lamp (FiPair *pair, gfloat share);

/* The outputs of that regression. */
enum {
  /* Among strangers: */
  FI_EMBEDDINGS_MEAN,
  FI_EMBEDDINGS_LOG_DEVIATION,
  FI_TEXTURES_MEAN,
  FI_TEXTURES_LOG_DEVIATION,
  FI_CORRELATION, /* Of the two likenesses, as its inverse hyperbolic tangent. */
  FI_LOG_TAIL,    /* How much further than a normal's the upper tail of their sum reaches. */

  FI_TEXTURES_LOG_ODDS, /* Of their weight against the embeddings'. */
};

/* The steps on the way, which training needs. */
typedef struct {
  gfloat embeddings, textures; /* Standardised. */
  gfloat correlation, weight;
  gfloat sum, deviation; /* The weighted sum has that deviation, and is divided by it. */
  gfloat evidence;       /* About a standard normal between strangers, in its upper tail too. */
} FiWeighing;

/* @outputs are for the pair's cues. Without @has_embeddings, the textures have all the weight. */
FiWeighing fi_evidence_weigh (const FiPair *pair, const gfloat *outputs, gboolean has_embeddings);

/* Both steps. */
gfloat fi_evidence_of (const FiScoring *scoring, const FiPair *pair, gboolean has_embeddings);

G_END_DECLS
