/* The recognition network's embedding alone, with a rough calibration, until the parts join it. */
#include <math.h>

#include "face/embedding.h"
#include "match/matcher.h"

extern const FiMatcherClass fi_fused_class;

static FiMatcher *
open_matcher (GBytes *trained, GError **error)
{
  FiMatcher *self = g_atomic_rc_box_new0 (FiMatcher);

  self->klass = &fi_fused_class;
  self->recipe = g_strdup ("embedding");
  self->template_bytes = self->probe_bytes = FI_EMBEDDING_VALUES * sizeof (gfloat);
  for (gint i = 0; i < FI_CALIBRATION_KNOTS; i++)
    self->calibration.knots[i] = -0.78f + 0.06f * i * FI_CALIBRATION_STEP;
  return self;
}

static void
close_matcher (FiMatcher *self)
{
}

static gboolean
describe (const FiMatcher *self, FiEngine *engine, const FiPortrait *portrait, gpointer out,
    GError **error)
{
  FiEmbedding embedding;

  if (!fi_embedding_compute (engine, portrait, FALSE, &embedding, error))
    return FALSE;
  memcpy (out, embedding.whole, sizeof embedding.whole);
  return TRUE;
}

static void
scan (const FiMatcher *self, gconstpointer probe, const FiTemplates *templates, gfloat *evidence,
    gfloat *ranks)
{
  const gfloat *x = probe, *y = (const gfloat *) templates->data;

  for (guint t = 0; t < templates->n_templates; t++, y += FI_EMBEDDING_VALUES) {
    gfloat sum = 0;

    for (gint i = 0; i < FI_EMBEDDING_VALUES; i++)
      sum += (x[i] - y[i]) * (x[i] - y[i]);
    evidence[t] = -sqrtf (sum);
  }
}

static void
explain (const FiMatcher *self, const FiPortrait *portrait, gconstpointer probe,
    gconstpointer template, FiExplanation *explanation)
{
  *explanation = (FiExplanation){ .per_side = 1,
    .to_picture = { .xx = portrait->picture->width, .yy = portrait->picture->height },
    .counted = { 1 } };
}

const FiMatcherClass fi_fused_class = { "fused", open_matcher, close_matcher, describe, describe,
  scan, FALSE, explain, NULL };
const FiMatcherClass fi_parts_class = { "parts", open_matcher, close_matcher, describe, describe,
  scan, FALSE, explain, NULL };
