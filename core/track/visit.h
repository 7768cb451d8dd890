/* The last step: tells of a track's face, and of the events of its visit. */
#pragma once

#include "track/track.h"

G_BEGIN_DECLS

/* Names those of the confirmed @tracks that have earned it, one name to one face. Returns a track
 * whose name has gone to a face that is far more like that person, and which must end; or NULL. */
FiTrack *fi_visits_name (const GPtrArray *tracks);

/* Adds the face of a confirmed track to @report, with the events that are due. */
void fi_visit_report (FiTrack *track, const FiFrameContext *context, FiReport *report);

/* For redaction: adds the face of a track that is observed but not confirmed, as `uncertain`. */
void fi_visit_report_candidate (
    const FiTrack *track, const FiFrameContext *context, FiReport *report);

/* Adds `left`, unless the track never was a visit. */
void fi_visit_end (FiTrack *track, FiReport *report);

G_END_DECLS
