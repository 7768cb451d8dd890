/* The first step: decides where to search in a frame, and runs the detector there. */
#pragma once

#include "redact/search.h"
#include "track/changes.h"
#include "track/track.h"

G_BEGIN_DECLS

/* Starts as zeros. */
typedef struct {
  FiChanges changes;
  gint64 searched_ns, searched_whole_ns;
  FiThoroughSearch thorough;

  /* The camera may be on its side or upside down, which only a face can show. */
  gboolean is_upright;
  guint quarter_turns; /* Clockwise, of the last face that appeared before one was upright. */
  gint64 turned_ns, turning_spacing_ns; /* Of the searches that try every way up until then. */
} FiSchedule;

/* Whether a face at @rect is in the picture and in the zones, and is not too small to follow. */
gboolean fi_frame_counts (const FiFrameContext *context, FiRect rect);

/* Frees its memory, and has the next frame searched whole. */
void fi_schedule_reset (FiSchedule *self);

/* Returns an array of FiObservation, with each face once. The @tracks have made their predictions.
 */
GArray *fi_schedule_observe (
    FiSchedule *self, const GPtrArray *tracks, const FiFrameContext *context, GError **error);

G_END_DECLS
