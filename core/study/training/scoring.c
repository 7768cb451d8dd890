#include "study/training/scoring.h"

#include <math.h>

#include "match/quality.h"
#include "match/vector.h"
#include "study/algebra.h"
#include "study/training/groups.h"
#include "study/training/pairs.h"
#include "study/training/regression.h"

#define PEOPLE_PER_GROUP 32
#define SOFTNESS 0.04f /* Of the variance about the groups. */
#define SPREAD_PRIOR_PAIRS 200

/* The rate is to hold for strangers of any one broad kind: about an age band, or an ancestry. */
#define MAX_KINDS 28
#define PEOPLE_PER_KIND 50

/* Photo collections have some people under two names. Strangers all but never reach this. */
#define SAME_PERSON_EVIDENCE 5.3f

#define STEPS 10000
#define DECAY_PEOPLE 6.0f /* Over their number: the fewer they are, the plainer the regression. */
#define MAX_DEVIATIONS 5.0f

/* The tail is fitted at this share of the strangers. */
#define TAIL_SHARE 0.002f
#define TAIL_DEVIATIONS 2.878f
#define TAIL_WEIGHT 15.0f

/* The parts' weight serves the pairs of one person that come near the evidence that a name takes.
 * It has a cost, since one camera makes strangers' textures alike sooner than their embeddings. */
#define NAMING_EVIDENCE 4.5f
#define NAMING_SHARPNESS 1.5f
#define TEXTURES_COST 0.11f
#define SAME_PERSON_WEIGHT 25.0f

static gboolean
is_held_in (const FiExample *example)
{
  return !fi_example_is_held_out (example) && !example->in_studio;
}

static gfloat *
centre_all (const FiFusedModel *model, const GPtrArray *examples)
{
  gsize n = model->recogniser.n_values;
  gfloat *points = g_new (gfloat, examples->len * n);

  for (guint i = 0; i < examples->len; i++)
    fi_embedding_centre (model, ((FiExample *) examples->pdata[i])->embedding, points + i * n);
  return points;
}

static void
fit_mean (FiFusedModel *model, const GPtrArray *examples)
{
  g_autoptr (GPtrArray) plain = fi_examples_choose (examples, fi_example_is_plain);
  g_autofree gfloat *points = centre_all (model, plain);
  gsize n = model->recogniser.n_values;

  for (guint i = 0; i < plain->len; i++)
    fi_vector_add_rows (model->values, points + i * n, (gfloat[]){ 1.0f / plain->len }, 1, n);
}

/* @points are what is left of each example. The spreads are relative to that over all groups. */
static void
fit_spreads (
    FiFusedModel *model, const GPtrArray *examples, const gfloat *points, const guint *homes)
{
  gdouble squares[FI_MAX_EMBEDDING_GROUPS] = { 0 }, counts[FI_MAX_EMBEDDING_GROUPS] = { 0 };
  gdouble all_squares = 0, all_counts = 0;
  gsize n = model->recogniser.n_values;

  for (guint i = 0; i < examples->len; i++) {
    for (guint j = 0; j < i; j++) {
      if (homes[i] != homes[j] ||
          ((FiExample *) examples->pdata[i])->person == ((FiExample *) examples->pdata[j])->person)
        continue;

      gdouble square = pow (fi_vector_dot (points + i * n, points + j * n, n), 2);
      squares[homes[i]] += square;
      counts[homes[i]]++;
      all_squares += square;
      all_counts++;
    }
  }
  for (guint g = 0; g < model->n_groups; g++)
    model->spreads[g] = log ((squares[g] / (all_squares / all_counts) + SPREAD_PRIOR_PAIRS) /
        (counts[g] + SPREAD_PRIOR_PAIRS));
}

static FiFusedModel *
fit_embedding_groups (const FiRecogniser *recogniser, const GPtrArray *examples)
{
  FiFusedModel *model = fi_fused_model_new (recogniser,
      CLAMP (fi_examples_count_people (examples) / PEOPLE_PER_GROUP, 1, FI_MAX_EMBEDDING_GROUPS));
  gsize n = recogniser->n_values;

  fit_mean (model, examples);

  g_autofree gfloat *points = centre_all (model, examples);
  g_autofree guint *homes =
      fi_groups_fit (examples, points, n, model->n_groups, fi_fused_model_group (model, 0));
  for (guint i = 0; i < examples->len; i++) {
    gfloat *point = points + i * n;

    fi_vector_add_rows (point, fi_fused_model_group (model, homes[i]), (gfloat[]){ -1 }, 1, n);
    model->softness += SOFTNESS * fi_vector_dot (point, point, n) / examples->len;
  }
  for (guint i = 0; i < examples->len; i++)
    fi_embedding_remove_group (
        model, ((FiExample *) examples->pdata[i])->embedding, points + i * n);
  fit_spreads (model, examples, points, homes);
  return model;
}

