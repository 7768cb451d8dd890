/* The network doubts faces that are small in its input or tilted, covered ones above all. A close
 * look at each doubtful one costs far less than a finer search of everything. */
#include "face/detector.h"

#include <math.h>

#include "face/portrait.h"
#include "face/pyramid.h"
#include "face/votes.h"

#define SURE_CONFIDENCE 0.7f
#define SURE_ROLL 0.35f
#define CLOSE_SIDE 96
#define CLOSE_FACE 46.0f
#define MAX_VAIN_LOOKS_PER_TILE 12 /* One that finds a face is free, or crowds would be lost. */
/* Where both looks half believe in a face, as under a scarf, the mesh has the last word. */
#define HALF_BELIEF 0.35f
#define SURE_PRESENCE 0.9f
#define MAX_CROP_SIDE 200
#define CROP_PRESENCE 0.5f /* About one small picture in a thousand reaches this with no face. */

/* Replaces @face with what the network makes of it when it is upright and large in the input. */
static gboolean
look_closely (FiEngine *engine, const FiImage *image, FiDetection *face, GError **error)
{
  g_autoptr (GArray) votes = fi_votes_new ();
  g_autoptr (FiRun) run = fi_engine_borrow (engine, FI_NET_DETECTOR, CLOSE_SIDE, CLOSE_SIDE, error);
  FiWard ward = { .scale = CLOSE_FACE / face->rect.w, .largest = INFINITY, .centres = face->rect };

  if (!run)
    return FALSE;

  FiAffine to_view =
      fi_affine_turned_square (fi_rect_centre (face->rect), 1 / ward.scale, face->roll, CLOSE_SIDE);
  FiRect around = fi_affine_bounds (&to_view, (FiRect){ 0, 0, CLOSE_SIDE, CLOSE_SIDE });
  FiAffine picture_to_view;
  g_autoptr (FiPicture) picture =
      fi_view_extract (image, around, MIN (ward.scale, 1), &picture_to_view);
  FiAffine view_to_picture = fi_affine_invert (&picture_to_view);
  FiAffine to_picture = fi_affine_chain (&to_view, &view_to_picture);

  fi_picture_warp_floats (picture, &to_picture, &FI_VOTES_LEVELS, CLOSE_SIDE, fi_run_input (run));
  fi_run_invoke (run);
  fi_votes_collect (votes, run, CLOSE_SIDE, CLOSE_SIDE, &to_view, &ward);

  g_autoptr (GArray) found = fi_votes_count (votes);
  if (found->len > 0 &&
      fi_rect_overlap (g_array_index (found, FiDetection, 0).rect, face->rect) >
          FI_VOTES_SAME_FACE_OVERLAP)
    *face = g_array_index (found, FiDetection, 0);
  else
    face->confidence = 0;
  return TRUE;
}

gboolean
fi_detect_closely (FiEngine *engine, const FiImage *image, FiDetection *face, GError **error)
{
  const FiDetection hint = *face;
  FiRect view = fi_view_bounds (image);

  if (!look_closely (engine, image, face, error))
    return FALSE;

  gfloat belief = face->confidence > 0 ? hint.confidence + face->confidence : 0;
  /* A face that fills the picture was no smaller in the first look, and better bordered. */
  if (face->confidence < FI_DETECTOR_CONFIDENCE && hint.confidence > face->confidence &&
      hint.rect.w > MIN (view.w, view.h) / 2) {
    belief = hint.confidence + face->confidence;
    *face = hint;
  }
  if (face->confidence >= FI_DETECTOR_CONFIDENCE || belief < HALF_BELIEF)
    return TRUE;

  g_autoptr (FiPortrait) portrait = fi_portrait_new (engine, image, face, error);
  if (portrait && portrait->presence > SURE_PRESENCE)
    face->confidence = FI_DETECTOR_CONFIDENCE;
  return portrait != NULL;
}

static gboolean
is_listed (const GArray *faces, const FiDetection *face)
{
  for (guint i = 0; i < faces->len; i++) {
    if (fi_rect_overlap (g_array_index (faces, FiDetection, i).rect, face->rect) >
        FI_VOTES_SAME_FACE_OVERLAP)
      return TRUE;
  }
  return FALSE;
}

static gboolean
may_be_crop (FiRect view, const FiSearch *search)
{
  return MAX (view.w, view.h) <= MAX_CROP_SIDE &&
      search->min_confidence <= FI_DETECTOR_CONFIDENCE && search->max_face_size == 0 &&
      (search->region.w <= 0 ||
          fi_rect_overlap (fi_rect_intersect (search->region, view), view) > 0.9f);
}

/* A small picture may be a tight crop, in which a covered face gives the detector too little. */
static gboolean
try_as_crop (
    FiEngine *engine, const FiImage *image, gfloat least_size, GArray *faces, GError **error)
{
  g_autoptr (FiPortrait) portrait = fi_portrait_new_aligned (engine, image, error);

  if (!portrait)
    return FALSE;

  FiDetection face = fi_portrait_locate (portrait);
  face.confidence = FI_DETECTOR_CONFIDENCE;
  if (portrait->presence > CROP_PRESENCE && face.rect.w >= least_size)
    g_array_append_val (faces, face);
  return TRUE;
}

static gint
from_left_to_right (gconstpointer a, gconstpointer b)
{
  gfloat first = fi_rect_centre (((const FiDetection *) a)->rect).x;
  gfloat second = fi_rect_centre (((const FiDetection *) b)->rect).x;

  return (first > second) - (first < second);
}

GArray *
fi_detect_hints (FiEngine *engine, const FiImage *image, const FiSearch *search, GError **error)
{
  guint n_tiles;

  return fi_pyramid_search (engine, image, search, &n_tiles, error);
}

GArray *
fi_detect_faces (FiEngine *engine, const FiImage *image, const FiSearch *search, GError **error)
{
  guint n_tiles;
  g_autoptr (GArray) candidates = fi_pyramid_search (engine, image, search, &n_tiles, error);
  g_autoptr (GArray) faces = g_array_new (FALSE, FALSE, sizeof (FiDetection));
  gfloat confidence = search->min_confidence > 0 ? search->min_confidence : FI_DETECTOR_CONFIDENCE;
  gfloat least_size = search->min_face_size * FI_DETECTOR_SIZE_TOLERANCE;

  if (!candidates)
    return NULL;

  guint n_looks_left = n_tiles * MAX_VAIN_LOOKS_PER_TILE;
  for (guint i = 0; i < candidates->len; i++) {
    FiDetection face = g_array_index (candidates, FiDetection, i);
    gboolean doubtful = face.confidence < SURE_CONFIDENCE || fabsf (face.roll) > SURE_ROLL;

    if (doubtful && n_looks_left > 0) {
      if (!fi_detect_closely (engine, image, &face, error))
        return NULL;
      n_looks_left -= face.confidence < confidence;
    }
    if (face.confidence >= confidence && face.rect.w >= least_size && !is_listed (faces, &face))
      g_array_append_val (faces, face);
  }
  if (faces->len == 0 && n_tiles > 0 && may_be_crop (fi_view_bounds (image), search) &&
      !try_as_crop (engine, image, least_size, faces, error))
    return NULL;
  g_array_sort (faces, from_left_to_right);
  return g_steal_pointer (&faces);
}
