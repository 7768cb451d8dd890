#include "image/picture.h"

#include <libyuv.h>
#include <math.h>
#include <string.h>

#include "cloned.h"

#define RUN_PIXELS 64

/* The four channels of a pixel, in one register. */
typedef gfloat Colour __attribute__ ((vector_size (16)));
typedef gint32 WideChannels __attribute__ ((vector_size (16)));
typedef guint16 Shorts __attribute__ ((vector_size (16)));
typedef guint8 Bytes __attribute__ ((vector_size (16)));

enum {
  BLUE,
  GREEN,
  RED
};

static gsize
size_bytes (gint width, gint height)
{
  return sizeof (FiPicture) + (gsize) width * height * 4;
}

FiPicture *
fi_picture_new (gint width, gint height)
{
  FiPicture *self = g_malloc (size_bytes (width, height));

  self->width = width;
  self->height = height;
  return self;
}

FiPicture *
fi_picture_copy (const FiPicture *self)
{
  return g_memdup2 (self, size_bytes (self->width, self->height));
}

FiImage
fi_picture_as_image (const FiPicture *self)
{
  return (FiImage){
    .format = FI_FORMAT_BGRX,
    .width = self->width,
    .height = self->height,
    .planes = { self->pixels },
    .strides_bytes = { self->width * 4 },
  };
}

void
fi_picture_turn_back (FiPicture **picture, guint quarter_turns, FiAffine *from_picture)
{
  for (guint i = 0; i < quarter_turns % 4; i++) {
    g_autoptr (FiPicture) before = *picture;
    gint width = before->width, height = before->height;

    *picture = fi_picture_new (height, width);
    ARGBRotate (
        before->pixels, width * 4, (*picture)->pixels, height * 4, width, height, kRotate270);
    *from_picture = fi_affine_chain (&(FiAffine){ 0, -1, width, 1, 0, 0 }, from_picture);
  }
}

static inline gint
reflect_index (gint index, gint size)
{
  return CLAMP (index < 0 ? -1 - index : MIN (index, 2 * size - 1 - index), 0, size - 1);
}

void
fi_picture_reflect (FiPicture **picture, gint width, gint height)
{
  g_autoptr (FiPicture) inner = *picture;
  gint left = (width - inner->width) / 2, top = (height - inner->height) / 2;

  *picture = fi_picture_new (width, height);
  for (gint y = 0; y < height; y++) {
    const guint8 *from =
        inner->pixels + (gsize) reflect_index (y - top, inner->height) * inner->width * 4;
    guint8 *to = (*picture)->pixels + (gsize) y * width * 4;

    memcpy (to + left * 4, from, (gsize) inner->width * 4);
    for (gint x = 0; x < left; x++)
      memcpy (to + x * 4, from + reflect_index (x - left, inner->width) * 4, 4);
    for (gint x = left + inner->width; x < width; x++)
      memcpy (to + x * 4, from + reflect_index (x - left, inner->width) * 4, 4);
  }
}

void
fi_picture_lift_black (FiPicture *self)
{
  const guint32 above_black = 0x00f0f0f0, grey = 0xff707070;
  gsize n_pixels = (gsize) self->width * self->height;

  for (gsize i = 0; i < n_pixels; i++) {
    guint32 pixel;

    memcpy (&pixel, self->pixels + 4 * i, 4);
    pixel = pixel & above_black ? pixel : grey;
    memcpy (self->pixels + 4 * i, &pixel, 4);
  }
}

/* Each byte is mixed with those @step before and after it. */
static void
smooth_bytes (guint8 *restrict bytes, gsize n, gsize step)
{
  g_autofree guint8 *before = g_memdup2 (bytes, n);

  for (gsize i = step; i + step < n; i++)
    bytes[i] = (before[i - step] + 2 * before[i] + before[i + step] + 2) / 4;
}

