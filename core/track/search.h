/* Runs the detector on frames: everywhere, where the picture changed, or around one face. */
#pragma once

#include "track/changes.h"
#include "track/watch.h"

G_BEGIN_DECLS

/* The rounds made for newcomers when frames are not all searched whole. Starts as zeros. */
typedef struct {
  FiChanges changes;
  gint64 last_ns, last_whole_ns;
} FiPatrol;

/* Frees its memory, and has the next frame searched whole. */
void fi_patrol_clear (FiPatrol *self);

/* Returns an array of FiFind: the given boxes, or every face if this frame is to be searched whole.
 * Otherwise it is empty. It uses @lookout in place of the watch's. */
GArray *fi_search_frame (FiPatrol *patrol, const FiMoment *moment, FiLookout *lookout);

/* Makes a round of the places that changed, if one is due or @urgent. Returns an array of
 * FiDetection, which are only hints: one may be no face, be there twice, or be cut short. */
GArray *fi_search_changes (FiPatrol *patrol, const FiMoment *moment, gboolean urgent);

/* Corrects the guess at @face, if there is one there. The bar is lower than for a new face. */
gboolean fi_search_near (const FiMoment *moment, FiDetection *face);

G_END_DECLS
