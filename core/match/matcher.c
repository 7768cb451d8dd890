#include "match/matcher.h"

#include "match/fused/fused.h"
#include "match/papers/dsf.h"
#include "match/papers/union.h"

static const FiMatcherClass *const classes[] = { &fi_union_class, &fi_dsf_class, &fi_parts_class,
  &fi_fused_class };

const gchar *const *
fi_matcher_names (void)
{
  static const gchar *names[G_N_ELEMENTS (classes) + 1];
  static gsize listed;

  if (g_once_init_enter (&listed)) {
    for (gsize i = 0; i < G_N_ELEMENTS (classes); i++)
      names[i] = classes[i]->name;
    g_once_init_leave (&listed, TRUE);
  }
  return names;
}

static const FiMatcherClass *
find_class (const gchar *name, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (classes); i++) {
    if (g_str_equal (classes[i]->name, name ? name : FI_DEFAULT_MATCHER))
      return classes[i];
  }

  g_autofree gchar *names = g_strjoinv (", ", (gchar **) fi_matcher_names ());
  g_set_error (error, FI_ERROR, FI_ERROR_PARAMS, "there is no matcher \"%s\": choose one of %s",
      name, names);
  return NULL;
}

gboolean
fi_matcher_check_name (const gchar *name, GError **error)
{
  return find_class (name, error) != NULL;
}

FiMatcher *
fi_matcher_open (const gchar *name, FiEngine *engine, GBytes *trained, GError **error)
{
  const FiMatcherClass *klass = find_class (name, error);

  return klass ? klass->open (fi_engine_get_models (engine), trained, error) : NULL;
}

FiMatcher *
fi_matcher_ref (FiMatcher *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize (gpointer data)
{
  FiMatcher *self = data;

  self->klass->close (self);
  g_free (self->recipe);
}

void
fi_matcher_unref (FiMatcher *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

gboolean
fi_matcher_make_template (const FiMatcher *self, FiEngine *engine, const FiPortrait *portrait,
    gpointer template, GError **error)
{
  memset (template, 0, self->template_bytes);
  return self->klass->make_template (self, engine, portrait, template, error);
}

gpointer
fi_matcher_make_probe (
    const FiMatcher *self, FiEngine *engine, const FiPortrait *portrait, GError **error)
{
  g_autofree gpointer probe = g_malloc0 (self->probe_bytes);

  return self->klass->make_probe (self, engine, portrait, probe, error) ? g_steal_pointer (&probe)
                                                                        : NULL;
}

GBytes *
fi_matcher_forget (
    const gchar *name, GBytes *trained, const gboolean *forgotten, guint n_references)
{
  const FiMatcherClass *klass = find_class (name, NULL);

  return klass && klass->forget ? klass->forget (trained, forgotten, n_references) : NULL;
}
