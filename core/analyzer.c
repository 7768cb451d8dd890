#include "faceident/analyzer.h"

#include "match/fused/fused.h"
#include "still.h"
#include "track/tracker.h"

struct _FiAnalyzer {
  FiAnalyzerParams params; /* Without its strings. */
  FiZones *zones;
  FiRoster *roster;
  FiMatcher *spare_comparer; /* For when the gallery's matcher is none. */
  FiMatchContext match;      /* It owns the engine and the snapshot. */
  FiReport *report;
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
    return fi_matcher_check_name (params->matcher, error);
  return FALSE;
}

static gboolean
check_can_redact (FiEngine *engine, GError **error)
{
  if (fi_models_has (fi_engine_get_models (engine), FI_MODEL_YUNET))
    return TRUE;
  g_set_error_literal (error, FI_ERROR, FI_ERROR_MODEL,
      "redaction needs the full set of models, since the basic set's detector would leave faces "
      "uncovered: put OpenCV's two files in a folder, and set FACEIDENT_MODEL_DIR or model-dir to "
      "it");
  return FALSE;
}

gboolean
fi_analyzer_configure (FiAnalyzer *self, const FiAnalyzerParams *params, GError **error)
{
  FiEngine *engine = self->match.engine;
  gboolean has_network = g_strcmp0 (params->matcher, fi_parts_class.name) != 0;
  g_autoptr (FiZones) zones =
      check_params (params, error) && (!params->thorough || check_can_redact (engine, error))
      ? fi_zones_parse (params->zones, error)
      : NULL;
  FiMatcher *comparer =
      zones ? fi_matcher_open (has_network ? NULL : params->matcher, engine, NULL, error) : NULL;

  if (!comparer)
    return FALSE;

  fi_tracker_reconsider (self->tracker);
  g_clear_pointer (&self->zones, fi_zones_free);
  g_clear_pointer (&self->spare_comparer, fi_matcher_unref);
  self->zones = g_steal_pointer (&zones);
  self->spare_comparer = comparer;
  self->params = *params;
  self->params.model_dir = self->params.zones = self->params.matcher = NULL;
  self->match.false_alarm_rate = params->false_alarm_rate;
  self->match.top = params->top;
  return TRUE;
}

FiAnalyzer *
fi_analyzer_new (const FiAnalyzerParams *params, GError **error)
{
  g_autoptr (FiAnalyzer) self = g_atomic_rc_box_new0 (FiAnalyzer);
  FiMatchContext *match = &self->match;

  self->report = fi_report_new ();
  self->tracker = fi_tracker_new (self->report);
  match->engine = fi_engine_new (params->model_dir, params->n_threads, error);
  match->parts =
      match->engine ? fi_parts_model_get (fi_engine_get_models (match->engine), error) : NULL;
  return match->parts && fi_analyzer_configure (self, params, error) ? g_steal_pointer (&self)
                                                                     : NULL;
}

static void
finalize (gpointer data)
{
  FiAnalyzer *self = data;

  fi_tracker_free (self->tracker);
  fi_report_free (self->report);
  g_clear_pointer (&self->zones, fi_zones_free);
  g_clear_pointer (&self->roster, fi_roster_unref);
  g_clear_pointer (&self->spare_comparer, fi_matcher_unref);
  g_clear_pointer (&self->match.snapshot, fi_snapshot_unref);
  g_clear_pointer (&self->match.engine, fi_engine_free);
}

void
fi_analyzer_free (FiAnalyzer *self)
{
  g_atomic_rc_box_release_full (self, finalize);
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
  FiMatchContext *match = &self->match;
  g_autoptr (FiSnapshot) former = match->snapshot;

  match->snapshot = self->roster ? fi_roster_get_snapshot (self->roster) : NULL;
  if (match->snapshot != former)
    fi_tracker_reconsider (self->tracker);

  /* The papers' matchers cannot follow a face through hands and turns. */
  match->comparer = match->snapshot && match->snapshot->matcher->klass->pool
      ? match->snapshot->matcher
      : self->spare_comparer;
  fi_report_begin (self->report, match->top);
}

const FiResult *
fi_analyzer_analyse_still (FiAnalyzer *self, const FiImage *image, gboolean aligned, GError **error)
{
  if (!fi_view_check (image, error))
    return NULL;

  begin_picture (self);

  FiStillParams params = { aligned, self->params.min_face_size, self->zones };
  g_autoptr (GArray) faces = fi_still_analyse (&self->match, image, &params, error);
  if (!faces)
    return NULL;
  for (guint i = 0; i < faces->len; i++)
    fi_report_add_face (self->report, &g_array_index (faces, FiStillFace, i).sighting);
  return fi_report_finish (self->report, TRUE);
}

const FiResult *
fi_analyzer_analyse_frame (FiAnalyzer *self, const FiFrame *frame, GError **error)
{
  FiFrameContext context = { &self->match, &self->params, self->zones, frame,
    .image = &frame->image };

  if (!fi_view_check_frame (&frame->image, error))
    return NULL;

  begin_picture (self);
  return fi_tracker_update (self->tracker, &context, error)
      ? fi_report_finish (self->report, !context.hurried)
      : NULL;
}

const FiResult *
fi_analyzer_end_tracks (FiAnalyzer *self)
{
  fi_report_begin (self->report, self->match.top);
  fi_tracker_end (self->tracker);
  return fi_report_finish (self->report, FALSE);
}
