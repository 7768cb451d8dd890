/* Corrects evidence by what the gallery itself shows of strangers. */
#pragma once

#include "match/matcher.h"

G_BEGIN_DECLS

/* How far a matcher's calibration is believed against a gallery. */
typedef struct {
  gdouble mean_people, spread_people; /* It counts for as much as this many people. */
  gdouble least_variance;             /* Below 1, a narrow spread stretches the evidence. */
} FiAdaptation;

/* Everyone in a gallery but the best match is a stranger to the face in question. Takes their mean
 * off @evidence, and scales it by their spread, so that a small gallery is judged by the
 * calibration and a large one by its own kind of pictures.
 *
 * @evidence is for each of @templates, and is about a standard normal between strangers. Only
 * every @step th is taken as a sample. */
void fi_adapt_to_gallery (
    const FiAdaptation *self, const FiTemplates *templates, guint step, gfloat *evidence);

/* The share of their mean that is taken off, for so many strangers. */
gdouble fi_adaptation_trust (const FiAdaptation *self, gdouble n_strangers);

G_END_DECLS
