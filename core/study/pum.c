/* The posterior union model, from section 2 of Lin, Ming & Crookes, on the features of `union`.
 * Equations are numbered as there. A part's likelihood is far beyond the range of a double, so
 * every probability here is a natural logarithm. */
#include <math.h>

#include "cloned.h"
#include "study/baselines.h"

#define N FI_UNION_PARTS
#define D 720
#define LANES 16

#define MAX_COMPONENTS 2
#define PHOTOS_PER_COMPONENT 2
#define EM_ROUNDS 3
/* No variance is less than this share of the same value's variance over the whole gallery. */
#define VARIANCE_FLOOR 0.5f
#define LEAST_VARIANCE 1e-5f

G_STATIC_ASSERT (D == FI_UNION_PART_VALUES && D % LANES == 0);

typedef struct {
  gfloat values[D];
} Vector;

/* With a diagonal covariance. */
typedef struct {
  gdouble log_scale; /* Its weight, times what makes it sum to 1. */
  Vector mean, precision;
} Gaussian;

typedef struct {
  guint n_components;
  Gaussian *components;
} Mixture;

typedef struct {
  FiMatcher matcher;
  guint n_people;
  Mixture *mixtures; /* N for each person. */
} Pum;

static gdouble
log_add (gdouble a, gdouble b)
{
  return MIN (a, b) == -INFINITY ? MAX (a, b) : MAX (a, b) + log1p (exp (-fabs (a - b)));
}

static void
read_part (const FiUnionFace *face, gint n, Vector *x)
{
  for (gint i = 0; i < D; i++)
    x->values[i] = face->values[n][i] * face->to_unit[n];
}

FI_CLONED static gdouble
log_density (const Gaussian *self, const Vector *x)
{
  gfloat sums[LANES] = { 0 };
  gdouble result = self->log_scale;

  for (gint i = 0; i < D; i += LANES) {
    for (gint lane = 0; lane < LANES; lane++) {
      gfloat offset = x->values[i + lane] - self->mean.values[i + lane];

      sums[lane] += offset * offset * self->precision.values[i + lane];
    }
  }
  for (gint lane = 0; lane < LANES; lane++)
    result -= sums[lane] / 2;
  return result;
}

/* p(x_n | omega). */
static gdouble
log_likelihood (const Mixture *self, const Vector *x)
{
  gdouble sum = -INFINITY;

  for (guint k = 0; k < self->n_components; k++)
    sum = log_add (sum, log_density (&self->components[k], x));
  return sum;
}

/* The M step, for a component that has these @shares in @xs. */
static void
estimate (Gaussian *self, const Vector *xs, const gfloat *shares, guint count, const Vector *floor)
{
  Vector mean = { 0 }, variance = { 0 };
  gfloat total = G_MINFLOAT;

  for (guint j = 0; j < count; j++)
    total += shares[j];
  for (guint j = 0; j < count; j++) {
    for (gint i = 0; i < D; i++)
      mean.values[i] += shares[j] / total * xs[j].values[i];
  }
  for (guint j = 0; j < count; j++) {
    for (gint i = 0; i < D; i++) {
      gfloat offset = xs[j].values[i] - mean.values[i];

      variance.values[i] += shares[j] / total * offset * offset;
    }
  }
  self->mean = mean;
  self->log_scale = logf (total / count) - D * log (2 * G_PI) / 2;
  for (gint i = 0; i < D; i += LANES) {
    gdouble product = 1;

    for (gint j = i; j < i + LANES; j++)
      product *= self->precision.values[j] = 1 / MAX (variance.values[j], floor->values[j]);
    self->log_scale += log (product) / 2;
  }
}

static void
fit_mixture (Mixture *self, const Vector *xs, guint count, const Vector *floor)
{
  gsize n = self->n_components = CLAMP (count / PHOTOS_PER_COMPONENT, 1, MAX_COMPONENTS);
  g_autofree gfloat *shares = g_new0 (gfloat, n * count);

  /* Each component starts from one photo alone. */
  self->components = g_new (Gaussian, n);
  for (gsize k = 0; k < n; k++) {
    shares[k * count + k * count / n] = 1;
    estimate (&self->components[k], xs, shares + k * count, count, floor);
  }
  for (gint round = 0; round < (n > 1 ? EM_ROUNDS : 1); round++) {
    for (gsize j = 0; j < count; j++) {
      gdouble all = log_likelihood (self, &xs[j]);

      for (gsize k = 0; k < n; k++)
        shares[k * count + j] = exp (log_density (&self->components[k], &xs[j]) - all);
    }
    for (gsize k = 0; k < n; k++)
      estimate (&self->components[k], xs, shares + k * count, count, floor);
  }
}

