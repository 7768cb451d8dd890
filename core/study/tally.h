/* The figures of one row of an evaluation. */
#pragma once

#include "study/evaluation.h"

G_BEGIN_DECLS

#define FI_CURVE_POINTS 17

/* With a 95% interval over people. All three are NAN where there were no trials. */
typedef struct {
  gdouble value, low, high;
} FiShare;

/* @hits out of @trials, for each of @n_people. One person's trials go much alike, so the interval
 * is Wilson's for as many independent trials as would vary as much as these people do. */
FiShare fi_share_over_people (const guint *hits, const guint *trials, guint n_people);

typedef struct {
  guint n_probes, n_strangers; /* Trials of enrolled people, and of others. */
  FiShare missed;              /* Of both. */
  FiShare rank1, named, wrong, uncertain;
  FiShare strangers_named;
  gdouble strangers_named_p95; /* 95% of the draws name no greater share. */
  /* Named at the threshold which the rate's share of these very strangers pass. For a method that
   * is not calibrated, that threshold decides all of the above too. */
  gdouble named_at_measured;
  /* Likewise at each of fi_curve_share(); NAN where the strangers are too few to tell. */
  gdouble curve[FI_CURVE_POINTS];
} FiTally;

/* From 0.0001 to 1, in even ratios. */
gdouble fi_curve_share (guint point);

/* One line of results. */
typedef struct {
  const FiRow *row;
  guint rate_index;
  const FiLabelled *group; /* Only its probes and strangers count; NULL for all. */
} FiLine;

/* Returns an array of FiLine: for each of @rows and each rate, the whole and then each group. */
GArray *fi_tally_list_lines (const FiEvaluation *evaluation, const GArray *rows);

FiTally fi_tally (const FiEvaluation *evaluation, const FiLine *line);

/* The same as a row of text, under these headings, which end with NULL. */
const gchar *const *fi_tally_headings (const FiEvaluation *evaluation);
GStrv fi_tally_cells (const FiEvaluation *evaluation, const FiLine *line);

/* A few sentences on what a table of @rows holds. */
gchar *fi_tally_legend (const FiEvaluation *evaluation, const GArray *rows);

G_END_DECLS
