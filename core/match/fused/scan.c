#include "match/fused/scan.h"

#include <math.h>

#include "match/adaptation.h"
#include "match/fused/evidence.h"

#define MAX_SAMPLE 256 /* Of a large gallery's templates, for adapting to it. */

/* In templates. An embedding is compared in less time than memory takes to answer. */
#define EMBEDDINGS_AHEAD 12
#define TEXTURES_AHEAD 2

#define ROUGH_BINS 1024
#define ROUGH_BINS_PER_UNIT 64

/* A narrow middle says little of the far tail, so evidence is never stretched. */
static const FiAdaptation adaptation = {
  .mean_people = 4, .spread_people = 24, .least_variance = 1
};

static const FiFusedTemplate *
template_at (const FiComparison *comparison, const FiTemplates *templates, gsize index)
{
  return (
      const FiFusedTemplate *) (templates->data + index * fi_template_bytes (comparison->n_values));
}

static gint
rough_bin (gfloat likeness)
{
  gfloat bin = likeness * ROUGH_BINS_PER_UNIT + ROUGH_BINS / 2.0f;

  return bin > 0 ? (gint) MIN (bin, ROUGH_BINS - 1) : 0;
}

/* Sets @listed for the @n_wanted templates that are roughly most alike. Uses @scratch. */
static void
draw_up_shortlist (FiComparison comparison, const FiTemplates *templates, guint n_wanted,
    guint8 *listed, gfloat *scratch)
{
  guint n = templates->n_templates, counts[ROUGH_BINS] = { 0 };
  guint ahead = comparison.n_values > 0 ? EMBEDDINGS_AHEAD : TEXTURES_AHEAD;
  gint least = ROUGH_BINS;

  for (guint i = 0; i < n; i++) {
    comparison.ahead_bytes = MIN (ahead, n - 1 - i) * fi_template_bytes (comparison.n_values);
    scratch[i] = fi_compare_roughly (&comparison, template_at (&comparison, templates, i));
    counts[rough_bin (scratch[i])]++;
  }
  for (guint n_listed = 0; n_listed < n_wanted;)
    n_listed += counts[--least];
  for (guint i = 0; i < n; i++)
    listed[i] = rough_bin (scratch[i]) >= least;
}

void
fi_fused_scan (const FiComparison *comparison, const FiScoring *scoring,
    const FiTemplates *templates, guint n_wanted, gfloat *evidence)
{
  guint n = templates->n_templates, step = n_wanted < n ? n / MAX_SAMPLE + 1 : 1, n_chosen = 0;
  g_autofree guint8 *listed = memset (g_malloc (n), TRUE, n);
  g_autofree guint *chosen = g_new (guint, n);
  FiComparison running = *comparison;

  if (n_wanted < n)
    draw_up_shortlist (*comparison, templates, n_wanted, listed, evidence);
  for (guint i = 0; i < n; i++) {
    evidence[i] = -INFINITY;
    if (listed[i] || i % step == 0)
      chosen[n_chosen++] = i;
  }
  for (guint place = 0; place < n_chosen; place++) {
    guint i = chosen[place], next = chosen[MIN (place + TEXTURES_AHEAD, n_chosen - 1)];
    FiPair pair;

    running.ahead_bytes = (next - i) * fi_template_bytes (running.n_values);
    fi_compare (&running, template_at (&running, templates, i), &pair);
    fi_pair_discount_lamp (&pair, 1 - fi_adaptation_trust (&adaptation, templates->n_people - 1));
    evidence[i] = fi_evidence_of (scoring, &pair, running.n_values > 0);
  }
  fi_adapt_to_gallery (&adaptation, templates, step, evidence);
}
