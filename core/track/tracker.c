/* A track keeps its face for as long as the picture of it runs on unbroken from frame to frame.
 * Every other face is a stray, which must be recognised to take up a track, or else starts one. */
#include "track/tracker.h"

#include "track/cover.h"
#include "track/search.h"
#include "track/strays.h"

#define MAX_ABSENCE FI_MILLISECONDS (1500)
#define MAX_MISSES_SOUGHT 6 /* Then a missing face is left to the patrol. */

#define OWN_FACE_OVERLAP 0.5f
#define SAME_FACE_OVERLAP 0.35f
#define CROWDED_OVERLAP 0.1f
/* Of the least size. It is below the detector's own, so that a face at the limit does not flicker.
 */
#define KEPT_SIZE (0.85f * FI_DETECTOR_SIZE_TOLERANCE)

struct _FiTracker {
  FiWatch *watch;
  FiClock clock;
  FiRect view;
  GPtrArray *tracks; /* The oldest first. */
  guint64 last_id;
  gboolean outdated;
  FiPatrol patrol;
  FiCovers *covers;
};

/* The faces of one frame, as they are shared out. */
typedef struct {
  const FiMoment *moment;
  GArray *strays; /* Of FiFind. */
  GArray *taken;  /* Of FiRect. */
} Faces;

FiTracker *
fi_tracker_new (FiWatch *watch)
{
  FiTracker *self = g_new0 (FiTracker, 1);

  self->watch = watch;
  self->clock = (FiClock) FI_CLOCK_INIT;
  self->tracks = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_track_free);
  self->covers = fi_covers_new (&self->last_id);
  return self;
}

void
fi_tracker_free (FiTracker *self)
{
  fi_covers_free (self->covers);
  fi_patrol_clear (&self->patrol);
  g_ptr_array_unref (self->tracks);
  g_free (self);
}

static void
end_track (FiTracker *self, guint index)
{
  fi_track_report_left (self->tracks->pdata[index], self->watch->report);
  g_ptr_array_remove_index (self->tracks, index);
}

void
fi_tracker_end (FiTracker *self)
{
  while (self->tracks->len > 0)
    end_track (self, 0);
  fi_covers_clear (self->covers);
  fi_patrol_clear (&self->patrol);
  self->clock = (FiClock) FI_CLOCK_INIT;
}

void
fi_tracker_reconsider (FiTracker *self)
{
  self->outdated = TRUE;
}

static void
reconsider_tracks (FiTracker *self)
{
  for (guint i = self->tracks->len; i-- > 0;) {
    FiTrack *track = self->tracks->pdata[i];

    if (!fi_identification_reconsider (&track->who, &self->watch->lookout)) {
      end_track (self, i);
      fi_patrol_clear (&self->patrol);
    } else if (track->who.status != FI_STATUS_KNOWN) {
      track->looked_ns = 0;
    }
  }
  self->outdated = FALSE;
}

static void
adopt_view (FiTracker *self, FiRect view)
{
  if (view.w == self->view.w && view.h == self->view.h)
    return;
  for (guint i = 0; i < self->tracks->len; i++)
    fi_path_rescale (&((FiTrack *) self->tracks->pdata[i])->path, self->view, view);
  fi_covers_rescale (self->covers, self->view, view);
  fi_patrol_clear (&self->patrol);
  self->view = view;
}

/* Whether a face at @rect is in the picture, in the zones and large enough. */
static gboolean
counts (const FiMoment *moment, FiRect rect)
{
  const FiWatch *watch = moment->watch;
  FiBox box = fi_view_rect_to_box (moment->image, rect);

  return box.w > 0 && box.h > 0 &&
      fi_zones_contain (watch->zones, moment->view, fi_rect_centre (rect)) &&
      (moment->frame->has_boxes || rect.w >= watch->min_face_size * KEPT_SIZE);
}

static gboolean
is_taken (const Faces *faces, FiRect rect)
{
  for (guint i = 0; i < faces->taken->len; i++) {
    if (fi_rect_overlap (rect, g_array_index (faces->taken, FiRect, i)) > SAME_FACE_OVERLAP)
      return TRUE;
  }
  return FALSE;
}

/* The stray that overlaps @rect most, and by more than @least_overlap; or -1. */
static gint
find_stray (const Faces *faces, FiRect rect, gfloat least_overlap)
{
  gint best = -1;

  for (guint i = 0; i < faces->strays->len; i++) {
    gfloat overlap = fi_rect_overlap (rect, g_array_index (faces->strays, FiFind, i).face.rect);

    if (overlap > least_overlap) {
      least_overlap = overlap;
      best = i;
    }
  }
  return best;
}

