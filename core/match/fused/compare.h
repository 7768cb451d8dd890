/* Compares one probe with templates, a pair at a time. */
#pragma once

#include "match/fused/conditions.h"
#include "match/fused/template.h"

G_BEGIN_DECLS

typedef struct {
  const FiPartsModel *model;
  gsize n_values; /* Of the embeddings; 0 for `parts`. */
  const FiFusedTemplate *probe;
  FiConditionsProbe conditions;
  gsize ahead_bytes; /* From the template being compared to one that is worth fetching; or 0. */
} FiComparison;

FiComparison fi_comparison_begin (
    const FiPartsModel *model, gsize n_values, const FiFusedTemplate *probe);

/* The cues of a pair. The differences and the sums of the two faces' own cues follow them. */
enum {
  FI_PAIR_COUNTED,    /* The share of the parts that show in both. */
  FI_PAIR_FRINGED,    /* The share that are near something which both wear. */
  FI_PAIR_CONDITIONS, /* The log odds that one camera took both. */
  FI_PAIR_OWN_CUES,
};

/* How alike two faces are, and what they and their pictures are like. */
typedef struct {
  gfloat embeddings, textures; /* Each about 0, give or take 1, between strangers. */
  gfloat cues[FI_PERCEPTRON_INPUTS];
} FiPair;

void fi_compare (const FiComparison *self, const FiFusedTemplate *template, FiPair *pair);

/* One of those two likenesses alone: that of the embeddings, if there are any. */
gfloat fi_compare_roughly (const FiComparison *self, const FiFusedTemplate *template);

G_END_DECLS
