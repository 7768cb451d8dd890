#include "track/look.h"

#include <math.h>

typedef struct {
  FiLookTask task;
  gpointer data;
  FiLookout *lookouts;
} Shared;

static void
run_shared (guint index, gpointer data)
{
  const Shared *shared = data;

  shared->task (index, &shared->lookouts[index], shared->data);
}

void
fi_lookout_share (FiLookout *self, guint n_tasks, FiLookTask task, gpointer data)
{
  g_autofree FiLookout *lookouts = g_new (FiLookout, n_tasks);

  for (guint i = 0; i < n_tasks; i++) {
    lookouts[i] = *self;
    lookouts[i].error = NULL;
  }
  fi_crew_run (
      fi_engine_get_crew (self->engine), n_tasks, run_shared, &(Shared){ task, data, lookouts });
  for (guint i = 0; i < n_tasks; i++) {
    if (lookouts[i].error)
      g_propagate_error (fi_lookout_error (self), lookouts[i].error);
  }
}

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

static FiLook *
look_new (const FiCloseup *closeup, const FiMatch *match, const FiLookout *lookout)
{
  FiLook *self = g_rc_box_alloc0 (sizeof (FiLook) + match->n_ranked * sizeof (FiCandidate));

  self->status = lookout->snapshot
      ? fi_match_status (match, &closeup->quality, lookout->false_alarm_rate)
      : FI_STATUS_UNKNOWN;
  self->score = self->visible = NAN;
  if (!lookout->snapshot || match->n_ranked == 0)
    return self;

  self->score = match->ranked[0].score;
  self->visible = match->visible;
  self->parts = lay_parts (&match->explanation, closeup->portrait, closeup->face.rect);
  self->n_candidates = match->n_ranked;
  for (guint i = 0; i < match->n_ranked; i++) {
    const FiIdentity *person = &lookout->snapshot->people[match->ranked[i].person];

    self->candidates[i] =
        (FiCandidate){ person->id, g_strdup (person->name), match->ranked[i].score };
  }
  return self;
}

FiLook *
fi_look_ref (FiLook *self)
{
  return g_rc_box_acquire (self);
}

static void
finalize_look (gpointer data)
{
  FiLook *self = data;

  for (guint i = 0; i < self->n_candidates; i++)
    g_free ((gchar *) self->candidates[i].name);
}

void
fi_look_unref (FiLook *self)
{
  g_rc_box_release_full (self, finalize_look);
}

FiCloseup *
fi_closeup_new (FiLookout *lookout, const FiImage *image, const FiDetection *face)
{
  GError **error = fi_lookout_error (lookout);
  FiPortrait *portrait = face ? fi_portrait_new (lookout->engine, image, face, error)
                              : fi_portrait_new_aligned (lookout->engine, image, error);

  if (!portrait)
    return NULL;

  FiCloseup *self = g_rc_box_new0 (FiCloseup);
  self->face = face ? *face : (FiDetection){ .rect = fi_view_bounds (image) };
  self->portrait = portrait;
  self->quality = fi_quality_assess (portrait);
  return self;
}

FiCloseup *
fi_closeup_ref (FiCloseup *self)
{
  return g_rc_box_acquire (self);
}

/* Drops what another matcher made. */
static void
use_matcher (FiCloseup *self, FiMatcher *matcher)
{
  if (self->matcher == matcher)
    return;
  g_clear_pointer (&self->probe, g_free);
  g_clear_pointer (&self->template, g_free);
  g_clear_pointer (&self->matcher, fi_matcher_unref);
  self->matcher = matcher ? fi_matcher_ref (matcher) : NULL;
}

static void
finalize_closeup (gpointer data)
{
  FiCloseup *self = data;

  use_matcher (self, NULL);
  fi_closeup_forget_look (self);
  fi_portrait_free (self->portrait);
}

void
fi_closeup_unref (FiCloseup *self)
{
  g_rc_box_release_full (self, finalize_closeup);
}

static gboolean
make_probe (FiCloseup *self, FiMatcher *matcher, FiLookout *lookout)
{
  use_matcher (self, matcher);
  if (!self->probe)
    self->probe = fi_matcher_make_probe (
        matcher, lookout->engine, self->portrait, fi_lookout_error (lookout));
  return self->probe != NULL;
}

static gboolean
make_template (FiCloseup *self, FiMatcher *matcher, FiLookout *lookout)
{
  use_matcher (self, matcher);
  if (self->template)
    return TRUE;

  g_autofree gpointer template = g_malloc (matcher->template_bytes);
  if (fi_matcher_make_template (
          matcher, lookout->engine, self->portrait, template, fi_lookout_error (lookout)))
    self->template = g_steal_pointer (&template);
  return self->template != NULL;
}

static FiLook *
look (FiCloseup *self, FiLookout *lookout, gboolean carefully)
{
  const FiSnapshot *snapshot = lookout->snapshot;
  FiMatch match = { 0 };

  if (self->look)
    return self->look;
  if (snapshot && snapshot->templates.n_templates > 0 &&
      make_probe (self, snapshot->matcher, lookout)) {
    if (carefully)
      fi_match_carefully (snapshot->matcher, lookout->engine, self->portrait, self->probe,
          &snapshot->templates, lookout->top, &match);
    else
      fi_match_probe (snapshot->matcher, self->portrait, self->probe, &snapshot->templates,
          lookout->top, &match);
  }
  return self->look = look_new (self, &match, lookout);
}

FiLook *
fi_closeup_look (FiCloseup *self, FiLookout *lookout)
{
  return look (self, lookout, FALSE);
}

FiLook *
fi_closeup_look_carefully (FiCloseup *self, FiLookout *lookout)
{
  return look (self, lookout, TRUE);
}

void
fi_closeup_forget_look (FiCloseup *self)
{
  g_clear_pointer (&self->look, fi_look_unref);
}

FiCloseup *
fi_closeup_take (
    FiLookout *lookout, const FiImage *image, const FiDetection *face, gboolean carefully)
{
  FiCloseup *self = fi_closeup_new (lookout, image, face);

  if (self && self->quality.flaw == FI_FLAW_NONE)
    look (self, lookout, carefully);
  return self;
}

/* Always the default one: the others cannot follow a face through hands and turns. */
static FiMatcher *
get_matcher (FiLookout *lookout)
{
  if (lookout->snapshot &&
      g_str_equal (lookout->snapshot->matcher->klass->name, FI_DEFAULT_MATCHER))
    return lookout->snapshot->matcher;
  if (!lookout->spare)
    lookout->spare = fi_matcher_open (NULL, NULL, fi_lookout_error (lookout));
  return lookout->spare;
}

gdouble
fi_closeup_compare (FiCloseup *self, FiCloseup *earlier, FiLookout *lookout)
{
  FiMatcher *matcher = get_matcher (lookout);
  FiMatch match;

  if (!matcher || !make_probe (self, matcher, lookout) ||
      !make_template (earlier, matcher, lookout))
    return 0;

  FiTemplates one = { 1, earlier->template, (const guint32[]){ 0 }, 1 };
  fi_match_probe (matcher, self->portrait, self->probe, &one, 1, &match);
  return match.n_ranked > 0 ? match.ranked[0].score : 0;
}
