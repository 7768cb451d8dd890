/* Runs the detector on frames: everywhere, where the picture changed, or around one face. */
#pragma once

#include "track/changes.h"
#include "track/watch.h"

G_BEGIN_DECLS

/* Returns an array of FiFind: the given boxes, or in the modes that search each frame whole, what
 * that finds. Otherwise it is empty. */
GArray *fi_search_frame (const FiMoment *moment);

/* Seeks the one face that is @expected, more closely and with a lower bar. */
gboolean fi_search_around (const FiMoment *moment, FiRect expected, FiDetection *face);

/* The rounds made for newcomers when frames are not searched whole. Starts as zeros. */
typedef struct {
  FiChanges changes;
  gint64 last_ns, last_whole_ns;
} FiPatrol;

/* Frees its memory, and has the next round come at once and go everywhere. */
void fi_patrol_clear (FiPatrol *self);

/* Makes a round if one is due or @urgent. Returns an array of FiDetection, which are only hints: a
 * face may be there twice, or cut short. */
GArray *fi_patrol_search (FiPatrol *self, const FiMoment *moment, gboolean urgent);

G_END_DECLS
