#include "track/schedule.h"

#include <math.h>

/* For a face that was missed when it came, and has not moved since. */
#define WHOLE_SEARCH_SPACING FI_MILLISECONDS (10000)

void
fi_schedule_reset (FiSchedule *self)
{
  fi_changes_clear (&self->changes);
  *self = (FiSchedule){ .is_upright = self->is_upright, .quarter_turns = self->quarter_turns };
}

gboolean
fi_frame_counts (const FiFrameContext *context, FiRect rect)
{
  FiBox box = fi_view_rect_to_box (context->image, rect);

  /* A face is kept somewhat below the size at which it is found, so that it does not flicker. */
  return box.w > 0 && box.h > 0 &&
      fi_zones_contain (context->zones, context->view, fi_rect_centre (rect)) &&
      (context->frame->has_boxes ||
          rect.w >= context->params->min_face_size * powf (FI_DETECTOR_SIZE_TOLERANCE, 2));
}

static gboolean
is_observed (const GArray *observations, FiRect rect)
{
  for (guint i = 0; i < observations->len; i++) {
    if (fi_rect_overlap (rect, g_array_index (observations, FiObservation, i).face.rect) >
        FI_SAME_FACE_OVERLAP)
      return TRUE;
  }
  return FALSE;
}

static void
observe (GArray *observations, const FiFrameContext *context, FiDetection face, gint given)
{
  if (context->params->thorough || fi_frame_counts (context, face.rect))
    g_array_append_vals (observations, &(FiObservation){ .face = face, .given = given }, 1);
}

/* A box that is given may hold a face, or a head and shoulders, or a whole person. */
static gboolean
observe_given (const GPtrArray *tracks, const FiFrameContext *context, guint index,
    GArray *observations, GError **error)
{
  const FiFrame *frame = context->frame;
  FiRect rect =
      fi_rect_intersect (fi_view_box_to_rect (context->image, frame->boxes[index]), context->view);
  gboolean is_person = index >= frame->n_boxes - frame->n_people;
  FiDetection face = { .rect = rect, .confidence = !is_person };

  if (frame->boxes[index].w <= 0 || frame->boxes[index].h <= 0 || MIN (rect.w, rect.h) < 0.99f)
    return TRUE;
  if (!context->hurried && (is_person || !fi_tracks_follow (tracks, rect, FI_FAIR_FRAME_OVERLAP)) &&
      !fi_detect_within (context->match->engine, context->image, &face, error))
    return FALSE;
  if (face.confidence > 0 && !(is_person && is_observed (observations, face.rect)))
    observe (observations, context, face, index);
  return TRUE;
}

/* Returns whether there is anything to search, and sets @search to it. */
static gboolean
plan_search (FiSchedule *self, const FiFrameContext *context, gboolean urgent, FiSearch *search)
{
  const FiAnalyzerParams *params = context->params;
  const FiClock *clock = context->clock;

  *search = (FiSearch){ .min_face_size = params->min_face_size,
    .min_confidence = FI_WEAK_CONFIDENCE,
    .quarter_turns = self->quarter_turns };
  if (params->every_frame)
    return TRUE;
  if (fi_clock_since (clock, self->searched_ns) <= FI_REACTION_TIME && !urgent)
    return FALSE;

  self->searched_ns = clock->now_ns;
  if (fi_clock_since (clock, self->searched_whole_ns) > WHOLE_SEARCH_SPACING) {
    self->searched_whole_ns = clock->now_ns;
    fi_changes_clear (&self->changes);
  }
  search->region = fi_changes_find (&self->changes, context->image,
      fi_zones_bounds (context->zones, context->view), search->min_face_size);
  return search->region.w > 0;
}

