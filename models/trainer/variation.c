/* The London set has one pose, one light and one camera. These make up others. */
#include <math.h>

#include "trainer.h"

#define YAW_RADIANS 0.25
#define PITCH_RADIANS 0.15
#define EVERY_NTH_POINT 5
#define N_ANCHORS (FI_MESH_POINTS / EVERY_NTH_POINT)
#define CELL_PIXELS 12
#define SPLINE_UNIT_PIXELS 50.0f
#define SPLINE_SMOOTHING 0.05

static gfloat
draw_normal (GRand *rand, gdouble deviation)
{
  gdouble radius = sqrt (-2 * log (1 - g_rand_double (rand)));

  return deviation * radius * cos (2 * G_PI * g_rand_double (rand));
}

/* Sets where the anchors are, and where they go when the head turns about the back of the mesh. */
static void
turn_anchors (const FiPortrait *face, gfloat yaw, gfloat pitch, FiPoint *before, FiPoint *after)
{
  FiPoint centre = fi_rect_centre (fi_portrait_locate (face).rect);
  gfloat scale = fi_affine_scale (&face->to_view), back = 0;

  for (gint i = 0; i < FI_MESH_POINTS; i++)
    back = MAX (back, 0.7f * face->depths[i]);
  for (gint i = 0; i < N_ANCHORS; i++) {
    before[i] = fi_affine_apply (&face->to_view, face->points[i * EVERY_NTH_POINT]);

    gfloat x = before[i].x - centre.x, y = before[i].y - centre.y;
    gfloat z = (face->depths[i * EVERY_NTH_POINT] - back) * scale;
    after[i].x = (centre.x + x * cosf (yaw) + z * sinf (yaw)) / SPLINE_UNIT_PIXELS;
    after[i].y = (centre.y + y * cosf (pitch) + (z * cosf (yaw) - x * sinf (yaw)) * sinf (pitch)) /
        SPLINE_UNIT_PIXELS;
  }
}

FiPicture *
vary_pose (const FiPicture *picture, const FiPortrait *face, GRand *rand, FiPicture **twin)
{
  gint columns = picture->width / CELL_PIXELS, rows = picture->height / CELL_PIXELS;
  gint n_nodes = (columns + 1) * (rows + 1);
  gboolean mirrored = g_rand_boolean (rand);
  gfloat yaw = draw_normal (rand, YAW_RADIANS), pitch = draw_normal (rand, PITCH_RADIANS);
  g_autofree FiPoint *nodes = g_new (FiPoint, n_nodes);
  g_autoptr (FiPicture) old_twin = *twin;
  FiPoint before[N_ANCHORS], after[N_ANCHORS];

  turn_anchors (face, yaw, pitch, before, after);
  for (gint i = 0; i < n_nodes; i++) {
    gint column = i % (columns + 1), row = i / (columns + 1);

    nodes[i].x = (mirrored ? columns - column : column) * CELL_PIXELS / SPLINE_UNIT_PIXELS;
    nodes[i].y = row * CELL_PIXELS / SPLINE_UNIT_PIXELS;
  }

  g_autoptr (FiMat) weights = spline_weights (after, N_ANCHORS, nodes, n_nodes, SPLINE_SMOOTHING);
  for (gint i = 0; i < n_nodes; i++) {
    nodes[i] = (FiPoint){ 0, 0 };
    for (gint j = 0; j < N_ANCHORS; j++) {
      nodes[i].x += fi_mat_row (weights, i)[j] * before[j].x;
      nodes[i].y += fi_mat_row (weights, i)[j] * before[j].y;
    }
  }
  *twin = fi_picture_warp_mesh (old_twin, nodes, columns, rows, CELL_PIXELS);
  return fi_picture_warp_mesh (picture, nodes, columns, rows, CELL_PIXELS);
}

static FiPicture *
resize (const FiPicture *picture, gfloat scale)
{
  FiImage image = fi_picture_as_image (picture);

  return fi_view_extract (&image, fi_view_bounds (&image), scale, NULL);
}

/* Light from one side, a colour cast, another gamma, noise; sometimes no colour. */
static void
vary_levels (FiPicture *picture, GRand *rand)
{
  gfloat angle = g_rand_double_range (rand, 0, 2 * G_PI),
         hardness = g_rand_double_range (rand, 2, 8);
  gfloat shade = g_rand_double_range (rand, 0, 0.7), noise = g_rand_double_range (rand, 0, 5);
  gfloat gamma = expf (draw_normal (rand, 0.25)), cast[3];
  gboolean grey = g_rand_double (rand) < 0.15;
  guint8 *pixel = picture->pixels;

  for (gint c = 0; c < 3; c++)
    cast[c] = expf (draw_normal (rand, 0.07) - 0.15f) / 255;

  for (gint y = 0; y < picture->height; y++) {
    for (gint x = 0; x < picture->width; x++, pixel += 4) {
      gfloat side = cosf (angle) * (2.0f * x / picture->width - 1) +
          0.6f * sinf (angle) * (2.0f * y / picture->height - 1);
      gfloat light = expf (shade * tanhf (hardness * side)), grain = draw_normal (rand, noise),
             levels[3];

      for (gint c = 0; c < 3; c++)
        levels[c] = 255 * powf (MIN (pixel[c] * light * cast[c], 1), gamma) + grain;
      for (gint c = 0; c < 3; c++)
        pixel[c] = CLAMP (grey ? (levels[0] + levels[1] + levels[2]) / 3 : levels[c], 0, 255);
    }
  }
}

FiPicture *
vary_camera (const FiPicture *picture, GRand *rand)
{
  gfloat size = g_rand_double_range (rand, 0.4, 1), sharpness = g_rand_double_range (rand, 0.55, 1);
  g_autoptr (FiPicture) soft = resize (picture, size * sharpness);
  FiPicture *varied = resize (soft, 1 / sharpness);

  vary_levels (varied, rand);
  return varied;
}
