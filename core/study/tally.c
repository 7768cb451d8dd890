#include "study/tally.h"

#include <math.h>

#include "study/algebra.h"

#define Z 1.96

FiShare
fi_share_over_people (const guint *hits, const guint *trials, guint n_people)
{
  gdouble n_hits = 0, n_trials = 0, n_seen = 0, squares = 0;

  for (guint i = 0; i < n_people; i++) {
    n_hits += hits[i];
    n_trials += trials[i];
    n_seen += trials[i] > 0;
  }
  if (n_trials == 0)
    return (FiShare){ NAN, NAN, NAN };

  gdouble p = n_hits / n_trials, n = n_seen;
  for (guint i = 0; i < n_people; i++)
    squares += pow (hits[i] - p * trials[i], 2);
  if (squares > 0 && n_seen > 1)
    n = MIN (p * (1 - p) * n_trials * n_trials / squares * (n_seen - 1) / n_seen, n_trials);

  gdouble shrink = 1 + Z * Z / n, centre = (p + Z * Z / (2 * n)) / shrink;
  gdouble reach = Z * sqrt (p * (1 - p) / n + Z * Z / (4 * n * n)) / shrink;
  return (FiShare){ p, CLAMP (centre - reach, 0, p), CLAMP (centre + reach, p, 1) };
}

gdouble
fi_curve_share (guint point)
{
  return pow (10, (point + 1.0 - FI_CURVE_POINTS) / 4);
}

static GArray *
sort_strangers (const GArray *trials)
{
  GArray *scores = g_array_new (FALSE, FALSE, sizeof (gfloat));

  for (guint i = 0; i < trials->len; i++) {
    const FiTrial *trial = &g_array_index (trials, FiTrial, i);

    if (!trial->enrolled)
      g_array_append_val (scores, trial->score);
  }
  fi_floats_sort_falling (scores);
  return scores;
}

/* At most @share of the @falling_values are above it. */
static gfloat
find_threshold (const GArray *falling_values, gdouble share)
{
  guint n_above = share * falling_values->len + 1e-6;

  return n_above < falling_values->len ? g_array_index (falling_values, gfloat, n_above)
                                       : -INFINITY;
}

static gdouble
named_above (const GArray *trials, gfloat threshold)
{
  gdouble n_named = 0, n_probes = 0;

  for (guint i = 0; i < trials->len; i++) {
    const FiTrial *trial = &g_array_index (trials, FiTrial, i);

    n_probes += trial->enrolled;
    n_named += trial->right && trial->score > threshold;
  }
  return n_probes > 0 ? n_named / n_probes : NAN;
}

enum {
  ALL,
  MISSED,
  PROBES,
  RIGHT,
  NAMED,
  WRONG,
  UNCERTAIN,
  STRANGERS,
  STRANGERS_NAMED,
  N_COUNTS
};

/* N_COUNTS rows, with a column for each person or each draw. */
typedef struct {
  gsize n_columns;
  guint *values;
} Counts;

static void
count (Counts *self, guint column, const FiTrial *trial, FiStatus status)
{
  gboolean known = status == FI_STATUS_KNOWN;
  const gboolean facts[N_COUNTS] = {
    [ALL] = TRUE,
    [MISSED] = trial->missed,
    [PROBES] = trial->enrolled,
    [RIGHT] = trial->right,
    [NAMED] = known && trial->right,
    [WRONG] = known && trial->enrolled && !trial->right,
    [UNCERTAIN] = trial->enrolled && status == FI_STATUS_UNCERTAIN,
    [STRANGERS] = !trial->enrolled,
    [STRANGERS_NAMED] = known && !trial->enrolled,
  };

  for (gsize i = 0; i < N_COUNTS; i++)
    self->values[i * self->n_columns + column] += facts[i];
}

static FiShare
share_of (const Counts *self, gsize hits, gsize trials)
{
  return fi_share_over_people (self->values + hits * self->n_columns,
      self->values + trials * self->n_columns, self->n_columns);
}

static gdouble
find_bad_draw (const Counts *draws)
{
  g_autoptr (GArray) shares = g_array_new (FALSE, FALSE, sizeof (gfloat));

  for (gsize i = 0; i < draws->n_columns; i++) {
    guint n_strangers = draws->values[STRANGERS * draws->n_columns + i];
    gfloat share = draws->values[STRANGERS_NAMED * draws->n_columns + i] / MAX (n_strangers, 1.0);

    if (n_strangers > 0)
      g_array_append_val (shares, share);
  }
  fi_floats_sort_falling (shares);
  return shares->len > 0 ? find_threshold (shares, 0.05) : NAN;
}

static FiStatus
status_by_threshold (const FiTrial *trial, gfloat threshold)
{
  if (trial->score > threshold)
    return FI_STATUS_KNOWN;
  return isinf (trial->score) && !trial->missed ? FI_STATUS_UNCERTAIN : FI_STATUS_UNKNOWN;
}

GArray *
fi_tally_list_lines (const FiEvaluation *evaluation, const GArray *rows)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (FiLine));

  for (guint i = 0; i < rows->len * evaluation->n_rates; i++) {
    FiLine line = { &g_array_index (rows, FiRow, i / evaluation->n_rates), i % evaluation->n_rates,
      NULL };

    g_array_append_val (lines, line);
    for (guint j = 0; evaluation->groups && j < evaluation->groups->len; j++) {
      line.group = evaluation->groups->pdata[j];
      g_array_append_val (lines, line);
    }
  }
  return lines;
}

static GArray *
select_trials (const FiLine *line)
{
  GArray *all = line->row->trials;

  if (!line->group)
    return g_array_ref (all);

  GArray *own = g_array_new (FALSE, FALSE, sizeof (FiTrial));
  for (guint i = 0; i < all->len; i++) {
    if (line->group->members[g_array_index (all, FiTrial, i).photo])
      g_array_append_val (own, g_array_index (all, FiTrial, i));
  }
  return own;
}

