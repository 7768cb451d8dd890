#include "match/adaptation.h"

#include <math.h>

/* More evidence than this is of a twin, or of one person under two names, and shows nothing of what
 * strangers score. */
#define MAX_STRANGER 4.5f

gdouble
fi_adaptation_trust (const FiAdaptation *self, gdouble n_strangers)
{
  return n_strangers / (n_strangers + self->mean_people);
}

void
fi_adapt_to_gallery (
    const FiAdaptation *self, const FiTemplates *templates, guint step, gfloat *evidence)
{
  gdouble sum = 0, squares = 0;
  guint best = 0, n = 0;

  for (guint i = 0; i < templates->n_templates; i++) {
    if (evidence[i] > evidence[best])
      best = i;
  }
  for (guint i = 0; i < templates->n_templates; i += step) {
    if (templates->people[i] != templates->people[best] && isfinite (evidence[i]) &&
        evidence[i] < MAX_STRANGER) {
      sum += evidence[i];
      squares += evidence[i] * evidence[i];
      n++;
    }
  }
  if (n == 0)
    return;

  gdouble n_people = MIN (n, templates->n_people - 1), mean = sum / n;
  gdouble trust = fi_adaptation_trust (self, n_people), level = trust * mean;
  gdouble misfit = squares / n - 2 * level * mean + level * level;
  gdouble variance = (n_people * misfit + self->spread_people) / (n_people + self->spread_people);
  /* The error of the level adds to the spread. */
  gfloat gain = 1 / sqrt (MAX (variance, self->least_variance) + trust * trust / n_people);

  for (guint i = 0; i < templates->n_templates; i++)
    evidence[i] = (evidence[i] - level) * gain;
}
