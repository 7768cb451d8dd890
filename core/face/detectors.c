#include "face/detectors.h"

#include <math.h>

/* A box that lies this far inside a likelier one is for a part of the same face, unless it is
 * sure. */
#define INSIDE_SHARE 0.7f

/* YuNet's box runs from the hairline to the chin, so its middle is a little above ours. */
static FiDetection
read_yunet_cell (FiPoint cell, gfloat stride, const gfloat *box, const gfloat *points)
{
  gfloat w = expf (box[2]) * stride, h = expf (box[3]) * stride, side = sqrtf (w * h);
  FiPoint centre = { (cell.x + box[0]) * stride, (cell.y + box[1]) * stride + 0.03f * side };
  FiDetection face = { .rect = fi_rect_around (centre, side, side), .has_landmarks = TRUE };

  for (gint i = 0; i < FI_N_LANDMARKS; i++)
    face.landmarks[i] =
        (FiPoint){ (cell.x + points[2 * i]) * stride, (cell.y + points[2 * i + 1]) * stride };

  /* The eyes and the mouth show the roll best, until the head turns and each pair draws together.
   */
  const FiPoint *at = face.landmarks;
  FiPoint left = fi_point_between (at[FI_LANDMARK_LEFT_EYE], at[FI_LANDMARK_LEFT_MOUTH]);
  FiPoint right = fi_point_between (at[FI_LANDMARK_RIGHT_EYE], at[FI_LANDMARK_RIGHT_MOUTH]);
  FiPoint eyes = fi_point_between (at[FI_LANDMARK_LEFT_EYE], at[FI_LANDMARK_RIGHT_EYE]);
  FiPoint mouth = fi_point_between (at[FI_LANDMARK_LEFT_MOUTH], at[FI_LANDMARK_RIGHT_MOUTH]);
  face.roll =
      atan2f (right.y - left.y + (eyes.x - mouth.x) / 4, right.x - left.x + (mouth.y - eyes.y) / 4);
  return face;
}

/* The outputs are the classes, the objectness, the boxes and the landmarks, each at three strides.
 */
static void
decode_yunet (FiRun *run, gint width, gint height, gfloat min_confidence, GArray *detections)
{
  for (gint level = 0, stride = 8; level < 3; level++, stride *= 2) {
    const gfloat *classes = fi_run_output (run, level), *objects = fi_run_output (run, 3 + level);
    const gfloat *boxes = fi_run_output (run, 6 + level), *points = fi_run_output (run, 9 + level);
    gint columns = width / stride;

    for (gint i = 0; i < columns * (height / stride); i++) {
      if (!(classes[i] * objects[i] >= min_confidence * min_confidence))
        continue;

      gint column = i % columns, row = i / columns;
      FiDetection face = read_yunet_cell (
          (FiPoint){ column, row }, stride, boxes + 4 * i, points + 2 * FI_N_LANDMARKS * i);
      face.confidence = sqrtf (classes[i] * objects[i]);
      g_array_append_val (detections, face);
    }
  }
}

/* Added to BlazeFace's log odds, so that it passes a threshold about as often as YuNet does. */
#define BLAZEFACE_BIAS 0.7f

static void
decode_blazeface (FiRun *run, gint width, gint height, gfloat min_confidence, GArray *detections)
{
  const gint stride = 4, values_per_cell = 16, columns = width / stride;
  const gfloat *cells = fi_run_output (run, 0), *logits = fi_run_output (run, 1);
  gfloat min_logit = logf (min_confidence / (1 - min_confidence)) - BLAZEFACE_BIAS;

  for (gint i = 0; i < columns * (height / stride); i++) {
    const gfloat *cell = cells + i * values_per_cell;
    gint column = i % columns, row = i / columns;
    gfloat side = (cell[2] + cell[3]) / 2;

    if (!(logits[i] >= min_logit && side > 0))
      continue;

    FiPoint centre = { (column + 0.5f) * stride + cell[0], (row + 0.5f) * stride + cell[1] };
    FiDetection face = {
      .rect = fi_rect_around (centre, side, side),
      .roll = atan2f (cell[7] - cell[5], cell[6] - cell[4]),
      .confidence = 1 / (1 + expf (-logits[i] - BLAZEFACE_BIAS)),
    };
    g_array_append_val (detections, face);
  }
}

/* The best first. Every set of models has the last. */
static const FiDetectorClass classes[] = {
  { FI_MODEL_YUNET, { .gain = 1, .blue_first = TRUE }, 20, 256, 96, decode_yunet },
  { FI_MODEL_BLAZEFACE, { 127.5f, 1 / 127.5f, FALSE }, 16, 88, 46, decode_blazeface },
};

const FiDetectorClass *
fi_detector_class_get (const FiEngine *engine)
{
  const FiDetectorClass *klass = classes;

  while (!fi_models_has (fi_engine_get_models (engine), klass->network))
    klass++;
  return klass;
}

static gint
by_falling_confidence (gconstpointer a, gconstpointer b)
{
  gfloat first = ((const FiDetection *) a)->confidence;
  gfloat second = ((const FiDetection *) b)->confidence;

  return (first < second) - (first > second);
}

/* Gives the first of @faces the mean box of those that agree with it, and withdraws them all. */
static FiDetection
merge_into_first (FiDetection *faces, guint n_faces)
{
  FiDetection best = faces[0];
  FiRect sum = { 0 };
  gfloat total = 0;

  for (FiDetection *face = faces; face < faces + n_faces; face++) {
    FiRect rect = face->rect, shared = fi_rect_intersect (best.rect, rect);
    gboolean agrees = face == faces || fi_rect_overlap (best.rect, rect) > FI_SAME_FACE_OVERLAP;
    gfloat weight = agrees ? powf (face->confidence, 4) : 0;

    sum = (FiRect){ sum.x + weight * rect.x, sum.y + weight * rect.y, sum.w + weight * rect.w,
      sum.h + weight * rect.h };
    total += weight;
    if (agrees ||
        (shared.w * shared.h > INSIDE_SHARE * rect.w * rect.h &&
            face->confidence < FI_SURE_CONFIDENCE))
      face->confidence = 0;
  }
  best.rect = (FiRect){ sum.x / total, sum.y / total, sum.w / total, sum.h / total };
  return best;
}

GArray *
fi_detections_merge (GArray *detections)
{
  GArray *merged = g_array_new (FALSE, FALSE, sizeof (FiDetection));
  FiDetection *faces = (FiDetection *) detections->data;

  g_array_sort (detections, by_falling_confidence);
  for (guint i = 0; i < detections->len; i++) {
    if (faces[i].confidence > 0) {
      FiDetection face = merge_into_first (faces + i, detections->len - i);

      g_array_append_val (merged, face);
    }
  }
  return merged;
}

static gint
from_left_to_right (gconstpointer a, gconstpointer b)
{
  gfloat first = fi_rect_centre (((const FiDetection *) a)->rect).x;
  gfloat second = fi_rect_centre (((const FiDetection *) b)->rect).x;

  return (first > second) - (first < second);
}

GArray *
fi_detections_merge_in_order (GArray *detections)
{
  GArray *merged = fi_detections_merge (detections);

  g_array_sort (merged, from_left_to_right);
  return merged;
}
