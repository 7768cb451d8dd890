/* A Gabor filter with a round envelope is a product of two one-dimensional ones. Five of those
 * serve a scale's four orientations, and nine of their products give all four complex responses. */
#include "gabor/bank.h"

#include <math.h>

#include "gabor/separable.h"

#define N_PIXELS (FI_GABOR_SIDE * FI_GABOR_SIDE)
#define N_SAMPLES (FI_GABOR_GRID * FI_GABOR_GRID)

/* The coarser scales are taken from a picture that is blurred this much and halved. */
#define BLUR_PIXELS 1.35

/* Where the envelope is cut, in deviations. A cut lets in low frequencies, which are strongest
 * beside the coarse scales. */
#define FINE_REACH 2.75
#define COARSE_REACH 3.05

enum {
  ENVELOPE,
  COS,
  SIN,
  SLANT_COS,
  SLANT_SIN,
  N_FACTORS
};

enum {
  MEAN,
  ACROSS_RE,
  ACROSS_IM,
  DOWN_RE,
  DOWN_IM,
  COS_COS,
  COS_SIN,
  SIN_COS,
  SIN_SIN,
  N_PRODUCTS
};

/* The factor along x, and the factor along y. */
static const gint products[N_PRODUCTS][2] = {
  [MEAN] = { ENVELOPE, ENVELOPE },
  [DOWN_RE] = { ENVELOPE, COS },
  [DOWN_IM] = { ENVELOPE, SIN },
  [ACROSS_RE] = { COS, ENVELOPE },
  [ACROSS_IM] = { SIN, ENVELOPE },
  [COS_COS] = { SLANT_COS, SLANT_COS },
  [COS_SIN] = { SLANT_COS, SLANT_SIN },
  [SIN_COS] = { SLANT_SIN, SLANT_COS },
  [SIN_SIN] = { SLANT_SIN, SLANT_SIN },
};

typedef struct {
  FiTaps factors[N_FACTORS];
  gfloat gain;                       /* Makes up for what the blur took from the carrier. */
  gfloat mean_leak, slant_mean_leak; /* How much of the local mean is in the real parts. */
} Scale;

struct _FiGaborBank {
  FiTaps blur;
  gint first_halved;
  Scale scales[FI_GABOR_SCALES];
};

/* A Gaussian of unit sum, times a sine if @odd or else a cosine; lengths are in samples. */
static FiTaps
make_taps (gdouble deviation, gdouble reach, gdouble frequency, gboolean odd)
{
  gint n_calls = ceil (reach * deviation / FI_TAPS_PAIRS_AT_ONCE);
  FiTaps taps = { .odd = odd, .n_pairs = n_calls * FI_TAPS_PAIRS_AT_ONCE };

  for (gint i = 0; i < taps.n_pairs; i++) {
    gdouble x = i + 0.5;
    gdouble envelope = exp (-x * x / (2 * deviation * deviation)) / (deviation * sqrt (2 * G_PI));

    taps.values[i] = lround (65536 * envelope * (odd ? sin (frequency * x) : cos (frequency * x)));
  }
  return taps;
}

static gdouble
sum_taps (const FiTaps *taps)
{
  gdouble sum = 0;

  for (gint i = 0; i < taps->n_pairs; i++)
    sum += taps->values[i];
  return sum;
}

/* A Gabor filter is a Gaussian blur followed by another Gabor filter, with a narrower envelope and
 * a higher carrier: their spectra multiply. */
static Scale
make_scale (gdouble sigma, gint index, gdouble blur)
{
  gdouble frequency = G_PI / 2 / pow (G_SQRT2, index), deviation = sigma / frequency;
  gdouble pixels = blur > 0 ? 2 : 1;
  gdouble narrowing = 1 - blur * blur / (deviation * deviation);
  gdouble width = deviation * sqrt (narrowing) / pixels, carrier = frequency / narrowing * pixels;
  gdouble reach = blur > 0 ? COARSE_REACH : FINE_REACH;
  Scale scale = {
    .factors = {
      [ENVELOPE] = make_taps (width, reach, 0, FALSE),
      [COS] = make_taps (width, reach, carrier, FALSE),
      [SIN] = make_taps (width, reach, carrier, TRUE),
      [SLANT_COS] = make_taps (width, reach, carrier / G_SQRT2, FALSE),
      [SLANT_SIN] = make_taps (width, reach, carrier / G_SQRT2, TRUE),
    },
    .gain = exp (sigma * sigma / 2 * (1 / narrowing - 1)),
  };

  /* From the taps as cut and rounded, so that a flat picture gives exactly nothing. */
  scale.mean_leak = sum_taps (&scale.factors[COS]) / sum_taps (&scale.factors[ENVELOPE]);
  scale.slant_mean_leak =
      pow (sum_taps (&scale.factors[SLANT_COS]) / sum_taps (&scale.factors[ENVELOPE]), 2);
  return scale;
}

