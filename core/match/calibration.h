/* Turns a matcher's evidence into a score that means the same for every matcher and gallery. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define FI_CALIBRATION_QUANTILES 32
#define FI_CALIBRATION_STEP 0.25

/* Plain numbers, which may be stored as they are. One pair of strangers in 10^(i * STEP) gives
 * more evidence than quantiles[i]. The quantiles rise, and the line goes on straight past the last.
 */
typedef struct {
  gfloat quantiles[FI_CALIBRATION_QUANTILES];
} FiCalibration;

/* Fits to the @evidence of pairs of different people, which it sorts. The fewer the @n_people that
 * they came from, the further it errs toward low scores. Needs two pairs or more. */
FiCalibration fi_calibration_fit (gfloat *evidence, gsize n_pairs, guint n_people);

/* Whether the quantiles are finite and rise; for quantiles read from a file. */
gboolean fi_calibration_is_valid (const FiCalibration *self);

/* -log10 of the share of strangers who give as much @evidence against one template. */
gdouble fi_calibration_pair_score (const FiCalibration *self, gdouble evidence);

/* -log10 of the share of strangers who reach @pair_score against any of @n_templates, or of the
 * share who are relatives and reach it, if that is greater. */
gdouble fi_calibration_gallery_score (gdouble pair_score, gdouble n_templates);

/* Its inverse: the pair score that this share of strangers reach against @n_templates. */
gdouble fi_calibration_needed_pair_score (gdouble false_alarm_rate, gdouble n_templates);

/* The value that a standard normal passes with this @chance. */
gdouble fi_normal_quantile (gdouble chance);

G_END_DECLS
