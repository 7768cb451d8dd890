/* The Gabor filter bank of Lin, Ming & Crookes, on ORC. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define FI_GABOR_SIDE 96
#define FI_GABOR_STEP 4
#define FI_GABOR_GRID (FI_GABOR_SIDE / FI_GABOR_STEP)
#define FI_GABOR_SCALES 5
#define FI_GABOR_ORIENTATIONS 4
#define FI_GABOR_FILTERS (FI_GABOR_SCALES * FI_GABOR_ORIENTATIONS)
#define FI_GABOR_VALUES (FI_GABOR_FILTERS * FI_GABOR_GRID * FI_GABOR_GRID)

/* It never changes, so any number of threads may filter with one bank. */
typedef struct _FiGaborBank FiGaborBank;

/* @sigma is the envelope's width in radians of the carrier, from 2 to 2 pi. */
FiGaborBank *fi_gabor_bank_new (gdouble sigma);
void fi_gabor_bank_free (FiGaborBank *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiGaborBank, fi_gabor_bank_free)

/* Filters a square of FI_GABOR_SIDE grey bytes. Writes FI_GABOR_VALUES magnitudes in grey levels,
 * as [scale, finest first][orientation][row][column]. */
void fi_gabor_bank_apply (const FiGaborBank *self, const guint8 *grey, gfloat *magnitudes);

G_END_DECLS
