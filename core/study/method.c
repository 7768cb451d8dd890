#include "study/method.h"

#include "study/baselines.h"

typedef enum {
  FAMILY_PLAIN, /* One of the library's matchers, as it is. */
  FAMILY_UNION,
  FAMILY_DSF,
  FAMILY_COSINE,
  FAMILY_ORACLE,
  FAMILY_PUM,
  FAMILY_KDA,
} Family;

struct _FiMethodKind {
  const gchar *name;
  Family family;
  gint variant;
};

/* The library's matchers that take no settings need no row. */
static const FiMethodKind plain = { NULL, FAMILY_PLAIN, 0 };
static const FiMethodKind kinds[] = {
  { "union", FAMILY_UNION, 0 },
  { "dsf", FAMILY_DSF, 0 },
  { "pum", FAMILY_PUM, 0 },
  { "cosine", FAMILY_COSINE, FI_COSINE_FULL },
  { "cosine-equal", FAMILY_COSINE, FI_COSINE_EQUAL },
  { "oracle", FAMILY_ORACLE, FI_COSINE_EQUAL },
  { "lda", FAMILY_KDA, FI_KERNEL_NONE },
  { "kda-poly", FAMILY_KDA, FI_KERNEL_POLYNOMIAL },
  { "kda-gauss", FAMILY_KDA, FI_KERNEL_GAUSSIAN },
};

static const FiMethodKind *
find_kind (const gchar *name, GError **error)
{
  g_autofree gchar *matchers = g_strjoinv (", ", (gchar **) fi_matcher_names ());
  g_autoptr (GString) names = g_string_new (matchers);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (g_str_equal (name, kinds[i].name))
      return &kinds[i];
    if (kinds[i].family > FAMILY_DSF)
      g_string_append_printf (names, ", %s", kinds[i].name);
  }
  if (fi_matcher_check_name (name, NULL))
    return &plain;
  g_set_error (error, FI_ERROR, FI_ERROR_PARAMS, "there is no matcher \"%s\": choose from %s", name,
      names->str);
  return NULL;
}

static gboolean
read_setting (const gchar *text, const gchar *prefix, gdouble *value)
{
  gchar *end;

  if (!g_str_has_prefix (text, prefix))
    return FALSE;
  *value = g_ascii_strtod (text + strlen (prefix), &end);
  return *end == '\0';
}

static gboolean
apply_setting (FiMethod *self, const gchar *text)
{
  Family family = self->kind->family;
  gdouble dimensions;

  if (family == FAMILY_UNION)
    return read_setting (text, "M=", &self->base) && self->base > 1 &&
        self->base <= FI_UNION_MAX_BASE;
  if (self->needs_samples && read_setting (text, "dimensions=", &dimensions) && dimensions >= 1) {
    self->training.max_dimensions = MIN (dimensions, FI_DSF_MAX_DIMENSIONS);
    return TRUE;
  }
  return family == FAMILY_DSF &&
      (read_setting (text, "keep=", &self->training.keep) ||
          read_setting (text, "lambda=", &self->training.lambda));
}

FiMethod *
fi_method_new (const gchar *label, GError **error)
{
  g_auto (GStrv) words = g_strsplit (label, ":", -1);
  const FiMethodKind *kind = find_kind (words[0] ? words[0] : "", error);

  if (!kind)
    return NULL;

  g_autoptr (FiMethod) self = g_new (FiMethod, 1);
  *self = (FiMethod){
    .label = g_strdup (label),
    .kind = kind,
    .base = FI_UNION_BASE,
    .training = FI_DSF_TRAINING_INIT,
    .needs_samples = kind->family == FAMILY_DSF || kind->family == FAMILY_KDA,
    .calibrated = kind->family <= FAMILY_DSF,
    .oracle = kind->family == FAMILY_ORACLE,
    .fit = kind->family == FAMILY_PUM ? fi_pum_fit : NULL,
  };
  for (gchar **setting = words + 1; *setting; setting++) {
    if (!apply_setting (self, *setting)) {
      g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
          "%s does not take \"%s\": union takes M= (above 1, up to %g); dsf takes keep= and "
          "lambda=; dsf, lda and the KDAs take dimensions=",
          words[0], *setting, FI_UNION_MAX_BASE);
      return NULL;
    }
  }
  return fi_dsf_training_check (&self->training, error) ? g_steal_pointer (&self) : NULL;
}

void
fi_method_free (FiMethod *self)
{
  g_clear_pointer (&self->matcher, fi_matcher_unref);
  g_free (self->label);
  g_free (self);
}

static FiMatcher *
open_union (gdouble base, FiEngine *engine, GError **error)
{
  FiModels *models = fi_engine_get_models (engine);
  const FiPrior *prior = fi_union_model_get (models, error);

  return prior ? fi_union_new (models, *prior, base, error) : NULL;
}

static FiMatcher *
open_dsf (FiDsfTraining training, FiEngine *engine, const FiSamples *labelled, GError **error)
{
  training.labelled = labelled;

  g_autoptr (GBytes) trained = fi_dsf_train (&training, error);
  return trained ? fi_matcher_open ("dsf", engine, trained, error) : NULL;
}

gboolean
fi_method_open (FiMethod *self, FiEngine *engine, const FiSamples *labelled, GError **error)
{
  switch (self->kind->family) {
    case FAMILY_PLAIN:
      self->matcher = fi_matcher_open (self->label, engine, NULL, error);
      break;
    case FAMILY_UNION:
      self->matcher = open_union (self->base, engine, error);
      break;
    case FAMILY_DSF:
      self->matcher = open_dsf (self->training, engine, labelled, error);
      break;
    case FAMILY_COSINE:
    case FAMILY_ORACLE:
      self->matcher = fi_cosine_new (self->kind->variant);
      break;
    case FAMILY_PUM:
      self->matcher = fi_pum_new ();
      break;
    case FAMILY_KDA:
      self->matcher =
          fi_kda_new (self->kind->variant, labelled, self->training.max_dimensions, error);
      break;
  }
  return self->matcher != NULL;
}
