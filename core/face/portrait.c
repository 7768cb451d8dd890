#include "face/portrait.h"

#include <math.h>

#define MESH_SIDE 192
#define MESH_MARGIN 1.5f    /* The network's input, in widths of the face. */
#define PICTURE_MARGIN 2.0f /* Holds that input at any tilt, but for its corners. */
#define MAX_FACE_PIXELS (MESH_SIDE / MESH_MARGIN) /* No network or crop would use more. */

#define HOPELESS_PRESENCE 0.002f
#define REASSURING_PRESENCE 0.08f
#define WIDER 1.2f

/* How far a pupil lies above the line through the corners of the eyes, in eye distances. */
#define PUPIL_RISE 0.035f

/* Mesh points. */
enum {
  NOSE_TIP = 1,
  BROW_TOP = 10,
  CHIN = 152,
  LEFT_CHEEK = 234,
  RIGHT_CHEEK = 454
};

static const FiLevels levels = { { 0, 0, 0 }, 1 / 255.0f };

static FiPoint
between (const FiPortrait *self, guint a, guint b)
{
  return fi_point_between (self->points[a], self->points[b]);
}

/* Unlike the lids, the corners of the eyes stay put in a blink. */
static FiPoint
find_pupil (const FiPortrait *self, gboolean right)
{
  FiPoint eyes[] = { between (self, 33, 133), between (self, 362, 263) };

  return (FiPoint){ eyes[right].x + PUPIL_RISE * (eyes[1].y - eyes[0].y),
    eyes[right].y - PUPIL_RISE * (eyes[1].x - eyes[0].x) };
}

FiPoint
fi_portrait_landmark (const FiPortrait *self, FiLandmark landmark)
{
  switch (landmark) {
    case FI_LANDMARK_NOSE_TIP:
      return self->points[NOSE_TIP];
    case FI_LANDMARK_MOUTH:
      return between (self, 13, 14);
    case FI_LANDMARK_CHIN:
      return self->points[CHIN];
    default:
      return find_pupil (self, landmark == FI_LANDMARK_RIGHT_EYE);
  }
}

/* Through depth too, so that it changes little as the head turns. */
static gfloat
span (const FiPortrait *self, guint a, guint b)
{
  return hypotf (
      fi_point_distance (self->points[a], self->points[b]), self->depths[a] - self->depths[b]);
}

/* The angle by which the line between two mesh points leaves the picture's plane. */
static gfloat
tilt (const FiPortrait *self, guint a, guint b)
{
  return atan2f (
      self->depths[b] - self->depths[a], fi_point_distance (self->points[a], self->points[b]));
}

void
fi_portrait_pose (const FiPortrait *self, gfloat *yaw, gfloat *pitch)
{
  *yaw = tilt (self, LEFT_CHEEK, RIGHT_CHEEK);
  *pitch = tilt (self, BROW_TOP, CHIN);
}

/* As fi_portrait_locate(), in the portrait's own picture. */
static FiDetection
locate (const FiPortrait *self)
{
  FiPoint left = fi_portrait_landmark (self, FI_LANDMARK_LEFT_EYE);
  FiPoint right = fi_portrait_landmark (self, FI_LANDMARK_RIGHT_EYE);
  FiPoint cheeks = between (self, LEFT_CHEEK, RIGHT_CHEEK);
  FiPoint axis = between (self, BROW_TOP, CHIN);
  FiPoint nose = self->points[NOSE_TIP];
  /* The weights are a least-squares fit to the detector's boxes. */
  FiPoint centre = { 0.49f * axis.x + 0.35f * cheeks.x + 0.16f * nose.x,
    0.49f * axis.y + 0.35f * cheeks.y + 0.16f * nose.y };
  gfloat size = 0.52f * (span (self, LEFT_CHEEK, RIGHT_CHEEK) + span (self, BROW_TOP, CHIN));

  return (FiDetection){
    .rect = fi_rect_around (centre, size, size),
    .roll = atan2f (right.y - left.y, right.x - left.x),
    .confidence = self->presence,
  };
}

