#include "study/training/variation.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <libyuv.h>
#include <math.h>

#include "image/view.h"

#define YAW_RADIANS 0.25
#define PITCH_RADIANS 0.15
#define EVERY_NTH_POINT 5
#define N_ANCHORS (FI_MESH_POINTS / EVERY_NTH_POINT)
#define CELL_PIXELS 12

static gfloat
draw_normal (GRand *rand, gdouble deviation)
{
  gdouble radius = sqrt (-2 * log (1 - g_rand_double (rand)));

  return deviation * radius * cos (2 * G_PI * g_rand_double (rand));
}

static void
replace (FiPicture **picture, FiPicture *other)
{
  g_free (*picture);
  *picture = other;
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
    after[i].x = (centre.x + x * cosf (yaw) + z * sinf (yaw));
    after[i].y = (centre.y + y * cosf (pitch) + (z * cosf (yaw) - x * sinf (yaw)) * sinf (pitch));
  }
}

/* Where @point was before the turn: it moves as the anchors near it do. */
static FiPoint
move_back (FiPoint point, const FiPoint *before, const FiPoint *after)
{
  FiPoint shift = { 0, 0 };
  gfloat total = 0;

  for (gint i = 0; i < N_ANCHORS; i++) {
    gfloat weight = powf (powf (fi_point_distance (point, after[i]) / CELL_PIXELS, 2) + 1, -3);

    shift.x += weight * (before[i].x - after[i].x);
    shift.y += weight * (before[i].y - after[i].y);
    total += weight;
  }
  return (FiPoint){ point.x + shift.x / total, point.y + shift.y / total };
}

void
fi_vary_pose (FiPicture **picture, FiPicture **twin, const FiPortrait *face, GRand *rand)
{
  gint columns = (*picture)->width / CELL_PIXELS, rows = (*picture)->height / CELL_PIXELS;
  gint n_nodes = (columns + 1) * (rows + 1);
  gboolean mirrored = g_rand_boolean (rand);
  gfloat yaw = draw_normal (rand, YAW_RADIANS), pitch = draw_normal (rand, PITCH_RADIANS);
  g_autofree FiPoint *nodes = g_new (FiPoint, n_nodes);
  FiPoint before[N_ANCHORS], after[N_ANCHORS];

  turn_anchors (face, yaw, pitch, before, after);
  for (gint i = 0; i < n_nodes; i++) {
    gint column = i % (columns + 1), row = i / (columns + 1);

    nodes[i].x = (mirrored ? columns - column : column) * CELL_PIXELS;
    nodes[i].y = row * CELL_PIXELS;
  }

  for (gint i = 0; i < n_nodes; i++)
    nodes[i] = move_back (nodes[i], before, after);
  replace (twin, fi_picture_warp_mesh (*twin, nodes, columns, rows, CELL_PIXELS));
  replace (picture, fi_picture_warp_mesh (*picture, nodes, columns, rows, CELL_PIXELS));
}

static FiPicture *
resize (const FiPicture *picture, gfloat scale)
{
  FiImage image = fi_picture_as_image (picture);

  return fi_view_extract (&image, fi_view_bounds (&image), scale, NULL);
}

/* Light from one side, a colour cast, another gamma, haze, noise; sometimes no colour. */
static void
vary_levels (FiPicture *picture, GRand *rand, GRand *grains)
{
  gfloat angle = g_rand_double_range (rand, 0, 2 * G_PI),
         hardness = g_rand_double_range (rand, 2, 8);
  gfloat shade = g_rand_double_range (rand, 0, 0.7), noise = g_rand_double_range (rand, 0, 5);
  gfloat gamma = expf (draw_normal (rand, 0.25)), cast[3];
  gboolean grey = g_rand_double (rand) < 0.15;
  gfloat haze = g_rand_double_range (rand, -0.6, 0.6);
  guint8 *pixel = picture->pixels;

  for (gint c = 0; c < 3; c++)
    cast[c] = expf (draw_normal (rand, 0.07) - 0.15f) / 255;

  for (gint y = 0; y < picture->height; y++) {
    for (gint x = 0; x < picture->width; x++, pixel += 4) {
      gfloat side = cosf (angle) * (2.0f * x / picture->width - 1) +
          0.6f * sinf (angle) * (2.0f * y / picture->height - 1);
      gfloat light = expf (shade * tanhf (hardness * side)), grain = draw_normal (grains, noise),
             levels[3];

      for (gint c = 0; c < 3; c++)
        levels[c] = 255 * powf (MIN (pixel[c] * light * cast[c], 1), gamma);
      for (gint c = 0; c < 3; c++)
        levels[c] += MAX (haze, 0) * (150 - levels[c]) + grain;
      for (gint c = 0; c < 3; c++)
        pixel[c] = CLAMP (grey ? (levels[0] + levels[1] + levels[2]) / 3 : levels[c], 0, 255);
    }
  }
}

