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

/* In the small form, the points are little-endian 16-bit counts of these steps. */
#define STEPS_PER_PIXEL 32.0f

typedef struct {
  guint32 words[POINTS];
  gint16 steps[N_NUMBERS - POINTS];
} SmallNumbers;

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

static Numbers
list_numbers (const FiPortrait *portrait)
{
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
  return numbers;
}

/* Returns the @size bytes of @numbers, and then the picture. */
static GBytes *
pack (gconstpointer numbers, gsize size, const FiPicture *picture, gint quality, GError **error)
{
  g_autoptr (GBytes) jpeg = fi_picture_to_jpeg (picture, quality, error);

  if (!jpeg)
    return NULL;

  GByteArray *packed = g_byte_array_sized_new (size + g_bytes_get_size (jpeg));
  g_byte_array_append (packed, numbers, size);
  g_byte_array_append (packed, g_bytes_get_data (jpeg, NULL), g_bytes_get_size (jpeg));
  return g_byte_array_free_to_bytes (packed);
}

GBytes *
fi_portrait_pack (const FiPortrait *portrait, GError **error)
{
  Numbers numbers = list_numbers (portrait);

  order_bytes (&numbers);
  return pack (&numbers, sizeof numbers, portrait->picture, FI_JPEG_QUALITY, error);
}

GBytes *
fi_portrait_pack_small (const FiPortrait *portrait, gint quality, GError **error)
{
  Numbers numbers = list_numbers (portrait);
  SmallNumbers small;

  for (guint i = POINTS; i < N_NUMBERS; i++) {
    gfloat steps = CLAMP (numbers.values[i] * STEPS_PER_PIXEL, G_MININT16, G_MAXINT16);

    small.steps[i - POINTS] = GINT16_TO_LE (lrintf (steps));
  }
  order_bytes (&numbers);
  memcpy (small.words, numbers.words, sizeof small.words);
  return pack (&small, sizeof small, portrait->picture, quality, error);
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

/* The picture follows the @n_bytes that @numbers were read from, if @packed had as many. */
static FiPortrait *
unpack (GBytes *packed, gsize n_bytes, const Numbers *numbers, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (packed, &size);
  FiPicture *picture = size >= n_bytes && are_sound (numbers->values)
      ? unpack_picture (data + n_bytes, size - n_bytes)
      : NULL;

  if (!picture) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_PHOTO, "the stored portrait is damaged");
    return NULL;
  }

  FiPortrait *self = g_new0 (FiPortrait, 1);
  self->picture = picture;
  self->aligned = numbers->values[ALIGNED] == 1;
  self->presence = CLAMP (logf (numbers->values[PRESENCE] / (1 - numbers->values[PRESENCE])),
      -FI_MAX_PRESENCE, FI_MAX_PRESENCE);
  self->to_view = (FiAffine){ .xx = numbers->values[SCALE], .yy = numbers->values[SCALE] };
  for (guint i = 0; i < FI_MESH_POINTS; i++) {
    const gfloat *xyz = &numbers->values[POINTS + 3 * i];

    self->points[i] = (FiPoint){ xyz[0], xyz[1] };
    self->depths[i] = xyz[2];
  }
  return self;
}

FiPortrait *
fi_portrait_unpack (GBytes *packed, GError **error)
{
  Numbers numbers = { 0 };

  if (g_bytes_get_size (packed) >= sizeof numbers)
    memcpy (&numbers, g_bytes_get_data (packed, NULL), sizeof numbers);
  order_bytes (&numbers);
  return unpack (packed, sizeof numbers, &numbers, error);
}

FiPortrait *
fi_portrait_unpack_small (GBytes *packed, GError **error)
{
  SmallNumbers small = { 0 };
  Numbers numbers = { 0 };

  if (g_bytes_get_size (packed) >= sizeof small)
    memcpy (&small, g_bytes_get_data (packed, NULL), sizeof small);
  memcpy (numbers.words, small.words, sizeof small.words);
  order_bytes (&numbers);
  for (guint i = POINTS; i < N_NUMBERS; i++)
    numbers.values[i] = GINT16_FROM_LE (small.steps[i - POINTS]) / STEPS_PER_PIXEL;
  return unpack (packed, sizeof small, &numbers, error);
}

GBytes *
fi_portrait_get_small_jpeg (GBytes *packed)
{
  gsize size = g_bytes_get_size (packed);

  return size > sizeof (SmallNumbers)
      ? g_bytes_new_from_bytes (packed, sizeof (SmallNumbers), size - sizeof (SmallNumbers))
      : NULL;
}