FiDetection
fi_portrait_locate (const FiPortrait *self)
{
  FiDetection face = locate (self);

  face.rect = fi_affine_bounds (&self->to_view, face.rect);
  return face;
}

/* @face is in the portrait's picture. */
static void
fit_mesh (FiPortrait *self, FiRun *run, const FiDetection *face)
{
  gfloat scale = MAX (face->rect.w, face->rect.h) * MESH_MARGIN / MESH_SIDE;
  FiAffine to_picture =
      fi_affine_turned_square (fi_rect_centre (face->rect), scale, face->roll, MESH_SIDE);

  fi_picture_warp_floats (self->picture, &to_picture, &levels, MESH_SIDE, fi_run_input (run));
  fi_run_invoke (run);

  const gfloat *xyz = fi_run_output (run, 0);
  for (guint i = 0; i < FI_MESH_POINTS; i++, xyz += 3) {
    self->points[i] = fi_affine_apply (&to_picture, (FiPoint){ xyz[0], xyz[1] });
    self->depths[i] = xyz[2] * scale;
  }
  self->presence = 1 / (1 + expf (-fi_run_output (run, 1)[0]));
}

/* The mesh is exact only when its input is framed well. */
static gboolean
was_badly_framed (const FiDetection *guess, const FiDetection *found)
{
  return fi_rect_overlap (guess->rect, found->rect) < 0.7f ||
      fabsf (guess->roll - found->roll) > 0.15f;
}

/* Framed another way, a covered face is mostly recognised as one. Now and then so is a print on a
 * shirt, so a second try never makes the mesh sure. */
static void
settle_doubt (FiPortrait *self, FiRun *run, FiDetection guess)
{
  const FiPortrait first = *self;
  FiDetection found = locate (self);

  fit_mesh (self, run, &found);
  if (self->presence < REASSURING_PRESENCE) {
    guess.rect =
        fi_rect_around (fi_rect_centre (guess.rect), guess.rect.w * WIDER, guess.rect.h * WIDER);
    fit_mesh (self, run, &guess);
  }
  if (self->presence < REASSURING_PRESENCE)
    *self = first;
  else
    self->presence = REASSURING_PRESENCE;
}

static FiPortrait *
portrait_new (
    FiEngine *engine, const FiImage *image, FiRect cut, const FiDetection *face, GError **error)
{
  g_autoptr (FiRun) run = fi_engine_borrow (engine, FI_NET_MESH, MESH_SIDE, MESH_SIDE, error);

  if (!run)
    return NULL;

  FiPortrait *self = g_new0 (FiPortrait, 1);
  gfloat scale = MIN (MAX_FACE_PIXELS / MAX (face->rect.w, face->rect.h), 1);
  self->picture = fi_view_extract (image, cut, scale, &self->to_view);

  FiAffine from_view = fi_affine_invert (&self->to_view);
  FiDetection guess = { .rect = fi_affine_bounds (&from_view, face->rect), .roll = face->roll };
  fit_mesh (self, run, &guess);

  FiDetection found = locate (self);
  if (was_badly_framed (&guess, &found))
    fit_mesh (self, run, &found);
  if (self->presence > HOPELESS_PRESENCE && self->presence < FI_MIN_PRESENCE)
    settle_doubt (self, run, guess);
  return self;
}

FiPortrait *
fi_portrait_new (
    FiEngine *engine, const FiImage *image, const FiDetection *detection, GError **error)
{
  gfloat side = MAX (detection->rect.w, detection->rect.h) * PICTURE_MARGIN;

  return portrait_new (engine, image, fi_rect_around (fi_rect_centre (detection->rect), side, side),
      detection, error);
}

FiPortrait *
fi_portrait_new_aligned (FiEngine *engine, const FiImage *image, GError **error)
{
  FiRect all = fi_view_bounds (image);
  gfloat side = sqrtf (all.w * all.h);
  FiDetection face = { .rect = fi_rect_around (fi_rect_centre (all), side, side) };
  FiPortrait *self = portrait_new (engine, image, all, &face, error);

  if (self)
    self->aligned = TRUE;
  return self;
}

void
fi_portrait_free (FiPortrait *self)
{
  g_free (self->picture);
  g_free (self);
}
