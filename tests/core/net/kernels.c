/* Each of our own kernels, against the definition of its layer. */
#include "net/kernels/kernels.h"

#include <math.h>

#include "support/support.h"

static GArray *
draw_floats (GRand *rand, gsize n, gdouble low, gdouble high)
{
  GArray *values = fi_floats_new (n);

  for (gsize i = 0; i < n; i++)
    g_array_index (values, gfloat, i) = g_rand_double_range (rand, low, high);
  return values;
}

static gdouble
at (const GArray *values, gsize index)
{
  return g_array_index (values, gfloat, index);
}

static gdouble
get_input (const FiMap *in, gint x, gint y, guint channel)
{
  return x >= 0 && y >= 0 && x < (gint) in->width && y < (gint) in->height
      ? in->values[(y * in->width + x) * in->channels + channel]
      : 0;
}

/* Before the bias and the activation. */
static gdouble
compute_plainly (const FiLayer *layer, const FiMap *in, guint x, guint y, guint channel)
{
  gsize n_pixels = (gsize) in->width * in->height, n_inputs = n_pixels * in->channels;
  gdouble sum = 0;

  for (guint i = 0; layer->op == FI_OP_CONVOLVE && i < in->channels; i++)
    sum += at (layer->weights, channel * in->channels + i) * get_input (in, x, y, i);
  for (guint i = 0; layer->op == FI_OP_DEPTHWISE && i < 9; i++)
    sum += at (layer->weights, i * in->channels + channel) *
        get_input (in, x * layer->stride + i % 3 - layer->padding.left,
            y * layer->stride + i / 3 - layer->padding.top, channel);
  for (gsize i = 0; layer->op == FI_OP_DENSE && i < n_inputs; i++) {
    gsize index = channel * n_inputs + i,
          block = index * (layer->weights->len / 2) / (layer->channels * n_inputs);
    gdouble weight = ((const gint8 *) g_bytes_get_data (layer->quantised, NULL))[index];

    sum += (weight * at (layer->weights, 2 * block) + at (layer->weights, 2 * block + 1)) *
        in->values[i % n_pixels * in->channels + i / n_pixels];
  }
  return sum;
}

/* Takes the arrays of @layer, which has no bias yet. */
static void
assert_kernel_is_right (const FiKernel *kernel, FiLayer layer, FiMap in, GRand *rand)
{
  g_autoptr (GArray) inputs =
      draw_floats (rand, (gsize) in.width * in.height * in.channels, -30, 100);
  g_autoptr (GArray) slopes = draw_floats (rand, layer.channels, -0.5, 1);
  FiMap out = { in.width, in.height, layer.channels, NULL };
  gdouble worst = 0, largest = 0;

  in.values = (gfloat *) inputs->data;
  layer.bias = draw_floats (rand, layer.channels, -9, 9);
  fi_layer_resize (&layer, &out.width, &out.height);

  gsize n = (gsize) out.width * out.height * out.channels;
  g_autofree gdouble *wanted = g_new (gdouble, n);
  g_autofree gfloat *values = out.values = g_new (gfloat, n);
  for (gsize i = 0; i < n; i++) {
    guint channel = i % out.channels, pixel = i / out.channels;
    gdouble sum = compute_plainly (&layer, &in, pixel % out.width, pixel / out.width, channel) +
        at (layer.bias, channel);

    largest = MAX (largest, fabs (sum));
    wanted[i] = sum < 0 ? sum * at (slopes, channel) : sum;
  }

  fail_unless (kernel->adopt (&layer, in.channels));
  kernel->run (&layer, (const gfloat *) slopes->data, &in, &out);
  for (gsize i = 0; i < n; i++)
    worst = fmax (worst, isfinite (values[i]) ? fabs (values[i] - wanted[i]) : INFINITY);
  fail_unless (worst < 5e-4 * largest, "%g off, in %g", worst, largest);
  fi_layer_clear (&layer);
}

static FiMap
draw_map (GRand *rand, guint n_channels)
{
  return (
      FiMap){ g_rand_int_range (rand, 3, 20), g_rand_int_range (rand, 3, 12), n_channels, NULL };
}

GST_START_TEST (test_pointwise_equals_its_definition)
{
  g_autoptr (GRand) rand = fi_test_rand ();

  for (gint round = 0; round < 12; round++) {
    FiMap in = draw_map (rand, 64 * g_rand_int_range (rand, 1, 9));
    FiLayer layer = { FI_OP_CONVOLVE, .channels = 64 * g_rand_int_range (rand, 1, 4), .kernel = 1,
      .stride = 1, .groups = 1 };

    /* Weights of one sign are the likeliest to overflow a sum. */
    layer.weights =
        draw_floats (rand, (gsize) layer.channels * in.channels, round % 2 ? 0.9 : -1, 1);
    assert_kernel_is_right (
        __i__ ? &fi_pointwise_avx2_kernel : &fi_pointwise_kernel, layer, in, rand);
  }
}
GST_END_TEST;

GST_START_TEST (test_depthwise_equals_its_definition)
{
  g_autoptr (GRand) rand = fi_test_rand ();

  for (guint round = 0; round < 32; round++) {
    FiMap in = draw_map (rand, 16 * g_rand_int_range (rand, 1, 6));
    FiLayer layer = { FI_OP_DEPTHWISE, .channels = in.channels, .kernel = 3,
      .stride = 1 + round / 16,
      .padding = { round & 1, round >> 1 & 1, round >> 2 & 1, round >> 3 & 1 },
      .weights = draw_floats (rand, (gsize) 9 * in.channels, -1, 1) };

    assert_kernel_is_right (&fi_depthwise_kernel, layer, in, rand);
  }
}
GST_END_TEST;

GST_START_TEST (test_dense_equals_its_definition)
{
  g_autoptr (GRand) rand = fi_test_rand ();

  for (guint round = 0; round < 12; round++) {
    guint n_blocks = 1 + round % 4;
    FiMap in = draw_map (rand, n_blocks * g_rand_int_range (rand, 1, 9));
    FiLayer layer = { FI_OP_DENSE, .channels = g_rand_int_range (rand, 1, 20) };
    gsize n = (gsize) layer.channels * in.width * in.height * in.channels;
    guint8 *weights = g_malloc (n);

    for (gsize i = 0; i < n; i++)
      weights[i] = g_rand_int (rand);
    layer.quantised = g_bytes_new_take (weights, n);
    layer.weights = draw_floats (rand, (gsize) 2 * layer.channels * n_blocks, -1, 1);
    assert_kernel_is_right (&fi_dense_kernel, layer, in, rand);
  }
}
GST_END_TEST;

static Suite *
kernels_suite (void)
{
  Suite *suite = suite_create ("kernels");
  TCase *tcase = tcase_create ("kernels");

  suite_add_tcase (suite, tcase);
#ifdef __x86_64__
  if (__builtin_cpu_supports ("avx2"))
    tcase_add_loop_test (tcase, test_pointwise_equals_its_definition, 0, 2);
#endif
  tcase_add_test (tcase, test_depthwise_equals_its_definition);
  tcase_add_test (tcase, test_dense_equals_its_definition);
  return suite;
}

GST_CHECK_MAIN (kernels);
