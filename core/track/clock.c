#include "track/clock.h"

#define USUAL_STEP FI_MILLISECONDS (40) /* Between frames that have no timestamps. */
#define MAX_STEP FI_MILLISECONDS (5000) /* A longer one is a jump to another scene. */
/* A stream may play backwards, and a camera's clock may be corrected: a longer step back is a seek.
 */
#define MAX_STEP_BACK (MAX_STEP / 10)

gboolean
fi_clock_advance (FiClock *self, guint64 stamp_ns)
{
  gboolean stamped = stamp_ns != FI_TIME_NONE && self->stamp_ns != FI_TIME_NONE;
  gint64 step_ns = stamped ? (gint64) (stamp_ns - self->stamp_ns) : 0;
  gboolean jumped = step_ns < -MAX_STEP_BACK || step_ns > MAX_STEP;

  /* Timestamps that are missing, stuck or all but stuck say nothing of how much has happened. */
  self->step_ns = jumped || ABS (step_ns) < FI_MILLISECONDS (1) / 10 ? USUAL_STEP : ABS (step_ns);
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
  gint64 rest_ns =
      CLAMP (fi_clock_since (self, self->on_time_ns) / 8, FI_REACTION_TIME, 10 * FI_REACTION_TIME);
  if (late && fi_clock_since (self, self->worked_ns) < rest_ns)
    return FALSE;
  self->worked_ns = self->now_ns;
  return TRUE;
}
