#include "track/clock.h"

#define USUAL_STEP FI_MILLISECONDS (40)
/* A network camera's timestamps may fall back a little as its clock is corrected. */
#define MAX_JITTER FI_MILLISECONDS (100)
#define MAX_STEP FI_MILLISECONDS (5000)

#define LEAST_REST FI_MILLISECONDS (200)
#define MOST_REST FI_MILLISECONDS (2000)

gboolean
fi_clock_advance (FiClock *self, guint64 stamp_ns)
{
  gboolean stamped = stamp_ns != FI_TIME_NONE && self->stamp_ns != FI_TIME_NONE;
  gint64 step_ns = stamped ? (gint64) (stamp_ns - self->stamp_ns) : 0;
  gboolean jumped = step_ns < -MAX_JITTER || step_ns > MAX_STEP;

  /* Timestamps that are missing, stuck or all but stuck say nothing of how much has happened. */
  self->step_ns = jumped || step_ns < FI_MILLISECONDS (1) / 10 ? USUAL_STEP : step_ns;
  self->now_ns += self->step_ns;
  if (stamp_ns != FI_TIME_NONE)
    self->stamp_ns = stamp_ns;
  return !jumped;
}

gboolean
fi_clock_allows_work (FiClock *self, gboolean late)
{
  if (!late)
    self->on_time_ns = self->now_ns;

  /* If the caller does not catch up, even this much work is too much, so the rests grow. */
  gint64 rest_ns = CLAMP (fi_clock_since (self, self->on_time_ns) / 8, LEAST_REST, MOST_REST);
  if (late && fi_clock_since (self, self->worked_ns) < rest_ns)
    return FALSE;
  self->worked_ns = self->now_ns;
  return TRUE;
}
