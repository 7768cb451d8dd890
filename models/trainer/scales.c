/* Compares the strangers with each other, to learn what totals they reach. */
#include <math.h>

#include "match/parts/evidence.h"
#include "study/strangers.h"
#include "trainer.h"

/* Each cover's totals are scaled to agree with a standard normal at the median and this far out,
 * which is where names are decided. */
#define TAIL_SHARE 3e-4
#define MIN_PAIRS_IN_TAIL 15
/* Pairs in one setting are left out. Their discount would thin the tail, and a large gallery gives
 * back what of it was not needed. */
#define OTHER_SETTING 0.1f
/* Of the pairs in which the enrolled photo is not plain, unless both wear the same thing. */
#define ONE_PAIR_IN 3

/* The calibration must hold for each of these by itself. */
typedef enum {
  PLAIN,
  PROBE_COVERED,
  PROBE_DEGRADED,
  OTHER,
  N_KINDS
} Kind;

typedef struct {
  FiPair pair;
  guint probe : 24, kind : 8;
} Trial;

static Kind
kind_of (const Sample *probe, const Sample *template)
{
  if (!sample_is_plain (template))
    return OTHER;
  if (sample_is_plain (probe))
    return PLAIN;
  return probe->degraded ? PROBE_DEGRADED : PROBE_COVERED;
}

static GArray *
compare_all (
    const GPtrArray *strangers, const FiComparison *comparisons, const FiFusedTemplate *templates)
{
  GArray *trials = g_array_new (FALSE, FALSE, sizeof (Trial));

  for (guint i = 0; i < strangers->len; i++) {
    for (guint j = 0; j < strangers->len; j++) {
      const Sample *probe = strangers->pdata[i], *other = strangers->pdata[j];
      Trial trial = { .probe = i, .kind = kind_of (probe, other) };
      /* Where both hide one region, the worst case stands for all: the very same occluder. */
      gboolean wanted = comparisons[i].probe->cover & templates[j].parts.cover
          ? probe->occluder.seed == other->occluder.seed && !sample_is_plain (probe)
          : trial.kind != OTHER || (i + j) % ONE_PAIR_IN == 0;

      if (!wanted || probe->person == other->person)
        continue;
      trial.pair = fi_compare (&comparisons[i], &templates[j].parts);
      if (trial.pair.setting < OTHER_SETTING)
        g_array_append_val (trials, trial);
    }
  }
  return trials;
}

/* The value that a standard normal passes with this @chance. */
static gdouble
normal_quantile (gdouble chance)
{
  gdouble z = 0;

  for (gint i = 0; i < 24; i++)
    z += ldexp (erfc (z / G_SQRT2) / 2 > chance ? 4 : -4, -i);
  return z;
}

static FiCoverScale
fit_cover_scale (
    const GArray *trials, const FiComparison *comparisons, guint probe_cover, guint template_cover)
{
  g_autoptr (GArray) totals = g_array_new (FALSE, FALSE, sizeof (gfloat));

  for (guint i = 0; i < trials->len; i++) {
    const Trial *trial = &g_array_index (trials, Trial, i);

    if (comparisons[trial->probe].probe->cover == probe_cover &&
        trial->pair.cover == template_cover)
      g_array_append_val (totals, trial->pair.total);
  }
  if (totals->len < 10 * MIN_PAIRS_IN_TAIL)
    g_error ("there are too few strangers: %u pairs with covers %u and %u", totals->len,
        probe_cover, template_cover);
  fi_calibration_sort ((gfloat *) totals->data, totals->len);

  guint rank = MAX (TAIL_SHARE * totals->len, MIN_PAIRS_IN_TAIL);
  gfloat median = g_array_index (totals, gfloat, totals->len / 2);
  return (FiCoverScale){ median,
    normal_quantile ((gdouble) rank / totals->len) /
        (g_array_index (totals, gfloat, rank) - median) };
}

static void
fit_total_scale (Trainer *self, gboolean fused, const FiFusedTemplate *faces)
{
  FiTotalScale *scale = &self->model->scales[fused];
  Sample **samples = (Sample **) self->held_out->pdata;
  guint n = self->held_out->len, n_people = 0;
  g_autofree FiComparison *comparisons = g_new (FiComparison, n);

  for (guint i = 0; i < n; i++) {
    comparisons[i] = fi_comparison_begin (self->model, fused, &faces[i].parts);
    n_people += i == 0 || samples[i]->person != samples[i - 1]->person;
  }

  g_autoptr (GArray) trials = compare_all (self->held_out, comparisons, faces);
  for (guint own = 0; own < FI_N_COVERS; own++) {
    for (guint other = 0; other < FI_N_COVERS; other++)
      scale->covers[own][other] = fit_cover_scale (trials, comparisons, own, other);
  }

  scale->calibration = (FiCalibration){ 0 };
  for (Kind kind = 0; kind < N_KINDS; kind++) {
    g_autoptr (GArray) evidence = g_array_new (FALSE, FALSE, sizeof (gfloat));

    for (guint i = 0; i < trials->len; i++) {
      const Trial *trial = &g_array_index (trials, Trial, i);

      if (trial->kind == kind)
        g_array_append_vals (evidence,
            (gfloat[]){ fi_compare_evidence (&comparisons[trial->probe], trial->pair) }, 1);
    }
    fi_strangers_cover (&scale->calibration, evidence, n_people);
  }
}

/* Probes are taken at their best, like templates. One without its mirror image scores a little
 * lower, so the rate holds for it too. */
void
fit_scales (Trainer *self)
{
  g_autofree FiFusedTemplate *faces = g_new0 (FiFusedTemplate, self->held_out->len);

  for (guint i = 0; i < self->held_out->len; i++) {
    const Sample *sample = self->held_out->pdata[i];

    fi_template_encode_parts (self->model, &sample->appearance, &faces[i].parts);
    fi_template_encode_chip (self->model, FI_CHIP_UPPER, &sample->upper, &faces[i]);
    fi_template_encode_chip (self->model, FI_CHIP_WHOLE, &sample->enrolled, &faces[i]);
  }

  fit_total_scale (self, FALSE, faces);
  fit_total_scale (self, TRUE, faces);
}
