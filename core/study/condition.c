#include "study/condition.h"

#include "image/view.h"

#define MIN_FACE_PIXELS 4
#define DARK_GAIN 0.2f
#define NOISE_LEVELS 12 /* The standard deviation. */

static gboolean
read_size (const gchar *word, const gchar *prefix, guint *size)
{
  guint64 number;

  if (!g_str_has_prefix (word, prefix) ||
      !g_ascii_string_to_unsigned (
          word + strlen (prefix), 10, MIN_FACE_PIXELS, FI_MAX_FRAME_SIDE, &number, NULL))
    return FALSE;
  *size = number;
  return TRUE;
}

static gboolean
read_degradation (FiCondition *self, const gchar *word)
{
  if (g_str_equal (word, "grey"))
    return self->grey = TRUE;
  if (g_str_equal (word, "dark"))
    return self->dark = TRUE;
  if (g_str_equal (word, "noisy"))
    return self->noisy = TRUE;
  return g_str_equal (word, "none") || read_size (word, "shrunk-", &self->shrunk_to) ||
      read_size (word, "blurred-", &self->blurred_to);
}

FiCondition *
fi_condition_new (const gchar *occlusion, const gchar *degradation, GError **error)
{
  g_autoptr (FiCondition) self = g_new0 (FiCondition, 1);
  g_auto (GStrv) words = g_strsplit (degradation, "+", -1);

  if (!fi_occluder_parse (occlusion, &self->occluder, error))
    return NULL;
  for (gchar **word = words; *word; word++) {
    if (!read_degradation (self, *word)) {
      g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
          "there is no degradation \"%s\": choose from none, grey, dark, noisy, shrunk-N and "
          "blurred-N (N from %d), or join some with +",
          *word, MIN_FACE_PIXELS);
      return NULL;
    }
  }
  self->occlusion = g_strdup (occlusion);
  self->degradation = g_strdup (degradation);
  if (g_str_equal (degradation, "none"))
    self->label = g_strdup (occlusion);
  else if (self->occluder.kind == FI_OCCLUSION_NONE)
    self->label = g_strdup (degradation);
  else
    self->label = g_strconcat (occlusion, "+", degradation, NULL);
  return g_steal_pointer (&self);
}

void
fi_condition_free (FiCondition *self)
{
  g_free (self->occlusion);
  g_free (self->degradation);
  g_free (self->label);
  g_free (self);
}

gboolean
fi_condition_is_plain (const FiCondition *self)
{
  return self->occluder.kind == FI_OCCLUSION_NONE && !self->shrunk_to && !self->blurred_to &&
      !self->grey && !self->dark && !self->noisy;
}

/* Also extends @to_result. */
static FiPicture *
extract (const FiImage *image, gfloat scale, FiAffine *to_result)
{
  FiAffine to_view;
  FiPicture *result = fi_view_extract (image, fi_view_bounds (image), scale, &to_view);
  FiAffine from_view = fi_affine_invert (&to_view);

  *to_result = fi_affine_chain (to_result, &from_view);
  return result;
}

static void
rescale (FiPicture **picture, gfloat scale, FiAffine *to_result)
{
  g_autoptr (FiPicture) old = *picture;
  FiImage image = fi_picture_as_image (old);

  *picture = extract (&image, scale, to_result);
}

/* A sum of four uniform bytes is near enough to a Gaussian. */
static gfloat
draw_noise (GRand *rand)
{
  guint32 bits = g_rand_int (rand);
  gint sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24);

  return (sum - 510) * (NOISE_LEVELS / 147.8f);
}

static void
spoil_levels (const FiCondition *self, guint32 seed, FiPicture *picture)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  guint8 *pixel = picture->pixels;

  for (gint i = 0; i < picture->width * picture->height; i++, pixel += 4) {
    gfloat grey = 0.114f * pixel[0] + 0.587f * pixel[1] + 0.299f * pixel[2];
    gfloat noise = self->noisy ? draw_noise (rand) : 0;

    for (gint channel = 0; channel < 3; channel++) {
      gfloat level = (self->grey ? grey : pixel[channel]) * (self->dark ? DARK_GAIN : 1) + noise;

      pixel[channel] = CLAMP (level + 0.5f, 0, 255);
    }
  }
}

FiPicture *
fi_condition_apply (const FiCondition *self, guint32 seed, const FiImage *image,
    const FiPortrait *face, FiAffine *to_result)
{
  *to_result = (FiAffine){ .xx = 1, .yy = 1 };

  FiPicture *picture = extract (image, 1, to_result);
  if (face) {
    FiAffine to_picture = fi_affine_chain (&face->to_view, to_result);
    FiOccluder occluder = self->occluder;
    gfloat size = fi_portrait_locate (face).rect.w;

    occluder.seed = seed;
    fi_occluder_draw (&occluder, face, &to_picture, picture);
    if (self->blurred_to && self->blurred_to < size) {
      rescale (&picture, self->blurred_to / size, to_result);
      rescale (&picture, 1 / fi_affine_scale (to_result), to_result);
    }
    if (self->shrunk_to && self->shrunk_to < size)
      rescale (&picture, self->shrunk_to / size, to_result);
  }
  if (self->grey || self->dark || self->noisy)
    spoil_levels (self, seed, picture);
  return picture;
}
