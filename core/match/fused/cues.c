#include "match/fused/cues.h"

#include <math.h>

#define DIRECTIONS FI_GABOR_ORIENTATIONS

/* Rectangles of parts. */
static const FiBox middle = { 2, 4, 8, 5 }, eyes = { 2, 5, 8, 1 }, mouth = { 3, 9, 6, 3 };

/* Contrast does not change the ratio between two scales, and blur lowers it. Movement blurs one
 * direction only. */
static gfloat
measure_detail (const gfloat *finer, const gfloat *coarser)
{
  gfloat least = G_MAXFLOAT;

  for (gint i = 0; i < DIRECTIONS; i++)
    least = MIN (least, finer[i] - coarser[i]);
  return least;
}

void
fi_cues_measure (const FiAppearance *face, const FiExposure *exposure, gfloat *cues)
{
  const gfloat (*scales)[DIRECTIONS] = (const gfloat (*)[DIRECTIONS]) face->spectrum;

  cues[FI_CUE_YAW] = fabsf (face->yaw);
  cues[FI_CUE_PITCH] = face->pitch;
  cues[FI_CUE_PRESENCE] = face->presence;
  cues[FI_CUE_SIZE] = logf (face->size + 1);
  cues[FI_CUE_LIGHT] = fi_parts_mean (face->tones[FI_TONE_LIGHT], middle);
  cues[FI_CUE_CONTRAST] = cues[FI_CUE_GRAIN] = 0;
  for (gint i = 0; i < DIRECTIONS; i++) {
    cues[FI_CUE_CONTRAST] += scales[2][i] / DIRECTIONS;
    cues[FI_CUE_GRAIN] += (scales[0][i] - scales[1][i]) / DIRECTIONS;
  }
  for (gint i = 0; i < 3; i++)
    cues[FI_CUE_FINE_DETAIL + i] = measure_detail (scales[i], scales[i + 2]);
  cues[FI_CUE_EYES_VISIBLE] = fi_parts_mean (exposure->visible, eyes);
  cues[FI_CUE_MOUTH_VISIBLE] = fi_parts_mean (exposure->visible, mouth);
  cues[FI_CUE_VISIBLE] = fi_parts_mean (exposure->visible, FI_ALL_PARTS);
}
