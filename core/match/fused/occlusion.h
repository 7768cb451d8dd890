/* Tells which parts of one face are covered, without comparing it with anyone. */
#pragma once

#include "match/fused/appearance.h"

G_BEGIN_DECLS

/* Sets the FI_OCCLUSION_NET_INPUTS figures that the net reads. They are relative to the face
 * itself, so that the colour of the skin and of the light matter little. */
void fi_occlusion_describe (const FiPartsModel *model, const FiAppearance *face, gfloat *inputs);

/* From inputs that have been brought to mean 0 and variance 1, sets the hidden layer's outputs and
 * each part's log odds of being covered, and then each one's of being near anything worn. */
void fi_occlusion_run (
    const FiOcclusionNet *net, const gfloat *inputs, gfloat *hidden, gfloat *odds);

/* Each from 0 to 1. */
typedef struct {
  gfloat visible[FI_PARTS];
  /* Whether the part's filters reach the edge of an occluder, or the rim of clear glasses. */
  gfloat fringed[FI_PARTS];
} FiExposure;

void fi_occlusion_judge (const FiPartsModel *model, const FiAppearance *face, FiExposure *exposure);

G_END_DECLS
