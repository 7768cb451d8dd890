#include <math.h>
#include <string.h>

#include "face/detectors.h"
#include "faceident/batch.h"

/* In pixels of the network's input. */
#define TILE_OVERLAP 64
#define BORDER 12 /* Around a picture that is reflected, or so small that a face may fill it. */

/* A picture is never shrunk below this many of the faces that the network sees best. */
#define SMALL_PICTURE 1.4f

/* Of the size that a level answers for up to; the next level starts below it. */
#define LEVEL_OVERLAP 0.75f

/* One run of the network. */
typedef struct {
  FiRect tile;
  FiRect centres;           /* It answers for the faces that are centred in this, */
  gfloat smallest, largest; /* and of these sizes in the view. */
  gfloat scale;             /* From the view to the input. */
} Pass;

typedef struct {
  FiEngine *engine;
  const FiDetectorClass *klass;
  const FiImage *image;
  gfloat min_confidence;
  const FiSearch *search;
  GArray *passes;
  GArray *detections;
  GError **error;
} Pyramid;

static gboolean
answers_for (const Pass *pass, FiRect face)
{
  FiPoint centre = fi_rect_centre (face);
  FiRect own = pass->centres;

  return face.w >= pass->smallest && face.w <= pass->largest && centre.x >= own.x &&
      centre.x <= own.x + own.w && centre.y >= own.y && centre.y <= own.y + own.h;
}

/* Returns an array of FiDetection. */
static gpointer
search_tile (guint job, guint thread, gpointer data, GError **error)
{
  const Pyramid *self = data;
  const Pass *pass = &g_array_index (self->passes, Pass, job);
  FiAffine to_view;
  g_autoptr (FiPicture) picture = fi_view_extract (self->image, pass->tile, pass->scale, &to_view);

  fi_picture_turn_back (&picture, self->search->quarter_turns, &to_view);
  if (self->search->lift_black)
    fi_picture_lift_black (picture);
  if (self->search->smooth)
    fi_picture_smooth (picture);

  gint border = self->search->reflect ||
          MAX (picture->width, picture->height) <= SMALL_PICTURE * self->klass->best_face + 1
      ? BORDER
      : 0;
  gint width = fi_detector_round_up (picture->width + 2 * border);
  gint height = fi_detector_round_up (picture->height + 2 * border);
  gint left = (width - picture->width) / 2, top = (height - picture->height) / 2;
  g_autoptr (FiRun) run =
      fi_engine_borrow (self->engine, self->klass->network, width, height, error);

  if (!run)
    return NULL;

  GArray *found = g_array_new (FALSE, FALSE, sizeof (FiDetection));
  gfloat *input = fi_run_input (run);
  if (self->search->reflect)
    fi_picture_reflect (&picture, width, height);
  else
    memset (input, 0, sizeof (gfloat) * width * height * 3);
  input += ((height - picture->height) / 2 * width + (width - picture->width) / 2) * 3;
  fi_picture_to_floats (picture, &self->klass->levels, input, width);
  fi_run_invoke (run);
  self->klass->decode (run, width, height, self->min_confidence, found);

  to_view = fi_affine_chain (&(FiAffine){ 1, 0, -left, 0, 1, -top }, &to_view);
  for (guint i = found->len; i-- > 0;) {
    FiDetection *face = &g_array_index (found, FiDetection, i);

    *face = fi_detection_transform (*face, &to_view);
    if (!answers_for (pass, face->rect))
      g_array_remove_index_fast (found, i);
  }
  return found;
}

static gboolean
gather (guint job, gpointer result, const GError *error, gpointer data)
{
  const Pyramid *self = data;
  const GArray *found = result;

  if (found)
    g_array_append_vals (self->detections, found->data, found->len);
  else
    g_propagate_error (self->error, g_error_copy (error));
  return found != NULL;
}

/* Adds the tiles of one level, and returns the largest face that they answer for. */
static gfloat
plan_level (Pyramid *self, FiRect region, gfloat scale, gfloat smallest)
{
  gfloat overlap = TILE_OVERLAP / scale, w = region.w, h = region.h;
  gint columns = 1, rows = 1;

  for (; fi_detector_round_up (w * scale) * (gint64) fi_detector_round_up (h * scale) >
       FI_MAX_TILE_AREA;) {
    *(w > h ? &columns : &rows) += 1;
    w = (region.w + (columns - 1) * overlap) / columns;
    h = (region.h + (rows - 1) * overlap) / rows;
  }

  gfloat largest = columns * rows > 1 ? overlap : self->klass->largest_face / scale;
  for (gint i = 0; i < columns * rows; i++) {
    gint column = i % columns, row = i / columns;
    FiRect tile = { region.x + column * (w - overlap), region.y + row * (h - overlap), w, h };
    /* A tile answers up to a little past the middle of each overlap, and past the region's edges.
     */
    gfloat inner = 0.4f * overlap, outer = -largest;
    gfloat left = column > 0 ? inner : outer, right = column < columns - 1 ? inner : outer;
    gfloat top = row > 0 ? inner : outer, bottom = row < rows - 1 ? inner : outer;
    Pass pass = { tile, { tile.x + left, tile.y + top, w - left - right, h - top - bottom },
      smallest, largest / LEVEL_OVERLAP, scale };

    g_array_append_val (self->passes, pass);
  }
  return largest;
}

static void
plan (Pyramid *self, const FiSearch *search)
{
  FiRect region = fi_view_bounds (self->image);

  if (search->region.w > 0 && search->region.h > 0)
    region = fi_rect_intersect (region, search->region);

  gfloat wanted = MIN (region.w, region.h);
  if (wanted < search->min_face_size * FI_DETECTOR_SIZE_TOLERANCE / 2)
    return;
  if (search->max_face_size > 0)
    wanted = MIN (wanted, search->max_face_size);

  gfloat least_scale =
      MIN (SMALL_PICTURE * self->klass->best_face / MAX (region.w, region.h), 1.5f);
  gfloat scale = MAX (self->klass->smallest_face / search->min_face_size, least_scale);
  for (gfloat reached = plan_level (self, region, scale, 0); reached < wanted;) {
    gfloat smallest = LEVEL_OVERLAP * reached;

    scale = MIN (
        scale / 2, MAX (self->klass->smallest_face / smallest, self->klass->best_face / wanted));
    reached = plan_level (self, region, scale, LEVEL_OVERLAP * smallest);
  }
}

GArray *
fi_detect_in_pyramid (
    FiEngine *engine, const FiImage *image, const FiSearch *search, GError **error)
{
  g_autoptr (GArray) passes = g_array_new (FALSE, FALSE, sizeof (Pass));
  g_autoptr (GArray) detections = g_array_new (FALSE, FALSE, sizeof (FiDetection));
  Pyramid self = { engine, fi_detector_class_get (engine), image,
    search->min_confidence > 0 ? search->min_confidence : FI_STRONG_CONFIDENCE, search, passes,
    detections, error };

  plan (&self, search);

  guint end = ceilf (passes->len * (1 - CLAMP (search->skip_last, 0, 1)));
  guint first = ceilf (passes->len * CLAMP (search->skip_first, 0, 1));
  g_array_set_size (passes, end);
  g_array_remove_range (passes, 0, MIN (first, end));
  if (!fi_jobs_run (&(FiJobs){ .n_jobs = passes->len,
          .n_threads = fi_engine_get_n_threads (engine),
          .work = search_tile,
          .deliver = gather,
          .free_result = (GDestroyNotify) g_array_unref,
          .data = &self }))
    return NULL;
  return fi_detections_merge (detections);
}
