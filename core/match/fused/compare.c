/* The union model sums, over every subset of the parts, the product of their likelihoods p. Over
 * all sizes of subset at once that is the product of (1 + t p), so its logarithm is a sum of soft
 * hinges: a part that matches adds its evidence, and one that does not adds about nothing. */
#include "match/fused/compare.h"

#include <math.h>

#include "cloned.h"

#define LANES 16
#define CACHE_LINE_BYTES 64
#define INLINE static inline __attribute__ ((always_inline))

/* The hinge turns one deviation above the strangers' mean. These are its mean and its deviation
 * over a standard normal. */
#define HINGE_MEAN 0.4537f
#define HINGE_DEVIATION 0.33f

#define USUAL_DIMENSIONS 128 /* Of an embedding, in effect: they set the spread of its cosines. */
#define MAX_COSINE 0.98f
#define UNLIKE_CONDITIONS (-4.0f) /* A likelihood ratio below which nothing changes. */

/* Within a few hundredths of log (1 + exp (x)) near the turn, and far cheaper. */
INLINE gfloat
hinge (gfloat x)
{
  return 0.5f * (x + sqrtf (x * x + 1.92f));
}

INLINE gfloat
sum_lanes (const gfloat *values, gint n)
{
  gfloat lanes[LANES] = { 0 };

  for (gint i = 0; i < n; i += LANES) {
#pragma GCC unroll 1
    for (gint lane = 0; lane < LANES; lane++)
      lanes[lane] += values[i + lane];
  }
  for (gint half = LANES / 2; half > 0; half /= 2) {
    for (gint lane = 0; lane < half; lane++)
      lanes[lane] += lanes[lane + half];
  }
  return lanes[0];
}

INLINE void
fetch (gconstpointer start, gint n_bytes)
{
  for (gint i = 0; i < n_bytes; i += CACHE_LINE_BYTES)
    __builtin_prefetch ((const gchar *) start + i);
}

typedef struct {
  gfloat likeness;
  gfloat counted,
      fringed; /* The shares that show in both, and that are near something both wear. */
} Textures;

/* A product of two unit vectors fits 16 bits; other bytes only wrap. Fetching the next template row
 * by row keeps memory and arithmetic busy together. */
FI_CLONED static Textures
compare_textures (
    const FiFusedTemplate *a, const FiFusedTemplate *b, gsize ahead_bytes, const gfloat *gains)
{
  gfloat terms[FI_PARTS], counts[FI_PARTS], fringes[FI_PARTS];
  guint16 dots[FI_PARTS] = { 0 };

  fetch (b->visible + ahead_bytes, offsetof (FiFusedTemplate, textures));
  for (gint i = 0; i < FI_PART_KEPT; i++) {
    fetch ((const gint8 *) b + offsetof (FiFusedTemplate, textures[i]) + ahead_bytes, FI_PARTS);
    for (gint part = 0; part < FI_PARTS; part++)
      dots[part] += a->textures[i][part] * b->textures[i][part];
  }
#pragma GCC unroll 1
  for (gint part = 0; part < FI_PARTS; part++) {
    gfloat z = (gint16) dots[part] * gains[part] * (1.0f / (FI_TEXTURE_UNIT * FI_TEXTURE_UNIT));

    fringes[part] = fi_template_both (a->fringed[part], b->fringed[part]);
    counts[part] = fi_template_both (a->visible[part], b->visible[part]) * (1 - fringes[part]);
    terms[part] = (hinge (z - 1) - HINGE_MEAN) * counts[part];
  }

  gfloat n_counted = sum_lanes (counts, FI_PARTS);
  /* The few parts added keep a face with next to nothing visible from a wild total. */
  return (Textures){ sum_lanes (terms, FI_PARTS) / (HINGE_DEVIATION * sqrtf (n_counted + 4)),
    n_counted / FI_PARTS, sum_lanes (fringes, FI_PARTS) / FI_PARTS };
}

/* Their cosine. */
FI_CLONED static gfloat
compare_embeddings (const FiFusedTemplate *a, const FiFusedTemplate *b, gsize n, gsize ahead_bytes)
{
  gint dot = 0;

  fetch ((const gchar *) b->cues + ahead_bytes,
      fi_template_bytes (n) - offsetof (FiFusedTemplate, cues) + CACHE_LINE_BYTES - 1);
  for (gsize i = 0; i < n; i++)
    dot += a->embedding[i] * b->embedding[i];
  return dot * a->embedding_scale * b->embedding_scale;
}

/* Fisher's transformation spreads strangers alike, whatever they have in common. */
static gfloat
to_deviations (gfloat cosine)
{
  return atanhf (CLAMP (cosine, -MAX_COSINE, MAX_COSINE)) * sqrtf (USUAL_DIMENSIONS);
}

FiComparison
fi_comparison_begin (const FiPartsModel *model, gsize n_values, const FiFusedTemplate *probe)
{
  return (FiComparison){ model, n_values, probe,
    fi_conditions_prepare (&model->conditions, probe->conditions), 0 };
}

void
fi_compare (const FiComparison *self, const FiFusedTemplate *template, FiPair *pair)
{
  const FiFusedTemplate *probe = self->probe;
  Textures textures =
      compare_textures (probe, template, self->ahead_bytes, self->model->textures.gains);
  gfloat conditions = fi_conditions_compare (&self->conditions, template->conditions);
  gfloat *cue = pair->cues + FI_PAIR_OWN_CUES;

  *pair = (FiPair){ to_deviations (
                        compare_embeddings (probe, template, self->n_values, self->ahead_bytes)),
    textures.likeness, { 0 } };
  pair->cues[FI_PAIR_COUNTED] = textures.counted;
  pair->cues[FI_PAIR_FRINGED] = textures.fringed;
  pair->cues[FI_PAIR_CONDITIONS] = MAX (conditions, UNLIKE_CONDITIONS);
  /* How near the two lie in the network's space is what is being judged, and so is no cue. */
  for (gint i = 0; i < FI_APPEARANCE_CUES; i++)
    *cue++ = fabsf (probe->cues[i] - template->cues[i]);
  for (gint i = 0; i < (self->n_values > 0 ? FI_CUES : FI_APPEARANCE_CUES); i++)
    *cue++ = probe->cues[i] + template->cues[i];
  G_STATIC_ASSERT (FI_PAIR_OWN_CUES + FI_APPEARANCE_CUES + FI_CUES <= FI_PERCEPTRON_INPUTS);
}

gfloat
fi_compare_roughly (const FiComparison *self, const FiFusedTemplate *template)
{
  return self->n_values > 0
      ? compare_embeddings (self->probe, template, self->n_values, self->ahead_bytes) *
          sqrtf (USUAL_DIMENSIONS)
      : compare_textures (self->probe, template, self->ahead_bytes, self->model->textures.gains)
            .likeness;
}
