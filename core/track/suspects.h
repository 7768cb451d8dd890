/* For redaction: what in a frame is reason to cover it. */
#pragma once

#include "track/watch.h"

G_BEGIN_DECLS

typedef struct {
  FiFind find;
  gboolean faint; /* It only keeps up a cover that is there already. */
} FiSuspect;

/* Returns an array of FiSuspect: @finds, the FiFind of a whole frame, and any faces that the
 * frame's sides cut in half. */
GArray *fi_suspects_list (const FiMoment *moment, const GArray *finds);

G_END_DECLS
