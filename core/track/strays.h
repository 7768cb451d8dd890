/* Decides whose the faces are that no track ran on to: a track's that was broken off, or new. */
#pragma once

#include "track/track.h"

G_BEGIN_DECLS

/* Puts a track of @tracks on each FiFind of @finds that is a face, adding tracks with ids from the
 * counter at @last_id. Only the first @room strays are matched. One that may or may not be a named
 * track's is held back, with no track, for a few frames. */
void fi_strays_settle (
    const GArray *finds, GPtrArray *tracks, const FiMoment *moment, guint room, guint64 *last_id);

G_END_DECLS
