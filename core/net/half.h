/* IEEE 754 half-precision numbers, as files store them. */
#pragma once

#include <glib.h>
#include <string.h>

/* Placed in a float's bits, a half's exponent is too small by the difference of the two biases. */
#define FI_HALF_REBIAS 0x1p112f

/* Reads two bytes, the low one first. The result is always finite. */
static inline gfloat
fi_half_read (const guint8 *bytes)
{
  guint32 bits =
      (guint32) (bytes[1] & 0x80) << 24 | (guint32) ((bytes[1] & 0x7f) << 8 | bytes[0]) << 13;
  gfloat value;

  memcpy (&value, &bits, sizeof value);
  return value * FI_HALF_REBIAS;
}

/* @value lies within 65504 of zero. */
static inline void
fi_half_write (gfloat value, guint8 *bytes)
{
  guint32 bits;

  value /= FI_HALF_REBIAS;
  memcpy (&bits, &value, sizeof bits);

  guint32 size = ((bits & 0x7fffffff) + 0x1000) >> 13;
  bytes[0] = size & 0xff;
  bytes[1] = size >> 8 | (bits >> 24 & 0x80);
}