void
fi_picture_smooth (FiPicture *self)
{
  gsize row_bytes = (gsize) self->width * 4;

  for (gint y = 0; y < self->height; y++)
    smooth_bytes (self->pixels + y * row_bytes, row_bytes, 4);
  smooth_bytes (self->pixels, row_bytes * self->height, row_bytes);
}

/* Interleaving with zeros takes two instructions; left to itself, the compiler moves each byte. */
static inline Colour
load (const guint8 *pixel)
{
  G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);
  gint32 word;

  memcpy (&word, pixel, sizeof word);

  Shorts shorts = (Shorts) __builtin_shufflevector ((Bytes) (WideChannels){ word }, (Bytes){ 0 }, 0,
      16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  WideChannels wide =
      (WideChannels) __builtin_shufflevector (shorts, (Shorts){ 0 }, 0, 8, 1, 9, 2, 10, 3, 11);
  return __builtin_convertvector(wide, Colour);
}

static inline void
store (Colour colour, FiLevels levels, gfloat *rgb)
{
  colour = (colour - levels.offset) * levels.gain;
  rgb[0] = levels.blue_first ? colour[BLUE] : colour[RED];
  rgb[1] = colour[GREEN];
  rgb[2] = levels.blue_first ? colour[RED] : colour[BLUE];
}

/* Brings a coordinate, even NAN, between the first and the last pixel's centre. */
static inline gfloat
clamp_to_centres (gfloat position, gint size)
{
  gfloat index = position > 0.5f ? position - 0.5f : 0;

  return MIN (index, (gfloat) (size - 1));
}

static inline Colour
sample (const FiPicture *self, FiPoint at)
{
  gfloat x = clamp_to_centres (at.x, self->width), y = clamp_to_centres (at.y, self->height);
  gint column = (gint) x, row = (gint) y;
  gint right = column + 1 < self->width ? 4 : 0;
  gint down = row + 1 < self->height ? self->width * 4 : 0;
  const guint8 *pixel = self->pixels + ((gsize) row * self->width + column) * 4;
  Colour top = load (pixel), bottom = load (pixel + down);

  top += (load (pixel + right) - top) * (x - column);
  bottom += (load (pixel + down + right) - bottom) * (x - column);
  return top + (bottom - top) * (y - row);
}

void
fi_picture_to_floats (const FiPicture *self, const FiLevels *levels, gfloat *rgb, gint row_pixels)
{
  const FiLevels fixed = *levels;
  const guint8 *pixel = self->pixels;

  for (gint y = 0; y < self->height; y++) {
    gfloat *out = rgb + (gsize) y * row_pixels * 3;

    for (gint x = 0; x < self->width; x++, pixel += 4, out += 3)
      store (load (pixel), fixed, out);
  }
}

/* Only fetching the pixels is done one at a time, and the other two loops are vectorised. */
FI_CLONED static void
warp_run (const FiPicture *self, FiPoint start, FiPoint step, FiLevels levels, gfloat *restrict rgb)
{
  const guint32 *pixels = (const guint32 *) self->pixels;
  const gint width = self->width, height = self->height;
  const gint right = width > 1, down = height > 1 ? width : 0;
  gint offsets[RUN_PIXELS];
  gfloat across[RUN_PIXELS], below[RUN_PIXELS];
  guint32 corners[4][RUN_PIXELS];

  for (gint i = 0; i < RUN_PIXELS; i++) {
    gfloat x = clamp_to_centres (start.x + i * step.x, width);
    gfloat y = clamp_to_centres (start.y + i * step.y, height);
    gint column = MIN ((gint) x, width - 1 - right), row = MIN ((gint) y, MAX (height - 2, 0));

    offsets[i] = row * width + column;
    across[i] = x - column;
    below[i] = y - row;
  }
  for (gint i = 0; i < RUN_PIXELS; i++) {
    const guint32 *pixel = pixels + offsets[i];

    corners[0][i] = pixel[0];
    corners[1][i] = pixel[right];
    corners[2][i] = pixel[down];
    corners[3][i] = pixel[down + right];
  }
  for (gint i = 0; i < RUN_PIXELS; i++) {
#pragma GCC unroll 3
    for (gint c = 0; c < 3; c++) {
      gint shift = 8 * (levels.blue_first ? c : RED - c);
      gfloat top = (gint) (corners[0][i] >> shift & 0xff);
      gfloat bottom = (gint) (corners[2][i] >> shift & 0xff);

      top += ((gint) (corners[1][i] >> shift & 0xff) - top) * across[i];
      bottom += ((gint) (corners[3][i] >> shift & 0xff) - bottom) * across[i];
      rgb[3 * i + c] = (top + (bottom - top) * below[i] - levels.offset) * levels.gain;
    }
  }
}

