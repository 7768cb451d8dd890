#include "track/track.h"

/* Correlations of patches. Across cuts between different people in one place and light, the whole
 * came to 0.90 at most, and the best parts to 0.96. */
#define STEADY_WHOLE 0.975f
#define MOVING_WHOLE 0.94f
#define MOVING_PART 0.975f
#define GUIDING_WHOLE 0.6f /* Below this, the place found means nothing. */
#define ALTERED_WHOLE 0.9f
#define ALTERED_PART 0.96f

#define MAX_UNWATCHED FI_MILLISECONDS (500) /* Between frames; anything may happen in more. */
#define STEADY_FIX_SPACING FI_MILLISECONDS (700)
#define MOVING_FIX_SPACING FI_MILLISECONDS (150)
#define MAX_CARRY_MOVING FI_MILLISECONDS (500)
#define MAX_CARRY_STEADY FI_MILLISECONDS (3000)

#define EAGER_LOOK_SPACING FI_MILLISECONDS (60)
#define CLOSE_LOOK_SPACING FI_MILLISECONDS (230)
#define USUAL_LOOK_SPACING FI_MILLISECONDS (1000)

FiTrack *
fi_track_new (guint64 id, const FiMoment *moment, const FiFind *find)
{
  FiTrack *self = g_new0 (FiTrack, 1);

  self->sighting.track = id;
  self->who.status = FI_STATUS_UNCERTAIN;
  self->born_ns = moment->clock->now_ns;
  self->path.rect = find->face.rect;
  fi_track_fix (self, moment, find);
  return self;
}

void
fi_track_free (FiTrack *self)
{
  fi_identification_clear (&self->who);
  g_clear_pointer (&self->closeup, fi_closeup_unref);
  g_free (self->visit);
  g_free (self);
}

void
fi_track_follow (FiTrack *self, const FiMoment *moment)
{
  const FiClock *clock = moment->clock;

  self->expected = fi_path_predict (&self->path, clock->now_ns);
  self->trail = FI_TRAIL_COLD;
  self->correlation = 0;
  self->given = -1;
  g_clear_pointer (&self->closeup, fi_closeup_unref);
  if (self->n_misses > 1)
    self->held_ns = 0;
  if (fi_clock_since (clock, self->path.seen_ns) > clock->step_ns)
    return;

  FiPatchMatch match = fi_patch_find (&self->patch, moment->image, self->expected);
  self->correlation = match.whole;
  if (match.whole >= STEADY_WHOLE)
    self->trail = FI_TRAIL_STEADY;
  else if (match.whole >= MOVING_WHOLE || (match.part >= MOVING_PART && !moment->hurried))
    self->trail = FI_TRAIL_MOVING;
  else
    self->trail = FI_TRAIL_BROKEN;

  if (self->trail > FI_TRAIL_BROKEN || match.whole >= GUIDING_WHOLE)
    self->expected = match.rect;
  if (clock->step_ns > MAX_UNWATCHED)
    self->trail = FI_TRAIL_BROKEN;
  /* A face that is steady against a patch from the last look cannot have altered since. */
  if (self->trail == FI_TRAIL_MOVING ||
      (self->trail == FI_TRAIL_STEADY && self->looked_ns < self->patch_ns)) {
    match = fi_patch_find (&self->looked_patch, moment->image, self->expected);
    self->altered = match.whole < ALTERED_WHOLE && match.part < ALTERED_PART;
  }
}

gboolean
fi_track_is_settled (const FiTrack *self, const FiMoment *moment)
{
  gint64 spacing_ns = self->trail == FI_TRAIL_STEADY ? STEADY_FIX_SPACING : MOVING_FIX_SPACING;

  return self->correlation >= MOVING_WHOLE &&
      fi_clock_since (moment->clock, self->fixed_ns) < spacing_ns;
}

static void
renew_patch (FiTrack *self, const FiMoment *moment)
{
  fi_patch_take (&self->patch, moment->image, self->path.rect);
  self->patch_ns = moment->clock->now_ns;
}

void
fi_track_fix (FiTrack *self, const FiMoment *moment, const FiFind *find)
{
  fi_path_extend (&self->path, find->face.rect, moment->clock->now_ns);
  self->given = find->given;
  if (moment->hurried)
    return;

  renew_patch (self, moment);
  self->fix = find->face;
  self->fixed_ns = moment->clock->now_ns;
}

