/* Lin, Ming & Crookes, "Robust face recognition with partially occluded images based on a single or
 * a small number of training samples". Equations and figures are numbered as there. */
#include "match/papers/union.h"

#include <math.h>

#include "cloned.h"
#include "match/fitted.h"

#define MODEL_KIND "union-2"
#define MODEL_FLOATS (sizeof (FiPrior) / sizeof (gfloat))

#define N FI_UNION_PARTS
#define PART_SIDE (FI_GABOR_GRID / FI_UNION_PER_SIDE)
#define SIGMA G_PI /* The paper gives none. */

/* At this rate, strangers under one occluder come out about as unlike each other as bare ones. */
#define SHARED_WEAR_RATE 4

G_STATIC_ASSERT (N == FI_CROP_CELLS);

typedef struct {
  FiMatcher matcher;
  FiGaborBank *bank;
  gfloat log_base;
  FiPrior prior;
  FiModels *models; /* They own the next; both may be NULL. */
  const FiPartsModel *parts;
} Union;

static void
cut_part (const gfloat *magnitudes, guint n, FiUnionFace *face)
{
  const gfloat *corner =
      magnitudes + (n / FI_UNION_PER_SIDE * FI_GABOR_GRID + n % FI_UNION_PER_SIDE) * PART_SIDE;
  gfloat part[FI_UNION_PART_VALUES], *next = part, largest = 1e-6f;

  for (gint filter = 0; filter < FI_GABOR_FILTERS; filter++) {
    for (gint y = 0; y < PART_SIDE; y++, next += PART_SIDE)
      memcpy (
          next, corner + (filter * FI_GABOR_GRID + y) * FI_GABOR_GRID, sizeof *next * PART_SIDE);
  }
  for (gint i = 0; i < FI_UNION_PART_VALUES; i++)
    largest = MAX (largest, part[i]);

  gint squares = 0;
  for (gint i = 0; i < FI_UNION_PART_VALUES; i++) {
    face->values[n][i] = part[i] * (255 / largest) + 0.5f;
    squares += face->values[n][i] * face->values[n][i];
  }
  face->to_unit[n] = squares > 0 ? 1 / sqrtf (squares) : 0;
  face->lengths[n] = sqrtf (squares) * largest / 255;
}

/* Section 4.1, but that the whole face is filtered before it is cut into parts. */
static gboolean
describe (const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait, gpointer out,
    GError **error)
{
  const Union *self = (const Union *) matcher;
  FiUnionFace *face = out;
  guint8 grey[FI_GABOR_SIDE * FI_GABOR_SIDE];
  g_autofree gfloat *magnitudes = g_new (gfloat, FI_GABOR_VALUES);

  fi_crop_grey (portrait, &FI_UNION_FRAMING, grey);
  fi_gabor_bank_apply (self->bank, grey, magnitudes);
  for (guint n = 0; n < N; n++)
    cut_part (magnitudes, n, face);
  if (self->parts)
    face->facts = fi_crop_facts_measure (self->parts, portrait, &FI_UNION_FRAMING);
  return TRUE;
}

/* The terms of equation 7. */
FI_CLONED FiSimilarities *
fi_union_compare (const FiUnionFace *probe, const FiUnionFace *faces, guint n_faces)
{
  FiSimilarities *similarities = g_new (FiSimilarities, n_faces);
  /* Processors multiply and add 16-bit values in one step. */
  gint16 x[N][FI_UNION_PART_VALUES];

  for (gint n = 0; n < N; n++) {
    for (gint i = 0; i < FI_UNION_PART_VALUES; i++)
      x[n][i] = probe->values[n][i];
  }
  for (guint face = 0; face < n_faces; face++) {
    for (gint n = 0; n < N; n++) {
      const guint8 *y = faces[face].values[n];
      gint dot = 0;

      for (gint i = 0; i < FI_UNION_PART_VALUES; i++)
        dot += x[n][i] * (gint16) y[i];

      gfloat cosine = dot * probe->to_unit[n] * faces[face].to_unit[n];
      similarities[face].parts[n] = cosine > 0 ? MIN (cosine, 1) : 0;
    }
  }
  return similarities;
}

/* Figure 1: a choice of Q among the first n factors either leaves out the nth, or adds it to a
 * choice of Q - 1. */
void
fi_union_sum_subsets (const gdouble *factors, gdouble *sums)
{
  for (gint n = 0; n < N; n++) {
    sums[n] = 0;
    for (gint q = n; q > 0; q--)
      sums[q] += sums[q - 1] * factors[n];
    sums[0] += factors[n];
  }
}

FI_CLONED gfloat
fi_union_best_half (const gfloat *values)
{
  gfloat sum = 0;

  for (gint n = 0; n < N; n++) {
    gint n_ahead = 0;

    for (gint other = 0; other < N; other++)
      n_ahead += (values[other] > values[n]) | ((values[other] == values[n]) & (other < n));
    sum += values[n] * (n_ahead < N / 2);
  }
  return 2 * sum / N;
}

/* Equations 8 to 11. */
static void
rank_people (const Union *self, const FiSimilarities *similarities, const FiTemplates *templates,
    gfloat *ranks)
{
  g_autofree gdouble *unions = g_new (gdouble, (gsize) templates->n_templates * N);
  gdouble totals[N] = { 0 };

  for (gsize y = 0; y < templates->n_templates; y++) {
    gdouble factors[N], *g = unions + y * N;

    for (gint n = 0; n < N; n++)
      factors[n] = expf (self->log_base * similarities[y].parts[n]);
    fi_union_sum_subsets (factors, g);
    for (gint q = 0; q < N; q++)
      totals[q] += g[q];
  }

  memset (ranks, 0, sizeof *ranks * templates->n_people);
  for (gsize y = 0; y < templates->n_templates; y++) {
    gdouble best = 0;

    for (gint q = 0; q < N; q++)
      best = MAX (best, unions[y * N + q] / totals[q]);
    ranks[templates->people[y]] += best;
  }
}

