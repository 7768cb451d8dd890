/* The second step: decides which track each observation continues. */
#pragma once

#include "track/track.h"

G_BEGIN_DECLS

/* Sets the track of each of @observations that has one among @tracks, and samples those that are in
 * doubt. */
gboolean fi_associate (
    GArray *observations, const GPtrArray *tracks, const FiFrameContext *context, GError **error);

G_END_DECLS