static gboolean
is_found (const Faces *faces, FiRect rect)
{
  return is_taken (faces, rect) || find_stray (faces, rect, SAME_FACE_OVERLAP) >= 0;
}

/* Adds the face at @guess to the strays, if it is there and has not been found yet. */
static void
seek (Faces *faces, FiDetection guess)
{
  const FiMoment *moment = faces->moment;
  FiFind find = { guess, -1 };

  if (moment->hurried || moment->frame->has_boxes || is_found (faces, guess.rect))
    return;
  if (fi_search_near (moment, &find.face) && counts (moment, find.face.rect) &&
      !is_found (faces, find.face.rect))
    g_array_append_val (faces->strays, find);
}

/* Gives a track whose trail is unbroken its own face. */
static void
continue_track (Faces *faces, FiTrack *track)
{
  const FiMoment *moment = faces->moment;

  if (!fi_track_is_settled (track, moment))
    seek (faces, (FiDetection){ track->expected, track->fix.roll, 0 });

  gint own = find_stray (faces, track->expected, OWN_FACE_OVERLAP);
  if (own >= 0) {
    fi_track_fix (track, moment, &g_array_index (faces->strays, FiFind, own));
    g_array_remove_index (faces->strays, own);
  } else if (moment->frame->has_boxes || is_found (faces, track->expected) ||
      !counts (moment, track->expected) || !fi_track_carry (track, moment)) {
    track->trail = FI_TRAIL_BROKEN;
    return;
  }
  g_array_append_val (faces->taken, track->path.rect);
}

static gboolean
is_crowded (const FiTracker *self, const FiTrack *track)
{
  for (guint i = 0; i < self->tracks->len; i++) {
    const FiTrack *other = self->tracks->pdata[i];

    if (other != track && other->trail != FI_TRAIL_COLD &&
        fi_rect_overlap (track->expected, other->expected) > CROWDED_OVERLAP)
      return TRUE;
  }
  return FALSE;
}

static gint
by_falling_correlation (gconstpointer a, gconstpointer b)
{
  gfloat first = (*(FiTrack *const *) a)->correlation,
         second = (*(FiTrack *const *) b)->correlation;

  return (first < second) - (first > second);
}

/* What can go on at once: the search of the frame, and the looks that are due. */
typedef struct {
  FiPatrol *patrol;
  const FiMoment *moment;
  GPtrArray *due;
  GArray *finds;
} Survey;

static void
survey_part (guint index, FiLookout *lookout, gpointer data)
{
  Survey *survey = data;

  if (index == 0)
    survey->finds = fi_search_frame (survey->patrol, survey->moment, lookout);
  else
    fi_track_take_closeup (survey->due->pdata[index - 1], survey->moment, lookout);
}

/* Sets every track's trail, and returns an array of FiFind. */
static GArray *
survey_frame (FiTracker *self, const FiMoment *moment)
{
  g_autoptr (GPtrArray) due = g_ptr_array_new ();
  Survey survey = { &self->patrol, moment, due, NULL };
  guint n_unbroken = 0, n_restless = 0;

  for (guint i = 0; i < self->tracks->len; i++)
    fi_track_follow (self->tracks->pdata[i], moment);
  for (guint i = 0; i < self->tracks->len; i++) {
    FiTrack *track = self->tracks->pdata[i];

    if (track->trail == FI_TRAIL_MOVING && is_crowded (self, track))
      track->trail = FI_TRAIL_BROKEN;
    n_restless += fi_track_is_restless (track);
  }
  for (guint i = 0; i < self->tracks->len; i++) {
    FiTrack *track = self->tracks->pdata[i];

    if (track->trail > FI_TRAIL_BROKEN && n_unbroken++ < FI_MAX_MATCHED_FACES && !moment->hurried &&
        fi_track_needs_look (track, moment, n_restless))
      g_ptr_array_add (due, track);
  }
  fi_lookout_share (&self->watch->lookout, 1 + due->len, survey_part, &survey);
  return survey.finds;
}

