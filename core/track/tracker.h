/* Follows the faces of one stream, names them, and tells of their visits. */
#pragma once

#include "report.h"
#include "track/frame.h"

G_BEGIN_DECLS

typedef struct _FiTracker FiTracker;

/* It adds its faces and events to @report, which outlives it. */
FiTracker *fi_tracker_new (FiReport *report);
void fi_tracker_free (FiTracker *self);

/* Takes the next frame, and fills in the rest of @context. */
gboolean fi_tracker_update (FiTracker *self, FiFrameContext *context, GError **error);

/* Says that the gallery or the settings have changed: the next frame is searched whole, and every
 * track is judged again. */
void fi_tracker_reconsider (FiTracker *self);

/* Ends every track. */
void fi_tracker_end (FiTracker *self);

G_END_DECLS