/* Each variant takes the kind of its photo, whose plain example comes first. */
static void
assign_kinds (const FiFusedModel *model, const GPtrArray *examples)
{
  g_autoptr (GPtrArray) plain = fi_examples_choose (examples, fi_example_is_plain);
  guint n_kinds = CLAMP (fi_examples_count_people (plain) / PEOPLE_PER_KIND, 1, MAX_KINDS);
  g_autofree gfloat *points = centre_all (model, plain);
  g_autofree gfloat *centres = g_new (gfloat, (gsize) n_kinds * model->recogniser.n_values);
  g_autofree guint *kinds =
      fi_groups_fit (plain, points, model->recogniser.n_values, n_kinds, centres);

  for (guint i = 0, n_plain = 0; i < examples->len; i++) {
    FiExample *example = examples->pdata[i];

    n_plain += fi_example_is_plain (example);
    example->kind = kinds[n_plain - 1];
  }
}

typedef struct {
  const GArray *pairs;
  gboolean has_embeddings;
} Scoring;

/* Strangers set all but the weight: by a normal's likelihood, and the tail by a quantile's loss. */
static void
differentiate_scoring (guint row, const gfloat *outputs, gfloat *gradient, gconstpointer data)
{
  const Scoring *self = data;
  const FiTrainingPair *one = &g_array_index (self->pairs, FiTrainingPair, row);
  FiWeighing at = fi_evidence_weigh (&one->pair, outputs, self->has_embeddings);

  if (one->pairing == FI_PAIRING_SAME_PERSON) {
    gfloat w = at.weight,
           at_risk = 1 / (1 + expf (NAMING_SHARPNESS * (at.evidence - NAMING_EVIDENCE)));
    gfloat gain = (at.textures - at.embeddings) / at.deviation -
        at.sum * (2 * w - 1) * (1 - at.correlation) / (at.deviation * at.deviation);

    gradient[FI_TEXTURES_LOG_ODDS] =
        SAME_PERSON_WEIGHT * (TEXTURES_COST - at_risk * gain) * w * (1 - w);
    return;
  }

  gfloat textures = CLAMP (at.textures, -MAX_DEVIATIONS, MAX_DEVIATIONS);
  gfloat embeddings = CLAMP (at.embeddings, -MAX_DEVIATIONS, MAX_DEVIATIONS);
  gradient[FI_TEXTURES_MEAN] = -textures;
  gradient[FI_TEXTURES_LOG_DEVIATION] = 1 - textures * textures;
  gradient[FI_LOG_TAIL] = TAIL_WEIGHT * (TAIL_SHARE - (at.evidence > TAIL_DEVIATIONS));
  if (self->has_embeddings) {
    gradient[FI_EMBEDDINGS_MEAN] = -embeddings;
    gradient[FI_EMBEDDINGS_LOG_DEVIATION] = 1 - embeddings * embeddings;
    gradient[FI_CORRELATION] = at.correlation - embeddings * textures;
  }
}

/* Two photos from one sitting are more alike than a gallery's photo and a visitor. */
static gboolean
is_genuine_and_plain (const FiTrainingPair *one)
{
  return one->pairing == FI_PAIRING_SAME_PERSON && !one->probe->in_studio &&
      fi_example_is_plain (one->enrolled);
}

static void
fit_scoring (FiScoring *scoring, const FiPartsModel *parts, gsize n_values,
    const GPtrArray *examples, guint n_steps)
{
  g_autoptr (GPtrArray) held_out = fi_examples_choose (examples, fi_example_is_held_out);
  g_autoptr (GArray) pairs = fi_pairs_draw (parts, n_values, examples);
  g_autoptr (GArray) evidence = g_array_new (FALSE, FALSE, sizeof (gfloat));
  g_autoptr (GArray) genuine = g_array_new (FALSE, FALSE, sizeof (gfloat));
  guint n_people = fi_examples_count_people (held_out);

  *scoring = (FiScoring){ .regression.output_bias[FI_TEXTURES_LOG_ODDS] = -1 };
  fi_regression_fit (&(FiRegression){ g_array_index (pairs, FiTrainingPair, 0).pair.cues,
                         sizeof (FiTrainingPair), pairs->len, differentiate_scoring,
                         &(Scoring){ pairs, n_values > 0 }, n_steps, DECAY_PEOPLE / n_people },
      &scoring->regression);

  for (guint i = 0; i < pairs->len; i++) {
    const FiTrainingPair *one = &g_array_index (pairs, FiTrainingPair, i);
    gfloat value = fi_evidence_of (scoring, &one->pair, n_values > 0);

    if (one->pairing == FI_PAIRING_STRANGERS)
      g_array_append_val (evidence, value);
    else if (is_genuine_and_plain (one) && fi_example_is_plain (one->probe))
      g_array_append_val (genuine, value);
  }
  fi_floats_sort_falling (genuine);
  scoring->usual_evidence =
      genuine->len > 0 ? g_array_index (genuine, gfloat, genuine->len / 2) : 0;
  scoring->calibration = fi_calibration_fit ((gfloat *) evidence->data, evidence->len, n_people);
}

