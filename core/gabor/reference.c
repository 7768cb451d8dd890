/* For a carrier k, the filter at the offset z is
 *
 *   exp (-|k|^2 |z|^2 / 2 sigma^2) (exp (i k.z) - exp (-sigma^2 / 2)),
 *
 * scaled so that its envelope sums to 1. |k| starts at pi / 2 and falls by the root of 2 from scale
 * to scale. The picture is mirrored at its edges, and sampled at the centre of each 4 x 4 cell. */
#include "gabor/reference.h"

#include <complex.h>
#include <math.h>

static gint
mirror (gint index)
{
  if (index < 0)
    return -1 - index;
  return index < FI_GABOR_SIDE ? index : 2 * FI_GABOR_SIDE - 1 - index;
}

static void
apply_filter (gdouble sigma, gdouble frequency, gdouble angle, const guint8 *grey, gfloat *out)
{
  gdouble variance = pow (sigma / frequency, 2);
  gint reach = ceil (5 * sqrt (variance)), side = 2 * reach;
  g_autofree float complex *kernel = g_new (float complex, side *side);

  for (gint v = 0; v < side; v++) {
    for (gint u = 0; u < side; u++) {
      gdouble x = u - reach + 0.5, y = v - reach + 0.5;
      gdouble envelope = exp (-(x * x + y * y) / (2 * variance)) / (2 * G_PI * variance);

      kernel[v * side + u] = envelope *
          (cexp (I * frequency * (x * cos (angle) + y * sin (angle))) - exp (-sigma * sigma / 2));
    }
  }

  for (gint top = FI_GABOR_STEP / 2 - reach; top < FI_GABOR_SIDE - reach; top += FI_GABOR_STEP) {
    for (gint left = FI_GABOR_STEP / 2 - reach; left < FI_GABOR_SIDE - reach;
         left += FI_GABOR_STEP) {
      float complex sum = 0;

      for (gint v = 0; v < side; v++) {
        for (gint u = 0; u < side; u++)
          sum += kernel[v * side + u] *
              (gfloat) grey[mirror (top + v) * FI_GABOR_SIDE + mirror (left + u)];
      }
      *out++ = cabsf (sum);
    }
  }
}

void
fi_gabor_reference (gdouble sigma, const guint8 *grey, gfloat *magnitudes)
{
  for (gint scale = 0; scale < FI_GABOR_SCALES; scale++) {
    for (gint turn = 0; turn < FI_GABOR_ORIENTATIONS; turn++) {
      apply_filter (sigma, G_PI / 2 / pow (G_SQRT2, scale), turn * G_PI / FI_GABOR_ORIENTATIONS,
          grey, magnitudes);
      magnitudes += FI_GABOR_GRID * FI_GABOR_GRID;
    }
  }
}
