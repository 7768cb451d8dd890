/* The baselines of Liu, Yan, Lu & Ma, section 3.2. By their section 2.3, kernel discriminant
 * analysis is LDA of a face's kernel values with the training faces. */
#include <math.h>

#include "cloned.h"
#include "study/baselines.h"
#include "study/discriminant.h"

/* Section 3.1. */
#define POLYNOMIAL_A 0.001f
#define GAUSSIAN_GAMMA 0.3f

G_STATIC_ASSERT (FI_MAX_SAMPLES <= FI_DSF_PIXELS);

typedef struct {
  FiMatcher matcher;
  FiKernel kernel;
  FiDsfFace *faces;
  guint n_faces;
  gfloat sigma_squared; /* The paper gives none: here, the training faces' whole variance. */
  FiSubspace subspace;
} Kda;

FI_CLONED static gfloat
apply_kernel (const Kda *self, const FiDsfFace *x, const FiDsfFace *y)
{
  gint sum = 0;

  if (self->kernel == FI_KERNEL_POLYNOMIAL) {
    for (gint i = 0; i < FI_DSF_PIXELS; i++)
      sum += x->pixels[i] * y->pixels[i];
    return powf (POLYNOMIAL_A * sum / (255 * 255), 2);
  }
  for (gint i = 0; i < FI_DSF_PIXELS; i++) {
    gint16 difference = x->pixels[i] - y->pixels[i];

    sum += difference * difference;
  }
  return expf (-GAUSSIAN_GAMMA * sum / self->sigma_squared);
}

static guint
count_features (const Kda *self)
{
  return self->kernel == FI_KERNEL_NONE ? FI_DSF_PIXELS : self->n_faces;
}

static void
find_features (const Kda *self, const FiDsfFace *face, gfloat *features)
{
  for (guint i = 0; i < count_features (self); i++)
    features[i] = self->kernel == FI_KERNEL_NONE ? face->pixels[i] / 255.0f
                                                 : apply_kernel (self, face, &self->faces[i]);
}

static gfloat
measure_variance (const FiDsfFace *faces, guint n_faces)
{
  gdouble variance = 1;

  for (gint i = 0; i < FI_DSF_PIXELS; i++) {
    gdouble sum = 0, squares = 0;

    for (guint face = 0; face < n_faces; face++) {
      sum += faces[face].pixels[i];
      squares += faces[face].pixels[i] * faces[face].pixels[i];
    }
    variance += (squares - sum * sum / n_faces) / n_faces;
  }
  return variance;
}

static gboolean
describe (const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait, gpointer point,
    GError **error)
{
  const Kda *self = (const Kda *) matcher;
  gfloat features[FI_DSF_PIXELS];
  FiDsfFace face;

  fi_dsf_crop (portrait, &face);
  find_features (self, &face, features);
  fi_subspace_project (&self->subspace, features, point);
  return TRUE;
}

static void
scan (const FiMatcher *matcher, gconstpointer probe, const FiTemplates *templates, gfloat *evidence,
    gfloat *ranks)
{
  for (gsize t = 0; t < templates->n_templates; t++)
    evidence[t] = fi_subspace_evidence (probe,
        (const gfloat *) (templates->data + t * matcher->template_bytes),
        ((const Kda *) matcher)->subspace.n_dimensions);
}

static void
close_matcher (FiMatcher *matcher)
{
  Kda *self = (Kda *) matcher;

  g_free (self->faces);
  fi_subspace_clear (&self->subspace);
}

FiMatcher *
fi_kda_new (FiKernel kernel, const FiSamples *samples, guint max_dimensions, GError **error)
{
  static const FiMatcherClass klass = {
    .name = "kda",
    .close = close_matcher,
    .make_template = describe,
    .make_probe = describe,
    .scan = scan,
    .explain = fi_baseline_explain,
  };

  if (!fi_samples_check (samples, error) || !fi_algebra_load (error))
    return NULL;

  Kda self = {
    .kernel = kernel,
    .faces = samples->faces,
    .n_faces = samples->n_faces,
    .sigma_squared = measure_variance (samples->faces, samples->n_faces),
  };
  g_autoptr (FiMat) gram = fi_mat_new (self.n_faces, count_features (&self));
  for (guint row = 0; row < gram->rows; row++) {
    gfloat features[FI_DSF_PIXELS];

    find_features (&self, &self.faces[row], features);
    for (guint i = 0; i < count_features (&self); i++)
      fi_mat_row (gram, row)[i] = features[i];
  }
  if (!fi_discriminant_fit (gram, samples->people, max_dimensions, &self.subspace, error))
    return NULL;

  self.faces = g_memdup2 (self.faces, self.n_faces * sizeof (FiDsfFace));
  fi_baseline_init (
      &self.matcher, &klass, (self.subspace.n_dimensions * sizeof (gfloat) + 15) / 16 * 16);
  return &g_atomic_rc_box_dup (sizeof self, &self)->matcher;
}