/* Gives people who are all but surely one the same number as look-alikes. */
static void
mark_lookalikes (const FiPartsModel *parts, const FiFusedModel *model, const GPtrArray *examples)
{
  g_autoptr (GPtrArray) plain = fi_examples_choose (examples, fi_example_is_plain);

  for (guint i = 0; i < plain->len; i++) {
    const FiExample *probe = plain->pdata[i];
    FiComparison comparison =
        fi_comparison_begin (parts, model->recogniser.n_values, probe->template);

    for (guint j = 0; j < i; j++) {
      const FiExample *other = plain->pdata[j];
      guint own = probe->lookalike, theirs = other->lookalike;
      FiPair pair;

      if (own == theirs ||
          fi_compare_roughly (&comparison, other->template) < SAME_PERSON_EVIDENCE - 2)
        continue;
      fi_compare (&comparison, other->template, &pair);
      if (fi_evidence_of (&model->scoring, &pair, TRUE) < SAME_PERSON_EVIDENCE)
        continue;
      for (guint k = 0; k < examples->len; k++) {
        FiExample *example = examples->pdata[k];

        example->lookalike = example->lookalike == own ? theirs : example->lookalike;
      }
    }
  }
}

FiFusedModel *
fi_fit_fused (const FiPartsModel *parts, const FiRecogniser *recogniser, const GPtrArray *examples)
{
  g_autoptr (GPtrArray) held_in = fi_examples_choose (examples, is_held_in);
  FiFusedModel *model = fit_embedding_groups (recogniser, held_in);

  assign_kinds (model, examples);
  for (guint i = 0; i < examples->len; i++) {
    FiExample *example = examples->pdata[i];

    example->lookalike = example->person;
    fi_template_set_embedding (example->template, model, example->embedding);
  }
  fit_scoring (&model->scoring, parts, recogniser->n_values, examples, STEPS / 5);
  mark_lookalikes (parts, model, examples);
  fit_scoring (&model->scoring, parts, recogniser->n_values, examples, STEPS);
  return model;
}

void
fi_fit_parts_scoring (FiPartsModel *parts, const GPtrArray *examples)
{
  fit_scoring (&parts->scoring, parts, 0, examples, STEPS);
}

typedef struct {
  gfloat inputs[FI_PERCEPTRON_INPUTS];
  gfloat evidence;
} Genuine;

static void
differentiate_quality (guint row, const gfloat *outputs, gfloat *gradient, gconstpointer rows)
{
  gfloat evidence = ((const Genuine *) rows)[row].evidence;

  gradient[FI_QUALITY_USUAL] = (outputs[FI_QUALITY_USUAL] > evidence) - 0.5f;
  gradient[FI_QUALITY_LEAST] = 2 * ((outputs[FI_QUALITY_LEAST] > evidence) - FI_QUALITY_MISS_SHARE);
}

void
fi_fit_quality (FiPartsModel *parts, const FiFusedModel *fused, const GPtrArray *examples)
{
  g_autoptr (GArray) pairs = fi_pairs_draw (parts, fused->recogniser.n_values, examples);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Genuine));
  guint n_good = 0;

  for (guint i = 0; i < pairs->len; i++) {
    const FiTrainingPair *one = &g_array_index (pairs, FiTrainingPair, i);
    Genuine row;

    if (!is_genuine_and_plain (one))
      continue;
    fi_quality_describe (one->probe->template->cues, row.inputs);
    row.evidence = fi_evidence_of (&fused->scoring, &one->pair, TRUE);
    g_array_append_val (rows, row);
    if (fi_example_is_plain (one->probe) && row.evidence > NAMING_EVIDENCE) {
      n_good++;
      for (gint cue = 0; cue < FI_APPEARANCE_CUES; cue++)
        parts->good_cues[cue] += (row.inputs[cue] - parts->good_cues[cue]) / n_good;
    }
  }

  parts->good_evidence = fused->scoring.usual_evidence;
  parts->quality = (FiPerceptron){ .output_bias = { NAMING_EVIDENCE, NAMING_EVIDENCE / 2 } };
  fi_regression_fit (&(FiRegression){ g_array_index (rows, Genuine, 0).inputs, sizeof (Genuine),
                         rows->len, differentiate_quality, rows->data, STEPS / 5, 2e-3f },
      &parts->quality);
}
