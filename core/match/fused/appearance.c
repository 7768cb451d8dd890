#include "match/fused/appearance.h"

#include <libyuv.h>
#include <math.h>

#include "match/vector.h"

#define SAMPLES_PER_SIDE (FI_GABOR_GRID / FI_PARTS_PER_SIDE)
#define N_SAMPLES (SAMPLES_PER_SIDE * SAMPLES_PER_SIDE)

/* Keep logarithms steady in the dark and on flat skin. */
#define LIGHT_FLOOR 8.0f
#define CONTRAST_FLOOR 0.1f

const guint16 fi_warp_anchors[FI_WARP_ANCHORS] = { 33, 133, 362, 263, 159, 145, 386, 374, 70, 105,
  107, 336, 334, 300, 168, 6, 1, 2, 98, 327, 61, 291, 0, 17, 13, 14, 10, 152, 234, 454, 132, 361,
  172, 397, 149, 378, 54, 284, 50, 280 };

/* From the hairline to the chin, which squeezes the face into its square. The forehead is all that
 * sunglasses and a scarf leave. */
static const FiAffine grid_to_shape = { 2.29f, 0, -1.145f, 0, 2.82f, -1.32f };

static FiPoint
on_shape (gfloat column, gfloat row)
{
  return fi_affine_apply (
      &grid_to_shape, (FiPoint){ column / FI_PARTS_PER_SIDE, row / FI_PARTS_PER_SIDE });
}

FiPoint
fi_warp_node_on_shape (guint node)
{
  guint column = node % (FI_PARTS_PER_SIDE + 1), row = node / (FI_PARTS_PER_SIDE + 1);

  return on_shape (column, row);
}

FiPoint
fi_warp_part_on_shape (guint part)
{
  guint column = part % FI_PARTS_PER_SIDE, row = part / FI_PARTS_PER_SIDE;

  return on_shape (column + 0.5f, row + 0.5f);
}

void
fi_warp_find_nodes (const FiPartsModel *model, const FiPortrait *portrait, FiPoint *nodes)
{
  /* Measured from the face, so that the rounding of the stored weights shifts nothing. */
  FiPoint origin = fi_portrait_landmark (portrait, FI_LANDMARK_NOSE_TIP);
  gfloat xs[FI_WARP_ANCHORS], ys[FI_WARP_ANCHORS];

  for (gint i = 0; i < FI_WARP_ANCHORS; i++) {
    xs[i] = portrait->points[fi_warp_anchors[i]].x - origin.x;
    ys[i] = portrait->points[fi_warp_anchors[i]].y - origin.y;
  }
  for (gint i = 0; i < FI_WARP_NODES; i++) {
    nodes[i].x = origin.x + fi_vector_dot (model->warp[i], xs, FI_WARP_ANCHORS);
    nodes[i].y = origin.y + fi_vector_dot (model->warp[i], ys, FI_WARP_ANCHORS);
  }
}

FiAffine
fi_warp_approximate (const FiPartsModel *model, const FiPortrait *portrait)
{
  FiAffine to_picture = fi_affine_fit_similarity (model->shape, portrait->points, FI_MESH_POINTS);

  return fi_affine_chain (&grid_to_shape, &to_picture);
}

static void
measure_colours (FiAppearance *self, const FiPicture *face)
{
  for (gint part = 0; part < FI_PARTS; part++) {
    gint left = part % FI_PARTS_PER_SIDE * FI_PART_PIXELS,
         top = part / FI_PARTS_PER_SIDE * FI_PART_PIXELS;
    guint sums[4] = { 0 };
    gfloat bgr[3];

    for (gint y = top; y < top + FI_PART_PIXELS; y++) {
      for (gint i = 0; i < FI_PART_PIXELS * 4; i++)
        sums[i % 4] += face->pixels[(y * FI_GABOR_SIDE + left) * 4 + i];
    }
    for (gint i = 0; i < 3; i++)
      bgr[i] = logf ((gfloat) sums[i] / (FI_PART_PIXELS * FI_PART_PIXELS) + LIGHT_FLOOR);

    self->tones[FI_TONE_LIGHT][part] = (bgr[0] + bgr[1] + bgr[2]) / 3;
    self->tones[FI_TONE_RED_GREEN][part] = bgr[2] - bgr[1];
    self->tones[FI_TONE_GREEN_BLUE][part] = bgr[1] - bgr[0];
  }
}

