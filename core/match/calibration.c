#include "match/calibration.h"

#include <math.h>
#include <stdlib.h>

#define LAST (FI_CALIBRATION_QUANTILES - 1)
#define MIN_PAIRS_PAST_QUANTILE 20
/* Further out than this, people who recur under two names are most of the strangers. */
#define LEAST_MEASURED_SHARE 1.5e-4
#define SLOPE_QUANTILES 5

/* Relatives pass far more often than other strangers, and the gallery's size matters little. In
 * households of three or four, 16% of them reached a pair score of 2.9, and 1.1% one of 5 once each
 * face was taken relative to its like. They are taken to be one stranger in fourteen. */
#define RELATIVES_SCORE_AT_ZERO 0.34
#define RELATIVES_SLOPE 0.55

static int
falling (const void *a, const void *b)
{
  gfloat first = *(const gfloat *) a, second = *(const gfloat *) b;

  return (first < second) - (first > second);
}

gdouble
fi_normal_quantile (gdouble chance)
{
  gdouble z = 0;

  for (gint i = 0; i < 32; i++)
    z += ldexp (erfc (z / G_SQRT2) / 2 > chance ? 8 : -8, -i);
  return z;
}

static gdouble
get_share (gint quantile)
{
  return pow (10, -quantile * FI_CALIBRATION_STEP);
}

FiCalibration
fi_calibration_fit (gfloat *evidence, gsize n_pairs, guint n_people)
{
  FiCalibration self;
  gint measured = 1;

  qsort (evidence, n_pairs, sizeof *evidence, falling);

  /* Photos of the same two people tell little that is new, so count pairs of people. */
  gdouble n_independent = MIN ((gdouble) n_pairs, n_people * (n_people - 1.0) / 2);
  gfloat least_rise = MAX ((evidence[0] - evidence[n_pairs - 1]) * 1e-3f, 1e-4f);

  self.quantiles[0] = evidence[n_pairs - 1];
  for (; measured <= LAST; measured++) {
    gdouble share = get_share (measured), count = share * n_independent;

    if ((count < MIN_PAIRS_PAST_QUANTILE || share < LEAST_MEASURED_SHARE) && measured > 2)
      break;
    /* Two standard errors of that count further out. */
    gsize rank = share / (1 + 2 / sqrt (MAX (count, 1))) * n_pairs;
    self.quantiles[measured] = MAX (evidence[rank], self.quantiles[measured - 1] + least_rise);
  }

  /* From there on, the tail of the normal distribution that passes through the last of those. */
  gint last = measured - 1, first = MAX (last - SLOPE_QUANTILES, 1);
  gdouble last_z = fi_normal_quantile (get_share (last));
  gdouble deviation = (self.quantiles[last] - self.quantiles[first]) /
      (last_z - fi_normal_quantile (get_share (first)));
  for (gint i = measured; i <= LAST; i++)
    self.quantiles[i] =
        MAX (self.quantiles[last] + deviation * (fi_normal_quantile (get_share (i)) - last_z),
            self.quantiles[i - 1] + least_rise);
  return self;
}

gboolean
fi_calibration_is_valid (const FiCalibration *self)
{
  for (gint i = 0; i <= LAST; i++) {
    if (!isfinite (self->quantiles[i]) || (i > 0 && self->quantiles[i] <= self->quantiles[i - 1]))
      return FALSE;
  }
  return TRUE;
}

gdouble
fi_calibration_pair_score (const FiCalibration *self, gdouble evidence)
{
  gint i = 0;

  if (!(evidence > self->quantiles[0]) || isinf (evidence))
    return 0;
  while (i < LAST - 1 && evidence > self->quantiles[i + 1])
    i++;

  gdouble steps =
      i + (evidence - self->quantiles[i]) / (self->quantiles[i + 1] - self->quantiles[i]);
  return steps * FI_CALIBRATION_STEP;
}

gdouble
fi_calibration_gallery_score (gdouble pair_score, gdouble n_templates)
{
  gdouble relatives = RELATIVES_SCORE_AT_ZERO + RELATIVES_SLOPE * pair_score;
  gdouble others = -log10 (-expm1 (n_templates * log1p (-pow (10, -pair_score))));

  return fmax (fmin (relatives, others), 0);
}

gdouble
fi_calibration_needed_pair_score (gdouble false_alarm_rate, gdouble n_templates)
{
  gdouble relatives = (-log10 (false_alarm_rate) - RELATIVES_SCORE_AT_ZERO) / RELATIVES_SLOPE;
  gdouble others = -log10 (-expm1 (log1p (-false_alarm_rate) / n_templates));

  return fmax (relatives, others);
}
