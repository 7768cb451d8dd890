/* Equation 5 of Liu, Yan, Lu & Ma, by simultaneous diagonalisation: one map makes the scatter
 * within people the identity, and a second turns the result to the axes of the scatter between
 * people. */
#include "study/discriminant.h"

#include <math.h>

#define NEGLIGIBLE 1e-12 /* Of the largest eigenvalue. */

guint
fi_discriminant_components (guint n_samples, guint n_people, guint n_features)
{
  /* The scatter within people has rank n_samples - n_people, and is unsound near that. */
  return MIN (CLAMP ((n_samples - n_people) * 2 / 3, 1, FI_DSF_MAX_DIMENSIONS), n_features);
}

/* Rows that take the @centred samples to principal components, each with a scatter of 1. */
static FiMat *
find_components (const FiMat *centred, guint count, GError **error)
{
  /* X X' and X' X have the same eigenvalues: take the smaller. */
  gboolean wide = centred->rows < centred->columns;
  g_autoptr (FiMat) scatter = wide
      ? fi_mat_product (centred, FI_MAT_PLAIN, centred, FI_MAT_TRANSPOSED)
      : fi_mat_product (centred, FI_MAT_TRANSPOSED, centred, FI_MAT_PLAIN);
  gdouble values[FI_DSF_MAX_DIMENSIONS];
  g_autoptr (FiMat) vectors = fi_mat_eigen (scatter, count, values, error);

  if (!vectors)
    return NULL;
  if (!(values[0] > NEGLIGIBLE * NEGLIGIBLE)) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_UNTRAINED,
        "the training photos all have the same features: are they copies, or is lambda extreme?");
    return NULL;
  }
  while (values[vectors->rows - 1] < NEGLIGIBLE * values[0])
    vectors->rows--;
  for (gsize i = 0; i < vectors->rows; i++)
    fi_mat_scale_row (vectors, i, wide ? 1 / values[i] : 1 / sqrt (values[i]));
  return wide ? fi_mat_product (vectors, FI_MAT_PLAIN, centred, FI_MAT_PLAIN)
              : g_steal_pointer (&vectors);
}

/* Sets @firsts to the first sample of each sample's person, and returns how many people there are.
 */
static guint
group_people (const guint32 *people, gsize n_samples, guint *firsts)
{
  guint n_people = 0;

  for (gsize i = 0; i < n_samples; i++) {
    for (firsts[i] = 0; people[firsts[i]] != people[i];)
      firsts[i]++;
    n_people += firsts[i] == i;
  }
  return n_people;
}

/* Returns each sample's person's mean, and leaves in @samples what differs from it. */
static FiMat *
split_scatter (FiMat *samples, const guint *firsts)
{
  g_autoptr (FiMat) sums = fi_mat_new (samples->rows, samples->columns);
  g_autofree guint *counts = g_new0 (guint, samples->rows);
  FiMat *means = fi_mat_new (samples->rows, samples->columns);

  for (gsize row = 0; row < samples->rows; row++) {
    counts[firsts[row]]++;
    for (gsize i = 0; i < samples->columns; i++)
      fi_mat_row (sums, firsts[row])[i] += fi_mat_row (samples, row)[i];
  }
  for (gsize row = 0; row < samples->rows; row++) {
    for (gsize i = 0; i < samples->columns; i++) {
      fi_mat_row (means, row)[i] = fi_mat_row (sums, firsts[row])[i] / counts[firsts[row]];
      fi_mat_row (samples, row)[i] -= fi_mat_row (means, row)[i];
    }
  }
  return means;
}

/* The leading axes of the scatter of @samples about zero, as rows. */
static FiMat *
find_axes (const FiMat *samples, gsize count, gdouble *values, GError **error)
{
  g_autoptr (FiMat) scatter = fi_mat_product (samples, FI_MAT_TRANSPOSED, samples, FI_MAT_PLAIN);

  return fi_mat_eigen (scatter, count, values, error);
}

/* Rows that take @samples, which it changes, to the discriminant space. */
static FiMat *
diagonalise_both (FiMat *samples, const guint *firsts, gsize n_dimensions, GError **error)
{
  gdouble values[FI_DSF_MAX_DIMENSIONS];
  g_autoptr (FiMat) means = split_scatter (samples, firsts);
  g_autoptr (FiMat) whitening = find_axes (samples, samples->columns, values, error);

  if (!whitening)
    return NULL;
  for (gsize i = 0; i < whitening->rows; i++)
    fi_mat_scale_row (whitening, i, 1 / sqrt (MAX (values[i], FI_DISCRIMINANT_MIN_WITHIN)));

  g_autoptr (FiMat) whitened = fi_mat_product (means, FI_MAT_PLAIN, whitening, FI_MAT_TRANSPOSED);
  g_autoptr (FiMat) axes = find_axes (whitened, MIN (n_dimensions, means->columns), values, error);
  return axes ? fi_mat_product (axes, FI_MAT_PLAIN, whitening, FI_MAT_PLAIN) : NULL;
}

static gfloat *
to_floats (const FiMat *matrix)
{
  gfloat *floats = g_new (gfloat, matrix->rows * matrix->columns);

  for (gsize i = 0; i < matrix->rows * matrix->columns; i++)
    floats[i] = matrix->values[i];
  return floats;
}

gboolean
fi_discriminant_fit (FiMat *features, const guint32 *people, guint max_dimensions,
    FiSubspace *subspace, GError **error)
{
  g_autofree guint *firsts = g_new0 (guint, features->rows);
  guint n_people = group_people (people, features->rows, firsts);
  g_autoptr (FiMat) mean = fi_mat_centre (features);
  g_autoptr (FiMat) components = find_components (
      features, fi_discriminant_components (features->rows, n_people, features->columns), error);

  if (!components)
    return FALSE;

  g_autoptr (FiMat) samples =
      fi_mat_product (features, FI_MAT_PLAIN, components, FI_MAT_TRANSPOSED);
  g_autoptr (FiMat) map =
      diagonalise_both (samples, firsts, MIN (n_people - 1, max_dimensions), error);
  if (!map)
    return FALSE;

  g_autoptr (FiMat) weights =
      fi_mat_product (components, FI_MAT_TRANSPOSED, map, FI_MAT_TRANSPOSED);
  *subspace =
      (FiSubspace){ weights->rows, weights->columns, to_floats (mean), to_floats (weights) };
  return TRUE;
}
