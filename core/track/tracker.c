/* fi_tracker_update(), at the end, is the way of a frame. docs/tracking.md gives the idea. */
#include "track/tracker.h"

#include <math.h>

#include "track/associate.h"
#include "track/schedule.h"
#include "track/visit.h"

struct _FiTracker {
  FiReport *report;
  FiClock clock;
  FiRect view;
  FiSchedule schedule;
  GPtrArray *tracks; /* The oldest first. */
  guint64 last_id;
  gboolean outdated;
};

FiTracker *
fi_tracker_new (FiReport *report)
{
  FiTracker *self = g_new0 (FiTracker, 1);

  self->report = report;
  self->clock = (FiClock) FI_CLOCK_INIT;
  self->tracks = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_track_free);
  return self;
}

void
fi_tracker_free (FiTracker *self)
{
  fi_schedule_reset (&self->schedule);
  g_ptr_array_unref (self->tracks);
  g_free (self);
}

static void
end_track (FiTracker *self, FiTrack *track)
{
  fi_visit_end (track, self->report);
  g_ptr_array_remove (self->tracks, track);
}

/* Ends @track, and starts another on the face that it was on. */
static FiTrack *
restart_track (FiTracker *self, FiTrack *track, const FiFrameContext *context)
{
  FiTrack *successor = fi_track_new (track->observation, context);

  end_track (self, track);
  g_ptr_array_add (self->tracks, successor);
  return successor;
}

void
fi_tracker_end (FiTracker *self)
{
  while (self->tracks->len > 0)
    end_track (self, self->tracks->pdata[0]);
  fi_schedule_reset (&self->schedule);
  self->clock = (FiClock) FI_CLOCK_INIT;
}

void
fi_tracker_reconsider (FiTracker *self)
{
  self->outdated = TRUE;
}

/* Follows the stream through a jump in time, a new size or a new gallery. */
static gboolean
begin_frame (FiTracker *self, FiFrameContext *context, GError **error)
{
  FiRect view = fi_view_bounds (context->image);
  gboolean resized = view.w != self->view.w || view.h != self->view.h;

  if (!fi_clock_advance (&self->clock, context->frame->time_ns)) {
    fi_tracker_end (self);
    fi_clock_advance (&self->clock, context->frame->time_ns);
  }
  for (guint i = self->tracks->len; i-- > 0;) {
    FiTrack *track = self->tracks->pdata[i];
    gboolean holds = TRUE;

    if (resized)
      fi_path_rescale (&track->path, self->view, view);
    if (self->outdated && !fi_identity_reconsider (&track->identity, context->match, &holds, error))
      return FALSE;
    if (!holds)
      end_track (self, track);
  }
  if (self->outdated || resized)
    fi_schedule_reset (&self->schedule);
  self->outdated = FALSE;
  context->view = self->view = view;
  context->clock = &self->clock;
  context->hurried = !fi_clock_allows_work (&self->clock, context->frame->late);
  return TRUE;
}

/* Whether it is a detection that may become a visit. */
static gboolean
may_appear (const FiObservation *observation, const FiFrameContext *context)
{
  const FiDetection *face = &observation->face;

  return face->confidence >= FI_STRONG_CONFIDENCE && fi_frame_counts (context, face->rect) &&
      (observation->given >= 0 ||
          face->rect.w >= context->params->min_face_size * FI_DETECTOR_SIZE_TOLERANCE);
}

/* For redaction, whatever was detected gets a track. */
static void
start_tracks (FiTracker *self, GArray *observations, const FiFrameContext *context)
{
  for (guint i = 0; i < observations->len && !context->hurried; i++) {
    FiObservation *observation = &g_array_index (observations, FiObservation, i);

    if (!observation->track &&
        (may_appear (observation, context) ||
            (context->params->thorough && observation->face.confidence > 0)))
      g_ptr_array_add (self->tracks, fi_track_new (observation, context));
  }
}

static gboolean
sample_tracks (FiTracker *self, const FiFrameContext *context, GError **error)
{
  g_autoptr (GPtrArray) due = g_ptr_array_new ();
  guint n_matched = 0;

  for (guint i = 0; i < self->tracks->len && !context->hurried; i++) {
    const FiTrack *track = self->tracks->pdata[i];
    gboolean is_new = track->state == FI_TRACK_TENTATIVE;

    if (track->observation && (!is_new || may_appear (track->observation, context)) &&
        n_matched++ < FI_MAX_MATCHED_FACES && (is_new || fi_track_needs_sample (track, context)))
      g_ptr_array_add (due, track->observation);
  }
  return fi_observations_sample (due, context, error);
}

