#include "faceident/analyzer.h"

#include "track/tracker.h"

struct _FiAnalyzer {
  FiEngine *engine;
  FiZones *zones;
  FiRoster *roster;
  FiSnapshot *snapshot;
  FiWatch watch; /* The settings, and pointers to the above. */
  FiTracker *tracker;
  FiReport *report;
};

static gboolean
check_params (const FiAnalyzerParams *params, GError **error)
{
  if (!(params->false_alarm_rate > 0 && params->false_alarm_rate < 1))
    g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
        "false-alarm-rate is %g, and must lie between 0 and 1", params->false_alarm_rate);
  else if (params->min_face_size < FI_SMALLEST_FACE_SIZE)
    g_set_error (error, FI_ERROR, FI_ERROR_PARAMS, "min-face-size is %u, and must be at least %d",
        params->min_face_size, FI_SMALLEST_FACE_SIZE);
  else if (params->top > FI_MAX_TOP)
    g_set_error (error, FI_ERROR, FI_ERROR_PARAMS, "top is %u, and must be at most %d", params->top,
        FI_MAX_TOP);
  else
    return TRUE;
  return FALSE;
}

gboolean
fi_analyzer_configure (FiAnalyzer *self, const FiAnalyzerParams *params, GError **error)
{
  FiZones *zones = check_params (params, error) ? fi_zones_parse (params->zones, error) : NULL;
  FiWatch *watch = &self->watch;

  if (!zones)
    return FALSE;
  if (params->false_alarm_rate != watch->lookout.false_alarm_rate ||
      params->top != watch->lookout.top)
    fi_tracker_reconsider (self->tracker);

  g_clear_pointer (&self->zones, fi_zones_free);
  watch->zones = self->zones = zones;
  watch->lookout.false_alarm_rate = params->false_alarm_rate;
  watch->lookout.top = params->top;
  watch->min_face_size = params->min_face_size;
  watch->every_frame = params->every_frame;
  watch->thorough = params->thorough;
  return TRUE;
}

FiAnalyzer *
fi_analyzer_new (const FiAnalyzerParams *params, GError **error)
{
  g_autoptr (FiAnalyzer) self = g_new0 (FiAnalyzer, 1);

  self->tracker = fi_tracker_new ();
  self->report = fi_report_new ();
  if (!fi_analyzer_configure (self, params, error))
    return NULL;

  self->engine = fi_engine_new (params->model_dir, params->n_threads, error);
  self->watch.lookout.engine = self->engine;
  return self->engine ? g_steal_pointer (&self) : NULL;
}

void
fi_analyzer_free (FiAnalyzer *self)
{
  fi_report_free (self->report);
  fi_tracker_free (self->tracker);
  g_clear_pointer (&self->snapshot, fi_snapshot_unref);
  g_clear_pointer (&self->roster, fi_roster_unref);
  g_clear_pointer (&self->zones, fi_zones_free);
  g_clear_pointer (&self->engine, fi_engine_free);
  g_free (self);
}

void
fi_analyzer_set_roster (FiAnalyzer *self, FiRoster *roster)
{
  G_GNUC_UNUSED g_autoptr (FiRoster) former = self->roster;

  self->roster = roster ? fi_roster_ref (roster) : NULL;
}

/* Takes up the gallery as it is now, and starts a new result. */
static void
begin_picture (FiAnalyzer *self)
{
  g_autoptr (FiSnapshot) former = self->snapshot;

  self->snapshot = self->roster ? fi_roster_get_snapshot (self->roster) : NULL;
  self->watch.lookout.snapshot = self->snapshot;
  if (self->snapshot != former)
    fi_tracker_reconsider (self->tracker);
  fi_report_begin (self->report, self->watch.lookout.top);
}

/* Takes @portrait, and fails if that is NULL. */
static gboolean
name_still_face (FiAnalyzer *self, FiSighting sighting, FiPortrait *portrait, GError **error)
{
  g_autoptr (FiPortrait) owned = portrait;

  if (!owned)
    return FALSE;

  FiQuality quality = fi_quality_assess (owned);
  g_autoptr (FiLook) look =
      fi_look_new (&self->watch.lookout, owned, &quality, sighting.rect, error);
  if (!look)
    return FALSE;

  sighting.look = look;
  sighting.status = look->status;
  fi_report_add_face (self->report, &sighting);
  return TRUE;
}

static gboolean
search_still (FiAnalyzer *self, const FiImage *image, GError **error)
{
  FiSearch search = { .min_face_size = self->watch.min_face_size };
  g_autoptr (GArray) faces = fi_detect_faces (self->engine, image, &search, error);
  guint n_faces = 0;

  for (guint i = 0; faces && i < faces->len; i++) {
    const FiDetection *face = &g_array_index (faces, FiDetection, i);
    FiSighting sighting = fi_sighting_at (image, face->rect);

    if (!fi_zones_contain (self->zones, fi_view_bounds (image), fi_rect_centre (face->rect)))
      continue;
    if (++n_faces > FI_MAX_MATCHED_FACES)
      fi_report_add_face (self->report, &sighting);
    else if (!name_still_face (
                 self, sighting, fi_portrait_new (self->engine, image, face, error), error))
      return FALSE;
  }
  return faces != NULL;
}

const FiResult *
fi_analyzer_analyse_still (FiAnalyzer *self, const FiImage *image, gboolean aligned, GError **error)
{
  if (!fi_view_check (image, error))
    return NULL;

  begin_picture (self);
  gboolean done = aligned ? name_still_face (self, fi_sighting_at (image, fi_view_bounds (image)),
                                fi_portrait_new_aligned (self->engine, image, error), error)
                          : search_still (self, image, error);
  return done ? fi_report_finish (self->report, TRUE) : NULL;
}

const FiResult *
fi_analyzer_analyse_frame (FiAnalyzer *self, const FiFrame *frame, GError **error)
{
  const FiImage *image = &frame->image;

  if (image->width > FI_MAX_FRAME_SIDE || image->height > FI_MAX_FRAME_SIDE) {
    g_set_error (error, FI_ERROR, FI_ERROR_LIMIT, "a frame of %d x %d is past the limit of %d x %d",
        image->width, image->height, FI_MAX_FRAME_SIDE, FI_MAX_FRAME_SIDE);
    return NULL;
  }
  if (!fi_view_check (image, error))
    return NULL;

  begin_picture (self);
  return fi_tracker_update (self->tracker, &self->watch, frame, self->report, error);
}

const FiResult *
fi_analyzer_end_tracks (FiAnalyzer *self)
{
  fi_report_begin (self->report, self->watch.lookout.top);
  fi_tracker_end (self->tracker, self->report);
  return fi_report_finish (self->report, FALSE);
}
