/* A few figures on what a face's picture is like, which say nothing of whose it is. Strangers'
 * scores, the weight of the parts and a face's quality are all regressions on these. */
#pragma once

#include "match/fused/occlusion.h"

G_BEGIN_DECLS

typedef enum {
  FI_CUE_YAW, /* To either side. */
  FI_CUE_PITCH,
  FI_CUE_PRESENCE,
  FI_CUE_SIZE,
  FI_CUE_LIGHT,
  FI_CUE_CONTRAST,
  FI_CUE_FINE_DETAIL, /* These three are in the direction that has least. */
  FI_CUE_MIDDLE_DETAIL,
  FI_CUE_COARSE_DETAIL,
  FI_CUE_GRAIN,
  FI_CUE_EYES_VISIBLE,
  FI_CUE_MOUTH_VISIBLE,
  FI_CUE_VISIBLE,
  FI_APPEARANCE_CUES,

  /* From the recognition network, or 0. */
  FI_CUE_GROUP_SPREAD = FI_APPEARANCE_CUES, /* How widely the strangers near this face score. */
  FI_CUE_GROUP_LENGTH,                      /* How much they have in common. */
  FI_CUE_GROUP_LIKENESS, /* How far what is left of the face still runs between groups. */
  FI_CUES,
} FiCue;

G_STATIC_ASSERT (FI_APPEARANCE_CUES == FI_MODEL_CUES);

/* Sets the first FI_APPEARANCE_CUES. */
void fi_cues_measure (const FiAppearance *face, const FiExposure *exposure, gfloat *cues);

G_END_DECLS
