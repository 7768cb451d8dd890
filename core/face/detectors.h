/* The networks that can detect faces, behind one table. */
#pragma once

#include "face/detector.h"

G_BEGIN_DECLS

/* The sides of a network's input are multiples of 32. */
static inline gint
fi_detector_round_up (gint side)
{
  return (side + 31) / 32 * 32;
}

/* In pixels of that input. A runtime takes memory by its area. */
#define FI_MAX_TILE_AREA (640 * 384)

typedef struct {
  FiModel network;
  FiLevels levels;
  /* In pixels of the input: the faces that it finds reliably, and the size that it sees best. */
  gfloat smallest_face, largest_face, best_face;
  /* Appends an FiDetection, in pixels of the input, for each cell of a finished @run that reaches
   * @min_confidence. Confidences mean about the same for every network. */
  void (*decode) (FiRun *run, gint width, gint height, gfloat min_confidence, GArray *detections);
} FiDetectorClass;

/* The best one that the engine's models have. */
const FiDetectorClass *fi_detector_class_get (const FiEngine *engine);

/* Neighbouring cells give the same face. Returns an array of FiDetection with each face once, the
 * likeliest first, and uses up @detections. */
GArray *fi_detections_merge (GArray *detections);

/* Likewise, from left to right. */
GArray *fi_detections_merge_in_order (GArray *detections);

G_END_DECLS
