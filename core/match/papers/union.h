/* What the `union` matcher shares with its baselines and its tests. */
#pragma once

#include "gabor/bank.h"
#include "match/papers/open-set.h"

G_BEGIN_DECLS

#define FI_UNION_PER_SIDE 4
#define FI_UNION_PARTS 16 /* The paper's N. */
#define FI_UNION_PART_VALUES (FI_GABOR_VALUES / FI_UNION_PARTS)
#define FI_UNION_BASE 10000    /* The paper's M. */
#define FI_UNION_MAX_BASE 1e15 /* M^N, summed over a gallery, must fit in a double. */

/* The whole head. Parts this large bear a nod or a turn that the eyes do not show. */
#define FI_UNION_FRAMING ((FiFraming){ FI_GABOR_SIDE, FI_GABOR_SIDE, 25, 40 })

/* Both the template and the probe. */
typedef struct {
  guint8 values[FI_UNION_PARTS][FI_UNION_PART_VALUES]; /* Each part scaled to fill a byte. */
  gfloat to_unit[FI_UNION_PARTS];                      /* Brings a part's values to length 1. */
  gfloat lengths[FI_UNION_PARTS];                      /* Of the parts before any scaling. */
  FiCropFacts facts;
} FiUnionFace;

extern const FiMatcherClass fi_union_class;

/* What `union` has learned, from among @models, which own it. Fails with FI_ERROR_MODEL. */
const FiPrior *fi_union_model_get (FiModels *models, GError **error);
GBytes *fi_union_model_write (const FiPrior *prior);

/* The matcher with any M, above 1 and up to FI_UNION_MAX_BASE. Without @models, it takes every face
 * for bare. Fails with FI_ERROR_MODEL. */
FiMatcher *fi_union_new (FiModels *models, FiPrior prior, gdouble base, GError **error);

/* The cosine of each part of one face with the same part of another. */
typedef struct {
  gfloat parts[FI_UNION_PARTS];
} FiSimilarities;

/* Returns those of @probe with each of @faces, for g_free(). */
FiSimilarities *fi_union_compare (
    const FiUnionFace *probe, const FiUnionFace *faces, guint n_faces);

/* Sets @sums[Q - 1] to the sum, over every choice of Q of the @factors, of their product. */
void fi_union_sum_subsets (const gdouble *factors, gdouble *sums);

/* The mean of the larger half of FI_UNION_PARTS @values. */
gfloat fi_union_best_half (const gfloat *values);

G_END_DECLS