static void
measure_textures (FiAppearance *self, gfloat *magnitudes)
{
  const gint per_scale = FI_PART_INPUTS / FI_GABOR_SCALES;

  for (gint i = 0; i < FI_GABOR_VALUES; i++)
    magnitudes[i] = sqrtf (magnitudes[i]);

  for (gint part = 0; part < FI_PARTS; part++) {
    gint left = part % FI_PARTS_PER_SIDE * SAMPLES_PER_SIDE,
         top = part / FI_PARTS_PER_SIDE * SAMPLES_PER_SIDE;
    gfloat *texture = self->textures[part];

    for (gint i = 0; i < FI_PART_INPUTS; i++) {
      gint filter = i / N_SAMPLES, y = top + i % N_SAMPLES / SAMPLES_PER_SIDE,
           x = left + i % SAMPLES_PER_SIDE;

      texture[i] = magnitudes[(filter * FI_GABOR_GRID + y) * FI_GABOR_GRID + x];
    }
    for (gint scale = 0; scale < FI_GABOR_SCALES; scale++) {
      gfloat sum = 0;

      for (gint i = 0; i < per_scale; i++)
        sum += texture[scale * per_scale + i];
      self->tones[FI_TONE_CONTRAST + scale][part] =
          logf (sum / per_scale + CONTRAST_FLOOR) - self->tones[FI_TONE_LIGHT][part] / 2;
    }
    fi_vector_normalise (texture, 1, FI_PART_INPUTS);
  }
}

static void
measure_pictured (FiAppearance *self, const FiPicture *picture, const FiPoint *nodes)
{
  for (gint part = 0; part < FI_PARTS; part++) {
    self->pictured[part] = 0;
    for (gint corner = 0; corner < 4; corner++) {
      FiPoint at = nodes[part + part / FI_PARTS_PER_SIDE + corner % 2 +
          corner / 2 * (FI_PARTS_PER_SIDE + 1)];

      if (at.x >= 0 && at.x <= picture->width && at.y >= 0 && at.y <= picture->height)
        self->pictured[part] += 0.25f;
    }
  }
}

/* @roots are those of the magnitudes. */
static void
measure_spectrum (FiAppearance *self, const gfloat *roots)
{
  static const FiBox middle = { 4, 8, 16, 10 }; /* In samples. */

  for (gint filter = 0; filter < FI_GABOR_FILTERS; filter++) {
    gfloat sum = 0;

    for (gint y = middle.y; y < middle.y + middle.h; y++) {
      for (gint x = middle.x; x < middle.x + middle.w; x++)
        sum += roots[(filter * FI_GABOR_GRID + y) * FI_GABOR_GRID + x];
    }
    self->spectrum[filter] = 2 * logf (sum / (middle.w * middle.h) + CONTRAST_FLOOR);
  }
}

void
fi_appearance_measure (FiAppearance *self, const FiPartsModel *model, const FiPortrait *portrait)
{
  g_autofree gfloat *magnitudes = g_new (gfloat, FI_GABOR_VALUES);
  guint8 grey[FI_GABOR_SIDE * FI_GABOR_SIDE];
  FiPoint nodes[FI_WARP_NODES];

  fi_warp_find_nodes (model, portrait, nodes);
  g_autoptr (FiPicture) face = fi_picture_warp_mesh (
      portrait->picture, nodes, FI_PARTS_PER_SIDE, FI_PARTS_PER_SIDE, FI_PART_PIXELS);
  ARGBToJ400 (face->pixels, FI_GABOR_SIDE * 4, grey, FI_GABOR_SIDE, FI_GABOR_SIDE, FI_GABOR_SIDE);
  fi_gabor_bank_apply (model->bank, grey, magnitudes);

  measure_pictured (self, portrait->picture, nodes);
  measure_colours (self, face);
  measure_textures (self, magnitudes);
  fi_portrait_pose (portrait, &self->yaw, &self->pitch);
  measure_spectrum (self, magnitudes);
  self->presence = portrait->presence;
  self->size = fi_portrait_locate (portrait).rect.w / fi_affine_scale (&portrait->to_view);
}
