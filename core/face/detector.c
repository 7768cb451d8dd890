/* The networks doubt faces that are small in their input or tilted, covered ones above all. A close
 * look at each doubtful one costs far less than a finer search of everything. */
#include <math.h>

#include "face/detectors.h"
#include "face/portrait.h"

#define CLOSE_MARGIN 1.6f /* The input of a close look, in widths of the face. */
/* A close look that finds a face is free, or crowds would be lost. */
#define MAX_VAIN_LOOKS 32

/* Where the detector half believes in a face, as under a scarf, the mesh has the last word. */
#define HALF_BELIEF 0.2f
#define CONFIRMING_PRESENCE 3.0f
#define BOX_FACES 8 /* A box around a person is at most this many faces wide. */
#define MAX_CROP_SIDE 256
#define CROP_PRESENCE 0.0f /* About one small picture in a thousand reaches this with no face. */

FiDetection
fi_detection_transform (FiDetection self, const FiAffine *map)
{
  gfloat side = self.rect.w * fi_affine_scale (map);

  self.rect = fi_rect_around (fi_affine_apply (map, fi_rect_centre (self.rect)), side, side);
  self.roll = remainderf (self.roll + atan2f (map->yx, map->xx), 2 * G_PI);
  for (gint i = 0; i < FI_N_LANDMARKS; i++)
    self.landmarks[i] = fi_affine_apply (map, self.landmarks[i]);
  return self;
}

gboolean
fi_detect_closely (FiEngine *engine, const FiImage *image, gfloat min_confidence, FiDetection *face,
    GError **error)
{
  const FiDetectorClass *klass = fi_detector_class_get (engine);
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (FiDetection));
  gfloat scale = klass->best_face / face->rect.w;
  gint side = fi_detector_round_up (CLOSE_MARGIN * klass->best_face);
  FiAffine to_view =
      fi_affine_turned_square (fi_rect_centre (face->rect), 1 / scale, face->roll, side);
  FiRect around = fi_affine_bounds (&to_view, (FiRect){ 0, 0, side, side });
  FiAffine picture_to_view;
  g_autoptr (FiPicture) picture = fi_view_extract (image, around, MIN (scale, 1), &picture_to_view);
  FiAffine view_to_picture = fi_affine_invert (&picture_to_view);
  FiAffine to_picture = fi_affine_chain (&to_view, &view_to_picture);
  g_autoptr (FiRun) run = fi_engine_borrow (engine, klass->network, side, side, error);

  if (!run)
    return FALSE;
  fi_picture_warp_floats (picture, &to_picture, &klass->levels, side, fi_run_input (run));
  fi_run_invoke (run);
  klass->decode (run, side, side, min_confidence, cells);

  g_autoptr (GArray) found = fi_detections_merge (cells);
  for (guint i = 0; i < found->len; i++) {
    FiDetection seen = fi_detection_transform (g_array_index (found, FiDetection, i), &to_view);

    if (fi_rect_overlap (seen.rect, face->rect) > FI_SAME_FACE_OVERLAP) {
      *face = seen;
      return TRUE;
    }
  }
  face->confidence = 0;
  return TRUE;
}

gboolean
fi_detect_confirm (FiEngine *engine, const FiImage *image, FiDetection *face, GError **error)
{
  FiDetection close = *face;

  if (face->confidence >= FI_SURE_CONFIDENCE)
    return TRUE;
  if (!fi_detect_closely (engine, image, FI_WEAK_CONFIDENCE, &close, error))
    return FALSE;

  gfloat mean = (face->confidence + close.confidence) / 2;
  gfloat least = MIN (face->confidence, close.confidence);
  *face = close.confidence > face->confidence ? close : *face;
  if (close.confidence >= (least < HALF_BELIEF ? FI_SURE_CONFIDENCE : FI_STRONG_CONFIDENCE))
    return TRUE;
  face->confidence = mean;
  if (mean < FI_WEAK_CONFIDENCE || least < HALF_BELIEF)
    return TRUE;

  FiDetection upright = *face;
  upright.roll_is_known = TRUE;

  g_autoptr (FiPortrait) portrait = fi_portrait_new (engine, image, &upright, error);
  if (portrait && portrait->presence >= CONFIRMING_PRESENCE)
    face->confidence = MAX (mean, FI_STRONG_CONFIDENCE);
  return portrait != NULL;
}