/* A baseline has one threshold for all groups, as it would in use. */
static gfloat
find_baseline_threshold (const FiRow *row, gdouble rate)
{
  g_autoptr (GArray) strangers = row->method->calibrated ? NULL : sort_strangers (row->trials);

  return strangers ? find_threshold (strangers, rate) : NAN;
}

FiTally
fi_tally (const FiEvaluation *evaluation, const FiLine *line)
{
  const FiProtocol *protocol = evaluation->protocol;
  const FiRow *row = line->row;
  g_autoptr (GArray) trials = select_trials (line), strangers = sort_strangers (trials);
  gdouble rate = evaluation->rates[line->rate_index];
  gfloat threshold = find_baseline_threshold (row, rate);
  g_autofree guint *by_person = g_new0 (guint, (gsize) N_COUNTS * protocol->names->len);
  g_autofree guint *by_draw = g_new0 (guint, (gsize) N_COUNTS * protocol->draws->len);
  Counts people = { protocol->names->len, by_person }, draws = { protocol->draws->len, by_draw };

  for (guint i = 0; i < trials->len; i++) {
    const FiTrial *trial = &g_array_index (trials, FiTrial, i);
    FiStatus status = row->method->calibrated ? trial->statuses[line->rate_index]
                                              : status_by_threshold (trial, threshold);

    count (&people, fi_protocol_photo (protocol, trial->photo)->person, trial, status);
    count (&draws, trial->draw, trial, status);
  }

  FiTally self = {
    .n_probes = trials->len - strangers->len,
    .n_strangers = strangers->len,
    .missed = share_of (&people, MISSED, ALL),
    .rank1 = share_of (&people, RIGHT, PROBES),
    .named = share_of (&people, NAMED, PROBES),
    .wrong = share_of (&people, WRONG, PROBES),
    .uncertain = share_of (&people, UNCERTAIN, PROBES),
    .strangers_named = share_of (&people, STRANGERS_NAMED, STRANGERS),
    .strangers_named_p95 = find_bad_draw (&draws),
    .named_at_measured =
        strangers->len > 0 ? named_above (trials, find_threshold (strangers, rate)) : NAN,
  };
  if (!row->method->calibrated && isinf (threshold) && strangers->len == 0)
    self.named = self.wrong = (FiShare){ NAN, NAN, NAN };
  for (guint i = 0; i < FI_CURVE_POINTS; i++)
    self.curve[i] = fi_curve_share (i) * strangers->len >= 1
        ? named_above (trials, find_threshold (strangers, fi_curve_share (i)))
        : NAN;
  return self;
}

/* The first is left out where there are no groups. */
static const gchar *const headings[] = { "GROUP", "MATCHER", "CONDITION", "RATE", "RANK-1", "NAMED",
  "WRONG", "UNCERTAIN", "MISSED", "STRANGERS NAMED", "P95", NULL };

const gchar *const *
fi_tally_headings (const FiEvaluation *evaluation)
{
  return headings + !evaluation->groups;
}

static gchar *
describe_group (const FiLabelled *group)
{
  return group ? g_strdup_printf ("%s: %s", group->column, *group->label ? group->label : "(none)")
               : g_strdup ("all");
}

static gchar *
percent (gdouble share, gint decimals)
{
  return isnan (share) ? g_strdup ("-") : g_strdup_printf ("%.*f", decimals, 100 * share);
}

static gchar *
interval (FiShare share, gint decimals)
{
  return isnan (share.value) ? g_strdup ("-")
                             : g_strdup_printf ("%.*f (%.*f-%.*f)", decimals, 100 * share.value,
                                   decimals, 100 * share.low, decimals, 100 * share.high);
}

GStrv
fi_tally_cells (const FiEvaluation *evaluation, const FiLine *line)
{
  const FiRow *row = line->row;
  FiTally tally = fi_tally (evaluation, line);
  gsize first = !evaluation->groups;
  gchar *cells[G_N_ELEMENTS (headings)] = {
    evaluation->groups ? describe_group (line->group) : NULL,
    g_strconcat (row->method->label, row->method->calibrated ? "" : "*", NULL),
    g_strdup (row->condition->label),
    g_strdup_printf ("%g", evaluation->rates[line->rate_index]),
    interval (tally.rank1, 1),
    percent (tally.named.value, 1),
    percent (tally.wrong.value, 2),
    percent (tally.uncertain.value, 1),
    percent (tally.missed.value, 1),
    interval (tally.strangers_named, 2),
    percent (tally.strangers_named_p95, 2),
  };

  return g_memdup2 (cells + first, sizeof cells - first * sizeof *cells);
}

gchar *
fi_tally_legend (const FiEvaluation *evaluation, const GArray *rows)
{
  FiTally first = fi_tally (evaluation, &(FiLine){ .row = &g_array_index (rows, FiRow, 0) });
  gboolean has_baseline = FALSE;

  for (guint i = 0; i < rows->len; i++)
    has_baseline |= !g_array_index (rows, FiRow, i).method->calibrated;
  return g_strdup_printf (
      "People enrolled: %u. Draws: %u. Trials in each %s: %u of enrolled "
      "people, %u of strangers. Figures are percentages, with 95%% intervals over people; a missed "
      "face counts as an error. P95 is the share of strangers named that 95%% of draws stay "
      "within.%s",
      evaluation->protocol->n_enrolled, evaluation->protocol->draws->len,
      evaluation->groups ? "row of all" : "row", first.n_probes, first.n_strangers,
      has_baseline ? " * is not calibrated: its threshold is set on these very strangers." : "");
}
