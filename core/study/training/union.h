/* Fits the model of `union`. */
#pragma once

#include "match/papers/union.h"

G_BEGIN_DECLS

/* Each array is of FiEntry, from one source. */
FiUnionModel *fi_fit_union (
    FiEngine *engine, const GPtrArray *studio_photos, const GPtrArray *other_photos);

G_END_DECLS
