/* One calibration that holds for several kinds of stranger. */
#pragma once

#include "match/calibration.h"

G_BEGIN_DECLS

/* Raises each knot of @envelope, which starts as zeros, to the one that @evidence gives if that is
 * higher. @evidence holds a float for each pair of strangers, as fi_calibration_fit() takes them;
 * fewer than two change nothing. */
void fi_strangers_raise_envelope (FiCalibration *envelope, GArray *evidence, guint n_people);

G_END_DECLS