/* A small picture may be a tight crop, in which a covered face gives the detector too little. */
static gboolean
try_as_crop (
    FiEngine *engine, const FiImage *image, const FiSearch *search, GArray *faces, GError **error)
{
  FiRect view = fi_view_bounds (image);

  if (MAX (view.w, view.h) > MAX_CROP_SIDE || search->max_face_size > 0 ||
      (search->region.w > 0 &&
          fi_rect_overlap (fi_rect_intersect (search->region, view), view) < 0.9f))
    return TRUE;

  g_autoptr (FiPortrait) portrait = fi_portrait_new_aligned (engine, image, error);
  if (!portrait)
    return FALSE;

  FiDetection face = fi_portrait_locate (portrait);
  face.confidence = FI_STRONG_CONFIDENCE;
  if (portrait->presence > CROP_PRESENCE &&
      face.rect.w >= search->min_face_size * FI_DETECTOR_SIZE_TOLERANCE)
    g_array_append_val (faces, face);
  return TRUE;
}

/* Appends to @faces. */
static gboolean
search_and_confirm (
    FiEngine *engine, const FiImage *image, const FiSearch *search, GArray *faces, GError **error)
{
  gfloat confidence = search->min_confidence > 0 ? search->min_confidence : FI_STRONG_CONFIDENCE;
  gfloat least_size = search->min_face_size * FI_DETECTOR_SIZE_TOLERANCE;
  FiSearch lenient = *search;

  lenient.min_confidence = MIN (confidence, FI_FAINT_CONFIDENCE);

  g_autoptr (GArray) candidates = fi_detect_in_pyramid (engine, image, &lenient, error);
  if (!candidates)
    return FALSE;
  for (guint i = 0, n_vain = 0; i < candidates->len; i++) {
    FiDetection face = g_array_index (candidates, FiDetection, i);

    if (face.rect.w < least_size * FI_DETECTOR_SIZE_TOLERANCE)
      continue;
    if (n_vain < MAX_VAIN_LOOKS && !fi_detect_confirm (engine, image, &face, error))
      return FALSE;
    n_vain += face.confidence < confidence;
    if (face.confidence >= confidence && face.rect.w >= least_size)
      g_array_append_val (faces, face);
  }
  return TRUE;
}

static gboolean
has_sure_face (const GArray *faces)
{
  for (guint i = 0; i < faces->len; i++) {
    if (g_array_index (faces, FiDetection, i).confidence >= FI_SURE_CONFIDENCE)
      return TRUE;
  }
  return FALSE;
}

GArray *
fi_detect_faces (FiEngine *engine, const FiImage *image, const FiSearch *search, GError **error)
{
  g_autoptr (GArray) faces = g_array_new (FALSE, FALSE, sizeof (FiDetection));

  if (!search_and_confirm (engine, image, search, faces, error) ||
      (faces->len == 0 && !try_as_crop (engine, image, search, faces, error)))
    return NULL;
  for (guint turns = 1; search->any_way_up && turns < 4 && !has_sure_face (faces); turns++) {
    FiSearch turned = *search;

    turned.quarter_turns = (search->quarter_turns + turns) % 4;
    turned.min_confidence = FI_SURE_CONFIDENCE;
    if (!search_and_confirm (engine, image, &turned, faces, error))
      return NULL;
  }

  return fi_detections_merge_in_order (faces);
}

gboolean
fi_detect_within (FiEngine *engine, const FiImage *image, FiDetection *box, GError **error)
{
  FiRect rect = box->rect;
  gfloat side = MIN (rect.w, rect.h);
  FiSearch search = { .min_face_size = MAX (side / BOX_FACES, FI_SMALLEST_FACE_SIZE),
    .region = fi_rect_around (fi_rect_centre (rect), rect.w + side / 2, rect.h + side / 2) };
  g_autoptr (GArray) faces = fi_detect_faces (engine, image, &search, error);
  const FiDetection *largest = NULL;

  for (guint i = 0; faces && i < faces->len; i++) {
    const FiDetection *face = &g_array_index (faces, FiDetection, i);
    FiRect shared = fi_rect_intersect (face->rect, rect);

    if (shared.w * shared.h > face->rect.w * face->rect.h / 2 &&
        (!largest || face->rect.w > largest->rect.w))
      largest = face;
  }
  if (largest &&
      (box->confidence == 0 || fi_rect_overlap (largest->rect, rect) < FI_FAIR_FRAME_OVERLAP))
    *box = *largest;
  return faces != NULL;
}
