#include "gallery/packing.h"

#include <math.h>

#include "image/photo.h"

#define MAX_PICTURE_PIXELS 1000000
#define MAX_COORDINATE 1e4f
#define MAX_SCALE 1e3f

/* The numbers before the JPEG, each a little-endian IEEE 754 single. */
enum {
  ALIGNED,
  PRESENCE,
  SCALE,
  POINTS,
  N_NUMBERS = POINTS + 3 * FI_MESH_POINTS
};

typedef union {
  gfloat values[N_NUMBERS];
  guint32 words[N_NUMBERS];
} Numbers;

/* The same step leads to little-endian and back. */
static void
order_bytes (Numbers *numbers)
{
  for (guint i = 0; i < N_NUMBERS; i++)
    numbers->words[i] = GUINT32_TO_LE (numbers->words[i]);
}

/* Written so that NAN fails each test. */
static gboolean
are_sound (const gfloat *values)
{
  for (guint i = POINTS; i < N_NUMBERS; i++) {
    if (!(fabsf (values[i]) <= MAX_COORDINATE))
      return FALSE;
  }
  return (values[ALIGNED] == 0 || values[ALIGNED] == 1) && values[PRESENCE] >= 0 &&
      values[PRESENCE] <= 1 && values[SCALE] >= 1 / MAX_SCALE && values[SCALE] <= MAX_SCALE;
}

GBytes *
fi_portrait_pack (const FiPortrait *portrait, GError **error)
{
  FiImage image = fi_picture_as_image (portrait->picture);
  Numbers numbers = { .values = {
                          [ALIGNED] = portrait->aligned != FALSE,
                          [PRESENCE] = 1 / (1 + expf (-portrait->presence)),
                          [SCALE] = fi_affine_scale (&portrait->to_view),
                      } };

  for (guint i = 0; i < FI_MESH_POINTS; i++) {
    gfloat *xyz = &numbers.values[POINTS + 3 * i];

    xyz[0] = portrait->points[i].x;
    xyz[1] = portrait->points[i].y;
    xyz[2] = portrait->depths[i];
  }

  g_autoptr (GBytes) jpeg = fi_image_to_jpeg (&image, error);
  if (!jpeg)
    return NULL;

  GByteArray *packed = g_byte_array_sized_new (sizeof numbers + g_bytes_get_size (jpeg));
  order_bytes (&numbers);
  g_byte_array_append (packed, (const guint8 *) &numbers, sizeof numbers);
  g_byte_array_append (packed, g_bytes_get_data (jpeg, NULL), g_bytes_get_size (jpeg));
  return g_byte_array_free_to_bytes (packed);
}

static FiPicture *
unpack_picture (const guint8 *data, gsize size)
{
  /* The other formats' decoders have no business with a gallery's bytes. */
  if (size < 3 || memcmp (data, "\xff\xd8\xff", 3) != 0)
    return NULL;

  g_autoptr (FiPhotoFile) file = fmemopen ((gpointer) data, size, "rb");
  g_autoptr (FiPhoto) photo = file ? fi_photo_decode (file, 0, MAX_PICTURE_PIXELS, NULL) : NULL;
  if (!photo)
    return NULL;

  const FiImage *image = fi_photo_get_image (photo);
  return fi_view_extract (image, fi_view_bounds (image), 1, NULL);
}

FiPortrait *
fi_portrait_unpack (GBytes *packed, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (packed, &size);
  FiPicture *picture = NULL;
  Numbers numbers;

  if (size >= sizeof numbers) {
    memcpy (&numbers, data, sizeof numbers);
    order_bytes (&numbers);
    if (are_sound (numbers.values))
      picture = unpack_picture (data + sizeof numbers, size - sizeof numbers);
  }
  if (!picture) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_PHOTO, "the stored portrait is damaged");
    return NULL;
  }

  FiPortrait *self = g_new0 (FiPortrait, 1);
  self->picture = picture;
  self->aligned = numbers.values[ALIGNED] == 1;
  self->presence = CLAMP (logf (numbers.values[PRESENCE] / (1 - numbers.values[PRESENCE])),
      -FI_MAX_PRESENCE, FI_MAX_PRESENCE);
  self->to_view = (FiAffine){ .xx = numbers.values[SCALE], .yy = numbers.values[SCALE] };
  for (guint i = 0; i < FI_MESH_POINTS; i++) {
    const gfloat *xyz = &numbers.values[POINTS + 3 * i];

    self->points[i] = (FiPoint){ xyz[0], xyz[1] };
    self->depths[i] = xyz[2];
  }
  return self;
}
