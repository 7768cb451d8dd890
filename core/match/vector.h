/* Arithmetic on arrays of floats, in the widest registers that the CPU has. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

gfloat fi_vector_dot (const gfloat *a, const gfloat *b, gsize n);

/* Adds to @sum each of @n_rows rows of @n values, times its weight. */
void fi_vector_add_rows (
    gfloat *sum, const gfloat *rows, const gfloat *weights, gsize n_rows, gsize n);

/* Brings each of @n_parts runs of @n values to length 1, unless it is all zeros. */
void fi_vector_normalise (gfloat *values, gsize n_parts, gsize n);

/* Sets @shares, which add up to 1, by how near @point lies to each of @n_centres rows of @n values.
 * @softness is the variance of a Gaussian about each. */
void fi_vector_share_among (const gfloat *point, const gfloat *centres, gsize n_centres, gsize n,
    gfloat softness, gfloat *shares);

G_END_DECLS
