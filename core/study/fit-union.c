/* Prints the numbers that `union` is built with:
 *
 *   fit-union mean FOLDER      > core/match/union-mean.h
 *   fit-union knots FOLDER...  > core/match/union-knots.h
 *
 * The knots depend on the mean, so build again in between. Each folder holds named photos from one
 * source. Every other person is left out, for checking the result. */
#include <stdio.h>

#include "faceident/batch.h"
#include "match/union.h"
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

/* The first photo of each person taken. */
static GPtrArray *
load_scenes (FiEngine *engine, const gchar *folder)
{
  g_autoptr (GPtrArray) entries = fi_find_photos ((const gchar *[]){ folder, NULL }, FI_FIND_NAMED);
  GPtrArray *scenes = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_scene_free);
  FiSceneParams params = { .engine = engine, .min_face_size = FI_DEFAULT_MIN_FACE_SIZE };
  const gchar *last = NULL;

  for (guint i = 0, n_people = 0; i < entries->len && scenes->len < MAX_PEOPLE; i++) {
    const FiEntry *entry = entries->pdata[i];

    if (entry->error || g_strcmp0 (entry->name, last) == 0)
      continue;
    last = entry->name;

    FiScene *scene = n_people++ % 2 == 0 ? fi_scene_load (&params, entry->file, NULL) : NULL;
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
cover_folder (const FiMatcher *matcher, const GPtrArray *scenes, FiCalibration *envelope)
{
  g_autoptr (GPtrArray) bare = describe (matcher, scenes, FI_OCCLUSION_NONE, 0);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GArray) evidence = g_array_new (FALSE, FALSE, sizeof (gfloat));
    gboolean both = cases[i].cover == BOTH_COVERED;

    for (guint32 style = both; style <= (both ? N_STYLES : 0); style++) {
      g_autoptr (GPtrArray) probes = describe (matcher, scenes, cases[i].occlusion, style);

      add_pairs (matcher, probes, both ? probes : bare, evidence);
    }
    fi_strangers_cover (envelope, evidence, scenes->len);
  }
}

static void
print_head (const gchar *what, gchar **folders)
{
  g_autofree gchar *list = g_strjoinv (" ", folders);

  printf ("/* Written by `fit-union %s %s`. docs/papers.md credits the photos. */\n#pragma once\n\n"
          "#include \"match/union.h\"\n\n",
      what, list);
}

/* The highest that any folder needs in any case. */
static gboolean
print_knots (FiEngine *engine, const FiMatcher *matcher, gchar **folders)
{
  FiCalibration envelope = { 0 };

  for (gchar **folder = folders; *folder; folder++) {
    g_autoptr (GPtrArray) scenes = load_scenes (engine, *folder);

    cover_folder (matcher, scenes, &envelope);
  }
  print_head ("knots", folders);
  printf ("static const FiCalibration union_calibration = { {");
  for (gint i = 0; i < FI_CALIBRATION_KNOTS; i++)
    printf ("%s %.3ff", i > 0 ? "," : "", envelope.knots[i]);
  printf (" } };\n");
  return fi_calibration_is_valid (&envelope);
}

static gboolean
print_mean (FiEngine *engine, const FiMatcher *matcher, gchar **folders)
{
  g_autoptr (GPtrArray) scenes = load_scenes (engine, folders[0]);
  g_autoptr (GPtrArray) faces = describe (matcher, scenes, FI_OCCLUSION_NONE, 0);

  print_head ("mean", folders);
  printf ("/* The mean of each part over %u people, scaled to fill a byte. */\n"
          "static const guint8 union_mean[FI_GABOR_VALUES] = {",
      scenes->len);
  for (gint n = 0; n < FI_UNION_PARTS; n++) {
    gfloat sums[FI_UNION_PART_VALUES] = { 0 }, largest = G_MINFLOAT;

    for (guint f = 0; f < faces->len; f++) {
      const FiUnionFace *face = faces->pdata[f];

      for (gint i = 0; face && i < FI_UNION_PART_VALUES; i++) {
        sums[i] += face->values[n][i] * face->to_unit[n];
        largest = MAX (largest, sums[i]);
      }
    }
    for (gint i = 0; i < FI_UNION_PART_VALUES; i++)
      printf ("%s %.0f", n + i > 0 ? "," : "", sums[i] / largest * 255);
  }
  printf (" };\n");
  return scenes->len > 0;
}

int
main (int argc, char **argv)
{
  gboolean mean = argc == 3 && g_str_equal (argv[1], "mean");

  if (!mean && !(argc >= 3 && g_str_equal (argv[1], "knots"))) {
    g_printerr ("Usage: fit-union mean FOLDER | fit-union knots FOLDER...\n");
    return 2;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, &error);
  g_autoptr (FiMatcher) matcher = fi_union_new (FI_UNION_BASE);
  if (engine && (mean ? print_mean : print_knots) (engine, matcher, argv + 2))
    return 0;
  g_printerr ("%s\n", error ? error->message : "too few faces were found");
  return 1;
}