/* Where two tracks meet, the one in front has changed least, and chooses first. */
static void
continue_tracks (FiTracker *self, Faces *faces)
{
  g_autoptr (GPtrArray) order = g_ptr_array_new ();

  g_ptr_array_extend (order, self->tracks, NULL, NULL);
  g_ptr_array_sort (order, by_falling_correlation);
  for (guint i = 0; i < order->len; i++) {
    FiTrack *track = order->pdata[i];

    if (track->trail > FI_TRAIL_BROKEN)
      continue_track (faces, track);
  }
}

/* Sends back to the strays any face that is not its track's after all. Returns how many more faces
 * may be matched in this frame. */
static guint
check_tracks (FiTracker *self, Faces *faces)
{
  guint n_kept = 0;

  for (guint i = 0; i < self->tracks->len; i++) {
    FiTrack *track = self->tracks->pdata[i];
    FiFind find = { { track->path.rect, track->fix.roll, track->fix.confidence }, track->given };

    if (!fi_track_is_present (track, faces->moment))
      continue;
    if (fi_track_check (track, faces->moment))
      n_kept++;
    else
      g_array_append_val (faces->strays, find);
  }
  return FI_MAX_MATCHED_FACES - MIN (n_kept, FI_MAX_MATCHED_FACES);
}

/* Seeks the faces that went missing just now, and then those that have come. */
static void
gather_strays (FiTracker *self, Faces *faces)
{
  const FiMoment *moment = faces->moment;
  gboolean lost_one = FALSE;

  for (guint i = 0; i < self->tracks->len; i++) {
    FiTrack *track = self->tracks->pdata[i];

    if (!fi_track_is_present (track, moment) && track->n_misses < MAX_MISSES_SOUGHT) {
      seek (faces, (FiDetection){ track->expected, track->fix.roll, 0 });
      lost_one |= track->trail == FI_TRAIL_BROKEN && !is_found (faces, track->expected);
    }
  }

  g_autoptr (GArray) hints = fi_search_changes (&self->patrol, moment, lost_one);
  for (guint i = 0; i < hints->len; i++)
    seek (faces, g_array_index (hints, FiDetection, i));
}

static void
end_absent_tracks (FiTracker *self, const FiMoment *moment)
{
  for (guint i = 0; i < self->tracks->len;) {
    FiTrack *track = self->tracks->pdata[i];

    track->n_misses = fi_track_is_present (track, moment) ? 0 : track->n_misses + 1;
    if (track->replaced || fi_clock_since (moment->clock, track->path.seen_ns) > MAX_ABSENCE)
      end_track (self, i);
    else
      i++;
  }
}

/* Adds the tracks that are present to the report, and the place of each to @reported. */
static void
report_tracks (FiTracker *self, const FiMoment *moment, GArray *reported)
{
  for (guint i = 0; i < self->tracks->len; i++) {
    FiTrack *track = self->tracks->pdata[i];

    if (fi_track_is_present (track, moment)) {
      fi_track_report (track, moment);
      g_array_append_val (reported, track->path.rect);
    }
  }
}

gboolean
fi_tracker_update (FiTracker *self, const FiFrame *frame)
{
  if (!fi_clock_advance (&self->clock, frame->time_ns)) {
    fi_tracker_end (self);
    fi_clock_advance (&self->clock, frame->time_ns);
  }
  if (self->outdated)
    reconsider_tracks (self);
  adopt_view (self, fi_view_bounds (&frame->image));

  FiMoment moment = { self->watch, frame, &frame->image, self->view, &self->clock,
    .hurried = !fi_clock_allows_work (&self->clock, frame->late) };
  g_autoptr (GArray) finds = survey_frame (self, &moment);
  g_autoptr (GArray) strays = g_array_new (FALSE, FALSE, sizeof (FiFind));
  g_autoptr (GArray) taken = g_array_new (FALSE, FALSE, sizeof (FiRect));
  Faces faces = { &moment, strays, taken };

  for (guint i = 0; i < finds->len; i++) {
    if (counts (&moment, g_array_index (finds, FiFind, i).face.rect))
      g_array_append_val (strays, g_array_index (finds, FiFind, i));
  }
  continue_tracks (self, &faces);
  if (!moment.hurried) {
    guint room = check_tracks (self, &faces);

    gather_strays (self, &faces);
    fi_strays_settle (strays, self->tracks, &moment, room, &self->last_id);
    end_absent_tracks (self, &moment);
  }

  report_tracks (self, &moment, g_array_set_size (taken, 0));
  if (self->watch->thorough)
    fi_covers_update (self->covers, &moment, finds, taken);
  else
    fi_covers_clear (self->covers);
  return !moment.hurried;
}
