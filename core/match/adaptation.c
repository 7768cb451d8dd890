#include "match/adaptation.h"

#include <math.h>

/* The calibration counts for as much as this many people of the gallery. */
#define MEAN_PRIOR_PEOPLE 4.0
#define SPREAD_PRIOR_PEOPLE 24.0

/* More evidence than this is of a twin, or of one person under two names, and shows nothing of what
 * strangers score. */
#define MAX_STRANGER 4.5f

gdouble
fi_adaptation_trust (gdouble n_strangers)
{
  return n_strangers / (n_strangers + MEAN_PRIOR_PEOPLE);
}

void
fi_adapt_to_gallery (const FiTemplates *templates, guint step, gfloat *evidence)
{
  gdouble sum = 0, squares = 0;
  guint best = 0, n = 0;

  for (guint i = 0; i < templates->n_templates; i++) {
    if (evidence[i] > evidence[best])
      best = i;
  }
  for (guint i = 0; i < templates->n_templates; i += step) {
    if (templates->people[i] != templates->people[best] && fabsf (evidence[i]) < MAX_STRANGER) {
      sum += evidence[i];
      squares += evidence[i] * evidence[i];
      n++;
    }
  }
  if (n == 0)
    return;

  gdouble n_people = MIN (n, templates->n_people - 1), mean = sum / n;
  gdouble trust = fi_adaptation_trust (n_people), level = trust * mean;
  gdouble misfit = squares / n - 2 * level * mean + level * level;
  gdouble variance = (n_people * misfit + SPREAD_PRIOR_PEOPLE) / (n_people + SPREAD_PRIOR_PEOPLE);
  /* A narrow middle says little of the far tail, so evidence is never stretched. The error of the
   * level adds to the spread. */
  gfloat gain = 1 / sqrt (MAX (variance, 1) + trust * trust / n_people);

  for (guint i = 0; i < templates->n_templates; i++)
    evidence[i] = (evidence[i] - level) * gain;
}
