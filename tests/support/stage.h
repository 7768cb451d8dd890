/* Made-up video: photos of heads, moved about on a plain background. */
#pragma once

#include "image/picture.h"
#include "support.h"

G_BEGIN_DECLS

/* A square photo with a face in the middle, half as wide as it is. These are the people of the
 * Solvay photo, the clearest first. They last as long as the process. */
const FiPicture *fi_stage_actor (guint index);
#define FI_STAGE_ACTORS 12

/* Zero is a sound value for every field after @y. */
typedef struct {
  gfloat x, y; /* The middle of the face. */
  gfloat size; /* Its width; 0 for FI_STAGE_FACE. */
  gfloat roll; /* In radians. */
  gfloat blur; /* The width, in pixels of the photo, of the finest detail left. */
  gfloat transparency;
} FiPose;

#define FI_STAGE_FACE 64

void fi_stage_clear (FiPicture *stage);

/* Paints the oval of @actor that holds the head. */
void fi_stage_place (FiPicture *stage, const FiPicture *actor, FiPose pose);

void fi_stage_fill (FiPicture *stage, FiBox box, guint8 grey);

/* Scales the brightness by @gain, and adds noise of up to @noise grey levels either way. */
void fi_stage_degrade (FiPicture *stage, gfloat gain, gint noise, GRand *rand);

/* The face of @result whose box holds the middle of @pose, or NULL. */
const FiFace *fi_stage_find (const FiResult *result, FiPose pose);

G_END_DECLS
