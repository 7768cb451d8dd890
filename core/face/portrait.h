/* A portrait is one face cut from a picture with a wide margin, and its landmarks: all that any
 * matcher needs, and what a gallery file keeps of a photo. */
#pragma once

#include "face/detector.h"

G_BEGIN_DECLS

#define FI_MESH_POINTS 468

/* Backs of heads, hands and furniture seldom reach this presence. */
#define FI_MIN_PRESENCE 0.03f

/* The caller may fill one in by hand, from g_new0(); it then owns @picture. */
typedef struct {
  FiPicture *picture;             /* Upright as the view is; not turned to level the eyes. */
  FiPoint points[FI_MESH_POINTS]; /* MediaPipe's face mesh, in pixels of @picture. */
  gfloat depths[FI_MESH_POINTS];  /* In the same unit, growing away from the camera. */
  gfloat presence;  /* The mesh network's belief in a face, 0 to 1; low for some masks. */
  gboolean aligned; /* @picture is somebody else's face crop, whole. */
  FiAffine to_view; /* From @picture to the view that it was cut from. */
} FiPortrait;

/* Cuts the face at @detection from the full-size @image and fits the mesh to it. */
FiPortrait *fi_portrait_new (
    FiEngine *engine, const FiImage *image, const FiDetection *detection, GError **error);

/* Takes all of @image as a face crop. */
FiPortrait *fi_portrait_new_aligned (FiEngine *engine, const FiImage *image, GError **error);

void fi_portrait_free (FiPortrait *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiPortrait, fi_portrait_free)

/* Left and right are as seen in the picture. */
typedef enum {
  FI_LANDMARK_LEFT_EYE,
  FI_LANDMARK_RIGHT_EYE,
  FI_LANDMARK_NOSE_TIP,
  FI_LANDMARK_MOUTH,
  FI_LANDMARK_CHIN,
} FiLandmark;

/* In pixels of the portrait's picture. */
FiPoint fi_portrait_landmark (const FiPortrait *self, FiLandmark landmark);

/* In radians; 0 is facing the camera. */
void fi_portrait_pose (const FiPortrait *self, gfloat *yaw, gfloat *pitch);

/* Where the mesh puts the face in the view, framed as the detector would frame it, with the mesh's
 * presence for a confidence. Following a face from frame to frame can start from this. */
FiDetection fi_portrait_locate (const FiPortrait *self);

G_END_DECLS
