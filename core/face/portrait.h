/* A portrait is one face cut from a picture with a wide margin, and its landmarks: all that any
 * matcher needs, and what a gallery file keeps of a photo. */
#pragma once

#include "face/detector.h"

G_BEGIN_DECLS

#define FI_MESH_POINTS 468

/* The mesh network's log odds of a face, its presence, is kept within this of 0. */
#define FI_MAX_PRESENCE 16.0f
/* Backs of heads, hands and furniture seldom reach this presence. */
#define FI_MIN_PRESENCE (-3.5f)

/* The caller may fill one in by hand, from g_new0(); it then owns @picture. */
typedef struct {
  FiPicture *picture;             /* Upright as the view is; not turned to level the eyes. */
  FiPoint points[FI_MESH_POINTS]; /* MediaPipe's face mesh, in pixels of @picture. */
  gfloat depths[FI_MESH_POINTS];  /* In the same unit, growing away from the camera. */
  gfloat presence;                /* Low for some masks and profiles too. */
  gboolean aligned;               /* @picture is somebody else's face crop, whole. */
  gboolean has_rival; /* It was picked from a photo in which another face is plain too. */
  FiAffine to_view;   /* From @picture to the view that it was cut from. */
} FiPortrait;

/* Cuts the face at @detection from the full-size @image and fits the mesh to it, whichever way up
 * the face is. */
FiPortrait *fi_portrait_new (
    FiEngine *engine, const FiImage *image, const FiDetection *detection, GError **error);

/* Takes all of @image as a face crop. */
FiPortrait *fi_portrait_new_aligned (FiEngine *engine, const FiImage *image, GError **error);

void fi_portrait_free (FiPortrait *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiPortrait, fi_portrait_free)

/* In pixels of the portrait's picture. An eye lies midway between its corners. */
FiPoint fi_portrait_landmark (const FiPortrait *self, FiLandmark landmark);

/* Likewise for the pupil of that @eye, as it looks ahead. */
FiPoint fi_portrait_pupil (const FiPortrait *self, FiLandmark eye);

/* In radians; 0 is facing the camera. */
void fi_portrait_pose (const FiPortrait *self, gfloat *yaw, gfloat *pitch);

/* Whether the @detection that it was cut from is of a real face. The mesh doubts some masks, and
 * the detector takes some patterns for faces, but seldom both at once. */
gboolean fi_portrait_shows_face (const FiPortrait *self, const FiDetection *detection);

/* Whether they vouch for it more than for any print that looks like a face. */
gboolean fi_portrait_surely_shows_face (const FiPortrait *self, const FiDetection *detection);

/* Where the mesh puts the face in the view, framed as the detector would frame it. */
FiDetection fi_portrait_locate (const FiPortrait *self);

G_END_DECLS
