#include "track/identity.h"

#include <math.h>

/* A named track pools a sample only if its pair score reaches this share of the usual one, so that
 * the blends in a dissolve stay out. */
#define USUAL_FIT_SHARE 0.5

/* In standard deviations. Quality foretells the evidence between two photos from different days. A
 * full pool gives this much more, and so does a sample of the same day and pose. */
#define POOL_GAIN 1.0f
#define SAME_POSE_RADIANS 0.3f

static void
replace_verdict (FiVerdict **place, FiVerdict *verdict)
{
  G_GNUC_UNUSED g_autoptr (FiVerdict) former = *place;

  *place = fi_verdict_ref (verdict);
}

void
fi_identity_clear (FiIdentityState *self)
{
  for (guint i = 0; i < self->n_samples; i++)
    fi_sample_unref (self->samples[i]);
  g_clear_pointer (&self->verdict, fi_verdict_unref);
  g_clear_pointer (&self->latest, fi_verdict_unref);
  fi_probe_clear (&self->pooled);
}

static gconstpointer
get_pooled (FiIdentityState *self, const FiMatchContext *context, GError **error)
{
  FiMatcher *comparer = context->comparer;
  gconstpointer probes[FI_POOL_SAMPLES];
  gfloat weights[FI_POOL_SAMPLES];

  if (self->pooled.matcher == comparer)
    return self->pooled.bytes;
  for (guint i = 0; i < self->n_samples; i++) {
    if (!(probes[i] = fi_sample_get_probe (self->samples[i], context, comparer, error)))
      return NULL;
    weights[i] = fi_quality_weight (self->samples[i]->quality.usual);
  }
  fi_probe_clear (&self->pooled);
  self->pooled = (FiProbe){ fi_matcher_ref (comparer), g_malloc (comparer->probe_bytes) };
  comparer->klass->pool (comparer, probes, weights, self->n_samples, self->pooled.bytes);
  return self->pooled.bytes;
}

static gboolean
has_turned (const FiSample *a, const FiSample *b)
{
  gfloat yaws[2], pitches[2];

  fi_portrait_pose (a->portrait, &yaws[0], &pitches[0]);
  fi_portrait_pose (b->portrait, &yaws[1], &pitches[1]);
  return hypotf (yaws[0] - yaws[1], pitches[0] - pitches[1]) > SAME_POSE_RADIANS;
}

/* Between two samples, the poorer sets what can be expected. Two that are seen well must at least
 * score better than nearly all strangers do, and a poorer look suffices to end a name. */
static gboolean
rules_out (const FiIdentityState *self, const FiSample *sample, gdouble pair_score, gfloat power)
{
  const FiSample *best = self->samples[0];
  FiQuality quality = (best->quality.usual < sample->quality.usual ? best : sample)->quality;

  quality.usual += POOL_GAIN;
  if (quality.usual >= FI_QUALITY_GOOD && pair_score < -log10f (FI_QUALITY_MISS_SHARE))
    return TRUE;
  quality.usual += self->status == FI_STATUS_KNOWN ? POOL_GAIN : 0;
  quality.least += has_turned (best, sample) ? 0 : POOL_GAIN;
  return fi_quality_rules_out (&quality, pair_score, power);
}

typedef struct {
  FiFit fit;
  gdouble pair_score; /* Against the pool. */
  FiVerdict *verdict; /* On the sample alone. */
} Comparison;

