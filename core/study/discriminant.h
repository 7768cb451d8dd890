/* Linear discriminant analysis, as section 2.2 of Liu, Yan, Lu & Ma has it. */
#pragma once

#include "match/papers/dsf.h"
#include "study/algebra.h"

G_BEGIN_DECLS

/* The scatter within people is taken as at least this share of the whole, in any direction. */
#define FI_DISCRIMINANT_MIN_WITHIN 1e-3

/* How many principal components are kept of @n_samples of @n_people, before the analysis. */
guint fi_discriminant_components (guint n_samples, guint n_people, guint n_features);

/* Fits @subspace to @features, a row for each sample, which it centres. @people says whose each is,
 * by any numbers. Some person needs two samples, and there must be two people. Needs
 * fi_algebra_load(), and fails with FI_ERROR_UNTRAINED if the samples are all alike. */
gboolean fi_discriminant_fit (FiMat *features, const guint32 *people, guint max_dimensions,
    FiSubspace *subspace, GError **error);

G_END_DECLS
