/* Such a layer holds most of a recognition network's weights. As floats, which is how XNNPACK would
 * take them, they would need eight times the memory, and the layer would wait for it. */
#include "cloned.h"
#include "net/kernels/kernels.h"

/* The compiler may not reorder a sum of floats, so the loop keeps this many side by side. */
#define LANES 64

FI_CLONED static gfloat
weigh_row (
    const gint8 *weights, const gfloat *scales, gsize n_blocks, gsize block, const gfloat *inputs)
{
  gfloat sums[LANES] = { 0 }, total = 0;

  for (gsize b = 0; b < n_blocks; b++, weights += block, inputs += block) {
    gfloat scale = scales[2 * b], offset = scales[2 * b + 1];
    gsize i = 0;

    for (; i + LANES <= block; i += LANES) {
      for (gsize lane = 0; lane < LANES; lane++)
        sums[lane] += (weights[i + lane] * scale + offset) * inputs[i + lane];
    }
    for (; i < block; i++)
      total += (weights[i] * scale + offset) * inputs[i];
  }
  for (gsize lane = 0; lane < LANES; lane++)
    total += sums[lane];
  return total;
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
  g_autofree gfloat *inputs = g_new (gfloat, n_inputs);

  for (gsize channel = 0; channel < in->channels; channel++) {
    for (gsize pixel = 0; pixel < n_pixels; pixel++)
      inputs[channel * n_pixels + pixel] = in->values[pixel * in->channels + channel];
  }
  for (gsize row = 0; row < out->channels; row++, weights += n_inputs, scales += 2 * n_blocks) {
    gfloat sum = g_array_index (layer->bias, gfloat, row) +
        weigh_row (weights, scales, n_blocks, block, inputs);

    out->values[row] = sum < 0 ? sum * slopes[row] : sum;
  }
}

const FiKernel fi_dense_kernel = { adopt, run };