static Vector
find_floor (const Vector *xs, guint count)
{
  g_autofree gfloat *shares = g_new (gfloat, count);
  Gaussian everyone;
  Vector floor;

  for (guint j = 0; j < count; j++)
    shares[j] = 1;
  for (gint i = 0; i < D; i++)
    floor.values[i] = LEAST_VARIANCE;
  estimate (&everyone, xs, shares, count, &floor);
  for (gint i = 0; i < D; i++)
    floor.values[i] = VARIANCE_FLOOR / everyone.precision.values[i];
  return floor;
}

static void
fit_part (Pum *self, const FiTemplates *templates, gint n)
{
  g_autofree Vector *all = g_new (Vector, templates->n_templates);
  g_autofree Vector *own = g_new (Vector, templates->n_templates);

  for (guint t = 0; t < templates->n_templates; t++)
    read_part ((const FiUnionFace *) templates->data + t, n, &all[t]);

  Vector floor = find_floor (all, templates->n_templates);
  for (gsize person = 0; person < self->n_people; person++) {
    guint count = 0;

    for (guint t = 0; t < templates->n_templates; t++) {
      if (templates->people[t] == person)
        own[count++] = all[t];
    }
    if (count > 0)
      fit_mixture (&self->mixtures[person * N + n], own, count, &floor);
  }
}

/* Equation 3 for every Q, by the recursion of figure 1. */
static void
log_unions (const gdouble *likelihoods, gdouble *sums)
{
  for (gint n = 0; n < N; n++) {
    sums[n] = -INFINITY;
    for (gint q = n; q > 0; q--)
      sums[q] = log_add (sums[q], sums[q - 1] + likelihoods[n]);
    sums[0] = log_add (sums[0], likelihoods[n]);
  }
}

/* Equations 2 and 5, with equal priors. Posteriors here are often 1 to any precision, so people are
 * ranked by the odds, P / (1 - P), which order them alike. */
static void
rank_people (const gdouble *unions, gsize n_people, gfloat *ranks)
{
  for (gsize person = 0; person < n_people; person++)
    ranks[person] = -INFINITY;
  for (gint q = 0; q < N; q++) {
    gsize best = 0;
    gdouble rest = -INFINITY;

    for (gsize person = 1; person < n_people; person++) {
      gsize loser = unions[person * N + q] > unions[best * N + q] ? best : person;

      rest = log_add (rest, unions[loser * N + q]);
      best = loser == best ? person : best;
    }

    gdouble all = log_add (rest, unions[best * N + q]);
    for (gsize person = 0; person < n_people; person++) {
      gdouble own = unions[person * N + q];
      gdouble others = person == best ? rest : all + log1p (-exp (own - all));

      ranks[person] = fmax (ranks[person], own - others);
    }
  }
}

/* The evidence is the likelihood of half of the parts, for each value in them. */
static void
scan (const FiMatcher *matcher, gconstpointer probe, const FiTemplates *templates, gfloat *evidence,
    gfloat *ranks)
{
  const Pum *self = (const Pum *) matcher;
  g_autofree gdouble *unions = g_new (gdouble, (gsize) self->n_people * N);
  Vector x[N];

  for (gint n = 0; n < N; n++)
    read_part (probe, n, &x[n]);
  for (gsize person = 0; person < self->n_people; person++) {
    gdouble likelihoods[N];

    for (gint n = 0; n < N; n++)
      likelihoods[n] = log_likelihood (&self->mixtures[person * N + n], &x[n]);
    log_unions (likelihoods, unions + person * N);
  }
  rank_people (unions, self->n_people, ranks);
  for (guint t = 0; t < templates->n_templates; t++)
    evidence[t] = unions[templates->people[t] * N + N / 2 - 1] / (N / 2.0 * D);
}

static void
close_models (FiMatcher *matcher)
{
  Pum *self = (Pum *) matcher;

  for (guint i = 0; i < self->n_people * N; i++)
    g_free (self->mixtures[i].components);
  g_free (self->mixtures);
}

FiMatcher *
fi_pum_fit (const FiTemplates *templates)
{
  static const FiMatcherClass klass = {
    .name = "pum",
    .close = close_models,
    .scan = scan,
    .ranks_people = TRUE,
    .explain = fi_baseline_explain,
  };
  Pum *self = g_atomic_rc_box_new0 (Pum);

  fi_baseline_init (&self->matcher, &klass, sizeof (FiUnionFace));
  self->n_people = templates->n_people;
  self->mixtures = g_new0 (Mixture, (gsize) self->n_people * N);
  for (gint n = 0; n < N; n++)
    fit_part (self, templates, n);
  return &self->matcher;
}

FiMatcher *
fi_pum_new (void)
{
  static const FiMatcherClass klass = {
    .name = "pum",
    .close = fi_gabor_baseline_close,
    .make_template = fi_gabor_baseline_describe,
    .make_probe = fi_gabor_baseline_describe,
  };
  FiGaborBaseline *self = g_atomic_rc_box_new0 (FiGaborBaseline);

  fi_gabor_baseline_init (self, &klass);
  return &self->matcher;
}
