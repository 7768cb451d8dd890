#include "track/strays.h"

#include <math.h>

/* How far a face may have gone, in its own widths. */
#define REACH 1.0f
#define REACH_A_SECOND 4.0f
#define MAX_GROWTH 2.0f
#define MAX_TRACKS_TRIED 4
#define SAME_PLACE_OVERLAP 0.2f

/* A name may not lapse within a track, nor be shown in doubt. So until a better look comes, such a
 * face is not reported at all, as if it had been found a little later. */
#define MAX_HOLD FI_MILLISECONDS (250)
/* But a likely face keeps its box for as long as a hand takes to flash past, except for redaction.
 */
#define MAX_GRACE FI_MILLISECONDS (70)

#define SURE_CONFIDENCE 0.7f
#define CERTAIN_CONFIDENCE 0.8f
#define SURE_PRESENCE 0.3f

typedef struct {
  const FiFind *find;
  FiCloseup *closeup; /* NULL if it is not to be matched. */
  gboolean settled;
} Stray;

/* How far @rect is from where @track could be; below 1 is within reach. */
static gfloat
remoteness (const FiTrack *track, FiRect rect, const FiMoment *moment)
{
  FiRect last = track->path.rect;
  FiPoint centre = fi_rect_centre (rect);
  gfloat seconds = fi_clock_since (moment->clock, track->path.seen_ns) / 1e9f;
  gfloat distance = MIN (fi_point_distance (centre, fi_rect_centre (last)),
      fi_point_distance (centre, fi_rect_centre (track->expected)));

  if (fi_track_is_present (track, moment) || track->replaced || rect.w > last.w * MAX_GROWTH ||
      last.w > rect.w * MAX_GROWTH)
    return INFINITY;
  return distance / (last.w * (REACH + REACH_A_SECOND * seconds));
}

/* The nearest missing track within reach that is further than @beyond, which it updates. */
static FiTrack *
next_nearest (GPtrArray *tracks, FiRect rect, const FiMoment *moment, gfloat *beyond)
{
  FiTrack *nearest = NULL;
  gfloat least = 1;

  for (guint i = 0; i < tracks->len; i++) {
    gfloat distance = remoteness (tracks->pdata[i], rect, moment);

    if (distance > *beyond && distance < least) {
      least = distance;
      nearest = tracks->pdata[i];
    }
  }
  *beyond = least;
  return nearest;
}

static FiLikeness
compare (const FiTrack *track, const Stray *stray, const FiMoment *moment)
{
  return stray->closeup
      ? fi_identification_compare (&track->who, stray->closeup, &moment->watch->lookout)
      : FI_LIKENESS_UNSURE;
}

static void
resume (FiTrack *track, Stray *stray, const FiMoment *moment)
{
  fi_track_fix (track, moment, stray->find);
  track->who.doubted_ns = track->held_ns = 0;
  if (stray->closeup)
    fi_track_look (track, moment, stray->closeup);
  stray->settled = TRUE;
}

static void
recognise (Stray *stray, GPtrArray *tracks, const FiMoment *moment)
{
  gfloat beyond = -1;

  for (gint i = 0; i < MAX_TRACKS_TRIED && !stray->settled; i++) {
    FiTrack *track = next_nearest (tracks, stray->find->face.rect, moment, &beyond);
    FiLikeness likeness = track ? compare (track, stray, moment) : FI_LIKENESS_OTHER;

    /* Where no name is at stake, less will do. */
    if (likeness == FI_LIKENESS_SAME ||
        (likeness == FI_LIKENESS_LIKELY && track->who.status != FI_STATUS_KNOWN))
      resume (track, stray, moment);
  }
}

/* The mesh doubts some masks, and the detector takes some patterns for faces, but seldom both. */
static gboolean
is_convincing (const Stray *stray)
{
  const FiCloseup *closeup = stray->closeup;
  gfloat needed = FI_DETECTOR_CONFIDENCE;

  if (closeup && closeup->portrait->presence < SURE_PRESENCE &&
      !(closeup->look && closeup->look->status == FI_STATUS_KNOWN))
    needed = closeup->quality.flaw == FI_FLAW_NO_FACE ? CERTAIN_CONFIDENCE : SURE_CONFIDENCE;
  return stray->find->face.confidence >= needed;
}

