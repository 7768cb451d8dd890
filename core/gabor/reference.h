/* The Gabor bank straight from its formula, slowly: what the tests compare the ORC bank with. */
#pragma once

#include "gabor/bank.h"

G_BEGIN_DECLS

/* As fi_gabor_bank_apply() on a bank of @sigma. */
void fi_gabor_reference (gdouble sigma, const guint8 *grey, gfloat *magnitudes);

G_END_DECLS
