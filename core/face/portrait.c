#include "face/portrait.h"

#include <math.h>

#define MESH_SIDE 192
#define MESH_MARGIN 1.5f    /* The network's input, in widths of the face. */
#define PICTURE_MARGIN 2.0f /* Holds that input at any tilt, but for its corners. */
#define MAX_FACE_PIXELS (MESH_SIDE / MESH_MARGIN) /* No network or crop would use more. */

/* Mesh points. */
enum {
  NOSE_TIP = 1,
  BROW_TOP = 10,
  CHIN = 152,
  LEFT_CHEEK = 234,
  RIGHT_CHEEK = 454
};

static const FiLevels levels = { { 0, 0, 0 }, 1 / 255.0f };

FiPoint
fi_portrait_landmark (const FiPortrait *self, FiLandmark landmark)
{
  /* An eye is the mean of its corners and the middles of its lids. */
  static const guint around[][4] = {
    [FI_LANDMARK_LEFT_EYE] = { 33, 133, 159, 145 },
    [FI_LANDMARK_RIGHT_EYE] = { 362, 263, 386, 374 },
    [FI_LANDMARK_NOSE_TIP] = { NOSE_TIP, NOSE_TIP, NOSE_TIP, NOSE_TIP },
    [FI_LANDMARK_MOUTH] = { 13, 14, 13, 14 },
    [FI_LANDMARK_CHIN] = { CHIN, CHIN, CHIN, CHIN },
  };
  const FiPoint *points = self->points;
  const guint *four = around[landmark];

  return fi_point_between (fi_point_between (points[four[0]], points[four[1]]),
      fi_point_between (points[four[2]], points[four[3]]));
}

/* Through depth too, so that it changes little as the head turns. */
static gfloat
span (const FiPortrait *self, guint a, guint b)
{
  return hypotf (
      fi_point_distance (self->points[a], self->points[b]), self->depths[a] - self->depths[b]);
}

/* As fi_portrait_locate(), in the portrait's own picture. */
static FiDetection
locate (const FiPortrait *self)
{
  FiPoint left = fi_portrait_landmark (self, FI_LANDMARK_LEFT_EYE);
  FiPoint right = fi_portrait_landmark (self, FI_LANDMARK_RIGHT_EYE);
  FiPoint cheeks = fi_point_between (self->points[LEFT_CHEEK], self->points[RIGHT_CHEEK]);
  FiPoint axis = fi_point_between (self->points[BROW_TOP], self->points[CHIN]);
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
