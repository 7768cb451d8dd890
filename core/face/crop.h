/* Grey face crops aligned by the eyes, as the two papers use them. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

typedef struct {
  gint width, height;
  gfloat eye_distance; /* The eyes are level and centred, this far apart, */
  gfloat eye_row;      /* and this far from the top. */
} FiFraming;

/* The map from the crop into the portrait's picture. An aligned portrait is only resized. */
FiAffine fi_crop_to_picture (const FiPortrait *portrait, const FiFraming *framing);

/* Fills width x height bytes. */
void fi_crop_grey (const FiPortrait *portrait, const FiFraming *framing, guint8 *grey);

G_END_DECLS
