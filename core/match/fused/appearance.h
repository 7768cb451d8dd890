/* A face warped onto the mean shape, and measured part by part. */
#pragma once

#include "match/fused/model.h"

G_BEGIN_DECLS

/* The mesh points that the warp follows: eyes, brows, nose, lips, outline and cheeks. */
extern const guint16 fi_warp_anchors[FI_WARP_ANCHORS];

typedef struct {
  gfloat textures[FI_PARTS][FI_PART_INPUTS]; /* Roots of Gabor magnitudes; each of length 1. */
  gfloat tones[FI_TONES][FI_PARTS];
  gfloat pictured[FI_PARTS]; /* The share of its corners that lie within the picture. */
  gfloat yaw, pitch;
  gfloat presence;
  gfloat size; /* In pixels of the portrait. */
  /* The logarithm of each filter's mean magnitude over the eyes and the nose. */
  gfloat spectrum[FI_GABOR_FILTERS];
} FiAppearance;

/* Where a corner of the parts, and the middle of a part, lie on the model's mean shape. */
FiPoint fi_warp_node_on_shape (guint node);
FiPoint fi_warp_part_on_shape (guint part);

/* Sets where each corner of the parts lies in the picture of @portrait. */
void fi_warp_find_nodes (const FiPartsModel *model, const FiPortrait *portrait, FiPoint *nodes);

/* Roughly the same, as a map from the grid of parts, as a unit square. */
FiAffine fi_warp_approximate (const FiPartsModel *model, const FiPortrait *portrait);

/* Reads only the warp of @model. */
void fi_appearance_measure (
    FiAppearance *self, const FiPartsModel *model, const FiPortrait *portrait);

G_END_DECLS