/* This is not in the paper, whose posterior is 1 in a gallery of one and so cannot tell a stranger.
 * The likeness is the mean similarity of the best half of the parts, on a scale that has no end at
 * 1 and on which strangers spread about alike in any kind of photo. Where both faces wear
 * something, a part must be that much closer to count. */
static gfloat
weigh (const FiUnionFace *x, const FiUnionFace *y, const gfloat *similarities)
{
  gfloat standardised[N];

  for (gint n = 0; n < N; n++)
    standardised[n] = 1 -
        (1 - similarities[n]) *
            expf (SHARED_WEAR_RATE * fi_crop_facts_both_wear (&x->facts, &y->facts, n));
  return sqrtf (-logf (CLAMP (1 - fi_union_best_half (standardised), 1e-6f, 1)));
}

static void
scan (const FiMatcher *matcher, gconstpointer probe, const FiTemplates *templates, gfloat *evidence,
    gfloat *ranks)
{
  const FiUnionFace *faces = (const FiUnionFace *) templates->data;
  g_autofree FiSimilarities *similarities = fi_union_compare (probe, faces, templates->n_templates);

  for (guint y = 0; y < templates->n_templates; y++)
    evidence[y] = weigh (probe, &faces[y], similarities[y].parts);
  fi_open_set_weigh (((const Union *) matcher)->prior, templates, evidence);
  rank_people ((const Union *) matcher, similarities, templates, ranks);
}

/* Equation 9 drops no part outright. One is called set aside when its factor is under a third of
 * that of the best half. */
static void
explain (const FiMatcher *matcher, const FiPortrait *portrait, gconstpointer probe,
    gconstpointer template, FiExplanation *explanation)
{
  FiAffine to_picture = fi_crop_to_picture (portrait, &FI_UNION_FRAMING);
  g_autofree FiSimilarities *similarities = fi_union_compare (probe, template, 1);

  explanation->per_side = FI_UNION_PER_SIDE;
  explanation->to_picture =
      fi_affine_chain (&(FiAffine){ .xx = FI_GABOR_SIDE, .yy = FI_GABOR_SIDE }, &to_picture);

  gfloat best = fi_union_best_half (similarities->parts);
  for (gint n = 0; n < N; n++) {
    gfloat factor = expf (((const Union *) matcher)->log_base * (similarities->parts[n] - best));

    explanation->counted[n] = factor / (factor + 1 / 3.0f);
  }
}

static gboolean
is_whole_crop (gconstpointer template)
{
  return ((const FiUnionFace *) template)->facts.is_whole != 0;
}

static gpointer
read_model (GBytes *file, GError **error)
{
  FiFitted fitted;
  FiPrior prior;

  if (!fi_fitted_open (&fitted, file, MODEL_KIND, error))
    return NULL;
  if (fitted.n_values != MODEL_FLOATS)
    return fi_fitted_refuse (error);
  fi_fitted_take (&fitted, (gfloat *) &prior, MODEL_FLOATS);
  return prior.deviation > 0 ? g_memdup2 (&prior, sizeof prior) : fi_fitted_refuse (error);
}

const FiPrior *
fi_union_model_get (FiModels *models, GError **error)
{
  return fi_models_get (models, FI_MODEL_UNION, &(FiModelReader){ read_model, g_free }, error);
}

GBytes *
fi_union_model_write (const FiPrior *prior)
{
  return fi_fitted_write (MODEL_KIND, NULL, (const gfloat *) prior, MODEL_FLOATS);
}

FiMatcher *
fi_union_new (FiModels *models, FiPrior prior, gdouble base, GError **error)
{
  const FiPartsModel *parts = models ? fi_parts_model_get (models, error) : NULL;

  if (models && !parts)
    return NULL;

  Union *self = g_atomic_rc_box_new0 (Union);
  self->matcher = (FiMatcher){
    .klass = &fi_union_class,
    .recipe = g_strdup_printf ("union-4-%.12s", parts ? parts->checksum : "bare"),
    .template_bytes = sizeof (FiUnionFace),
    .probe_bytes = sizeof (FiUnionFace),
    .calibration = fi_open_set_calibration (),
  };
  self->bank = fi_gabor_bank_new (SIGMA);
  self->log_base = log (base);
  self->prior = prior;
  self->models = models ? fi_models_ref (models) : NULL;
  self->parts = parts;
  return &self->matcher;
}

static FiMatcher *
open_matcher (FiModels *models, GBytes *trained, GError **error)
{
  const FiPrior *prior = fi_union_model_get (models, error);

  return prior ? fi_union_new (models, *prior, FI_UNION_BASE, error) : NULL;
}

static void
close_matcher (FiMatcher *matcher)
{
  Union *self = (Union *) matcher;

  fi_gabor_bank_free (self->bank);
  g_clear_pointer (&self->models, fi_models_unref);
}

const FiMatcherClass fi_union_class = {
  .name = "union",
  .open = open_matcher,
  .close = close_matcher,
  .make_template = describe,
  .make_probe = describe,
  .scan = scan,
  .ranks_people = TRUE,
  .explain = explain,
  .is_whole_crop = is_whole_crop,
};