static gboolean
search_frame (FiSchedule *self, const GPtrArray *tracks, const FiFrameContext *context,
    gboolean urgent, GArray *observations, GError **error)
{
  FiSearch search = { 0 };

  if (!context->params->thorough && !plan_search (self, context, urgent, &search))
    return TRUE;

  /* Trying every way up costs four searches, so it is done less and less often. */
  search.any_way_up = !self->is_upright &&
      fi_clock_since (context->clock, self->turned_ns) > self->turning_spacing_ns;
  if (search.any_way_up) {
    self->turned_ns = context->clock->now_ns;
    self->turning_spacing_ns =
        CLAMP (2 * self->turning_spacing_ns, FI_REACTION_TIME, WHOLE_SEARCH_SPACING / 2);
  }

  g_autoptr (GArray) faces = context->params->thorough
      ? fi_search_thoroughly (&self->thorough, tracks, context, self->quarter_turns, error)
      : fi_detect_faces (context->match->engine, context->image, &search, error);
  for (guint i = 0; faces && i < faces->len; i++) {
    FiDetection face = g_array_index (faces, FiDetection, i);

    /* The edge of a region may cut a face and spoil its box, so a track looks for its own. */
    if (search.region.w == 0 || !fi_tracks_follow (tracks, face.rect, FI_SAME_FACE_OVERLAP / 2))
      observe (observations, context, face, -1);
  }
  return faces != NULL;
}

static gboolean
touches_another (const FiTrack *track, const GPtrArray *tracks)
{
  for (guint i = 0; i < tracks->len; i++) {
    const FiTrack *other = tracks->pdata[i];

    if (other != track && other->state == FI_TRACK_CONFIRMED &&
        fi_rect_overlap (other->expected.rect, track->expected.rect) > 0)
      return TRUE;
  }
  return FALSE;
}

/* Looks closely where a track expects its face, if that is due. Failing that, the track's picture
 * stands in for a detection, unless it may be following the edge of a face that passes in front. */
static gboolean
observe_track (const FiTrack *track, const GPtrArray *tracks, const FiFrameContext *context,
    GArray *observations, GError **error)
{
  FiDetection face = track->expected;
  gboolean crowded = !context->hurried && track->unbroken && touches_another (track, tracks);

  if ((crowded || (!context->hurried && fi_track_needs_detection (track, context))) &&
      !fi_detect_closely (context->match->engine, context->image, FI_WEAK_CONFIDENCE, &face, error))
    return FALSE;
  if ((face.confidence > 0 || (!crowded && fi_track_may_coast (track, context))) &&
      !is_observed (observations, face.rect))
    observe (observations, context, face, -1);
  return TRUE;
}

static void
clear_observation (gpointer data)
{
  g_clear_pointer (&((FiObservation *) data)->sample, fi_sample_unref);
}

GArray *
fi_schedule_observe (
    FiSchedule *self, const GPtrArray *tracks, const FiFrameContext *context, GError **error)
{
  g_autoptr (GArray) observations = g_array_new (FALSE, FALSE, sizeof (FiObservation));
  gboolean urgent = FALSE;

  g_array_set_clear_func (observations, clear_observation);
  if (context->frame->has_boxes) {
    for (guint i = 0; i < context->frame->n_boxes; i++) {
      if (!observe_given (tracks, context, i, observations, error))
        return NULL;
    }
    return g_steal_pointer (&observations);
  }

  /* A track's picture breaks at a cut, after which anyone may be anywhere. */
  for (guint i = 0; i < tracks->len; i++) {
    const FiTrack *track = tracks->pdata[i];

    urgent |= track->state == FI_TRACK_CONFIRMED && !track->unbroken;
  }
  if (!context->hurried && !search_frame (self, tracks, context, urgent, observations, error))
    return NULL;
  for (guint i = 0; i < tracks->len; i++) {
    const FiTrack *track = tracks->pdata[i];

    if (!is_observed (observations, track->expected.rect) &&
        !observe_track (track, tracks, context, observations, error))
      return NULL;
  }
  return g_steal_pointer (&observations);
}
