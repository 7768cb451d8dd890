#include "match/vector.h"

#include <math.h>

#include "cloned.h"

/* The compiler may not reorder a sum of floats, so the loop keeps this many side by side. */
#define LANES 16

FI_CLONED static gfloat
dot (const gfloat *a, const gfloat *b, gsize n)
{
  gfloat lanes[LANES] = { 0 }, sum = 0;
  gsize i = 0;

  for (; i + LANES <= n; i += LANES) {
#pragma GCC unroll 1
    for (gsize lane = 0; lane < LANES; lane++)
      lanes[lane] += a[i + lane] * b[i + lane];
  }
  for (; i < n; i++)
    sum += a[i] * b[i];
  for (gsize lane = 0; lane < LANES; lane++)
    sum += lanes[lane];
  return sum;
}

gfloat
fi_vector_dot (const gfloat *a, const gfloat *b, gsize n)
{
  return dot (a, b, n);
}

FI_CLONED static void
add_rows (gfloat *restrict sum, const gfloat *rows, const gfloat *weights, gsize n_rows, gsize n)
{
  for (gsize row = 0; row < n_rows; row++, rows += n) {
    for (gsize i = 0; i < n; i++)
      sum[i] += weights[row] * rows[i];
  }
}

void
fi_vector_add_rows (gfloat *sum, const gfloat *rows, const gfloat *weights, gsize n_rows, gsize n)
{
  add_rows (sum, rows, weights, n_rows, n);
}

void
fi_vector_normalise (gfloat *values, gsize n_parts, gsize n)
{
  for (gsize part = 0; part < n_parts; part++, values += n) {
    gfloat gain = 1 / (sqrtf (dot (values, values, n)) + 1e-20f);

    for (gsize i = 0; i < n; i++)
      values[i] *= gain;
  }
}

void
fi_vector_share_among (const gfloat *point, const gfloat *centres, gsize n_centres, gsize n,
    gfloat softness, gfloat *shares)
{
  gfloat nearest = -INFINITY, total = 0;

  for (gsize i = 0; i < n_centres; i++, centres += n) {
    shares[i] = dot (point, centres, n) - dot (centres, centres, n) / 2;
    nearest = MAX (nearest, shares[i]);
  }
  for (gsize i = 0; i < n_centres; i++)
    total += shares[i] = expf ((shares[i] - nearest) / softness);
  for (gsize i = 0; i < n_centres; i++)
    shares[i] /= total;
}
