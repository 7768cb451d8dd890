/* For redaction: a box for everything that is or lately was like a face. */
#pragma once

#include "track/track.h"

G_BEGIN_DECLS

/* Adds an `uncertain` face to @report for a @track that is tentative or lost. It takes its id from
 * the counter at @last_id. */
void fi_cover_report (
    FiTrack *track, const FiFrameContext *context, guint64 *last_id, FiReport *report);

G_END_DECLS
