/* Fits what `union` needs to tell strangers: how alike they are at worst, in a studio or in the
 * news, bare or covered. */
#include "study/training/union.h"

#include "faceident/batch.h"
#include "study/scene.h"
#include "study/strangers.h"

#define MAX_PEOPLE 250
#define N_STYLES 3 /* Of each occluder that everyone shares. */

typedef enum {
  PROBE_COVERED, /* Each under an occluder of their own. */
  BOTH_COVERED,  /* All under the very same. */
} Cover;

static const struct {
  FiOcclusion occlusion;
  Cover cover;
} cases[] = {
  { FI_OCCLUSION_NONE, PROBE_COVERED },
  { FI_OCCLUSION_SUNGLASSES, PROBE_COVERED },
  { FI_OCCLUSION_SCARF, PROBE_COVERED },
  { FI_OCCLUSION_COMBINED, PROBE_COVERED },
  { FI_OCCLUSION_HAND, PROBE_COVERED },
  { FI_OCCLUSION_MASK, PROBE_COVERED },
  { FI_OCCLUSION_SUNGLASSES, BOTH_COVERED },
  { FI_OCCLUSION_SCARF, BOTH_COVERED },
  { FI_OCCLUSION_COMBINED, BOTH_COVERED },
  { FI_OCCLUSION_HAND, BOTH_COVERED },
  { FI_OCCLUSION_MASK, BOTH_COVERED },
};

/* The first photo of each person. */
static GPtrArray *
load_scenes (FiEngine *engine, const GPtrArray *entries)
{
  GPtrArray *scenes = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_scene_free);
  FiSceneParams params = { .engine = engine, .min_face_size = FI_DEFAULT_MIN_FACE_SIZE };
  const gchar *last = NULL;

  for (guint i = 0; i < entries->len && scenes->len < MAX_PEOPLE; i++) {
    const FiEntry *entry = entries->pdata[i];

    if (entry->error || g_strcmp0 (entry->name, last) == 0)
      continue;
    last = entry->name;

    FiScene *scene = fi_scene_load (&params, entry->file, NULL);
    if (scene)
      g_ptr_array_add (scenes, scene);
  }
  return scenes;
}

/* A face for each scene, or NULL where it is missed. With @style 0, each has their own occluder. */
static GPtrArray *
describe (const FiMatcher *matcher, const GPtrArray *scenes, FiOcclusion occlusion, guint32 style)
{
  FiCondition condition = { .occluder.kind = occlusion };
  GPtrArray *faces = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < scenes->len; i++) {
    const FiScene *scene = scenes->pdata[i];
    g_autoptr (FiPortrait) portrait =
        fi_scene_look (scene, &condition, style ? style : i, NULL, NULL);

    g_ptr_array_add (faces,
        portrait ? fi_matcher_make_probe (matcher, scene->params.engine, portrait, NULL) : NULL);
  }
  return faces;
}

static void
add_pairs (
    const FiMatcher *matcher, const GPtrArray *probes, const GPtrArray *enrolled, GArray *evidence)
{
  for (guint i = 0; i < probes->len; i++) {
    for (guint j = 0; j < enrolled->len; j++) {
      FiTemplates one = { 1, enrolled->pdata[j], &(guint32){ 0 }, 1 };
      gfloat value, rank;

      if (i != j && probes->pdata[i] && one.data) {
        matcher->klass->scan (matcher, probes->pdata[i], &one, &value, &rank);
        g_array_append_val (evidence, value);
      }
    }
  }
}

static void
raise_envelope (const FiMatcher *matcher, const GPtrArray *scenes, FiCalibration *envelope)
{
  g_autoptr (GPtrArray) bare = describe (matcher, scenes, FI_OCCLUSION_NONE, 0);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GArray) evidence = g_array_new (FALSE, FALSE, sizeof (gfloat));
    gboolean both = cases[i].cover == BOTH_COVERED;

    for (guint32 style = both; style <= (both ? N_STYLES : 0); style++) {
      g_autoptr (GPtrArray) probes = describe (matcher, scenes, cases[i].occlusion, style);

      add_pairs (matcher, probes, both ? probes : bare, evidence);
    }
    fi_strangers_raise_envelope (envelope, evidence, scenes->len);
  }
}

gboolean
fi_fit_union (FiEngine *engine, const GPtrArray *studio_photos, const GPtrArray *other_photos,
    FiPrior *prior, GError **error)
{
  /* With this prior, the evidence against one template is its likeness. */
  g_autoptr (FiMatcher) matcher =
      fi_union_new (fi_engine_get_models (engine), (FiPrior){ 0, 1 }, FI_UNION_BASE, error);
  FiCalibration envelope = { 0 };

  if (!matcher)
    return FALSE;

  g_autoptr (GPtrArray) studio = load_scenes (engine, studio_photos);
  g_autoptr (GPtrArray) others = load_scenes (engine, other_photos);
  raise_envelope (matcher, studio, &envelope);
  raise_envelope (matcher, others, &envelope);
  *prior = fi_prior_fit (&envelope);
  return TRUE;
}
