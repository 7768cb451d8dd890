#include "faceident/analyzer.h"

#include "track/tracker.h"

struct _FiAnalyzer {
  FiWatch watch;
  FiRoster *roster;
  FiTracker *tracker;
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

  g_clear_pointer (&watch->zones, fi_zones_free);
  watch->zones = zones;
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

  self->tracker = fi_tracker_new (&self->watch);
  self->watch.report = fi_report_new ();
  if (!fi_analyzer_configure (self, params, error))
    return NULL;

  self->watch.lookout.engine = fi_engine_new (params->model_dir, params->n_threads, error);
  return self->watch.lookout.engine ? g_steal_pointer (&self) : NULL;
}

void
fi_analyzer_free (FiAnalyzer *self)
{
  FiLookout *lookout = &self->watch.lookout;

  fi_tracker_free (self->tracker);
  fi_report_free (self->watch.report);
  g_clear_pointer (&self->watch.zones, fi_zones_free);
  g_clear_pointer (&self->roster, fi_roster_unref);
  g_clear_pointer (&lookout->snapshot, fi_snapshot_unref);
  g_clear_pointer (&lookout->spare, fi_matcher_unref);
  g_clear_pointer (&lookout->engine, fi_engine_free);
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
  FiLookout *lookout = &self->watch.lookout;
  g_autoptr (FiSnapshot) former = lookout->snapshot;

  lookout->snapshot = self->roster ? fi_roster_get_snapshot (self->roster) : NULL;
  if (lookout->snapshot != former)
    fi_tracker_reconsider (self->tracker);
  fi_report_begin (self->watch.report, lookout->top);
}

static const FiResult *
finish_picture (FiAnalyzer *self, gboolean analysed, GError **error)
{
  if (!self->watch.lookout.error)
    return fi_report_finish (self->watch.report, analysed);
  g_propagate_error (error, g_steal_pointer (&self->watch.lookout.error));
  return NULL;
}

/* With NULL for @face, the picture is a face crop. */
static void
add_still_face (FiWatch *watch, const FiImage *image, const FiDetection *face, gboolean matched)
{
  FiSighting sighting = fi_sighting_at (image, face ? face->rect : fi_view_bounds (image));
  g_autoptr (FiCloseup) closeup = matched ? fi_closeup_new (&watch->lookout, image, face) : NULL;

  if (closeup) {
    sighting.look = fi_closeup_look_carefully (closeup, &watch->lookout);
    sighting.status = sighting.look->status;
  }
  fi_report_add_face (watch->report, &sighting);
}

static void
search_still (FiWatch *watch, const FiImage *image)
{
  FiSearch search = { .min_face_size = watch->min_face_size };
  g_autoptr (GArray) faces =
      fi_detect_faces (watch->lookout.engine, image, &search, fi_lookout_error (&watch->lookout));
  guint n_faces = 0;

  for (guint i = 0; faces && i < faces->len; i++) {
    const FiDetection *face = &g_array_index (faces, FiDetection, i);

    if (fi_zones_contain (watch->zones, fi_view_bounds (image), fi_rect_centre (face->rect)))
      add_still_face (watch, image, face, n_faces++ < FI_MAX_MATCHED_FACES);
  }
}

const FiResult *
fi_analyzer_analyse_still (FiAnalyzer *self, const FiImage *image, gboolean aligned, GError **error)
{
  if (!fi_view_check (image, error))
    return NULL;

  begin_picture (self);
  if (aligned)
    add_still_face (&self->watch, image, NULL, TRUE);
  else
    search_still (&self->watch, image);
  return finish_picture (self, TRUE, error);
}

const FiResult *
fi_analyzer_analyse_frame (FiAnalyzer *self, const FiFrame *frame, GError **error)
{
  if (!fi_view_check_frame (&frame->image, error))
    return NULL;

  begin_picture (self);
  return finish_picture (self, fi_tracker_update (self->tracker, frame), error);
}

const FiResult *
fi_analyzer_end_tracks (FiAnalyzer *self)
{
  fi_report_begin (self->watch.report, self->watch.lookout.top);
  fi_tracker_end (self->tracker);
  return fi_report_finish (self->watch.report, FALSE);
}
