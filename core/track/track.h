/* One face over time: where it is, and when it must be detected and sampled again. */
#pragma once

#include "report.h"
#include "track/frame.h"
#include "track/identity.h"
#include "track/patch.h"
#include "track/path.h"

G_BEGIN_DECLS

/* A face that is out of sight for longer has left. */
#define FI_MAX_ABSENCE FI_MILLISECONDS (1500)

typedef enum {
  FI_TRACK_TENTATIVE, /* Not reported: it may be no face, or that of a lost track. */
  FI_TRACK_CONFIRMED, /* A visit, whose face is in this frame. */
  FI_TRACK_LOST,      /* A visit, whose face may yet come back. */
} FiTrackState;

typedef struct _FiTrack {
  FiTrackState state;
  FiPath path;
  FiIdentityState identity;
  gint64 born_ns, detected_ns, sampled_ns;
  gint64 fitted_ns; /* When its face was last known to be that of the pool. */
  gfloat roll;      /* Of the latest sample. */

  FiPatch patch,
      fitted_patch;    /* From the frame before, and from the last sample that fitted as usual. */
  gfloat usual_change; /* Of the patch, from one frame to the next. */

  /* In the present frame. */
  FiDetection expected;
  gfloat breaking_change;
  gboolean unbroken;          /* Its picture runs on from the frame before. */
  gboolean altered;           /* Its picture is no longer like that of the fitted patch. */
  FiObservation *observation; /* Or NULL. */

  /* As it was last reported. */
  gchar *visit; /* NULL while it is tentative. */
  FiSighting sighting;
  guint64 stamp_ns;
  gboolean raised_stranger;
  guint64 candidate_id; /* For redaction, its id while it is not confirmed; or 0. */
} FiTrack;

/* Whether its latest sample fitted the pool. */
static inline gboolean
fi_track_fits (const FiTrack *self)
{
  return self->fitted_ns >= self->sampled_ns;
}

/* A tentative one, on an observation that has none. */
FiTrack *fi_track_new (FiObservation *observation, const FiFrameContext *context);
void fi_track_free (FiTrack *self);

/* Whether the picture of one of @tracks has run on to @rect. */
gboolean fi_tracks_follow (const GPtrArray *tracks, FiRect rect, gfloat least_overlap);

/* Begins a frame: finds where the track's picture has moved to. */
void fi_track_predict (FiTrack *self, const FiFrameContext *context);

/* If that failed, seeks the picture @near another place, as after a jolt of the camera. */
void fi_track_follow (FiTrack *self, const FiFrameContext *context, FiRect near);

gboolean fi_track_needs_detection (const FiTrack *self, const FiFrameContext *context);

/* Whether it may go on by its picture alone. */
gboolean fi_track_may_coast (const FiTrack *self, const FiFrameContext *context);

gboolean fi_track_needs_sample (const FiTrack *self, const FiFrameContext *context);

/* Samples each of @observations that has no sample, on the engine's threads. */
gboolean fi_observations_sample (
    const GPtrArray *observations, const FiFrameContext *context, GError **error);

/* Moves the track onto its observation, and takes in any sample of it. If that is of somebody else,
 * sets @is_own to FALSE and leaves the track as it was. */
gboolean fi_track_update (
    FiTrack *self, const FiFrameContext *context, gboolean *is_own, GError **error);

G_END_DECLS
