/* The report's plots, as SVG. Each shows one condition: @rows holds a row for each method. */
#pragma once

#include "study/tally.h"

G_BEGIN_DECLS

/* Rank-1 with its interval. It names the methods, so it is also the key to the colours. */
void fi_plot_rank1 (GString *svg, const FiRow *rows, const FiTally *tallies, guint n_rows);

/* The share named rightly against the share of strangers named. */
void fi_plot_curves (GString *svg, const FiTally *tallies, guint n_rows);

/* Appends as printf does, with every argument escaped and numbers written as in the C locale. */
void fi_markup_append (GString *markup, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

G_END_DECLS
