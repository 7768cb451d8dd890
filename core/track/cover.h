/* For redaction: reports everything that is or lately was like a face, and that no track has. */
#pragma once

#include "track/watch.h"

G_BEGIN_DECLS

typedef struct _FiCovers FiCovers;

/* Takes the ids that it reports from the counter at @last_id. */
FiCovers *fi_covers_new (guint64 *last_id);
void fi_covers_free (FiCovers *self);

void fi_covers_clear (FiCovers *self);
void fi_covers_rescale (FiCovers *self, FiRect from, FiRect to);

/* Follows @finds, the FiFind of a whole frame, and adds to the report those that are not among the
 * FiRect that have been @reported. */
void fi_covers_update (
    FiCovers *self, const FiMoment *moment, const GArray *finds, const GArray *reported);

G_END_DECLS
