#include "gabor/separable.h"

#include <string.h>

#include "gabor/kernels.h"

#define BLOCK 8

typedef gint16 Line __attribute__ ((vector_size (BLOCK * sizeof (gint16))));

/* Where the row @index starts; the margins lie below 0 and past the last. */
static inline gint
row_offset (const FiPhases *self, gint index)
{
  guint row = index + self->margin;

  return ((row & (self->step - 1)) * self->phase_rows + (row >> (self->step / 2))) * self->width;
}

/* Three perfect shuffles transpose eight lines. */
static inline void
transpose_block (const gint16 *from, gint stride, gint16 *const *rows, gint column)
{
  Line lines[BLOCK], next[BLOCK];

  for (gint i = 0; i < BLOCK; i++)
    memcpy (&lines[i], from + i * stride, sizeof (Line));
  for (gint round = 0; round < 3; round++) {
    for (gint i = 0; i < BLOCK / 2; i++) {
      next[2 * i] = __builtin_shufflevector (lines[i], lines[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
      next[2 * i + 1] =
          __builtin_shufflevector (lines[i], lines[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
    }
    for (gint i = 0; i < BLOCK; i++)
      lines[i] = next[i];
  }
  for (gint i = 0; i < BLOCK; i++)
    memcpy (rows[i] + column, &lines[i], sizeof (Line));
}

void
fi_phases_deal (
    FiPhases *self, const gint16 *plane, gint width, gint height, gint step, gint n_pairs)
{
  self->width = height;
  self->step = step;
  self->n_outputs = width / step * height;
  self->margin = n_pairs + n_pairs % 2; /* So that the phases have as many rows each. */
  self->phase_rows = (width + 2 * self->margin) / step;

  for (gint x = 0; x < width; x += BLOCK) {
    gint16 *rows[BLOCK];

    for (gint i = 0; i < BLOCK; i++)
      rows[i] = self->samples + row_offset (self, x + i);
    for (gint y = 0; y < height; y += BLOCK)
      transpose_block (plane + y * width + x, width, rows, y);
  }

  for (gint i = 0; i < n_pairs; i++) {
    memcpy (self->samples + row_offset (self, -1 - i), self->samples + row_offset (self, i),
        height * sizeof (gint16));
    memcpy (self->samples + row_offset (self, width + i),
        self->samples + row_offset (self, width - 1 - i), height * sizeof (gint16));
  }
}

void
fi_phases_filter (const FiPhases *self, const FiTaps *taps, gint16 *out)
{
  gint centre = self->step / 2, n_outputs = self->n_outputs;

  memset (out, 0, n_outputs * sizeof *out);
  for (gint first = 0; first < taps->n_pairs; first += FI_TAPS_PAIRS_AT_ONCE) {
    const gint16 *after[FI_TAPS_PAIRS_AT_ONCE], *before[FI_TAPS_PAIRS_AT_ONCE];
    const gint16 *tap = taps->values + first;
    /* Each product is rounded down, by a half on average. */
    gint bias = (first + FI_TAPS_PAIRS_AT_ONCE) / 2 - first / 2;

    for (gint i = 0; i < FI_TAPS_PAIRS_AT_ONCE; i++) {
      after[i] = self->samples + row_offset (self, centre + first + i);
      before[i] = self->samples + row_offset (self, centre - 1 - first - i);
    }
    (taps->odd ? fi_orc_add_odd_taps : fi_orc_add_even_taps) (out, after[0], before[0], after[1],
        before[1], after[2], before[2], tap[0], tap[1], tap[2], bias, n_outputs);
  }
}
