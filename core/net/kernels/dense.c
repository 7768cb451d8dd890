/* Such a layer holds most of a recognition network's weights. As floats, which is how XNNPACK would
 * take them, they would need eight times the memory, and the layer would wait for it. */
#include "cloned.h"
#include "net/kernels/kernels.h"

/* The compiler may not reorder a sum of floats, so the loop keeps this many side by side. */
#define LANES 32
/* This many inputs stay in the nearest cache while every row meets them. */
#define SPAN_INPUTS 4096

typedef gfloat Sums[LANES];

FI_CLONED static void
weigh_span (const gint8 *weights, const gfloat *scales, gsize n_blocks, gsize block,
    const gfloat *inputs, gsize ahead_bytes, Sums totals)
{
  Sums sums = { 0 };
  gfloat rest = 0;

  for (gsize b = 0; b < n_blocks; b++, weights += block, inputs += block) {
    gfloat scale = scales[2 * b], offset = scales[2 * b + 1];
    gsize i = 0;

    for (; i + LANES <= block; i += LANES) {
      __builtin_prefetch (weights + i + ahead_bytes);
#pragma GCC unroll 1
      for (gsize lane = 0; lane < LANES; lane++)
        sums[lane] += (weights[i + lane] * scale + offset) * inputs[i + lane];
    }
    for (; i < block; i++)
      rest += (weights[i] * scale + offset) * inputs[i];
  }
  for (gsize lane = 0; lane < LANES; lane++)
    totals[lane] += sums[lane];
  totals[0] += rest;
}

static gboolean
adopt (FiLayer *layer, guint n_inputs)
{
  return layer->op == FI_OP_DENSE;
}

static void
run (const FiLayer *layer, const gfloat *slopes, const FiMap *in, const FiMap *out)
{
  const gint8 *weights = g_bytes_get_data (layer->quantised, NULL);
  const gfloat *scales = (const gfloat *) layer->weights->data;
  gsize n_pixels = (gsize) in->width * in->height, n_inputs = n_pixels * in->channels;
  gsize n_blocks = layer->weights->len / 2 / out->channels, block = n_inputs / n_blocks;
  g_autofree gfloat *inputs = g_new0 (gfloat, n_inputs);
  g_autofree Sums *sums = g_new0 (Sums, out->channels);

  for (gsize channel = 0; channel < in->channels; channel++) {
    for (gsize pixel = 0; pixel < n_pixels; pixel++)
      inputs[channel * n_pixels + pixel] = in->values[pixel * in->channels + channel];
  }
  for (gsize first = 0, n = MAX (SPAN_INPUTS / block, 1); first < n_blocks; first += n) {
    for (gsize row = 0; row < out->channels; row++)
      weigh_span (weights + row * n_inputs + first * block, scales + 2 * (row * n_blocks + first),
          MIN (n, n_blocks - first), block, inputs + first * block,
          row + 1 < out->channels ? n_inputs : 0, sums[row]);
  }
  for (gsize row = 0; row < out->channels; row++) {
    gfloat sum = g_array_index (layer->bias, gfloat, row);

    for (gsize lane = 0; lane < LANES; lane++)
      sum += sums[row][lane];
    out->values[row] = sum < 0 ? sum * slopes[row] : sum;
  }
}

const FiKernel fi_dense_kernel = { adopt, run };
