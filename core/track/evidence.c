/* Page's cumulative sum, against a bar that rises with the number of looks.
 *
 * Looks at one stranger lie between two extremes. If they are all alike, only a stranger who scores
 * above the allowance is ever named. If they are independent, look k passes alone with a chance of
 * half the rate over k squared, and those add up to less than the rate. Yet the bar rises so slowly
 * that a few clear looks pass it after any length of stay. */
#include "track/evidence.h"

#include <math.h>

#define ALLOWANCE 0.25 /* Above the score that a photo needs. */
#define FIRST_BAR 0.05

gboolean
fi_evidence_add (FiEvidence *self, guint person, gdouble score, gdouble false_alarm_rate)
{
  gdouble before = person == self->suspect ? self->weight : 0;

  self->n_looks++;
  self->suspect = person;
  self->weight = fmax (before + score + log10 (false_alarm_rate) - ALLOWANCE, 0);
  return self->weight >= FIRST_BAR + 2 * log10 (self->n_looks);
}
