/* Follows the faces of one stream, names them, and tells of their visits. */
#pragma once

#include "track/report.h"
#include "track/zones.h"

G_BEGIN_DECLS

/* How a frame is to be analysed. It owns nothing. */
typedef struct {
  FiLookout lookout;
  const FiZones *zones;
  gfloat min_face_size;
  gboolean every_frame, thorough;
} FiWatch;

typedef struct _FiTracker FiTracker;

FiTracker *fi_tracker_new (void);
void fi_tracker_free (FiTracker *self);

/* Adds the faces and events of @frame to @report, and returns its result. */
const FiResult *fi_tracker_update (
    FiTracker *self, const FiWatch *watch, const FiFrame *frame, FiReport *report, GError **error);

/* Says that the watch's gallery or rate is a new one, so that every face is judged again. */
void fi_tracker_reconsider (FiTracker *self);

/* Ends every track, adding the `left` events to @report. */
void fi_tracker_end (FiTracker *self, FiReport *report);

G_END_DECLS
