/* Tells which parts of one face are covered, without comparing it with anyone. */
#pragma once

#include "match/parts/appearance.h"

G_BEGIN_DECLS

/* Sets the FI_COVER_INPUTS figures that the net reads. They are relative to the face itself, so
 * that the colour of the skin and of the light matter little. */
void fi_cover_describe (const FiPartsModel *model, const FiAppearance *face, gfloat *inputs);

/* From inputs that have been brought to mean 0 and variance 1, sets the hidden layer's outputs and
 * each part's log odds of being covered. */
void fi_cover_run (const FiCoverNet *net, const gfloat *inputs, gfloat *hidden, gfloat *odds);

/* Sets how much each part may count, from 0 to 1, and returns the regions that are hidden. */
FiCover fi_cover_judge (const FiPartsModel *model, const FiAppearance *face, gfloat *visible);

G_END_DECLS