/* A track whose sample is of somebody else ends at once. */
static gboolean
update_tracks (FiTracker *self, const FiFrameContext *context, GError **error)
{
  for (guint i = 0; i < self->tracks->len;) {
    FiTrack *track = self->tracks->pdata[i];
    gboolean is_own = TRUE;

    if (track->observation && !fi_track_update (track, context, &is_own, error))
      return FALSE;
    if (is_own)
      i++;
    else
      restart_track (self, track, context);
  }
  return TRUE;
}

/* A face that is printed on a shirt has its wearer's face above it. */
static gboolean
is_below_another (const FiTracker *self, FiRect rect)
{
  for (guint i = 0; i < self->tracks->len; i++) {
    FiPoint other = fi_rect_centre (((const FiTrack *) self->tracks->pdata[i])->path.rect);

    if (other.y < rect.y && fabsf (other.x - fi_rect_centre (rect).x) < rect.w)
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_a_face (const FiTracker *self, const FiTrack *track)
{
  const FiObservation *seen = track->observation;

  if (seen->given >= 0 || !seen->sample || track->identity.verdict->status == FI_STATUS_KNOWN)
    return TRUE;
  return is_below_another (self, seen->face.rect)
      ? fi_portrait_surely_shows_face (seen->sample->portrait, &seen->face)
      : fi_portrait_shows_face (seen->sample->portrait, &seen->face);
}

static void
confirm (FiTracker *self, FiTrack *track)
{
  track->state = FI_TRACK_CONFIRMED;
  track->sighting.track = track->candidate_id ? track->candidate_id : ++self->last_id;
  track->candidate_id = 0;
  if (!self->schedule.is_upright && track->identity.n_samples > 0) {
    self->schedule.quarter_turns = lroundf (track->roll / G_PI_2) & 3;
    self->schedule.is_upright = self->schedule.quarter_turns == 0;
  }
}

/* Moves the tracks between tentative, confirmed and lost, and ends those that are gone. */
static void
change_states (FiTracker *self, const FiFrameContext *context)
{
  for (guint i = 0; i < self->tracks->len; i++) {
    FiTrack *track = self->tracks->pdata[i];
    const FiObservation *seen = track->observation;

    if (track->state != FI_TRACK_TENTATIVE)
      track->state =
          seen && fi_frame_counts (context, seen->face.rect) ? FI_TRACK_CONFIRMED : FI_TRACK_LOST;
    else if (seen && !context->hurried && may_appear (seen, context) && is_a_face (self, track) &&
        (fi_clock_since (context->clock, track->born_ns) + context->clock->step_ns >
                FI_REACTION_TIME ||
            !seen->contested))
      confirm (self, track);
  }
  for (guint i = self->tracks->len; i-- > 0 && !context->hurried;) {
    FiTrack *track = self->tracks->pdata[i];
    gboolean is_kept = track->state != FI_TRACK_TENTATIVE || context->params->thorough;

    if (fi_clock_since (context->clock, track->path.seen_ns) > (is_kept ? FI_MAX_ABSENCE : 0))
      end_track (self, track);
  }
}

static gboolean
name_tracks (FiTracker *self, const FiFrameContext *context, GError **error)
{
  for (FiTrack *deposed; (deposed = fi_visits_name (self->tracks));) {
    FiTrack *successor = restart_track (self, deposed, context);
    gboolean is_own;

    if (!fi_track_update (successor, context, &is_own, error))
      return FALSE;
    confirm (self, successor);
  }
  return TRUE;
}

gboolean
fi_tracker_update (FiTracker *self, FiFrameContext *context, GError **error)
{
  if (!begin_frame (self, context, error))
    return FALSE;
  for (guint i = 0; i < self->tracks->len; i++)
    fi_track_predict (self->tracks->pdata[i], context);

  g_autoptr (GArray) observations =
      fi_schedule_observe (&self->schedule, self->tracks, context, error);
  if (!observations || !fi_associate (observations, self->tracks, context, error))
    return FALSE;

  start_tracks (self, observations, context);
  if (!sample_tracks (self, context, error) || !update_tracks (self, context, error))
    return FALSE;
  change_states (self, context);
  if (!name_tracks (self, context, error))
    return FALSE;

  for (guint i = 0; i < self->tracks->len; i++) {
    FiTrack *track = self->tracks->pdata[i];

    if (track->state == FI_TRACK_CONFIRMED) {
      fi_visit_report (track, context, self->report);
    } else if (context->params->thorough && track->observation) {
      track->candidate_id = track->candidate_id ? track->candidate_id : ++self->last_id;
      fi_visit_report_candidate (track, context, self->report);
    }
  }
  if (self->schedule.thorough.is_cut && !context->hurried)
    fi_report_add_cut (self->report);
  return TRUE;
}
