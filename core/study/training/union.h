/* Fits the model of `union`. */
#pragma once

#include "match/papers/union.h"

G_BEGIN_DECLS

/* Each array is of FiEntry, from one source. The engine's parts.model tells what faces wear. Fails
 * with FI_ERROR_MODEL. */
gboolean fi_fit_union (FiEngine *engine, const GPtrArray *studio_photos,
    const GPtrArray *other_photos, FiPrior *prior, GError **error);

G_END_DECLS
