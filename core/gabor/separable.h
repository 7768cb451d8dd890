/* One direction of a separable filter on 16-bit samples, computing only the outputs that are kept.
 *
 * A pass transposes its input and then filters down the columns, so two passes filter both ways and
 * leave the picture as it stood. The rows are dealt into phases, by their index modulo the step;
 * each tap then reads one unbroken run of samples for the whole output, which suits ORC. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define FI_SEPARABLE_MAX_SIDE 96
#define FI_SEPARABLE_MAX_SAMPLE \
  16000 /* Two must add without overflow, rounding errors and all. \
         */
#define FI_TAPS_MAX_PAIRS 27
#define FI_TAPS_PAIRS_AT_ONCE 3

/* A filter centred between two samples. Its absolute values add up to 1 at most. */
typedef struct {
  gboolean odd;                     /* Whether the taps before the centre are negated. */
  gint n_pairs;                     /* A multiple of FI_TAPS_PAIRS_AT_ONCE. */
  gint16 values[FI_TAPS_MAX_PAIRS]; /* At 0.5, 1.5, ... after the centre, in units of 2^-16. */
} FiTaps;

typedef struct {
  gint width, step, n_outputs, margin, phase_rows;
  _Alignas(16)
      gint16 samples[(FI_SEPARABLE_MAX_SIDE + 2 * (FI_TAPS_MAX_PAIRS + 1)) * FI_SEPARABLE_MAX_SIDE];
} FiPhases;

/* Takes the columns of @plane as rows, mirrored at both ends for filters of up to @n_pairs. The
 * sides are multiples of 8, and @step is 2 or 4. */
void fi_phases_deal (
    FiPhases *self, const gint16 *plane, gint width, gint height, gint step, gint n_pairs);

/* Writes one row for each @step of those dealt, centred on them. */
void fi_phases_filter (const FiPhases *self, const FiTaps *taps, gint16 *out);

G_END_DECLS
