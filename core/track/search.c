#include "track/search.h"

#include <math.h>

#define THOROUGH_CONFIDENCE 0.25f
#define AROUND_CONFIDENCE 0.3f
#define AROUND_FACES 2.15f /* The side of the region, which comes to one small input. */

/* A face waits this long at most to be found, at any frame rate. */
#define ROUND_SPACING FI_MILLISECONDS (210)
/* For a face that was missed when it came, and has not moved since. */
#define WHOLE_ROUND_SPACING FI_MILLISECONDS (5000)

/* Adds to @faces. */
static void
detect (const FiMoment *moment, FiSearch search, GArray *faces)
{
  FiLookout *lookout = &moment->watch->lookout;
  g_autoptr (GArray) found =
      fi_detect_faces (lookout->engine, moment->image, &search, fi_lookout_error (lookout));

  if (found)
    g_array_append_vals (faces, found->data, found->len);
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

GArray *
fi_search_frame (const FiMoment *moment)
{
  const FiWatch *watch = moment->watch;
  GArray *finds = g_array_new (FALSE, FALSE, sizeof (FiFind));
  g_autoptr (GArray) faces = g_array_new (FALSE, FALSE, sizeof (FiDetection));
  FiSearch search = { .min_face_size = watch->min_face_size };

  if (watch->thorough) {
    search.min_face_size = MIN (search.min_face_size, FI_THOROUGH_FACE_SIZE);
    search.min_confidence = THOROUGH_CONFIDENCE;
  }
  if (moment->frame->has_boxes)
    add_given (moment, finds);
  else if (!moment->hurried && (watch->thorough || watch->every_frame))
    detect (moment, search, faces);

  for (guint i = 0; i < faces->len; i++) {
    FiFind find = { g_array_index (faces, FiDetection, i), -1 };

    g_array_append_val (finds, find);
  }
  return finds;
}

gboolean
fi_search_around (const FiMoment *moment, FiRect expected, FiDetection *face)
{
  g_autoptr (GArray) faces = g_array_new (FALSE, FALSE, sizeof (FiDetection));
  gfloat size = MAX (expected.w, expected.h), side = size * AROUND_FACES, most_overlap = 0.1f;
  FiSearch search = {
    .min_face_size = size / 2,
    .min_confidence = AROUND_CONFIDENCE,
    .region =
        fi_rect_confine (fi_rect_around (fi_rect_centre (expected), side, side), moment->view),
  };
  gboolean found = FALSE;

  detect (moment, search, faces);
  for (guint i = 0; i < faces->len; i++) {
    gfloat overlap = fi_rect_overlap (g_array_index (faces, FiDetection, i).rect, expected);

    if (overlap > most_overlap) {
      most_overlap = overlap;
      *face = g_array_index (faces, FiDetection, i);
      found = TRUE;
    }
  }
  return found;
}

void
fi_patrol_clear (FiPatrol *self)
{
  fi_changes_clear (&self->changes);
  *self = (FiPatrol){ 0 };
}

GArray *
fi_patrol_search (FiPatrol *self, const FiMoment *moment, gboolean urgent)
{
  GArray *faces = g_array_new (FALSE, FALSE, sizeof (FiDetection));
  const FiClock *clock = moment->clock;

  if (!urgent && fi_clock_since (clock, self->last_ns) <= ROUND_SPACING)
    return faces;
  self->last_ns = clock->now_ns;
  if (fi_clock_since (clock, self->last_whole_ns) > WHOLE_ROUND_SPACING)
    fi_changes_clear (&self->changes);

  FiRect area = watched_area (moment);
  gfloat least = moment->watch->min_face_size, largest = least * FI_WINDOW_FACES, changed_area;
  g_autoptr (GArray) windows =
      fi_changes_find (&self->changes, moment->image, area, least, &changed_area);

  for (guint i = 0; i < windows->len; i++) {
    FiRect window = g_array_index (windows, FiRect, i);

    if (fi_rect_overlap (window, area) > 0.999f)
      self->last_whole_ns = clock->now_ns;
    detect (moment, (FiSearch){ least, largest, .region = window }, faces);
  }
  /* Faces too large for a window cost little to seek, and change much when they come. */
  if (changed_area > largest * largest / 3)
    detect (moment, (FiSearch){ .min_face_size = least * (FI_WINDOW_FACES - 1) }, faces);
  return faces;
}
