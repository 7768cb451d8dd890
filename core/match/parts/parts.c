/* The matchers `parts` and `fused`: the second is the first with the network's channels added. */
#include "match/parts/parts.h"

#include "match/parts/scan.h"

/* Raise this when templates change for any reason but the model. */
#define RECIPE_VERSION 1

typedef struct {
  FiMatcher matcher;
  const FiPartsModel *model;
  FiPartsModel *own_model; /* NULL if it is the one built in. */
  FiGaborBank *bank;
} Parts;

/* To save time, a probe starts without the mirror image that a template has. */
typedef struct {
  FiFusedTemplate quick;
  FiEmbedding whole; /* What that came from. */
  FiFusedTemplate refined;
  gsize refinement; /* 0 until it is set, once, to one of these: */
} FusedProbe;

enum {
  REFINED = 1,
  NOT_REFINED
};

static gboolean
is_fused (const FiMatcher *matcher)
{
  return matcher->klass == &fi_fused_class;
}

/* Read once, and shared for the life of the process. */
static const FiPartsModel *
get_builtin_model (GError **error)
{
  G_LOCK_DEFINE_STATIC (model);
  static FiPartsModel *model;

  G_LOCK (model);
  if (!model) {
    g_autoptr (GBytes) file = fi_parts_model_builtin ();

    model = fi_parts_model_read (file, error);
  }
  const FiPartsModel *result = model;
  G_UNLOCK (model);
  return result;
}

static FiMatcher *
open_as (const FiMatcherClass *klass, GBytes *trained, GError **error)
{
  FiPartsModel *own_model = trained ? fi_parts_model_read (trained, error) : NULL;
  const FiPartsModel *model = trained ? own_model : get_builtin_model (error);
  gboolean fused = klass == &fi_fused_class;

  if (!model)
    return NULL;

  Parts *self = g_atomic_rc_box_new0 (Parts);
  self->matcher = (FiMatcher){
    .klass = klass,
    .recipe = g_strdup_printf ("%s-%d-%08x", klass->name, RECIPE_VERSION, model->fingerprint),
    .template_bytes = fused ? sizeof (FiFusedTemplate) : sizeof (FiPartsTemplate),
    .probe_bytes = fused ? sizeof (FusedProbe) : sizeof (FiPartsTemplate),
    .calibration = model->scales[fused].calibration,
  };
  self->model = model;
  self->own_model = own_model;
  self->bank = fi_appearance_bank_new ();
  return &self->matcher;
}

static FiMatcher *
open_parts (GBytes *trained, GError **error)
{
  return open_as (&fi_parts_class, trained, error);
}

static FiMatcher *
open_fused (GBytes *trained, GError **error)
{
  return open_as (&fi_fused_class, trained, error);
}

static void
close_matcher (FiMatcher *matcher)
{
  Parts *self = (Parts *) matcher;

  fi_gabor_bank_free (self->bank);
  g_free (self->own_model);
}

static gboolean
describe_parts (const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait,
    gpointer template, GError **error)
{
  const Parts *self = (const Parts *) matcher;
  g_autofree FiAppearance *face = fi_appearance_new (self->model, self->bank, portrait);

  fi_template_encode_parts (self->model, face, template);
  return TRUE;
}

/* From the chip and its mirror image. */
static gboolean
describe_chip (const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait, FiChip chip,
    FiFusedTemplate *template, GError **error)
{
  const FiPartsModel *model = ((const Parts *) matcher)->model;
  FiEmbedding embedding;

  if (!fi_embedding_compute (engine, model, portrait, chip, &embedding, error) ||
      !fi_embedding_add_mirror (engine, model, portrait, chip, &embedding, error))
    return FALSE;
  fi_template_encode_chip (model, chip, &embedding, template);
  return TRUE;
}

static gboolean
make_fused_template (const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait,
    gpointer template, GError **error)
{
  return describe_parts (matcher, engine, portrait, template, error) &&
      describe_chip (matcher, engine, portrait, FI_CHIP_WHOLE, template, error) &&
      describe_chip (matcher, engine, portrait, FI_CHIP_UPPER, template, error);
}

static gboolean
make_fused_probe (const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait,
    gpointer out, GError **error)
{
  const FiPartsModel *model = ((const Parts *) matcher)->model;
  FusedProbe *probe = out;

  if (!describe_parts (matcher, engine, portrait, &probe->quick, error) ||
      !fi_embedding_compute (engine, model, portrait, FI_CHIP_WHOLE, &probe->whole, error))
    return FALSE;
  fi_template_encode_chip (model, FI_CHIP_WHOLE, &probe->whole, &probe->quick);
  return !(probe->quick.parts.cover & FI_COVER_MOUTH) ||
      describe_chip (matcher, engine, portrait, FI_CHIP_UPPER, &probe->quick, error);
}

static gconstpointer
refine_fused_probe (
    const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait, gpointer data)
{
  const FiPartsModel *model = ((const Parts *) matcher)->model;
  FusedProbe *probe = data;

  if (g_once_init_enter (&probe->refinement)) {
    gboolean mirrored =
        fi_embedding_add_mirror (engine, model, portrait, FI_CHIP_WHOLE, &probe->whole, NULL);

    probe->refined = probe->quick;
    fi_template_encode_chip (model, FI_CHIP_WHOLE, &probe->whole, &probe->refined);
    g_once_init_leave (&probe->refinement, mirrored ? REFINED : NOT_REFINED);
  }
  return probe->refinement == REFINED ? &probe->refined : NULL;
}

FiComparison
fi_parts_begin_comparison (const FiMatcher *matcher, gconstpointer probe)
{
  return fi_comparison_begin (((const Parts *) matcher)->model, is_fused (matcher), probe);
}

static void
scan (const FiMatcher *matcher, gconstpointer probe, const FiTemplates *templates, gfloat *evidence,
    gfloat *ranks)
{
  FiComparison comparison = fi_parts_begin_comparison (matcher, probe);

  fi_parts_scan (&comparison, templates,
      is_fused (matcher) && templates->n_templates > FI_SHORTLIST_FROM, evidence);
}

static void
explain (const FiMatcher *matcher, const FiPortrait *portrait, gconstpointer probe,
    gconstpointer template, FiExplanation *explanation)
{
  const FiPartsTemplate *a = probe, *b = template;

  explanation->per_side = FI_PARTS_PER_SIDE;
  explanation->to_picture = fi_warp_approximate (((const Parts *) matcher)->model, portrait);
  for (gint part = 0; part < FI_PARTS; part++)
    explanation->counted[part] = fi_template_both (a->visible[part], b->visible[part]);
}

const FiMatcherClass fi_parts_class = {
  .name = "parts",
  .open = open_parts,
  .close = close_matcher,
  .make_template = describe_parts,
  .make_probe = describe_parts,
  .scan = scan,
  .explain = explain,
};

const FiMatcherClass fi_fused_class = {
  .name = "fused",
  .open = open_fused,
  .close = close_matcher,
  .make_template = make_fused_template,
  .make_probe = make_fused_probe,
  .refine_probe = refine_fused_probe,
  .scan = scan,
  .explain = explain,
};
