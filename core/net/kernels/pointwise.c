/* x86 multiplies pairs of 16-bit integers at twice the rate of floats, and XNNPACK has no kernel
 * for them. Products are summed as integers over a span of the inputs, and the spans as floats.
 * Each pixel and each filter is scaled before it is rounded, so that its longest span has a length
 * at which no sum can overflow. */
#include <math.h>

#include "cloned.h"
#include "net/kernels/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define LENGTH 32767.0f
#define MAX_FILTER_GAIN 1.99f
#define SPAN 64
#define MIN_INPUTS 32 /* With fewer, the rounding costs what the products save. */
#define LANES 16

/* A tile of the output is worked out in registers. The sides of the usual maps are multiples of 7.
 */
#define TILE_PIXELS 7
#define TILE_FILTERS 32
/* This many pixels are rounded at a time, and stay in the cache while every filter meets them. */
#define BATCH_PIXELS (28 * TILE_PIXELS)

typedef gfloat Sums[TILE_PIXELS][TILE_FILTERS];

/* @filters is [pair of inputs][filter][2], and @pixels is [pixel][input]. */
typedef void (*Multiply) (const gint16 *filters, const gint16 *pixels, gsize n_inputs, Sums sums);

static inline gint32
load_pair (const gint16 *values)
{
  gint32 pair;

  memcpy (&pair, values, sizeof pair);
  return pair;
}

__attribute__ ((target ("avx512f,avx512vnni"))) static void
multiply_vnni (const gint16 *filters, const gint16 *pixels, gsize n_inputs, Sums sums)
{
  __m512 totals[2 * TILE_PIXELS] = { 0 };

  for (gsize first = 0; first < n_inputs; first += SPAN) {
    __m512i spans[2 * TILE_PIXELS] = { 0 };

    for (gsize i = first; i < MIN (first + SPAN, n_inputs); i += 2, filters += 2 * TILE_FILTERS) {
      __m512i halves[] = { _mm512_load_si512 (filters),
        _mm512_load_si512 (filters + TILE_FILTERS) };

#pragma GCC unroll 14
      for (gsize j = 0; j < G_N_ELEMENTS (spans); j++) {
        __m512i pair = _mm512_set1_epi32 (load_pair (pixels + j / 2 * n_inputs + i));

        /* With the intrinsic, GCC copies each sum to another register and back. */
        __asm__("vpdpwssd %2, %1, %0" : "+v"(spans[j]) : "v"(pair), "v"(halves[j % 2]));
      }
    }
#pragma GCC unroll 14
    for (gsize j = 0; j < G_N_ELEMENTS (spans); j++)
      totals[j] += _mm512_cvtepi32_ps (spans[j]);
  }
#pragma GCC unroll 14
  for (gsize j = 0; j < G_N_ELEMENTS (totals); j++)
    _mm512_store_ps (sums[j / 2] + j % 2 * 16, totals[j]);
}

__attribute__ ((target ("avx2"))) static void
multiply_avx2 (const gint16 *filters, const gint16 *pixels, gsize n_inputs, Sums sums)
{
  memset (sums, 0, sizeof (Sums));
  for (gsize first = 0; first < n_inputs; first += SPAN) {
    for (gsize f = 0; f < TILE_FILTERS; f += 8) {
      __m256i spans[TILE_PIXELS] = { 0 };

      for (gsize i = first; i < MIN (first + SPAN, n_inputs); i += 2) {
        __m256i eight = _mm256_load_si256 ((const __m256i *) (filters + i * TILE_FILTERS + 2 * f));

#pragma GCC unroll 7
        for (gsize p = 0; p < TILE_PIXELS; p++)
          spans[p] = _mm256_add_epi32 (spans[p],
              _mm256_madd_epi16 (_mm256_set1_epi32 (load_pair (pixels + p * n_inputs + i)), eight));
      }
#pragma GCC unroll 7
      for (gsize p = 0; p < TILE_PIXELS; p++)
        _mm256_store_ps (sums[p] + f, _mm256_load_ps (sums[p] + f) + _mm256_cvtepi32_ps (spans[p]));
    }
  }
}

typedef gfloat Lanes
    __attribute__ ((vector_size (LANES * sizeof (gfloat)), aligned (4), may_alias));
typedef gfloat Quarter __attribute__ ((vector_size (LANES / 4 * sizeof (gfloat))));

/* Rounds @n_rows rows of @n values, and sets the factor that takes each row back. */
FI_CLONED static void
round_rows (const gfloat *restrict values, gsize n_rows, gsize n, gint16 *restrict rounded,
    gfloat *restrict scales)
{
  for (gsize row = 0; row < n_rows; row++) {
    scales[row] = 0;
    for (gsize first = 0; first < n; first += SPAN) {
      union {
        Lanes lanes;
        Quarter quarters[4];
      } squares = { { 0 } };

      for (gsize i = first; i < MIN (first + SPAN, n); i += LANES) {
        Lanes some = *(const Lanes *) (values + row * n + i);

        squares.lanes += some * some;
      }

      Quarter sum =
          squares.quarters[0] + squares.quarters[1] + (squares.quarters[2] + squares.quarters[3]);
      scales[row] = MAX (scales[row], sum[0] + sum[1] + (sum[2] + sum[3]));
    }
  }
  for (gsize row = 0; row < n_rows; row++)
    scales[row] = sqrtf (scales[row]) * (1 / LENGTH) + G_MINFLOAT;
  for (gsize row = 0; row < n_rows; row++, values += n, rounded += n) {
    gfloat gain = 1 / scales[row];

    for (gsize i = 0; i < n; i++)
      rounded[i] = (gint32) rintf (values[i] * gain);
  }
}

