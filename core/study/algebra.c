/* The libraries are opened when first needed. Linked in the usual way, OpenBLAS starts a thread for
 * every other core as the command starts, and each spins for a while: in `faceident list` too. */
#include "study/algebra.h"

#include <cblas.h>
#include <gmodule.h>
#include <lapacke.h>

#define LIBRARY "liblapacke.so.3"

static __typeof__ (cblas_dgemm) *multiply;
static __typeof__ (LAPACKE_dsyevr) *diagonalise;

static gpointer
load (gpointer unused)
{
  GModule *module = g_module_open (LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

  if (module && g_module_symbol (module, "cblas_dgemm", (gpointer *) &multiply) &&
      g_module_symbol (module, "LAPACKE_dsyevr", (gpointer *) &diagonalise))
    return NULL;
  return g_strdup (g_module_error ());
}

gboolean
fi_algebra_load (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const gchar *failure = g_once (&once, load, NULL);

  if (failure)
    g_set_error (error, FI_ERROR, FI_ERROR_MODEL,
        "training needs LAPACKE (Debian's liblapacke and libopenblas0): %s", failure);
  return !failure;
}

FiMat *
fi_mat_new (gsize rows, gsize columns)
{
  FiMat *self = g_malloc0 (sizeof *self + rows * columns * sizeof (gdouble));

  self->rows = rows;
  self->columns = columns;
  return self;
}

FiMat *
fi_mat_product (const FiMat *a, FiMatSide a_side, const FiMat *b, FiMatSide b_side)
{
  gboolean turn_a = a_side == FI_MAT_TRANSPOSED, turn_b = b_side == FI_MAT_TRANSPOSED;
  gsize inner = turn_a ? a->rows : a->columns;

  g_assert (multiply && inner == (turn_b ? b->columns : b->rows));

  FiMat *product = fi_mat_new (turn_a ? a->columns : a->rows, turn_b ? b->rows : b->columns);
  multiply (CblasRowMajor, turn_a ? CblasTrans : CblasNoTrans, turn_b ? CblasTrans : CblasNoTrans,
      product->rows, product->columns, inner, 1, a->values, a->columns, b->values, b->columns, 0,
      product->values, product->columns);
  return product;
}

FiMat *
fi_mat_centre (FiMat *self)
{
  FiMat *mean = fi_mat_new (1, self->columns);

  for (gsize row = 0; row < self->rows; row++) {
    for (gsize i = 0; i < self->columns; i++)
      mean->values[i] += fi_mat_row (self, row)[i];
  }
  fi_mat_scale_row (mean, 0, 1.0 / self->rows);
  for (gsize row = 0; row < self->rows; row++) {
    for (gsize i = 0; i < self->columns; i++)
      fi_mat_row (self, row)[i] -= mean->values[i];
  }
  return mean;
}

void
fi_mat_scale_row (FiMat *self, gsize row, gdouble factor)
{
  for (gsize i = 0; i < self->columns; i++)
    fi_mat_row (self, row)[i] *= factor;
}

FiMat *
fi_mat_eigen (const FiMat *symmetric, gsize count, gdouble *values, GError **error)
{
  gsize n = symmetric->rows;

  g_assert (diagonalise && n == symmetric->columns && count >= 1 && count <= n);

  /* LAPACK sorts upward, and its columns are our rows: so ask for the least of the negative. */
  g_autoptr (FiMat) negative = fi_mat_new (n, n), vectors = fi_mat_new (count, n);
  g_autofree gdouble *found = g_new (gdouble, n);
  g_autofree lapack_int *support = g_new (lapack_int, 2 * n);
  lapack_int n_found = 0;

  for (gsize i = 0; i < n * n; i++)
    negative->values[i] = -symmetric->values[i];
  if (diagonalise (LAPACK_COL_MAJOR, 'V', 'I', 'L', n, negative->values, n, 0, 0, 1, count, 0,
          &n_found, found, vectors->values, n, support) != 0 ||
      (gsize) n_found != count) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_UNTRAINED, "an eigenproblem has no solution");
    return NULL;
  }
  for (gsize i = 0; i < count; i++)
    values[i] = -found[i];
  return g_steal_pointer (&vectors);
}

static gint
falling (gconstpointer a, gconstpointer b)
{
  gfloat first = *(const gfloat *) a, second = *(const gfloat *) b;

  return (first < second) - (first > second);
}

void
fi_floats_sort_falling (GArray *floats)
{
  g_array_sort (floats, falling);
}
