/* One face over time: where it is, when it must be looked at again, and the events of its visit. */
#pragma once

#include "track/identification.h"
#include "track/patch.h"
#include "track/path.h"
#include "track/watch.h"

G_BEGIN_DECLS

/* How the picture at a track compares with the frames before. */
typedef enum {
  FI_TRAIL_COLD,   /* The face was missing already. */
  FI_TRAIL_BROKEN, /* Whatever is there now may be someone else. */
  FI_TRAIL_MOVING, /* The same face, which has turned or is partly covered. */
  FI_TRAIL_STEADY, /* The same picture, perhaps in another place. */
} FiTrail;

typedef struct {
  FiPath path;
  FiIdentification who;
  gchar *visit;        /* NULL until it has appeared. */
  FiSighting sighting; /* As last reported. Its look is not set. */
  guint64 stamp_ns;    /* Of that frame. */

  /* In the present frame, from fi_track_follow(). */
  FiTrail trail;
  FiRect expected;
  gfloat correlation;
  FiCloseup *closeup; /* From fi_track_take_closeup(), or NULL. */

  FiDetection fix; /* The detector's last word. */
  FiPatch patch;   /* From then or a little later. */
  gint64 fixed_ns, patch_ns;
  gint given;

  FiPatch looked_patch;
  gint64 born_ns, looked_ns;
  gboolean altered;  /* It is as unlike its last look as another face would be. */
  guint n_misses;    /* Analysed frames since it was last seen. */
  gint64 held_ns;    /* Since when a stray that may be this face has been held back; or 0. */
  gboolean replaced; /* Someone else has its place, and it is to end. */
} FiTrack;

FiTrack *fi_track_new (guint64 id, const FiMoment *moment, const FiFind *find);
void fi_track_free (FiTrack *self);

/* Sets the trail, and where the face is expected. */
void fi_track_follow (FiTrack *self, const FiMoment *moment);

/* Whether the trail needs no help from the detector. */
gboolean fi_track_is_settled (const FiTrack *self, const FiMoment *moment);

/* Puts the track on @find. */
void fi_track_fix (FiTrack *self, const FiMoment *moment, const FiFind *find);

/* Puts the track where it is expected, unless it has gone too long without a fix. */
gboolean fi_track_carry (FiTrack *self, const FiMoment *moment);

/* Whether one of those put it in this frame. */
gboolean fi_track_is_present (const FiTrack *self, const FiMoment *moment);

/* Whether its name is not in doubt, but its picture has altered since the last look. */
gboolean fi_track_is_restless (const FiTrack *self);

/* @n_restless tracks of this frame share the extra looks that one would get alone. */
gboolean fi_track_needs_look (const FiTrack *self, const FiMoment *moment, guint n_restless);

/* Cuts out and matches the face where it is expected. Several tracks may do this at once. */
void fi_track_take_closeup (FiTrack *self, const FiMoment *moment, FiLookout *lookout);

/* Takes in that closeup, if there is one. If it belies the track's name, takes the track out of
 * this frame again and returns FALSE. */
gboolean fi_track_check (FiTrack *self, const FiMoment *moment);

/* Takes in a @closeup that is of this track's face. */
void fi_track_look (FiTrack *self, const FiMoment *moment, FiCloseup *closeup);

/* Adds the face, and any events that are due, to the report. */
void fi_track_report (FiTrack *self, const FiMoment *moment);
void fi_track_report_left (FiTrack *self, FiReport *report);

G_END_DECLS