void
fi_vary_camera (FiPicture **picture, guint32 camera, GRand *rand)
{
  g_autoptr (GRand) traits = g_rand_new_with_seed (camera);
  gfloat size = g_rand_double_range (traits, 0.4, 1),
         sharpness = g_rand_double_range (traits, 0.55, 1);

  replace (picture, resize (*picture, size * sharpness));
  replace (picture, resize (*picture, 1 / sharpness));
  vary_levels (*picture, traits, rand);
}

/* Each fault replaces the picture. Its @strength is from 0 to 1. */
typedef void (*Fault) (
    FiPicture **picture, gfloat face_size, gfloat strength, GRand *rand, GRand *grains);

static void
shrink (FiPicture **picture, gfloat face_size, gfloat strength, GRand *rand, GRand *grains)
{
  replace (picture, resize (*picture, MIN (64 * powf (0.3f, strength) / face_size, 1)));
}

static void
blur (FiPicture **picture, gfloat face_size, gfloat strength, GRand *rand, GRand *grains)
{
  gfloat scale = MIN (48 * powf (0.2f, strength) / face_size, 1);

  replace (picture, resize (*picture, scale));
  replace (picture, resize (*picture, 1 / scale));
}

static void
shake (FiPicture **picture, gfloat face_size, gfloat strength, GRand *rand, GRand *grains)
{
  const FiPicture *sharp = *picture;
  FiPicture *shaken = fi_picture_copy (sharp);
  gint length = 2 + 0.25f * strength * face_size, width = sharp->width, height = sharp->height;
  gfloat angle = draw_normal (rand, 0.8), across = cosf (angle), down = sinf (angle);

  for (gint y = 0; y < height; y++) {
    for (gint x = 0; x < width; x++) {
      guint sums[4] = { 0 };

      for (gint step = -length / 2; step < length - length / 2; step++) {
        gint column = CLAMP (x + step * across + 0.5f, 0, width - 1);
        gint row = CLAMP (y + step * down + 0.5f, 0, height - 1);

        for (gint c = 0; c < 4; c++)
          sums[c] += sharp->pixels[(row * width + column) * 4 + c];
      }
      for (gint c = 0; c < 4; c++)
        shaken->pixels[(y * width + x) * 4 + c] = sums[c] / length;
    }
  }
  replace (picture, shaken);
}

/* As at night: dim, noisy, and half of the time without colour. */
static void
darken (FiPicture **picture, gfloat face_size, gfloat strength, GRand *rand, GRand *grains)
{
  gfloat gain = powf (0.08f, g_rand_double (rand) * strength);
  gfloat noise = 22 * strength * g_rand_double (rand);
  gboolean grey = g_rand_boolean (rand);
  guint8 *pixel = (*picture)->pixels;

  for (gint i = 0; i < (*picture)->width * (*picture)->height; i++, pixel += 4) {
    gfloat grain = draw_normal (grains, noise), mean = (pixel[0] + 2 * pixel[1] + pixel[2]) / 4.0f;

    for (gint c = 0; c < 3; c++)
      pixel[c] = CLAMP ((grey ? mean : pixel[c]) * gain + grain + 0.5f, 0, 255);
  }
}

static void
compress (FiPicture **picture, gfloat face_size, gfloat strength, GRand *rand, GRand *grains)
{
  replace (picture, resize (*picture, MIN (80 / face_size, 1)));

  gint width = (*picture)->width, height = (*picture)->height;
  g_autofree gchar *quality = g_strdup_printf ("%d", (gint) (40 * powf (0.1f, strength)));
  g_autoptr (GdkPixbuf) sound = gdk_pixbuf_new (GDK_COLORSPACE_RGB, FALSE, 8, width, height);
  g_autoptr (GOutputStream) out = g_memory_output_stream_new_resizable ();

  ARGBToRAW ((*picture)->pixels, width * 4, gdk_pixbuf_get_pixels (sound),
      gdk_pixbuf_get_rowstride (sound), width, height);
  gdk_pixbuf_save_to_stream (sound, out, "jpeg", NULL, NULL, "quality", quality, NULL);
  g_output_stream_close (out, NULL, NULL);

  g_autoptr (GBytes) jpeg = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (out));
  g_autoptr (GInputStream) in = g_memory_input_stream_new_from_bytes (jpeg);
  g_autoptr (GdkPixbuf) lossy = gdk_pixbuf_new_from_stream (in, NULL, NULL);
  if (lossy)
    RAWToARGB (gdk_pixbuf_read_pixels (lossy), gdk_pixbuf_get_rowstride (lossy), (*picture)->pixels,
        width * 4, width, height);
}

void
fi_vary_poorly (FiPicture **picture, gfloat face_size, guint32 camera, GRand *rand)
{
  /* In the order in which they befall a picture. */
  static const Fault faults[] = { shake, blur, shrink, darken, compress };
  g_autoptr (GRand) traits = g_rand_new_with_seed (~camera);
  gint n_faults = G_N_ELEMENTS (faults), first = g_rand_int_range (traits, 0, n_faults);
  gint second = g_rand_int_range (traits, 0, 2 * n_faults);
  gfloat share = face_size / (*picture)->width;

  for (gint i = 0; i < n_faults; i++) {
    if (i == first || i == second)
      faults[i](picture, share * (*picture)->width, g_rand_double (traits), traits, rand);
  }
}
