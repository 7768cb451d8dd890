/* Takes references out of a trained `dsf` model, where there is neither LAPACK nor a training set.
 *
 * W plays the features off against each other, so merely dropping its rows would leave one large
 * error common to all faces, and make them all alike. But a face's similarity to a lost reference
 * is nearly a weighted sum of its similarities to others, and these can take over its row. The
 * references that stay serve as the faces on which the weights are fitted. */
#include <math.h>

#include "match/papers/dsf.h"

#define MIN_REFERENCES 8
#define MAX_HEIRS 200
#define MAX_SAMPLES 800
#define MAX_WITNESSES 64
#define RIDGE 1e-4

/* The features of some of the references that stay, less the means, against every reference. */
typedef struct {
  guint n_samples, n_features;
  gfloat *features; /* Row by row. */
} Samples;

static void
samples_clear (Samples *self)
{
  g_free (self->features);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Samples, samples_clear)

static Samples
take_samples (const FiDsfModel *model, const guint *staying, guint n_staying)
{
  gsize n = model->subspace.n_features, n_samples = MIN (n_staying, MAX_SAMPLES);
  Samples self = { n_samples, n, g_new (gfloat, n_samples * n) };

  for (gsize s = 0; s < n_samples; s++) {
    guint own = staying[s * n_staying / n_samples];
    gfloat *row = self.features + s * n;

    fi_dsf_features (model, &model->references[own], model->references, n, row);
    /* No new face is one of the references: let it be as like itself as the likest other. */
    row[own] = 0;
    for (gsize r = 0; r < n; r++)
      row[own] = MAX (row[own], row[r]);
    for (gsize r = 0; r < n; r++)
      row[r] -= model->subspace.means[r];
  }
  return self;
}

static gdouble
covariance (const Samples *samples, guint a, guint b)
{
  gdouble sum = 0;

  for (gsize s = 0; s < samples->n_samples; s++)
    sum += (gdouble) samples->features[s * samples->n_features + a] *
        samples->features[s * samples->n_features + b];
  return sum;
}

/* The lower Cholesky factor of the covariance among @heirs. */
static gdouble *
factorise (const Samples *samples, const guint *heirs, gsize n)
{
  gdouble *lower = g_new0 (gdouble, n * n);

  for (gsize i = 0; i < n; i++) {
    for (gsize j = 0; j <= i; j++) {
      gdouble sum = covariance (samples, heirs[i], heirs[j]) * (i == j ? 1 + RIDGE : 1);

      for (gsize k = 0; k < j; k++)
        sum -= lower[i * n + k] * lower[j * n + k];
      lower[i * n + j] = i == j ? sqrt (MAX (sum, 1e-12)) : sum / lower[j * n + j];
    }
  }
  return lower;
}

static void
solve (const gdouble *lower, gsize n, gdouble *x)
{
  for (gsize i = 0; i < n; i++) {
    for (gsize k = 0; k < i; k++)
      x[i] -= lower[i * n + k] * x[k];
    x[i] /= lower[i * n + i];
  }
  for (gsize i = n; i-- > 0;) {
    for (gsize k = i + 1; k < n; k++)
      x[i] -= lower[k * n + i] * x[k];
    x[i] /= lower[i * n + i];
  }
}

/* Moves each forgotten row of the weights onto others, by least squares, and leaves it zero. */
static void
bequeath (FiSubspace *subspace, const Samples *samples, const gboolean *forgotten,
    const guint *staying, guint n_staying)
{
  gsize d = subspace->n_dimensions, n_heirs = MIN (samples->n_samples / 2, MAX_HEIRS);
  guint heirs[MAX_HEIRS];

  for (gsize h = 0; h < n_heirs; h++)
    heirs[h] = staying[h * n_staying / n_heirs];

  g_autofree gdouble *lower = factorise (samples, heirs, n_heirs);
  for (gsize lost = 0; lost < subspace->n_features; lost++) {
    gfloat *row = subspace->weights + lost * d;
    gdouble shares[MAX_HEIRS];

    if (!forgotten[lost])
      continue;
    for (gsize h = 0; h < n_heirs; h++)
      shares[h] = covariance (samples, heirs[h], lost);
    solve (lower, n_heirs, shares);
    for (gsize h = 0; h < n_heirs; h++) {
      for (gsize i = 0; i < d; i++)
        subspace->weights[heirs[h] * d + i] += shares[h] * row[i];
    }
    memset (row, 0, d * sizeof *row);
  }
}