FiGaborBank *
fi_gabor_bank_new (gdouble sigma)
{
  g_return_val_if_fail (sigma >= 2 && sigma <= 2 * G_PI, NULL);

  FiGaborBank *self = g_new0 (FiGaborBank, 1);
  /* A narrow envelope has a wide band, which would alias at the third scale. */
  self->first_halved = sigma < 2.3 ? 3 : 2;
  self->blur = make_taps (BLUR_PIXELS, FINE_REACH, 0, FALSE);
  for (gint i = 0; i < FI_GABOR_SCALES; i++)
    self->scales[i] = make_scale (sigma, i, i >= self->first_halved ? BLUR_PIXELS : 0);
  return self;
}

void
fi_gabor_bank_free (FiGaborBank *self)
{
  g_free (self);
}

/* Spreads the greys over all the range that the filters allow. Returns one sample in grey levels.
 */
static gfloat
stretch (const guint8 *grey, gint16 *plane)
{
  guint8 darkest = 255, lightest = 0;

  for (gint i = 0; i < N_PIXELS; i++) {
    darkest = MIN (darkest, grey[i]);
    lightest = MAX (lightest, grey[i]);
  }

  gint16 middle = (darkest + lightest) / 2;
  gint16 gain = FI_SEPARABLE_MAX_SAMPLE / MAX (lightest - middle, 1);
  for (gint i = 0; i < N_PIXELS; i++)
    plane[i] = (grey[i] - middle) * gain;
  return darkest == lightest ? 0 : 1.0f / gain;
}

static inline gfloat
length (gfloat re, gfloat im)
{
  return sqrtf (re * re + im * im);
}

static void
combine (const Scale *scale, gint16 p[N_PRODUCTS][N_SAMPLES], gfloat unit, gfloat *restrict out)
{
  gfloat gain = scale->gain * unit, leak = scale->mean_leak, slant_leak = scale->slant_mean_leak;

  for (gint i = 0; i < N_SAMPLES; i++) {
    gfloat mean = p[MEAN][i], slant_re = p[COS_COS][i] - slant_leak * mean;
    gfloat sin_sin = p[SIN_SIN][i], cos_sin = p[COS_SIN][i], sin_cos = p[SIN_COS][i];

    out[i] = gain * length (p[ACROSS_RE][i] - leak * mean, p[ACROSS_IM][i]);
    out[i + N_SAMPLES] = gain * length (slant_re - sin_sin, cos_sin + sin_cos);
    out[i + 2 * N_SAMPLES] = gain * length (p[DOWN_RE][i] - leak * mean, p[DOWN_IM][i]);
    out[i + 3 * N_SAMPLES] = gain * length (slant_re + sin_sin, cos_sin - sin_cos);
  }
}

/* Filters a square @plane with the scales from @first up to @end. */
static void
apply_scales (const FiGaborBank *self, gint first, gint end, const gint16 *plane, gint side,
    gfloat unit, gfloat *magnitudes)
{
  FiPhases columns, rows;
  _Alignas(16) gint16 across[FI_GABOR_GRID * FI_GABOR_SIDE];
  _Alignas(16) gint16 filtered[N_PRODUCTS][N_SAMPLES];
  gint step = side / FI_GABOR_GRID;

  fi_phases_deal (&columns, plane, side, side, step, self->scales[end - 1].factors[0].n_pairs);
  for (gint s = first; s < end; s++) {
    const FiTaps *factors = self->scales[s].factors;

    for (gint x = 0; x < N_FACTORS; x++) {
      fi_phases_filter (&columns, &factors[x], across);
      fi_phases_deal (&rows, across, side, FI_GABOR_GRID, step, factors[x].n_pairs);
      for (gint i = 0; i < N_PRODUCTS; i++) {
        if (products[i][0] == x)
          fi_phases_filter (&rows, &factors[products[i][1]], filtered[i]);
      }
    }
    combine (&self->scales[s], filtered, unit, magnitudes + s * FI_GABOR_ORIENTATIONS * N_SAMPLES);
  }
}

static void
halve (const FiGaborBank *self, gint16 *plane)
{
  FiPhases phases;

  fi_phases_deal (&phases, plane, FI_GABOR_SIDE, FI_GABOR_SIDE, 2, self->blur.n_pairs);
  fi_phases_filter (&phases, &self->blur, plane);
  fi_phases_deal (&phases, plane, FI_GABOR_SIDE, FI_GABOR_SIDE / 2, 2, self->blur.n_pairs);
  fi_phases_filter (&phases, &self->blur, plane);
}

void
fi_gabor_bank_apply (const FiGaborBank *self, const guint8 *grey, gfloat *magnitudes)
{
  _Alignas(16) gint16 plane[N_PIXELS];
  gfloat unit = stretch (grey, plane);

  apply_scales (self, 0, self->first_halved, plane, FI_GABOR_SIDE, unit, magnitudes);
  halve (self, plane);
  apply_scales (
      self, self->first_halved, FI_GABOR_SCALES, plane, FI_GABOR_SIDE / 2, unit, magnitudes);
}
