/* Corrects evidence by what the gallery itself shows of strangers. */
#pragma once

#include "match/matcher.h"

G_BEGIN_DECLS

/* Everyone in a gallery but the best match is a stranger to the face in question. Takes their mean
 * off @evidence, and narrows it if they spread more than they should, so that a small gallery is
 * judged by the calibration and a large one by its own kind of pictures.
 *
 * @evidence is for each of @templates, and is about a standard normal between strangers. Only
 * every @step th is taken as a sample. */
void fi_adapt_to_gallery (const FiTemplates *templates, guint step, gfloat *evidence);

/* The share of their mean that is taken off, for so many strangers. */
gdouble fi_adaptation_trust (gdouble n_strangers);

G_END_DECLS
