#include "match/fused/fused.h"

#include "match/fused/scan.h"

/* Raise this when templates change for any reason but the models. */
#define RECIPE_VERSION 2

typedef struct {
  FiMatcher matcher;
  FiModels *models; /* They own the two below. */
  const FiPartsModel *parts;
  const FiFusedModel *fused; /* NULL if no network runs. */
  const FiScoring *scoring;
  gsize n_values;
} Fused;

static FiMatcher *
open_as (const FiMatcherClass *klass, FiModels *models, gboolean with_network, GError **error)
{
  const FiPartsModel *parts = fi_parts_model_get (models, error);
  const FiFusedModel *fused = parts && with_network ? fi_fused_model_get (models, error) : NULL;

  if (!parts || (with_network && !fused))
    return NULL;

  Fused *self = g_atomic_rc_box_new0 (Fused);
  self->models = fi_models_ref (models);
  self->parts = parts;
  self->fused = fused;
  self->scoring = fused ? &fused->scoring : &parts->scoring;
  self->n_values = fused ? fused->recogniser.n_values : 0;
  self->matcher = (FiMatcher){
    .klass = klass,
    .recipe = g_strdup_printf ("%s-%d-%.12s-%.12s", klass->name, RECIPE_VERSION, parts->checksum,
        fused ? fused->checksum : "basic"),
    .template_bytes = fi_template_bytes (self->n_values),
    .probe_bytes = fi_template_bytes (self->n_values),
    .calibration = self->scoring->calibration,
    .power = self->scoring->usual_evidence / parts->good_evidence,
  };
  return &self->matcher;
}

static FiMatcher *
open_parts (FiModels *models, GBytes *trained, GError **error)
{
  return open_as (&fi_parts_class, models, FALSE, error);
}

static FiMatcher *
open_fused (FiModels *models, GBytes *trained, GError **error)
{
  return open_as (&fi_fused_class, models, fi_models_has (models, FI_MODEL_RECOGNISER), error);
}

static void
close_matcher (FiMatcher *matcher)
{
  fi_models_unref (((Fused *) matcher)->models);
}

static gboolean
describe (const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait, gpointer template,
    GError **error)
{
  const Fused *self = (const Fused *) matcher;
  g_autofree FiAppearance *face = g_new (FiAppearance, 1);
  gfloat embedding[FI_MAX_EMBEDDING_VALUES];

  fi_appearance_measure (face, self->parts, portrait);
  fi_template_set_parts (template, self->parts, face);
  if (!self->fused)
    return TRUE;
  if (!fi_recogniser_embed (&self->fused->recogniser, engine, portrait, embedding, error))
    return FALSE;
  fi_template_set_embedding (template, self->fused, embedding);
  return TRUE;
}

static void
pool (const FiMatcher *matcher, const gconstpointer *probes, const gfloat *weights, guint n,
    gpointer pooled)
{
  fi_template_pool (pooled, ((const Fused *) matcher)->n_values,
      (const FiFusedTemplate *const *) probes, weights, n);
}

static void
scan_shortlist (const Fused *self, gconstpointer probe, const FiTemplates *templates,
    guint n_wanted, gfloat *evidence)
{
  FiComparison comparison = fi_comparison_begin (self->parts, self->n_values, probe);

  fi_fused_scan (&comparison, self->scoring, templates, n_wanted, evidence);
}

static void
scan (const FiMatcher *matcher, gconstpointer probe, const FiTemplates *templates, gfloat *evidence,
    gfloat *ranks)
{
  scan_shortlist ((const Fused *) matcher, probe, templates,
      FI_SHORTLIST_LEAST + templates->n_templates / FI_SHORTLIST_RATIO, evidence);
}

void
fi_fused_scan_in_full (
    const FiMatcher *matcher, gconstpointer probe, const FiTemplates *templates, gfloat *evidence)
{
  scan_shortlist ((const Fused *) matcher, probe, templates, templates->n_templates, evidence);
}

static void
explain (const FiMatcher *matcher, const FiPortrait *portrait, gconstpointer probe,
    gconstpointer template, FiExplanation *explanation)
{
  const FiFusedTemplate *a = probe, *b = template;

  explanation->per_side = FI_PARTS_PER_SIDE;
  if (portrait)
    explanation->to_picture = fi_warp_approximate (((const Fused *) matcher)->parts, portrait);
  for (gint part = 0; part < FI_PARTS; part++)
    explanation->counted[part] = fi_template_both (a->visible[part], b->visible[part]);
}

const FiMatcherClass fi_parts_class = {
  .name = "parts",
  .open = open_parts,
  .close = close_matcher,
  .make_template = describe,
  .make_probe = describe,
  .pool = pool,
  .scan = scan,
  .explain = explain,
};

const FiMatcherClass fi_fused_class = {
  .name = "fused",
  .open = open_fused,
  .close = close_matcher,
  .make_template = describe,
  .make_probe = describe,
  .pool = pool,
  .scan = scan,
  .explain = explain,
};
