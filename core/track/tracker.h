/* Follows the faces of one stream, names them, and tells of their visits. */
#pragma once

#include "track/watch.h"

G_BEGIN_DECLS

typedef struct _FiTracker FiTracker;

/* @watch outlives the tracker, and may change between calls. */
FiTracker *fi_tracker_new (FiWatch *watch);
void fi_tracker_free (FiTracker *self);

/* Adds the faces and events of @frame to the watch's report. Returns FALSE if it was passed over
 * for being late. */
gboolean fi_tracker_update (FiTracker *self, const FiFrame *frame);

/* Says that the gallery or the rate is a new one, so that every track is judged again. */
void fi_tracker_reconsider (FiTracker *self);

/* Ends every track, adding the `left` events to the report. */
void fi_tracker_end (FiTracker *self);

G_END_DECLS
