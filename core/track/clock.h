/* A stream's own time, which only ever goes forward, whatever its timestamps do. */
#pragma once

#include "faceident/analyzer.h"

G_BEGIN_DECLS

#define FI_MILLISECONDS(n) ((gint64) (n) *1000000)

/* The longest that the tracker takes to notice a newcomer or the end of a dissolve, and that it
 * waits for a better sample or lets late frames go by. Work goes with its inverse. */
#define FI_REACTION_TIME FI_MILLISECONDS (210)
/* People change course, so that nothing can be foreseen further ahead. */
#define FI_MAX_FORESIGHT FI_MILLISECONDS (500)

typedef struct {
  gint64 now_ns;
  gint64 step_ns;   /* Since the frame before; above 0. */
  guint64 stamp_ns; /* The last timestamp that there was. */

  gint64 worked_ns;  /* When a frame was last analysed, */
  gint64 on_time_ns; /* and when one last came in time. */
} FiClock;

/* It starts late, so that a time of 0 is long ago. */
#define FI_CLOCK_INIT \
  { \
    .now_ns = FI_MILLISECONDS (3600000), .step_ns = FI_MILLISECONDS (40), \
    .stamp_ns = FI_TIME_NONE, .on_time_ns = FI_MILLISECONDS (3600000) \
  }

/* Moves on to a frame stamped @stamp_ns, which may be FI_TIME_NONE. Returns FALSE if that is a
 * jump, so that the frame has nothing to do with the one before. */
gboolean fi_clock_advance (FiClock *self, guint64 stamp_ns);

/* Whether to analyse the present frame. Now and then the answer is yes even if it is @late. */
gboolean fi_clock_allows_work (FiClock *self, gboolean late);

static inline gint64
fi_clock_since (const FiClock *self, gint64 then_ns)
{
  return self->now_ns - then_ns;
}

G_END_DECLS
