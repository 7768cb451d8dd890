/* XNNPACK looks up nine addresses for each pixel, which costs more than the arithmetic when the
 * channels are few. Here the weights of a few channels stay in registers along a whole row. */
#include "cloned.h"
#include "net/kernels/kernels.h"

#define LANES 16
#define TAPS 3

typedef gfloat Lanes
    __attribute__ ((vector_size (LANES * sizeof (gfloat)), aligned (4), may_alias));
typedef gint32 Bits __attribute__ ((vector_size (LANES * sizeof (gfloat))));

#define AT(floats) (*(Lanes *) (floats))

/* One row of the output, for LANES channels. Every pointer is to the first of those. */
typedef struct {
  const gfloat *rows[TAPS]; /* Of the input. */
  const gfloat *weights, *bias, *slopes;
  gfloat *output;
} Strip;

/* Runs from output column @first to @end. @left is the input column under the first's left tap.
 * Unless @inside, columns outside the input count as zeros. */
static inline __attribute__ ((always_inline)) void
convolve_span (const Strip *strip, const FiMap *in, gint stride, gint left, gint first, gint end,
    gboolean inside)
{
  const gssize n = in->channels;
  const Lanes bias = AT (strip->bias), slopes = AT (strip->slopes);
  const Lanes even = 0.5f + 0.5f * slopes, odd = 0.5f - 0.5f * slopes;
  const gfloat *top = strip->rows[0], *middle = strip->rows[1], *bottom = strip->rows[2];
  gfloat *output = strip->output;
  Lanes weights[TAPS][TAPS];

  for (gint i = 0; i < TAPS * TAPS; i++)
    weights[i / TAPS][i % TAPS] = AT (strip->weights + i * n);
  for (gint x = first; x < end; x++, left += stride) {
    Lanes sum = bias;

    for (gint tap = 0; tap < TAPS; tap++) {
      gssize at = (left + tap) * n;

      if (inside || (left + tap >= 0 && left + tap < (gint) in->width))
        sum += AT (top + at) * weights[0][tap] + AT (middle + at) * weights[1][tap] +
            AT (bottom + at) * weights[2][tap];
    }
    AT (output + x * n) = even * sum + odd * (Lanes) ((Bits) sum & G_MAXINT32);
  }
}

FI_CLONED static void
convolve_strip (const Strip *strip, const FiMap *in, gint stride, gint padding, gint width)
{
  gint first = MIN ((padding + stride - 1) / stride, width);
  gint end = CLAMP (((gint) in->width + padding - TAPS + stride) / stride, first, width);

  convolve_span (strip, in, stride, -padding, 0, first, FALSE);
  convolve_span (strip, in, stride, first * stride - padding, first, end, TRUE);
  convolve_span (strip, in, stride, end * stride - padding, end, width, FALSE);
}

/* TensorFlow puts the odd pixel of its padding after the map. */
static gint
padding_before (const FiLayer *layer, guint given, gint in_side, gint out_side)
{
  return layer->same_padding ? MAX ((out_side - 1) * (gint) layer->stride + TAPS - in_side, 0) / 2
                             : (gint) given;
}

static void
run (const FiLayer *layer, const gfloat *slopes, const FiMap *in, const FiMap *out)
{
  gsize n = in->channels, row_values = in->width * n;
  gint top = padding_before (layer, layer->padding.top, in->height, out->height);
  gint left = padding_before (layer, layer->padding.left, in->width, out->width);
  g_autofree gfloat *zeros = g_new0 (gfloat, row_values);

  for (gsize y = 0; y < out->height; y++) {
    for (gsize channel = 0; channel < n; channel += LANES) {
      Strip strip = {
        .weights = &g_array_index (layer->weights, gfloat, channel),
        .bias = &g_array_index (layer->bias, gfloat, channel),
        .slopes = slopes + channel,
        .output = out->values + y * out->width * n + channel,
      };

      for (gint tap = 0; tap < TAPS; tap++) {
        gssize row = (gssize) (y * layer->stride) - top + tap;

        strip.rows[tap] =
            (row >= 0 && row < in->height ? in->values + row * row_values : zeros) + channel;
      }
      convolve_strip (&strip, in, layer->stride, left, out->width);
    }
  }
}

static gboolean
adopt (FiLayer *layer, guint n_inputs)
{
  return layer->op == FI_OP_DEPTHWISE && layer->kernel == TAPS && n_inputs % LANES == 0;
}

const FiKernel fi_depthwise_kernel = { adopt, run };
