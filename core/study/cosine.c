/* The baselines of Lin, Ming & Crookes, section 4.1: CS, ~CS and the oracle. */
#include <math.h>

#include "study/baselines.h"

#define N FI_UNION_PARTS
#define CORRUPTED 0.25f /* The share of a part that, once covered, makes the oracle drop it. */

typedef struct {
  FiGaborBaseline baseline;
  FiCosine kind;
} Cosine;

/* Equation 6. */
static gfloat
weigh_by_energy (const FiUnionFace *x, const FiUnionFace *y, const gfloat *similarities)
{
  gfloat dot = 0, xx = 0, yy = 0;

  for (gint n = 0; n < N; n++) {
    dot += similarities[n] * x->lengths[n] * y->lengths[n];
    xx += x->lengths[n] * x->lengths[n];
    yy += y->lengths[n] * y->lengths[n];
  }
  return dot > 0 ? dot / sqrtf (xx * yy) : 0;
}

/* Equation 7, as a mean over the parts that the probe has. */
static gfloat
weigh_equally (const FiUnionFace *x, const gfloat *similarities)
{
  gfloat sum = 0, count = 0;

  for (gint n = 0; n < N; n++) {
    sum += similarities[n];
    count += x->to_unit[n] > 0;
  }
  return sum / MAX (count, 1);
}

static void
scan (const FiMatcher *matcher, gconstpointer probe, const FiTemplates *templates, gfloat *evidence,
    gfloat *ranks)
{
  const FiUnionFace *faces = (const FiUnionFace *) templates->data;
  g_autofree FiSimilarities *similarities = fi_union_compare (probe, faces, templates->n_templates);

  for (guint y = 0; y < templates->n_templates; y++)
    evidence[y] = ((const Cosine *) matcher)->kind == FI_COSINE_FULL
        ? weigh_by_energy (probe, &faces[y], similarities[y].parts)
        : weigh_equally (probe, similarities[y].parts);
}

void
fi_cosine_set_aside (FiUnionFace *probe, const gfloat *covered)
{
  for (gint n = 0; n < N; n++) {
    if (covered[n] > CORRUPTED)
      probe->to_unit[n] = 0;
  }
}

FiMatcher *
fi_cosine_new (FiCosine kind)
{
  static const FiMatcherClass klass = {
    .name = "cosine",
    .close = fi_gabor_baseline_close,
    .make_template = fi_gabor_baseline_describe,
    .make_probe = fi_gabor_baseline_describe,
    .scan = scan,
    .explain = fi_baseline_explain,
  };
  Cosine *self = g_atomic_rc_box_new0 (Cosine);

  fi_gabor_baseline_init (&self->baseline, &klass);
  self->kind = kind;
  return &self->baseline.matcher;
}