/* The evidence between each two of a few samples; NAN where there is no pair. */
static gfloat *
hear_witnesses (const FiSubspace *subspace, const Samples *samples)
{
  gsize n = MIN (samples->n_samples, MAX_WITNESSES), d = subspace->n_dimensions;
  g_autofree gfloat *points = g_new (gfloat, n * d), *zeros = g_new0 (gfloat, subspace->n_features);
  FiSubspace centred = { subspace->n_features, d, zeros, subspace->weights };
  gfloat *evidence = g_new (gfloat, MAX_WITNESSES * MAX_WITNESSES);

  for (gsize i = 0; i < n; i++)
    fi_subspace_project (&centred,
        samples->features + i * samples->n_samples / n * samples->n_features, points + i * d);
  for (gsize i = 0; i < MAX_WITNESSES; i++) {
    for (gsize j = 0; j < MAX_WITNESSES; j++)
      evidence[i * MAX_WITNESSES + j] =
          j < i && i < n ? fi_subspace_evidence (points + i * d, points + j * d, d) : NAN;
  }
  return evidence;
}

/* Errs toward `unknown` by twice the root mean square of what the change did to the evidence. */
static void
raise_knots (FiCalibration *calibration, const gfloat *before, const gfloat *after)
{
  gdouble squares = 0, n_pairs = 0;

  for (gint i = 0; i < MAX_WITNESSES * MAX_WITNESSES; i++) {
    if (!isnan (before[i])) {
      squares += pow (after[i] - before[i], 2);
      n_pairs++;
    }
  }
  for (gint i = 0; i < FI_CALIBRATION_QUANTILES; i++)
    calibration->quantiles[i] += 2 * sqrt (squares / n_pairs);
}

static void
keep_only (FiDsfModel *model, const guint *staying, guint n_staying)
{
  FiSubspace *subspace = &model->subspace;
  gsize d = subspace->n_dimensions;

  for (gsize r = 0; r < n_staying; r++) {
    model->references[r] = model->references[staying[r]];
    subspace->means[r] = subspace->means[staying[r]];
    memmove (subspace->weights + r * d, subspace->weights + staying[r] * d, d * sizeof (gfloat));
  }
  subspace->n_features = n_staying;
}

GBytes *
fi_dsf_forget (GBytes *trained, const gboolean *forgotten, guint n_references)
{
  g_auto (FiDsfModel) model = { 0 };
  guint staying[FI_DSF_MAX_REFERENCES], n_staying = 0;

  if (!fi_dsf_model_unpack (&model, trained) || model.subspace.n_features != n_references)
    return NULL;
  for (guint r = 0; r < n_references; r++) {
    if (!forgotten[r])
      staying[n_staying++] = r;
  }
  if (n_staying == n_references)
    return g_bytes_ref (trained);
  if (n_staying < MIN_REFERENCES)
    return NULL;

  g_auto (Samples) samples = take_samples (&model, staying, n_staying);
  g_autofree gfloat *before = hear_witnesses (&model.subspace, &samples);
  bequeath (&model.subspace, &samples, forgotten, staying, n_staying);

  g_autofree gfloat *after = hear_witnesses (&model.subspace, &samples);
  raise_knots (&model.calibration, before, after);
  keep_only (&model, staying, n_staying);
  return fi_dsf_model_pack (&model);
}
