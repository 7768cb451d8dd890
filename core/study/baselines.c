#include "study/baselines.h"

/* Far enough down that no evidence comes to the score of 0, where all are alike. */
#define LOWEST_QUANTILE (-60)

void
fi_baseline_init (FiMatcher *self, const FiMatcherClass *klass, gsize template_bytes)
{
  *self = (FiMatcher){
    .klass = klass,
    .recipe = g_strdup (klass->name),
    .template_bytes = template_bytes,
    .probe_bytes = template_bytes,
  };
  for (gint i = 0; i < FI_CALIBRATION_QUANTILES; i++)
    self->calibration.quantiles[i] = LOWEST_QUANTILE + i;
}

void
fi_gabor_baseline_init (FiGaborBaseline *self, const FiMatcherClass *klass)
{
  fi_baseline_init (&self->matcher, klass, sizeof (FiUnionFace));
  /* The baselines use its features, and nothing that it has learned. */
  self->inner = fi_union_new (NULL, (FiPrior){ 0, 1 }, FI_UNION_BASE, NULL);
}

void
fi_gabor_baseline_close (FiMatcher *self)
{
  fi_matcher_unref (((FiGaborBaseline *) self)->inner);
}

gboolean
fi_gabor_baseline_describe (const FiMatcher *self, FiEngine *engine, const FiPortrait *portrait,
    gpointer face, GError **error)
{
  return fi_matcher_make_template (
      ((const FiGaborBaseline *) self)->inner, engine, portrait, face, error);
}

void
fi_baseline_explain (const FiMatcher *self, const FiPortrait *portrait, gconstpointer probe,
    gconstpointer template, FiExplanation *explanation)
{
  explanation->per_side = 1;
  explanation->to_picture =
      (FiAffine){ .xx = portrait->picture->width, .yy = portrait->picture->height };
  explanation->counted[0] = 1;
}
