#include "track/track.h"

#include "redact/search.h"

/* A patch has changed by more than this, over and above its usual noise, across every cut between
 * two people in one place and light. */
#define BREAKING_CHANGE 0.06f

/* A box that follows its patch drifts as the head turns. */
#define DETECTION_SPACING FI_MILLISECONDS (300)

/* A face is sampled at the first spacing when it is new or in doubt, and at the second when all is
 * as before. */
#define EAGER_SPACING FI_MILLISECONDS (60)
#define RESTING_SPACING FI_MILLISECONDS (1000)

FiTrack *
fi_track_new (FiObservation *observation, const FiFrameContext *context)
{
  FiTrack *self = g_new0 (FiTrack, 1);

  self->identity.status = self->sighting.status = FI_STATUS_UNCERTAIN;
  self->born_ns = self->fitted_ns = context->clock->now_ns;
  self->path.rect = observation->face.rect;
  self->roll = observation->face.roll;
  self->observation = observation;
  observation->track = self;
  return self;
}

void
fi_track_free (FiTrack *self)
{
  fi_identity_clear (&self->identity);
  g_free (self->visit);
  g_free (self);
}

static gboolean
was_just_seen (const FiTrack *self, const FiClock *clock)
{
  return fi_clock_since (clock, self->path.seen_ns) <= MIN (clock->step_ns, FI_MAX_FORESIGHT);
}

void
fi_track_follow (FiTrack *self, const FiFrameContext *context, FiRect near)
{
  if (self->unbroken || !was_just_seen (self, context->clock))
    return;

  FiPatchMatch now = fi_patch_find (&self->patch, context->image,
      fi_rect_around (fi_rect_centre (near), self->expected.rect.w, self->expected.rect.h));
  self->usual_change = MIN (self->usual_change, now.change);
  self->unbroken = now.change < self->breaking_change;
  if (!self->unbroken)
    return;
  self->expected.rect = now.rect;
  self->altered =
      fi_patch_find (&self->fitted_patch, context->image, now.rect).change >= self->breaking_change;
}

void
fi_track_predict (FiTrack *self, const FiFrameContext *context)
{
  const FiClock *clock = context->clock;

  self->expected = (FiDetection){ .rect = fi_path_predict (&self->path, clock->now_ns),
    .roll = self->roll,
    .roll_is_known = self->identity.n_samples > 0 };
  self->unbroken = self->altered = FALSE;
  self->observation = NULL;
  self->breaking_change = BREAKING_CHANGE + 2 * self->usual_change;
  /* The usual change creeps up, and drops to any smaller one, so it measures noise, not movement.
   */
  if (was_just_seen (self, clock))
    self->usual_change += BREAKING_CHANGE / 8;
  fi_track_follow (self, context, self->expected.rect);
}

gboolean
fi_tracks_follow (const GPtrArray *tracks, FiRect rect, gfloat least_overlap)
{
  for (guint i = 0; i < tracks->len; i++) {
    const FiTrack *track = tracks->pdata[i];

    if (track->unbroken && fi_rect_overlap (track->expected.rect, rect) >= least_overlap)
      return TRUE;
  }
  return FALSE;
}

gboolean
fi_track_needs_detection (const FiTrack *self, const FiFrameContext *context)
{
  const FiClock *clock = context->clock;
  gint64 spacing_ns = self->state == FI_TRACK_TENTATIVE
      ? CLAMP ((self->detected_ns - self->born_ns) / 2, EAGER_SPACING, RESTING_SPACING)
      : DETECTION_SPACING;

  if (self->unbroken)
    return fi_clock_since (clock, self->detected_ns) >= spacing_ns;
  return fi_clock_since (clock, self->path.seen_ns) <= MAX (DETECTION_SPACING, clock->step_ns);
}