/* Takes the @sums of @n_pixels back to floats. Every array starts at the tile. */
FI_CLONED static void
finish_tile (Sums sums, gsize n_pixels, const gfloat *pixel_scales, const gfloat *restrict scales,
    const gfloat *restrict bias, const gfloat *restrict slopes, gfloat *restrict out, gsize stride)
{
  for (gsize p = 0; p < n_pixels; p++, out += stride) {
#pragma GCC unroll 1
    for (gsize f = 0; f < TILE_FILTERS; f++) {
      gfloat value = sums[p][f] * scales[f] * pixel_scales[p] + bias[f];

      out[f] = value * (value < 0 ? slopes[f] : 1);
    }
  }
}

static void
run_with (Multiply multiply, const FiLayer *layer, const gfloat *slopes, const FiMap *in,
    const FiMap *out)
{
  const gint16 *filters = g_bytes_get_data (layer->quantised, NULL);
  gsize n_inputs = in->channels, n_filters = out->channels,
        n_pixels = (gsize) in->width * in->height;
  g_autofree gint16 *pixels = g_new0 (gint16, BATCH_PIXELS * n_inputs);
  gfloat scales[BATCH_PIXELS];
  _Alignas(64) Sums sums;

  for (gsize first = 0; first < n_pixels; first += BATCH_PIXELS) {
    gsize n = MIN (n_pixels - first, BATCH_PIXELS);

    round_rows (in->values + first * n_inputs, n, n_inputs, pixels, scales);
    for (gsize f = 0; f < n_filters; f += TILE_FILTERS) {
      for (gsize p = 0; p < n; p += TILE_PIXELS) {
        multiply (filters + f * n_inputs, pixels + p * n_inputs, n_inputs, sums);
        finish_tile (sums, MIN (n - p, TILE_PIXELS), scales + p,
            &g_array_index (layer->weights, gfloat, f), &g_array_index (layer->bias, gfloat, f),
            slopes + f, out->values + (first + p) * n_filters + f, n_filters);
      }
    }
  }
}

static void
run_avx2 (const FiLayer *layer, const gfloat *slopes, const FiMap *in, const FiMap *out)
{
  run_with (multiply_avx2, layer, slopes, in, out);
}

static void
run (const FiLayer *layer, const gfloat *slopes, const FiMap *in, const FiMap *out)
{
  run_with (__builtin_cpu_supports ("avx512vnni") ? multiply_vnni : multiply_avx2, layer, slopes,
      in, out);
}

/* A filter may be twice as long as a pixel, if each of its weights then fits. */
static void
round_filter (const gfloat *weights, gsize n, gint16 *rounded, gfloat *scale)
{
  gfloat gain = MAX_FILTER_GAIN;

  round_rows (weights, 1, n, rounded, scale);
  for (gsize i = 0; i < n; i++)
    gain = MIN (gain, LENGTH / (ABS (rounded[i]) + 1));
  *scale /= gain;
  for (gsize i = 0; i < n; i++)
    rounded[i] = (gint32) rintf (weights[i] / *scale);
}

static gboolean
adopt (FiLayer *layer, guint n_inputs)
{
  if (!__builtin_cpu_supports ("avx2") || layer->op != FI_OP_CONVOLVE || layer->kernel != 1 ||
      layer->stride != 1 || layer->groups != 1 || n_inputs < MIN_INPUTS || n_inputs % LANES != 0 ||
      layer->channels % TILE_FILTERS != 0)
    return FALSE;

  g_autoptr (GArray) weights = layer->weights;
  g_autofree gint16 *rounded = g_new (gint16, n_inputs);
  gint16 *packed = g_aligned_alloc (weights->len, sizeof *packed, 64);

  layer->weights = fi_floats_new (layer->channels);
  for (gsize f = 0; f < layer->channels; f++) {
    gint16 *tile = packed + (f - f % TILE_FILTERS) * n_inputs + 2 * (f % TILE_FILTERS);

    round_filter (&g_array_index (weights, gfloat, f * n_inputs), n_inputs, rounded,
        &g_array_index (layer->weights, gfloat, f));
    for (gsize i = 0; i < n_inputs; i += 2)
      memcpy (tile + i * TILE_FILTERS, rounded + i, 2 * sizeof *packed);
  }
  layer->quantised =
      g_bytes_new_with_free_func (packed, weights->len * sizeof *packed, g_aligned_free, packed);
  return TRUE;
}

const FiKernel fi_pointwise_kernel = { adopt, run }, fi_pointwise_avx2_kernel = { adopt, run_avx2 };
#else
static gboolean
adopt (FiLayer *layer, guint n_inputs)
{
  return FALSE;
}

const FiKernel fi_pointwise_kernel = { adopt, NULL }, fi_pointwise_avx2_kernel = { adopt, NULL };
#endif
