/* Turns a matcher's evidence into a score that means the same for every matcher and gallery. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define FI_CALIBRATION_KNOTS 32
#define FI_CALIBRATION_STEP 0.25

/* Plain numbers, which may be stored as they are. One pair of strangers in 10^(i * STEP) gives
 * more evidence than knots[i]. The knots rise, and the line goes on straight past the last. */
typedef struct {
  gfloat knots[FI_CALIBRATION_KNOTS];
} FiCalibration;

/* The highest first. */
void fi_calibration_sort (gfloat *evidence, gsize n);

/* Fits to the @evidence of pairs of different people, which it sorts. The fewer the @n_people that
 * they came from, the further it errs toward low scores. Needs two pairs or more. */
FiCalibration fi_calibration_fit (gfloat *evidence, gsize n_pairs, guint n_people);

/* Whether the knots are finite and rise; for knots read from a file. */
gboolean fi_calibration_is_valid (const FiCalibration *self);

/* -log10 of the share of strangers who give as much @evidence against any of @n_templates. */
gdouble fi_calibration_score (const FiCalibration *self, gdouble evidence, guint n_templates);

G_END_DECLS
