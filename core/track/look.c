#include "track/look.h"

#include <math.h>

static FiParts
lay_parts (const FiExplanation *explanation, const FiPortrait *portrait, FiRect rect)
{
  static const FiPoint corners[] = { { 0, 0 }, { 1, 0 }, { 0, 1 } };
  FiAffine to_view = fi_affine_chain (&explanation->to_picture, &portrait->to_view);
  FiParts parts = { .per_side = explanation->per_side };

  for (gsize i = 0; i < G_N_ELEMENTS (corners); i++) {
    FiPoint corner = fi_affine_apply (&to_view, corners[i]);

    parts.corners[i][0] = (corner.x - rect.x) / rect.w;
    parts.corners[i][1] = (corner.y - rect.y) / rect.h;
  }
  for (guint i = 0; i < parts.per_side * parts.per_side; i++)
    parts.covered[i] = explanation->counted[i] < 0.5f;
  return parts;
}

FiLook *
fi_look_new (const FiLookout *lookout, const FiPortrait *portrait, const FiQuality *quality,
    FiRect rect, GError **error)
{
  const FiSnapshot *snapshot = lookout->snapshot;
  FiMatch match = { 0 };

  if (snapshot && snapshot->templates.n_templates > 0) {
    g_autofree gpointer probe =
        fi_matcher_make_probe (snapshot->matcher, lookout->engine, portrait, error);

    if (!probe)
      return NULL;
    fi_match_probe (snapshot->matcher, portrait, probe, &snapshot->templates, lookout->top, &match);
  }

  FiLook *self = g_atomic_rc_box_alloc0 (sizeof (FiLook) + match.n_ranked * sizeof (FiCandidate));
  self->status =
      snapshot ? fi_match_status (&match, quality, lookout->false_alarm_rate) : FI_STATUS_UNKNOWN;
  self->score = self->visible = NAN;
  if (!snapshot || match.n_ranked == 0)
    return self;

  self->score = match.ranked[0].score;
  self->visible = match.visible;
  self->parts = lay_parts (&match.explanation, portrait, rect);
  self->n_candidates = match.n_ranked;
  for (guint i = 0; i < match.n_ranked; i++) {
    const FiIdentity *person = &snapshot->people[match.ranked[i].person];

    self->candidates[i] =
        (FiCandidate){ person->id, g_strdup (person->name), match.ranked[i].score };
  }
  return self;
}

FiLook *
fi_look_ref (FiLook *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize (gpointer data)
{
  FiLook *self = data;

  for (guint i = 0; i < self->n_candidates; i++)
    g_free ((gchar *) self->candidates[i].name);
}

void
fi_look_unref (FiLook *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}
