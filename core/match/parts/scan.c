#include "match/parts/scan.h"

#include <math.h>

#include "match/parts/evidence.h"

/* What the model knows of strangers counts for as much as this many people of the gallery. It knows
 * least about those who share the probe's setting. */
#define LEVEL_PRIOR_PEOPLE 16.0
#define SETTING_PRIOR_PEOPLE 0.9
#define SPREAD_PRIOR_PEOPLE 24.0
/* More evidence than this is of a twin, or of one person under two names, and shows nothing of what
 * strangers score. */
#define MAX_STRANGER 4.0f
#define MAX_SAMPLE 512

#define LOOK_AHEAD 12
#define ROUGH_BINS 512
#define ROUGH_BINS_PER_UNIT 32

static gint
rough_bin (gfloat likeness)
{
  gfloat bin = likeness * ROUGH_BINS_PER_UNIT + ROUGH_BINS / 2.0f;

  return bin > 0 ? (gint) MIN (bin, ROUGH_BINS - 1) : 0;
}

/* Sets @evidence to 0 for the templates that are worth comparing, and else to -INFINITY. */
static void
draw_up_shortlist (const FiComparison *comparison, const FiTemplates *templates, gfloat *evidence)
{
  const FiFusedTemplate *all = (const FiFusedTemplate *) templates->data;
  guint n = templates->n_templates, counts[ROUGH_BINS] = { 0 };
  gint least = ROUGH_BINS;

  for (guint i = 0; i < n; i++) {
    evidence[i] = fi_compare_roughly (comparison, &all[i], &all[MIN (i + LOOK_AHEAD, n - 1)]);
    counts[rough_bin (evidence[i])]++;
  }
  for (guint listed = 0; listed <= n / FI_SHORTLIST_RATIO;)
    listed += counts[--least];
  for (guint i = 0; i < n; i++)
    evidence[i] = rough_bin (evidence[i]) >= least ? 0 : -INFINITY;
}

/* Means over strangers of their evidence e and of how far they share the setting s. */
typedef struct {
  gdouble people, e, s, ee, es, ss;
} Moments;

/* Everyone in the gallery but the best match is a stranger to this probe. */
static Moments
observe_strangers (
    const FiTemplates *templates, guint step, const gfloat *evidence, const gfloat *settings)
{
  Moments sums = { 0 };
  guint best = 0, n = 0;

  for (guint i = 0; i < templates->n_templates; i++) {
    if (evidence[i] > evidence[best])
      best = i;
  }
  for (guint i = 0; i < templates->n_templates; i += step) {
    gfloat e = MAX (evidence[i], -MAX_STRANGER), s = settings[i];

    if (templates->people[i] != templates->people[best] && e < MAX_STRANGER) {
      sums =
          (Moments){ 0, sums.e + e, sums.s + s, sums.ee + e * e, sums.es + e * s, sums.ss + s * s };
      n++;
    }
  }

  gdouble share = n > 0 ? 1.0 / n : 0;
  return (Moments){ MIN (n, templates->n_people - 1), sums.e * share, sums.s * share,
    sums.ee * share, sums.es * share, sums.ss * share };
}

/* Fits the strangers' evidence as level + slope x setting, by ridge regression, and takes that
 * away. So a small gallery is judged by the model, and a large one by its own kind of people. */
static void
adapt_to_gallery (Moments m, guint n, const gfloat *settings, gfloat *evidence)
{
  gdouble a = m.people + LEVEL_PRIOR_PEOPLE, b = m.people * m.s,
          c = m.people * m.ss + SETTING_PRIOR_PEOPLE;
  gfloat level = m.people * (c * m.e - b * m.es) / (a * c - b * b);
  gfloat slope = m.people * (a * m.es - b * m.e) / (a * c - b * b);
  gdouble misfit = m.ee - 2 * level * m.e - 2 * slope * m.es + level * level +
      2 * level * slope * m.s + slope * slope * m.ss;
  gdouble variance = (m.people * misfit + SPREAD_PRIOR_PEOPLE) / (m.people + SPREAD_PRIOR_PEOPLE);
  /* How far one stranger moves the fit, at their mean setting. */
  gdouble leverage = (c - 2 * b * m.s + a * m.s * m.s) / (a * c - b * b);
  /* A narrow middle says little of the far tail, so the evidence is never stretched. The fit's own
   * error adds to the spread, most of all in a household that one camera took. */
  gfloat gain = 1 / sqrt (MAX (variance, 1) + m.people * leverage * leverage);

  for (guint i = 0; i < n; i++)
    evidence[i] = (evidence[i] - level - slope * settings[i]) * gain;
}

void
fi_parts_scan (const FiComparison *comparison, const FiTemplates *templates, gboolean shortlist,
    gfloat *evidence)
{
  guint n = templates->n_templates, step = shortlist ? n / MAX_SAMPLE + 1 : 1;
  g_autofree gfloat *settings = g_new0 (gfloat, n);
  g_autofree guint *listed = g_new (guint, n);
  gsize template_bytes = comparison->fused ? sizeof (FiFusedTemplate) : sizeof (FiPartsTemplate);
  FiComparison running = *comparison;
  guint n_listed = 0, only_sampled[MAX_SAMPLE], n_only_sampled = 0;

  if (shortlist)
    draw_up_shortlist (comparison, templates, evidence);
  for (guint i = 0; i < n; i++) {
    gboolean contends = !shortlist || evidence[i] == 0;

    if (contends || i % step == 0)
      listed[n_listed++] = i;
    if (!contends && i % step == 0)
      only_sampled[n_only_sampled++] = i;
  }
  for (guint place = 0; place < n_listed; place++) {
    guint i = listed[place];

    running.ahead_bytes = (listed[MIN (place + 2, n_listed - 1)] - i) * template_bytes;

    FiPair pair =
        fi_compare (&running, (const FiPartsTemplate *) (templates->data + i * template_bytes));
    evidence[i] = fi_compare_evidence (comparison, pair);
    settings[i] = fi_compare_sharing (comparison, pair);
  }
  adapt_to_gallery (observe_strangers (templates, step, evidence, settings), n, settings, evidence);

  /* Left in, they would make a small gallery's shortlist longer than a large one's. */
  for (guint i = 0; i < n_only_sampled; i++)
    evidence[only_sampled[i]] = -INFINITY;
}
