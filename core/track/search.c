#include "track/search.h"

#define THOROUGH_CONFIDENCE 0.25f
#define NEAR_CONFIDENCE 0.3f
#define FAINT_CONFIDENCE 0.25f
#define SMALL_FACES 1.3f
#define FRESH_SHARE 0.4f
#define SAME_HINT_OVERLAP 0.5f

/* A face waits this long at most to be found, at any frame rate. */
#define ROUND_SPACING FI_MILLISECONDS (210)
/* For a face that was missed when it came, and has not moved since. */
#define WHOLE_ROUND_SPACING FI_MILLISECONDS (10000)

/* Adds what a whole @search finds to @finds. */
static void
detect (const FiMoment *moment, FiLookout *lookout, FiSearch search, GArray *finds)
{
  g_autoptr (GArray) faces =
      fi_detect_faces (lookout->engine, moment->image, &search, fi_lookout_error (lookout));

  for (guint i = 0; faces && i < faces->len; i++) {
    FiFind find = { g_array_index (faces, FiDetection, i), -1 };

    g_array_append_val (finds, find);
  }
}

/* The zones, and as much around them as shows a face on their border. */
static FiRect
watched_area (const FiMoment *moment)
{
  FiRect zones = fi_zones_bounds (moment->watch->zones, moment->view);
  gfloat margin = FI_WINDOW_FACES * moment->watch->min_face_size;

  return fi_rect_intersect (
      moment->view, fi_rect_around (fi_rect_centre (zones), zones.w + margin, zones.h + margin));
}

static void
add_given (const FiMoment *moment, GArray *finds)
{
  for (guint i = 0; i < moment->frame->n_boxes; i++) {
    FiBox box = moment->frame->boxes[i];
    FiRect rect = fi_rect_intersect (fi_view_box_to_rect (moment->image, box), moment->view);
    FiFind find = { { .rect = rect, .confidence = 1 }, i };

    if (box.w > 0 && box.h > 0 && rect.w >= 0.99f && rect.h >= 0.99f)
      g_array_append_val (finds, find);
  }
}

static gboolean
searches_every_frame (const FiMoment *moment)
{
  return moment->watch->thorough || moment->watch->every_frame;
}

/* The first round is the search that a photo gets, so that the two give the same answer. */
static FiSearch
begin_first_round (FiPatrol *patrol, const FiMoment *moment)
{
  FiRect area = watched_area (moment);
  gfloat least = moment->watch->min_face_size;

  g_array_unref (fi_changes_find (&patrol->changes, moment->image, area, least));
  patrol->last_ns = patrol->last_whole_ns = moment->clock->now_ns;
  return (FiSearch){ .min_face_size = least, .region = area };
}

GArray *
fi_search_frame (FiPatrol *patrol, const FiMoment *moment, FiLookout *lookout)
{
  const FiWatch *watch = moment->watch;
  GArray *finds = g_array_new (FALSE, FALSE, sizeof (FiFind));
  FiSearch search = { .min_face_size = watch->min_face_size };

  if (watch->thorough) {
    search.min_face_size = MIN (search.min_face_size, FI_THOROUGH_FACE_SIZE);
    search.min_confidence = THOROUGH_CONFIDENCE;
  }
  if (moment->frame->has_boxes)
    add_given (moment, finds);
  else if (moment->hurried)
    return finds;
  else if (searches_every_frame (moment))
    detect (moment, lookout, search, finds);
  else if (patrol->last_ns == 0)
    detect (moment, lookout, begin_first_round (patrol, moment), finds);
  return finds;
}

gboolean
fi_search_near (const FiMoment *moment, FiDetection *face)
{
  FiLookout *lookout = &moment->watch->lookout;

  return fi_detect_closely (lookout->engine, moment->image, face, fi_lookout_error (lookout)) &&
      face->confidence >= NEAR_CONFIDENCE;
}

void
fi_patrol_clear (FiPatrol *self)
{
  fi_changes_clear (&self->changes);
  *self = (FiPatrol){ 0 };
}

/* What has not changed was weighed before. The detector is faint only about real faces that are
 * near the least size. */
static gboolean
is_promising (const FiPatrol *self, const FiDetection *hint, gfloat min_face_size)
{
  FiRect rect = hint->rect;

  if (hint->confidence < FAINT_CONFIDENCE && rect.w > min_face_size * SMALL_FACES)
    return FALSE;
  return fi_changes_measure (&self->changes, rect) >=
      (hint->confidence < FI_DETECTOR_CONFIDENCE ? FRESH_SHARE * rect.w * rect.h : 1);
}

/* Windows overlap, and so may each give the same hint. */
static void
add_hint (GArray *hints, const FiDetection *hint)
{
  for (guint i = 0; i < hints->len; i++) {
    FiDetection *other = &g_array_index (hints, FiDetection, i);

    if (fi_rect_overlap (other->rect, hint->rect) > SAME_HINT_OVERLAP) {
      *other = hint->confidence > other->confidence ? *hint : *other;
      return;
    }
  }
  g_array_append_vals (hints, hint, 1);
}

static void
add_fresh_hints (const FiPatrol *self, const FiMoment *moment, FiSearch search, GArray *fresh)
{
  FiLookout *lookout = &moment->watch->lookout;
  g_autoptr (GArray) hints =
      fi_detect_hints (lookout->engine, moment->image, &search, fi_lookout_error (lookout));

  for (guint i = 0; hints && i < hints->len; i++) {
    const FiDetection *hint = &g_array_index (hints, FiDetection, i);

    if (is_promising (self, hint, moment->watch->min_face_size))
      add_hint (fresh, hint);
  }
}

GArray *
fi_search_changes (FiPatrol *patrol, const FiMoment *moment, gboolean urgent)
{
  GArray *hints = g_array_new (FALSE, FALSE, sizeof (FiDetection));

  if (moment->frame->has_boxes || searches_every_frame (moment) ||
      fi_clock_since (moment->clock, patrol->last_ns) <= (urgent ? 0 : ROUND_SPACING))
    return hints;
  patrol->last_ns = moment->clock->now_ns;
  if (fi_clock_since (moment->clock, patrol->last_whole_ns) > WHOLE_ROUND_SPACING) {
    patrol->last_whole_ns = patrol->last_ns;
    fi_changes_clear (&patrol->changes);
  }

  FiRect area = watched_area (moment);
  gfloat least = moment->watch->min_face_size, largest = least * FI_WINDOW_FACES;
  g_autoptr (GArray) windows = fi_changes_find (&patrol->changes, moment->image, area, least);

  for (guint i = 0; i < windows->len; i++) {
    FiSearch search = { least, largest, .region = g_array_index (windows, FiRect, i) };

    add_fresh_hints (patrol, moment, search, hints);
  }
  /* Faces too large for a window cost little to seek, and change much when they come. */
  if (fi_changes_measure (&patrol->changes, area) > largest * largest * 0.6f)
    add_fresh_hints (patrol, moment, (FiSearch){ .min_face_size = largest - least }, hints);
  return hints;
}