gboolean
fi_track_may_coast (const FiTrack *self, const FiFrameContext *context)
{
  gint64 most_ns = self->state == FI_TRACK_TENTATIVE ? FI_SEARCH_CYCLE : FI_MAX_ABSENCE;

  return self->unbroken &&
      (context->hurried || fi_clock_since (context->clock, self->detected_ns) <= most_ns);
}

gboolean
fi_track_needs_sample (const FiTrack *self, const FiFrameContext *context)
{
  const FiIdentityState *identity = &self->identity;
  gint64 prompt_ns = FI_REACTION_TIME - MIN (context->clock->step_ns, EAGER_SPACING) / 2;
  gint64 spacing_ns = self->altered ? prompt_ns : RESTING_SPACING;

  /* A face can become clear without its picture altering. A newcomer is sampled often, and then
   * less and less. */
  if (!identity->verdict || identity->verdict->status != FI_STATUS_KNOWN)
    spacing_ns = CLAMP (self->sampled_ns - self->born_ns, EAGER_SPACING,
        identity->status == FI_STATUS_UNCERTAIN ? prompt_ns : spacing_ns);
  else if (!fi_track_fits (self))
    spacing_ns = EAGER_SPACING;
  /* Redaction needs the time, and without a gallery there is nobody to name. */
  if (context->params->thorough && !context->match->snapshot)
    spacing_ns = RESTING_SPACING;
  return context->params->every_frame ||
      fi_clock_since (context->clock, self->sampled_ns) >= spacing_ns;
}

typedef struct {
  const GPtrArray *observations;
  const FiFrameContext *context;
} Sampling;

static gboolean
take_sample (guint index, gpointer data, GError **error)
{
  const Sampling *sampling = data;
  const FiMatchContext *match = sampling->context->match;
  FiObservation *observation = sampling->observations->pdata[index];
  FiDetection face = observation->face;

  if (observation->sample)
    return TRUE;
  if (observation->track && observation->track->expected.roll_is_known) {
    face.roll = observation->track->roll;
    face.roll_is_known = TRUE;
  }
  observation->sample = fi_sample_new (match, sampling->context->image, &face, error);
  return observation->sample &&
      fi_sample_get_probe (observation->sample, match, match->comparer, error);
}

gboolean
fi_observations_sample (
    const GPtrArray *observations, const FiFrameContext *context, GError **error)
{
  return fi_engine_run_tasks (context->match->engine, observations->len, take_sample,
      &(Sampling){ observations, context }, error);
}

gboolean
fi_track_update (FiTrack *self, const FiFrameContext *context, gboolean *is_own, GError **error)
{
  const FiObservation *seen = self->observation;
  gint64 now_ns = context->clock->now_ns;
  FiFit fit = FI_FIT_UNSURE;

  if (seen->sample && !fi_identity_add (&self->identity, seen->sample, context->match, &fit, error))
    return FALSE;
  /* Between samples, a picture that has not altered fits as the last sample did. */
  if (seen->sample ? fit >= FI_FIT_SAME : self->unbroken && !self->altered && fi_track_fits (self))
    self->fitted_ns = now_ns;

  /* A named track ends if nothing has confirmed its face for as long as it may be out of sight. */
  gboolean has_lapsed = self->identity.status == FI_STATUS_KNOWN && !context->hurried &&
      now_ns - self->fitted_ns > FI_MAX_ABSENCE;
  *is_own = fit != FI_FIT_OTHER && !has_lapsed;
  if (!*is_own)
    return TRUE;

  fi_path_extend (&self->path, seen->face.rect, now_ns);
  fi_patch_take (&self->patch, context->image, seen->face.rect);
  if (seen->face.confidence > 0)
    self->detected_ns = now_ns;
  if (seen->sample) {
    self->sampled_ns = now_ns;
    self->roll = fi_portrait_locate (seen->sample->portrait).roll;
  }
  if (seen->sample && (fit == FI_FIT_USUAL || self->identity.status != FI_STATUS_KNOWN))
    self->fitted_patch = self->patch;
  return TRUE;
}
