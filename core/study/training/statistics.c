#include "study/training/statistics.h"

#include <math.h>

FiMat *
fi_eigen (const FiMat *symmetric, gsize count, gdouble *values)
{
  g_autoptr (GError) error = NULL;
  g_autofree gdouble *unwanted = g_new (gdouble, count);
  FiMat *vectors = fi_mat_eigen (symmetric, count, values ? values : unwanted, &error);

  if (!vectors)
    g_error ("%s", error->message);
  return vectors;
}

FiMat *
fi_covariance (const FiMat *centred)
{
  FiMat *sums = fi_mat_product (centred, FI_MAT_TRANSPOSED, centred, FI_MAT_PLAIN);

  for (gsize row = 0; row < sums->rows; row++)
    fi_mat_scale_row (sums, row, 1.0 / centred->rows);
  return sums;
}

FiMat *
fi_whitening (const FiMat *matrix, gdouble ridge)
{
  g_autofree gdouble *variances = g_new (gdouble, matrix->rows);
  FiMat *axes = fi_eigen (matrix, matrix->rows, variances);
  gdouble mean = 0;

  for (gsize i = 0; i < matrix->rows; i++)
    mean += variances[i] / matrix->rows;
  for (gsize i = 0; i < matrix->rows; i++)
    fi_mat_scale_row (axes, i, 1 / sqrt (variances[i] + ridge * mean));
  return axes;
}
