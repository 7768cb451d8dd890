/* What the two papers compare themselves with. These matchers serve `faceident evaluate` alone, and
 * are not calibrated: their scores only order. */
#pragma once

#include "match/papers/union.h"
#include "study/samples.h"

G_BEGIN_DECLS

/* Lin, Ming & Crookes, section 4.1. */
typedef enum {
  FI_COSINE_FULL,  /* Equation 6. */
  FI_COSINE_EQUAL, /* Equation 7. */
} FiCosine;

FiMatcher *fi_cosine_new (FiCosine kind);

/* Makes FI_COSINE_EQUAL the paper's oracle: takes out of @probe the parts that are @covered, each
 * by a share from 0 to 1. */
void fi_cosine_set_aside (FiUnionFace *probe, const gfloat *covered);

/* Lin, Ming & Crookes, section 2. This one makes templates and probes, but cannot scan. */
FiMatcher *fi_pum_new (void);

/* This one has a model of each person in @templates, and scans those templates only. */
FiMatcher *fi_pum_fit (const FiTemplates *templates);

/* Liu, Yan, Lu & Ma, section 3. */
typedef enum {
  FI_KERNEL_NONE, /* LDA of the pixels. */
  FI_KERNEL_POLYNOMIAL,
  FI_KERNEL_GAUSSIAN,
} FiKernel;

/* Fails as fi_dsf_train() does. */
FiMatcher *fi_kda_new (
    FiKernel kernel, const FiSamples *samples, guint max_dimensions, GError **error);

/* What the baselines share. */

/* A baseline on the features of `union`, which it keeps in @inner. */
typedef struct {
  FiMatcher matcher;
  FiMatcher *inner;
} FiGaborBaseline;

/* Sets every field of @self. Evidence should lie between -30 and 30. */
void fi_baseline_init (FiMatcher *self, const FiMatcherClass *klass, gsize template_bytes);
void fi_gabor_baseline_init (FiGaborBaseline *self, const FiMatcherClass *klass);
void fi_gabor_baseline_close (FiMatcher *self);
gboolean fi_gabor_baseline_describe (const FiMatcher *self, FiEngine *engine,
    const FiPortrait *portrait, gpointer face, GError **error);

/* The whole face, as one part that counted. */
void fi_baseline_explain (const FiMatcher *self, const FiPortrait *portrait, gconstpointer probe,
    gconstpointer template, FiExplanation *explanation);

G_END_DECLS
