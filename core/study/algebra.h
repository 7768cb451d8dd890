/* Dense matrices for training, on LAPACK and the BLAS. */
#pragma once

#include "faceident/base.h"

G_BEGIN_DECLS

/* Free it with g_free(). */
typedef struct {
  gsize rows, columns;
  gdouble values[]; /* Row by row. */
} FiMat;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiMat, g_free)

/* Loads the libraries; call it before fi_mat_product() or fi_mat_eigen(). Fails with
 * FI_ERROR_MODEL. */
gboolean fi_algebra_load (GError **error);

/* Full of zeros. */
FiMat *fi_mat_new (gsize rows, gsize columns);

static inline gdouble *
fi_mat_row (const FiMat *self, gsize row)
{
  return (gdouble *) self->values + row * self->columns;
}

typedef enum {
  FI_MAT_PLAIN,
  FI_MAT_TRANSPOSED,
} FiMatSide;

FiMat *fi_mat_product (const FiMat *a, FiMatSide a_side, const FiMat *b, FiMatSide b_side);

/* Subtracts the mean row from every row, and returns it. */
FiMat *fi_mat_centre (FiMat *self);

void fi_mat_scale_row (FiMat *self, gsize row, gdouble factor);

/* Returns the unit eigenvectors of the @count largest eigenvalues of @symmetric, as rows and
 * largest first, and sets @values to those. Fails with FI_ERROR_UNTRAINED if LAPACK does. */
FiMat *fi_mat_eigen (const FiMat *symmetric, gsize count, gdouble *values, GError **error);

void fi_floats_sort_falling (GArray *floats);

G_END_DECLS
