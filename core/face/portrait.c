#include "face/portrait.h"

#include <math.h>

#define MESH_SIDE 192
#define MESH_MARGIN 1.5f    /* The network's input, in widths of the face. */
#define PICTURE_MARGIN 2.0f /* Holds that input at any tilt, but for its corners. */
#define MAX_FACE_PIXELS (MESH_SIDE / MESH_MARGIN) /* No network or crop would use more. */

/* From this presence on, a face is upright or else squarely upside down, which the mesh fits too.
 * Turned the right way up, a face gains the margin or all that it can; an upright one does not. */
#define UPRIGHT_PRESENCE 11.0f
#define TURNING_MARGIN 7.0f

/* Nearly all masks and profiles reach this confidence, and few patterns do. */
#define PATTERN_CONFIDENCE 0.85f
/* A skull on a shirt reaches neither of these, and four masked faces in five reach one. */
#define PRINT_CONFIDENCE 0.89f
#define PRINT_PRESENCE 7.0f

/* In sizes of the face: how far the mesh may stray from the detector's landmarks. */
#define MAX_STRAY 0.2f

/* How far a pupil lies above the line through the corners of the eyes, in eye distances. */
#define PUPIL_RISE 0.035f

/* Mesh points. */
enum {
  NOSE_TIP = 4,
  BROW_TOP = 10,
  CHIN = 152,
  LEFT_CHEEK = 234,
  RIGHT_CHEEK = 454
};

static const FiLevels levels = { .gain = 1 / 255.0f };

static FiPoint
between (const FiPortrait *self, guint a, guint b)
{
  return fi_point_between (self->points[a], self->points[b]);
}

FiPoint
fi_portrait_landmark (const FiPortrait *self, FiLandmark landmark)
{
  /* Unlike the lids, the corners of the eyes stay put in a blink. */
  static const guint16 ends[FI_N_LANDMARKS][2] = { { 33, 133 }, { 362, 263 },
    { NOSE_TIP, NOSE_TIP }, { 61, 61 }, { 291, 291 } };

  return between (self, ends[landmark][0], ends[landmark][1]);
}

FiPoint
fi_portrait_pupil (const FiPortrait *self, FiLandmark eye)
{
  FiPoint left = fi_portrait_landmark (self, FI_LANDMARK_LEFT_EYE);
  FiPoint right = fi_portrait_landmark (self, FI_LANDMARK_RIGHT_EYE);
  FiPoint middle = fi_portrait_landmark (self, eye);

  return (FiPoint){ middle.x + PUPIL_RISE * (right.y - left.y),
    middle.y - PUPIL_RISE * (right.x - left.x) };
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
    .roll_is_known = TRUE,
    .confidence = 1,
  };
}

FiDetection
fi_portrait_locate (const FiPortrait *self)
{
  return fi_detection_transform (locate (self), &self->to_view);
}

gboolean
fi_portrait_shows_face (const FiPortrait *self, const FiDetection *detection)
{
  return self->presence > 0 || detection->confidence >= PATTERN_CONFIDENCE;
}

gboolean
fi_portrait_surely_shows_face (const FiPortrait *self, const FiDetection *detection)
{
  return self->presence > PRINT_PRESENCE || detection->confidence >= PRINT_CONFIDENCE;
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
  self->presence = CLAMP (fi_run_output (run, 1)[0], -FI_MAX_PRESENCE, FI_MAX_PRESENCE);
}

/* The mesh is exact only when its input is framed well. */
static void
fit_and_reframe (FiPortrait *self, FiRun *run, const FiDetection *guess)
{
  fit_mesh (self, run, guess);

  FiDetection found = locate (self);
  if (fi_rect_overlap (guess->rect, found.rect) < 0.7f ||
      cosf (guess->roll - found.roll) < cosf (0.2f))
    fit_mesh (self, run, &found);
}

/* Returns whether the face is tilted far, on its side or upside down, and has been fitted so. */
static gboolean
try_other_turns (FiPortrait *self, FiRun *run, FiDetection guess)
{
  static const gint eighths[] = { 4, -1, 1, -2, 2 };
  gsize n_turns = self->presence >= UPRIGHT_PRESENCE ? 1 : G_N_ELEMENTS (eighths);
  gfloat needed = MAX (self->presence, 0) + TURNING_MARGIN;
  gfloat nearest = roundf (guess.roll / G_PI_2) * G_PI_2;
  FiPortrait best = *self, turned = *self;

  for (gsize i = 0; i < n_turns; i++) {
    guess.roll = nearest + eighths[i] * G_PI_4;
    fit_mesh (&turned, run, &guess);
    if (turned.presence > best.presence)
      best = turned;
  }
  if (best.presence < MIN (needed, FI_MAX_PRESENCE))
    return FALSE;

  FiDetection found = locate (&best);
  fit_mesh (self, run, &found);
  return TRUE;
}

/* Where the mesh has missed the face, moves it onto the detector's landmarks. */
static void
hold_to_landmarks (FiPortrait *self, const FiDetection *face)
{
  FiPoint own[FI_N_LANDMARKS];
  gfloat stray = 0;

  for (FiLandmark i = 0; i < FI_N_LANDMARKS; i++) {
    own[i] = fi_portrait_landmark (self, i);
    stray += fi_point_distance (own[i], face->landmarks[i]) / FI_N_LANDMARKS;
  }
  if (stray <= MAX_STRAY * face->rect.w)
    return;

  FiAffine move = fi_affine_fit_similarity (own, face->landmarks, FI_N_LANDMARKS);
  for (guint i = 0; i < FI_MESH_POINTS; i++) {
    self->points[i] = fi_affine_apply (&move, self->points[i]);
    self->depths[i] *= fi_affine_scale (&move);
  }
}

static FiPortrait *
portrait_new (
    FiEngine *engine, const FiImage *image, FiRect cut, const FiDetection *face, GError **error)
{
  g_autoptr (FiRun) run = fi_engine_borrow (engine, FI_MODEL_MESH, MESH_SIDE, MESH_SIDE, error);

  if (!run)
    return NULL;

  FiPortrait *self = g_new0 (FiPortrait, 1);
  gfloat scale = MIN (MAX_FACE_PIXELS / MAX (face->rect.w, face->rect.h), 1);
  self->picture = fi_view_extract (image, cut, scale, &self->to_view);

  FiAffine from_view = fi_affine_invert (&self->to_view);
  FiDetection guess = fi_detection_transform (*face, &from_view);
  fit_and_reframe (self, run, &guess);
  if (self->presence >= FI_MAX_PRESENCE)
    return self;
  if ((guess.roll_is_known || !try_other_turns (self, run, guess)) && guess.has_landmarks &&
      self->presence < 0)
    hold_to_landmarks (self, &guess);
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
  FiDetection face = { .rect = fi_rect_around (fi_rect_centre (all), side, side),
    .roll_is_known = TRUE };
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