void
fi_picture_warp_floats (const FiPicture *self, const FiAffine *to_picture, const FiLevels *levels,
    gint side, gfloat *rgb)
{
  FiPoint step = { to_picture->xx, to_picture->yx };
  gfloat run[3 * RUN_PIXELS];

  for (gint y = 0; y < side; y++) {
    for (gint x = 0; x < side; x += RUN_PIXELS) {
      warp_run (
          self, fi_affine_apply (to_picture, (FiPoint){ x + 0.5f, y + 0.5f }), step, *levels, run);
      memcpy (rgb + 3 * (y * side + x), run, MIN (side - x, RUN_PIXELS) * 3 * sizeof *run);
    }
  }
}

void
fi_picture_warp_grey (
    const FiPicture *self, const FiAffine *to_picture, gint width, gint height, guint8 *grey)
{
  /* A bilinear tap averages over about one and a half pixels already. */
  gfloat footprint = fi_affine_scale (to_picture);
  gint taps = footprint > 1.5f ? (gint) MIN (ceilf (footprint / 1.5f), 8) : 1;
  gfloat step = footprint / taps, first = -step * (taps - 1) / 2, share = 1.0f / (taps * taps);

  for (gint y = 0; y < height; y++) {
    for (gint x = 0; x < width; x++) {
      FiPoint centre = fi_affine_apply (to_picture, (FiPoint){ x + 0.5f, y + 0.5f });
      Colour sum = { 0 };

      for (gint v = 0; v < taps; v++) {
        for (gint u = 0; u < taps; u++)
          sum +=
              sample (self, (FiPoint){ centre.x + first + u * step, centre.y + first + v * step });
      }
      *grey++ = (0.299f * sum[RED] + 0.587f * sum[GREEN] + 0.114f * sum[BLUE]) * share + 0.5f;
    }
  }
}

static inline FiPoint
along (FiPoint from, FiPoint to, gfloat share)
{
  return (FiPoint){ from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share };
}

FiPicture *
fi_picture_warp_mesh (
    const FiPicture *self, const FiPoint *nodes, gint columns, gint rows, gint cell_pixels)
{
  FiPicture *warped = fi_picture_new (columns * cell_pixels, rows * cell_pixels);
  guint8 *pixel = warped->pixels;
  gfloat step = 1.0f / cell_pixels;

  for (gint y = 0; y < rows * cell_pixels; y++) {
    const FiPoint *above = nodes + y / cell_pixels * (columns + 1), *below = above + columns + 1;
    gfloat down = (y % cell_pixels + 0.5f) * step;

    for (gint column = 0; column < columns; column++) {
      FiPoint left = along (above[column], below[column], down);
      FiPoint right = along (above[column + 1], below[column + 1], down);

      for (gint x = 0; x < cell_pixels; x++, pixel += 4) {
        Colour colour = sample (self, along (left, right, (x + 0.5f) * step)) + 0.5f;

        for (gint channel = 0; channel < 4; channel++)
          pixel[channel] = colour[channel];
      }
    }
  }
  return warped;
}
