#include "match/calibration.h"

#include <math.h>
#include <stdlib.h>

#define LAST (FI_CALIBRATION_KNOTS - 1)
#define MIN_PAIRS_PAST_KNOT 20
#define SLOPE_KNOTS 4

static int
falling (const void *a, const void *b)
{
  gfloat first = *(const gfloat *) a, second = *(const gfloat *) b;

  return (first < second) - (first > second);
}

void
fi_calibration_sort (gfloat *evidence, gsize n)
{
  qsort (evidence, n, sizeof *evidence, falling);
}

FiCalibration
fi_calibration_fit (gfloat *evidence, gsize n_pairs, guint n_people)
{
  FiCalibration self;
  gint measured = 1;

  fi_calibration_sort (evidence, n_pairs);

  /* Photos of the same two people tell little that is new, so count pairs of people. */
  gdouble n_independent = MIN ((gdouble) n_pairs, n_people * (n_people - 1.0) / 2);
  gfloat least_rise = MAX ((evidence[0] - evidence[n_pairs - 1]) * 1e-3f, 1e-4f);

  self.knots[0] = evidence[n_pairs - 1];
  for (; measured <= LAST; measured++) {
    gdouble share = pow (10, -measured * FI_CALIBRATION_STEP), count = share * n_independent;

    if (count < MIN_PAIRS_PAST_KNOT && measured > 2)
      break;
    /* Two standard errors of that count further out. */
    gsize rank = share / (1 + 2 / sqrt (MAX (count, 1))) * n_pairs;
    self.knots[measured] = MAX (evidence[rank], self.knots[measured - 1] + least_rise);
  }

  /* An exponential tail from there on, which is heavier than a Gaussian one. */
  gint span = MIN (SLOPE_KNOTS, measured - 2);
  gfloat rise = (self.knots[measured - 1] - self.knots[measured - 1 - span]) / span;
  for (gint i = measured; i <= LAST; i++)
    self.knots[i] = self.knots[i - 1] + rise;
  return self;
}

gboolean
fi_calibration_is_valid (const FiCalibration *self)
{
  for (gint i = 0; i <= LAST; i++) {
    if (!isfinite (self->knots[i]) || (i > 0 && self->knots[i] <= self->knots[i - 1]))
      return FALSE;
  }
  return TRUE;
}

gdouble
fi_calibration_score (const FiCalibration *self, gdouble evidence, guint n_templates)
{
  gint i = 0;

  if (!(evidence > self->knots[0]) || isinf (evidence))
    return 0;
  while (i < LAST - 1 && evidence > self->knots[i + 1])
    i++;

  gdouble steps = i + (evidence - self->knots[i]) / (self->knots[i + 1] - self->knots[i]);
  gdouble pair_score = steps * FI_CALIBRATION_STEP;

  /* Past this, one chance in each of n is n chances to a double's precision. */
  if (pair_score > 30)
    return pair_score - log10 (n_templates);
  return fabs (log10 (-expm1 (n_templates * log1p (-pow (10, -pair_score)))));
}
