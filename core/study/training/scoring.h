/* Fits all that turns two faces into a score. Each array is of FiExample, with templates. */
#pragma once

#include "study/training/examples.h"

G_BEGIN_DECLS

/* Also gives the examples their kinds and their templates' embeddings, and marks the look-alikes.
 * They need the embeddings of @recogniser. */
FiFusedModel *fi_fit_fused (
    const FiPartsModel *parts, const FiRecogniser *recogniser, const GPtrArray *examples);

/* These come after that, and set the scoring of `parts`, and the measure of quality. */
void fi_fit_parts_scoring (FiPartsModel *parts, const GPtrArray *examples);
void fi_fit_quality (FiPartsModel *parts, const FiFusedModel *fused, const GPtrArray *examples);

G_END_DECLS