static void
comparison_clear (Comparison *self)
{
  g_clear_pointer (&self->verdict, fi_verdict_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Comparison, comparison_clear)

/* The gallery has the last word where it names both the track and the sample. */
static gboolean
compare (FiIdentityState *self, FiSample *sample, const FiMatchContext *context, Comparison *result,
    GError **error)
{
  gconstpointer probe = fi_sample_get_probe (sample, context, context->comparer, error);
  gconstpointer pooled = probe && self->n_samples > 0 ? get_pooled (self, context, error) : probe;

  if (!pooled ||
      !(result->verdict = fi_sample_judge (sample, context, fi_identity_count_tries (1), error)))
    return FALSE;

  result->pair_score = fi_match_pair (context->comparer, probe, pooled);
  if (self->status == FI_STATUS_KNOWN && result->verdict->status == FI_STATUS_KNOWN)
    result->fit = fi_verdicts_agree (self->verdict, result->verdict) ? FI_FIT_SAME : FI_FIT_OTHER;
  else if (fi_calibration_gallery_score (result->pair_score, 1) >=
      -log10 (MIN (context->false_alarm_rate, FI_DEFAULT_FALSE_ALARM_RATE)))
    result->fit = FI_FIT_SAME;
  else
    result->fit = self->n_samples > 0 &&
            rules_out (self, sample, result->pair_score, context->comparer->power)
        ? FI_FIT_OTHER
        : FI_FIT_UNSURE;
  g_debug ("sample of quality %.1f, with a pair score of %.1f in the gallery and %.1f in its "
           "track: fit %d",
      sample->quality.usual, result->verdict->pair_score, result->pair_score, result->fit);
  return TRUE;
}

gboolean
fi_identity_compare (FiIdentityState *self, FiSample *sample, const FiMatchContext *context,
    FiFit *fit, GError **error)
{
  g_auto (Comparison) result = { .fit = FI_FIT_UNSURE };

  if (self->n_samples > 0 && !compare (self, sample, context, &result, error))
    return FALSE;
  *fit = result.fit;
  return TRUE;
}

/* Returns whether @sample is good enough to have a place in the pool. */
static gboolean
enter (FiIdentityState *self, FiSample *sample)
{
  guint place = self->n_samples;

  if (place < FI_POOL_SAMPLES)
    self->n_samples++;
  else if (sample->quality.usual > self->samples[--place]->quality.usual)
    fi_sample_unref (self->samples[place]);
  else
    return FALSE;

  for (; place > 0 && self->samples[place - 1]->quality.usual < sample->quality.usual; place--)
    self->samples[place] = self->samples[place - 1];
  self->samples[place] = fi_sample_ref (sample);
  self->n_changes++;
  fi_probe_clear (&self->pooled);
  return TRUE;
}

/* The papers' matchers pool nothing, and are given the @newest sample instead. */
static FiVerdict *
judge_pool (FiIdentityState *self, FiSample *newest, const FiMatchContext *context, gdouble n_tries,
    GError **error)
{
  const FiSnapshot *snapshot = context->snapshot;

  if (!snapshot || snapshot->matcher != context->comparer || self->n_samples == 1)
    return fi_sample_judge (snapshot ? newest : self->samples[0], context, n_tries, error);

  gconstpointer pooled = get_pooled (self, context, error);
  FiSample best = *self->samples[0];

  best.quality = self->samples[(self->n_samples - 1) / 2]->quality;
  gfloat gain = POOL_GAIN * (self->n_samples - 1) / (FI_POOL_SAMPLES - 1);
  best.quality.least += gain;
  best.quality.usual += gain / 3; /* Ten looks at a blurred face are still blurred. */
  return pooled ? fi_sample_judge_probe (&best, context, pooled, n_tries) : NULL;
}

/* A track is `unknown` from the moment that it rules out the gallery until it is named. It is named
 * by the tracker, once no other face of the frame has a better claim. */
static void
take_verdict (FiIdentityState *self, FiVerdict *verdict)
{
  if (self->status != FI_STATUS_KNOWN || fi_verdicts_agree (self->verdict, verdict))
    replace_verdict (&self->verdict, verdict);
  if (self->status == FI_STATUS_UNCERTAIN && verdict->status == FI_STATUS_UNKNOWN)
    self->status = FI_STATUS_UNKNOWN;
}

gboolean
fi_identity_add (FiIdentityState *self, FiSample *sample, const FiMatchContext *context, FiFit *fit,
    GError **error)
{
  g_auto (Comparison) result = { 0 };

  if (!compare (self, sample, context, &result, error))
    return FALSE;
  *fit = result.fit;
  if (result.fit == FI_FIT_OTHER)
    return TRUE;

  replace_verdict (&self->latest, result.verdict);
  if (result.fit == FI_FIT_SAME) {
    if (result.pair_score >= USUAL_FIT_SHARE * self->usual_fit)
      *fit = FI_FIT_USUAL;
    self->usual_fit +=
        (result.pair_score - self->usual_fit) / MIN (self->n_samples + 1, FI_POOL_SAMPLES);
  }
  /* A named track's pool takes only what is surely of that person. */
  if ((self->status == FI_STATUS_KNOWN && *fit != FI_FIT_USUAL) || !enter (self, sample))
    return TRUE;

  g_autoptr (FiVerdict) verdict =
      judge_pool (self, sample, context, fi_identity_count_tries (self->n_changes), error);
  if (verdict)
    take_verdict (self, verdict);
  return verdict != NULL;
}

gboolean
fi_identity_reconsider (
    FiIdentityState *self, const FiMatchContext *context, gboolean *holds, GError **error)
{
  *holds = TRUE;
  if (self->n_samples == 0)
    return TRUE;

  /* A name that has been earned is not made to pass all its tries again. */
  gdouble n_tries = self->status == FI_STATUS_KNOWN ? 1 : fi_identity_count_tries (self->n_changes);
  g_autoptr (FiVerdict) verdict = judge_pool (self, self->samples[0], context, n_tries, error);
  if (!verdict)
    return FALSE;
  *holds = self->status != FI_STATUS_KNOWN || fi_verdicts_agree (self->verdict, verdict);
  g_clear_pointer (&self->latest, fi_verdict_unref);
  if (self->status == FI_STATUS_UNKNOWN)
    self->status = FI_STATUS_UNCERTAIN;
  take_verdict (self, verdict);
  return TRUE;
}