static gboolean
is_new_face (const Stray *stray, const FiMoment *moment)
{
  gfloat least_size = moment->watch->min_face_size * FI_DETECTOR_SIZE_TOLERANCE;

  return stray->find->given >= 0 ||
      (stray->find->face.rect.w >= least_size && is_convincing (stray));
}

/* Weighs a stray that was not recognised against the track that had its place. */
static void
contest (FiTrack *track, Stray *stray, const FiMoment *moment)
{
  const FiClock *clock = moment->clock;
  FiLikeness likeness = compare (track, stray, moment);

  if (likeness == FI_LIKENESS_LIKELY || likeness == FI_LIKENESS_UNSURE) {
    if (track->who.status != FI_STATUS_KNOWN) {
      resume (track, stray, moment);
      return;
    }
    if (track->held_ns == 0)
      track->held_ns = clock->now_ns;
    track->n_misses = 0;

    gint64 held_ns = fi_clock_since (clock, track->held_ns) + clock->step_ns;
    stray->settled = held_ns <= MAX_HOLD;
    if (likeness == FI_LIKENESS_LIKELY && held_ns <= MAX_GRACE && track->trail == FI_TRAIL_BROKEN &&
        !moment->watch->thorough)
      fi_path_extend (&track->path, stray->find->face.rect, clock->now_ns);
  }
  track->replaced = !stray->settled && is_new_face (stray, moment) &&
      (track->trail == FI_TRAIL_BROKEN || track->held_ns != 0);
}

static void
place (Stray *stray, GPtrArray *tracks, const FiMoment *moment, guint64 *last_id)
{
  FiRect rect = stray->find->face.rect;
  gfloat beyond = -1;
  FiTrack *track = next_nearest (tracks, rect, moment, &beyond);

  if (track &&
      MAX (fi_rect_overlap (rect, track->expected), fi_rect_overlap (rect, track->path.rect)) >
          SAME_PLACE_OVERLAP)
    contest (track, stray, moment);
  if (stray->settled || !is_new_face (stray, moment))
    return;

  track = fi_track_new (++*last_id, moment, stray->find);
  g_ptr_array_add (tracks, track);
  if (stray->closeup)
    fi_track_look (track, moment, stray->closeup);
}

typedef struct {
  Stray *strays;
  const FiImage *image;
} Sitting;

static void
take_closeup (guint index, FiLookout *lookout, gpointer data)
{
  const Sitting *sitting = data;
  Stray *stray = &sitting->strays[index];

  stray->closeup = fi_closeup_take (lookout, sitting->image, &stray->find->face, TRUE);
}

void
fi_strays_settle (
    const GArray *finds, GPtrArray *tracks, const FiMoment *moment, guint room, guint64 *last_id)
{
  g_autofree Stray *strays = g_new0 (Stray, finds->len);
  guint n_strays = 0;

  for (guint i = 0; i < finds->len; i++) {
    Stray stray = { .find = &g_array_index (finds, FiFind, i) };
    gfloat beyond = -1;

    if (is_new_face (&stray, moment) ||
        next_nearest (tracks, stray.find->face.rect, moment, &beyond))
      strays[n_strays++] = stray;
  }

  guint n_matched = MIN (n_strays, room);
  fi_lookout_share (
      &moment->watch->lookout, n_matched, take_closeup, &(Sitting){ strays, moment->image });

  /* Every stray has its chance to be recognised before any takes a track for being near it. */
  for (guint i = 0; i < n_matched; i++)
    recognise (&strays[i], tracks, moment);
  for (guint i = 0; i < n_strays; i++) {
    if (!strays[i].settled)
      place (&strays[i], tracks, moment, last_id);
    g_clear_pointer (&strays[i].closeup, fi_closeup_unref);
  }
}
