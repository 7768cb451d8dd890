#include "stage.h"

#include <cairo.h>

#include "image/view.h"

#define BACKGROUND 110
#define ACTOR_SIDE 160

/* Fixed, so that a change to the detector does not change the cast. */
static const FiRect faces[FI_STAGE_ACTORS] = {
  { 665, 623, 61, 61 },
  { 567, 714, 62, 62 },
  { 1624, 713, 67, 67 },
  { 1216, 690, 64, 64 },
  { 180, 714, 61, 61 },
  { 1891, 799, 62, 62 },
  { 1152, 766, 69, 69 },
  { 1812, 719, 66, 66 },
  { 671, 779, 59, 59 },
  { 452, 787, 71, 71 },
  { 366, 733, 66, 66 },
  { 1737, 774, 62, 62 },
};

const FiPicture *
fi_stage_actor (guint index)
{
  static FiPicture *actors[FI_STAGE_ACTORS];

  if (actors[index])
    return actors[index];

  g_autoptr (FiPhoto) photo = fi_test_photo (FI_TEST_SOLVAY);
  const FiImage *image = fi_photo_get_image (photo);

  for (guint i = 0; i < FI_STAGE_ACTORS; i++) {
    FiRect face = faces[i];

    actors[i] =
        fi_view_extract (image, fi_rect_around (fi_rect_centre (face), face.w * 2, face.w * 2),
            ACTOR_SIDE / (face.w * 2), NULL);
  }
  return actors[index];
}

void
fi_stage_fill (FiPicture *stage, FiBox box, guint8 grey)
{
  gint left = CLAMP (box.x, 0, stage->width), right = CLAMP (box.x + box.w, left, stage->width);

  for (gint y = MAX (box.y, 0); y < MIN (box.y + box.h, stage->height); y++)
    memset (stage->pixels + (y * stage->width + left) * 4, grey, (right - left) * 4);
}

void
fi_stage_clear (FiPicture *stage)
{
  fi_stage_fill (stage, (FiBox){ 0, 0, stage->width, stage->height }, BACKGROUND);
}

static cairo_surface_t *
as_surface (FiPicture *picture)
{
  return cairo_image_surface_create_for_data (
      picture->pixels, CAIRO_FORMAT_RGB24, picture->width, picture->height, picture->width * 4);
}

void
fi_stage_place (FiPicture *stage, const FiPicture *actor, FiPose pose)
{
  FiImage image = fi_picture_as_image (actor);
  g_autoptr (FiPicture) photo =
      fi_view_extract (&image, fi_view_bounds (&image), 1 / MAX (pose.blur, 1), NULL);
  cairo_surface_t *target = as_surface (stage), *source = as_surface (photo);
  cairo_t *cr = cairo_create (target);
  gfloat size = pose.size > 0 ? pose.size : FI_STAGE_FACE;

  cairo_translate (cr, pose.x, pose.y);
  cairo_rotate (cr, pose.roll);
  cairo_save (cr);
  cairo_scale (cr, size * 0.7, size * 0.95);
  cairo_arc (cr, 0, 0, 1, 0, 2 * G_PI);
  cairo_restore (cr);
  cairo_clip (cr);
  cairo_scale (cr, size * 2 / photo->width, size * 2 / photo->width);
  cairo_set_source_surface (cr, source, -photo->width / 2.0, -photo->height / 2.0);
  cairo_paint_with_alpha (cr, 1 - pose.transparency);

  cairo_destroy (cr);
  cairo_surface_destroy (source);
  cairo_surface_destroy (target);
}

void
fi_stage_degrade (FiPicture *stage, gfloat gain, gint noise, GRand *rand)
{
  guint32 state = g_rand_int (rand);

  /* A GRand for each pixel would take longer than the analysis. */
  for (gint i = 0; i < stage->width * stage->height * 4; i += 4) {
    state = state * 1664525 + 1013904223;

    gint offset = (gint) ((state >> 16) * (2 * noise + 1) >> 16) - noise;
    for (gint c = i; c < i + 3; c++)
      stage->pixels[c] = CLAMP (stage->pixels[c] * gain + offset, 0, 255);
  }
}

const FiFace *
fi_stage_find (const FiResult *result, FiPose pose)
{
  for (const FiFace *face = result->faces; face < result->faces + result->n_faces; face++) {
    if (pose.x >= face->box.x && pose.x <= face->box.x + face->box.w && pose.y >= face->box.y &&
        pose.y <= face->box.y + face->box.h)
      return face;
  }
  return NULL;
}
