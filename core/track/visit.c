#include "track/visit.h"

/* A name goes to another face only if that one's pair score is this many times the holder's, so
 * that it does not pass back and forth between a face and its reflection. */
#define HOLDER_ADVANTAGE 2.0

FiTrack *
fi_visits_name (const GPtrArray *tracks)
{
  g_autofree FiSighting *sightings = g_new (FiSighting, tracks->len);
  g_autofree FiSighting **list = g_new (FiSighting *, tracks->len);
  g_autofree gdouble *claims = g_new0 (gdouble, tracks->len);

  for (guint i = 0; i < tracks->len; i++) {
    const FiTrack *track = tracks->pdata[i];
    /* A new name needs a face that is surely still that of the pool. */
    gboolean has_claim = track->state == FI_TRACK_CONFIRMED &&
        (track->identity.status == FI_STATUS_KNOWN || fi_track_fits (track) ||
            fi_verdicts_agree (track->identity.verdict, track->identity.latest));
    FiVerdict *verdict = has_claim ? track->identity.verdict : NULL;

    sightings[i] = (FiSighting){ .status = verdict ? verdict->status : FI_STATUS_UNCERTAIN,
      .verdict = verdict };
    list[i] = &sightings[i];
    if (verdict)
      claims[i] =
          verdict->pair_score * (track->identity.status == FI_STATUS_KNOWN ? HOLDER_ADVANTAGE : 1);
  }
  fi_sightings_settle_names (list, claims, tracks->len);

  for (guint i = 0; i < tracks->len; i++) {
    FiTrack *track = tracks->pdata[i];

    if (sightings[i].status == FI_STATUS_KNOWN)
      track->identity.status = FI_STATUS_KNOWN;
    else if (sightings[i].verdict && track->identity.status == FI_STATUS_KNOWN)
      return track;
  }
  return NULL;
}

static FiSighting
describe (const FiTrack *track)
{
  FiSighting sighting = track->sighting;

  sighting.verdict = track->identity.verdict;
  sighting.latest = track->identity.latest;
  return sighting;
}

static void
raise_event (const FiTrack *track, FiReport *report, FiEventType type)
{
  FiSighting sighting = describe (track);

  fi_report_add_event (report, type, track->visit, track->stamp_ns, &sighting,
      track->identity.samples, type == FI_EVENT_LEFT ? track->identity.n_samples : 0);
}

void
fi_visit_report (FiTrack *track, const FiFrameContext *context, FiReport *report)
{
  FiSighting before = track->sighting;
  FiStatus status = track->identity.status;

  track->sighting = fi_sighting_at (context->image, track->path.rect);
  track->sighting.track = before.track;
  track->sighting.given = track->observation->given;
  track->sighting.confidence = track->observation->face.confidence;
  track->sighting.status = status;
  track->stamp_ns = context->frame->time_ns;

  if (!track->visit) {
    track->visit = g_uuid_string_random ();
    raise_event (track, report, FI_EVENT_APPEARED);
  }
  if (status == FI_STATUS_KNOWN && before.status != FI_STATUS_KNOWN)
    raise_event (track, report, FI_EVENT_IDENTIFIED);
  if (status == FI_STATUS_UNKNOWN && context->match->snapshot && !track->raised_stranger) {
    track->raised_stranger = TRUE;
    raise_event (track, report, FI_EVENT_STRANGER);
  }

  FiSighting sighting = describe (track);
  fi_report_add_face (report, &sighting);
}

void
fi_visit_report_candidate (const FiTrack *track, const FiFrameContext *context, FiReport *report)
{
  FiSighting sighting = fi_sighting_at (context->image, track->path.rect);

  sighting.track = track->candidate_id;
  sighting.confidence = track->observation->face.confidence;
  fi_report_add_face (report, &sighting);
}

void
fi_visit_end (FiTrack *track, FiReport *report)
{
  track->sighting.given = -1;
  if (track->visit)
    raise_event (track, report, FI_EVENT_LEFT);
}
