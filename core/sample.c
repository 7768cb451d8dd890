#include "sample.h"

#include <math.h>

#include "face/subject.h"

FiVerdict *
fi_verdict_ref (FiVerdict *self)
{
  return g_rc_box_acquire (self);
}

static void
finalize_verdict (gpointer data)
{
  FiVerdict *self = data;

  for (guint i = 0; i < self->n_candidates; i++)
    g_free ((gchar *) self->candidates[i].name);
  g_free (self->candidates);
  g_free (self->templates);
}

void
fi_verdict_unref (FiVerdict *self)
{
  g_rc_box_release_full (self, finalize_verdict);
}

gboolean
fi_verdicts_agree (const FiVerdict *a, const FiVerdict *b)
{
  return a && b && a->status == FI_STATUS_KNOWN && b->status == FI_STATUS_KNOWN &&
      a->candidates[0].id == b->candidates[0].id &&
      g_str_equal (a->candidates[0].name, b->candidates[0].name);
}

FiSample *
fi_sample_new (
    const FiMatchContext *context, const FiImage *image, const FiDetection *face, GError **error)
{
  FiPortrait *portrait = face ? fi_portrait_new (context->engine, image, face, error)
                              : fi_subject_take_crop (context->engine, image, error);

  if (!portrait)
    return NULL;

  FiSample *self = g_atomic_rc_box_new0 (FiSample);
  self->face = face ? *face : (FiDetection){ .rect = fi_view_bounds (image) };
  self->portrait = portrait;
  self->quality = fi_quality_assess (context->parts, portrait);
  return self;
}

FiSample *
fi_sample_ref (FiSample *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
fi_probe_clear (FiProbe *probe)
{
  g_clear_pointer (&probe->bytes, g_free);
  g_clear_pointer (&probe->matcher, fi_matcher_unref);
}

static void
finalize_sample (gpointer data)
{
  FiSample *self = data;

  for (gsize i = 0; i < G_N_ELEMENTS (self->probes); i++)
    fi_probe_clear (&self->probes[i]);
  fi_portrait_free (self->portrait);
}

void
fi_sample_unref (FiSample *self)
{
  g_atomic_rc_box_release_full (self, finalize_sample);
}

gconstpointer
fi_sample_get_probe (
    FiSample *self, const FiMatchContext *context, FiMatcher *matcher, GError **error)
{
  FiProbe *probe = &self->probes[matcher != context->comparer];

  if (probe->matcher != matcher || !probe->bytes) {
    fi_probe_clear (probe);
    probe->matcher = fi_matcher_ref (matcher);
    probe->bytes = fi_matcher_make_probe (matcher, context->engine, self->portrait, error);
  }
  return probe->bytes;
}

/* A point of the view, in fractions of @rect. */
static FiPoint
relative_to (FiRect rect, FiPoint point)
{
  return (FiPoint){ (point.x - rect.x) / rect.w, (point.y - rect.y) / rect.h };
}

static FiParts
lay_parts (const FiExplanation *explanation, const FiPortrait *portrait, FiRect rect)
{
  static const FiPoint corners[] = { { 0, 0 }, { 1, 0 }, { 0, 1 } };
  FiAffine to_view = fi_affine_chain (&explanation->to_picture, &portrait->to_view);
  FiParts parts = { .per_side = explanation->per_side };

  for (gsize i = 0; i < G_N_ELEMENTS (corners); i++) {
    FiPoint corner = relative_to (rect, fi_affine_apply (&to_view, corners[i]));

    parts.corners[i][0] = corner.x;
    parts.corners[i][1] = corner.y;
  }
  for (guint i = 0; i < parts.per_side * parts.per_side; i++)
    parts.covered[i] = explanation->counted[i] < 0.5f;
  return parts;
}

/* Somebody's photos under a second name pass for a stranger who is very like them, and so lower
 * their score. That must not make a stranger of them. */
static gboolean
is_unknown_when_merged (
    const FiSample *self, const FiMatchContext *context, gconstpointer probe, gdouble n_tries)
{
  FiMatch match;

  fi_match_probe (
      context->snapshot->matcher, self->portrait, probe, &context->snapshot->merged, 0, &match);
  return fi_match_status (&match, &self->quality, context->false_alarm_rate, n_tries) ==
      FI_STATUS_UNKNOWN;
}

FiVerdict *
fi_sample_judge_probe (
    const FiSample *self, const FiMatchContext *context, gconstpointer probe, gdouble n_tries)
{
  const FiSnapshot *snapshot = context->snapshot;
  FiVerdict *verdict = g_rc_box_new0 (FiVerdict);
  FiMatch match = { 0 };

  if (probe)
    fi_match_probe (
        snapshot->matcher, self->portrait, probe, &snapshot->templates, context->top, &match);
  verdict->status = fi_match_status (&match, &self->quality, context->false_alarm_rate, n_tries);
  if (probe && verdict->status == FI_STATUS_UNKNOWN && snapshot->merged.n_people > 0 &&
      !is_unknown_when_merged (self, context, probe, n_tries))
    verdict->status = FI_STATUS_UNCERTAIN;
  verdict->score = verdict->visible = NAN;
  for (guint i = 0; i < FI_N_LANDMARKS; i++)
    verdict->landmarks[i] = relative_to (self->face.rect,
        fi_affine_apply (&self->portrait->to_view, fi_portrait_landmark (self->portrait, i)));
  if (match.n_ranked == 0)
    return verdict;

  verdict->score = match.ranked[0].score;
  verdict->pair_score = match.ranked[0].pair_score;
  verdict->visible = match.visible;
  verdict->parts = lay_parts (&match.explanation, self->portrait, self->face.rect);
  verdict->n_candidates = match.n_ranked;
  verdict->candidates = g_new (FiCandidate, match.n_ranked);
  verdict->templates = g_new (guint, match.n_ranked);
  for (guint i = 0; i < match.n_ranked; i++) {
    const FiIdentity *person = &snapshot->people[match.ranked[i].person];

    verdict->candidates[i] = (FiCandidate){
      .id = person->id, .name = g_strdup (person->name), .score = match.ranked[i].score
    };
    verdict->templates[i] = match.ranked[i].template;
  }
  return verdict;
}

FiVerdict *
fi_sample_judge (FiSample *self, const FiMatchContext *context, gdouble n_tries, GError **error)
{
  const FiSnapshot *snapshot = context->snapshot;
  gconstpointer probe = NULL;

  if (snapshot && snapshot->templates.n_templates > 0 &&
      !(probe = fi_sample_get_probe (self, context, snapshot->matcher, error)))
    return NULL;
  return fi_sample_judge_probe (self, context, probe, n_tries);
}