gboolean
fi_track_carry (FiTrack *self, const FiMoment *moment)
{
  gint64 limit_ns = self->trail == FI_TRAIL_STEADY ? MAX_CARRY_STEADY : MAX_CARRY_MOVING;

  if (fi_clock_since (moment->clock, self->fixed_ns) > limit_ns && !moment->hurried)
    return FALSE;
  fi_path_extend (&self->path, self->expected, moment->clock->now_ns);
  if (self->trail == FI_TRAIL_MOVING && fi_track_is_settled (self, moment))
    renew_patch (self, moment);
  return TRUE;
}

gboolean
fi_track_is_present (const FiTrack *self, const FiMoment *moment)
{
  return self->path.seen_ns == moment->clock->now_ns;
}

gboolean
fi_track_is_restless (const FiTrack *self)
{
  return self->trail > FI_TRAIL_BROKEN && self->altered && self->who.status == FI_STATUS_KNOWN &&
      self->who.doubted_ns == 0;
}

gboolean
fi_track_needs_look (const FiTrack *self, const FiMoment *moment, guint n_restless)
{
  const FiIdentification *who = &self->who;
  /* A face can sharpen without its patch altering, and a flawed one costs little to look at. */
  gboolean clearing = who->latest && who->status != FI_STATUS_KNOWN &&
      (who->latest->quality.flaw != FI_FLAW_NONE || who->latest == who->best);
  gint64 spacing_ns =
      self->altered || clearing || who->doubted_ns != 0 ? CLOSE_LOOK_SPACING : USUAL_LOOK_SPACING;

  if (fi_track_is_restless (self))
    spacing_ns = MIN (spacing_ns * n_restless, USUAL_LOOK_SPACING);
  /* A newcomer is looked at often, and then less and less. */
  if (who->status != FI_STATUS_KNOWN)
    spacing_ns = who->evidence.weight > 0
        ? EAGER_LOOK_SPACING
        : CLAMP ((self->looked_ns - self->born_ns) * 3 / 2, EAGER_LOOK_SPACING, spacing_ns);
  return moment->watch->every_frame ||
      fi_clock_since (moment->clock, self->looked_ns) >= spacing_ns;
}

void
fi_track_take_closeup (FiTrack *self, const FiMoment *moment, FiLookout *lookout)
{
  FiDetection face = { self->expected, self->fix.roll, self->fix.confidence };

  self->closeup =
      fi_closeup_take (lookout, moment->image, &face, self->who.status != FI_STATUS_KNOWN);
}

gboolean
fi_track_check (FiTrack *self, const FiMoment *moment)
{
  if (!self->closeup)
    return TRUE;
  if (fi_identification_confirm (
          &self->who, self->closeup, &moment->watch->lookout, moment->clock->now_ns)) {
    fi_track_look (self, moment, self->closeup);
    return TRUE;
  }
  self->trail = FI_TRAIL_BROKEN;
  self->path.seen_ns -= moment->clock->step_ns;
  return FALSE;
}

void
fi_track_look (FiTrack *self, const FiMoment *moment, FiCloseup *closeup)
{
  self->looked_ns = moment->clock->now_ns;
  self->altered = FALSE;
  fi_patch_take (&self->looked_patch, moment->image, self->path.rect);
  fi_identification_add (&self->who, closeup, &moment->watch->lookout, self->looked_ns);
}

static void
report_event (const FiTrack *self, FiReport *report, FiEventType type, FiPicture *portrait)
{
  FiSighting sighting = self->sighting;

  sighting.look = self->who.look;
  fi_report_add_event (report, type, self->visit, self->stamp_ns, &sighting, portrait);
}

void
fi_track_report (FiTrack *self, const FiMoment *moment)
{
  FiReport *report = moment->watch->report;
  FiSighting sighting = fi_sighting_at (moment->image, self->path.rect);
  gboolean was_known = self->sighting.status == FI_STATUS_KNOWN;

  sighting.track = self->sighting.track;
  sighting.given = self->given;
  sighting.status = self->who.status;
  self->sighting = sighting;
  self->stamp_ns = moment->frame->time_ns;

  if (!self->visit) {
    self->visit = g_uuid_string_random ();
    report_event (self, report, FI_EVENT_APPEARED, NULL);
  }
  if (!was_known && sighting.status == FI_STATUS_KNOWN)
    report_event (self, report, FI_EVENT_IDENTIFIED, NULL);

  sighting.look = self->who.look;
  fi_report_add_face (report, &sighting);
}

void
fi_track_report_left (FiTrack *self, FiReport *report)
{
  const FiCloseup *best = self->who.best;

  self->sighting.given = -1;
  report_event (
      self, report, FI_EVENT_LEFT, best ? fi_picture_copy (best->portrait->picture) : NULL);
}
