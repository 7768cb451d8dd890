#include "match/fused/fused.h"

#include <math.h>

#include "match/fused/scan.h"
#include "match/verdict.h"
#include "study/condition.h"
#include "support/support.h"

#define N_PEOPLE 29
#define RATE 0.01

static const gchar *const matchers[] = { "fused", "parts" };

/* The people of the Solvay photo: one camera, one light, and many a moustache. */
static FiEngine *engine;
static FiPortrait *people[N_PEOPLE];

static void
set_up (void)
{
  g_autoptr (FiPhoto) photo = fi_photo_load (FI_TEST_SOLVAY, 0, NULL);
  const FiImage *image = fi_photo_get_image (photo);

  engine = fi_engine_new (NULL, 1, NULL);
  g_autoptr (GArray) faces =
      fi_detect_faces (engine, image, &(FiSearch){ .min_face_size = 40 }, NULL);
  g_assert_cmpuint (faces->len, ==, N_PEOPLE);
  for (guint i = 0; i < N_PEOPLE; i++)
    people[i] = fi_portrait_new (engine, image, &g_array_index (faces, FiDetection, i), NULL);
}

static void
tear_down (void)
{
  for (guint i = 0; i < N_PEOPLE; i++)
    fi_portrait_free (people[i]);
  fi_engine_free (engine);
}

/* The landmarks are fitted afresh, as they would be. */
static FiPortrait *
wearing (guint person, const gchar *occlusion, guint32 seed)
{
  FiPortrait bare = *people[person];
  g_autoptr (FiPicture) picture = fi_picture_copy (bare.picture);
  FiImage image = fi_picture_as_image (picture);
  FiOccluder occluder;

  fail_unless (fi_occluder_parse (occlusion, &occluder, NULL));
  occluder.seed = seed;
  bare.to_view = (FiAffine){ .xx = 1, .yy = 1 };
  fi_occluder_draw (&occluder, &bare, NULL, picture);

  FiDetection place = fi_portrait_locate (&bare);
  return fi_portrait_new (engine, &image, &place, NULL);
}

static guint8 *
enrol_all (const FiMatcher *matcher, const gchar *occlusion)
{
  guint8 *data = g_malloc (N_PEOPLE * matcher->template_bytes);

  for (guint i = 0; i < N_PEOPLE; i++) {
    g_autoptr (FiPortrait) face = wearing (i, occlusion, 7);

    fail_unless (
        fi_matcher_make_template (matcher, engine, face, data + i * matcher->template_bytes, NULL));
  }
  return data;
}

static FiTemplates
each_a_person (const guint8 *data, guint n)
{
  static guint32 numbers[1024];

  for (guint i = 0; i < n; i++)
    numbers[i] = i;
  return (FiTemplates){ n, data, numbers, n };
}

GST_START_TEST (test_covered_faces_are_named)
{
  static const gchar *const occlusions[] = { "sunglasses", "scarf", "mask", "hand" };
  g_autoptr (FiMatcher) matcher = fi_test_matcher (matchers[__i__]);
  g_autofree guint8 *data = enrol_all (matcher, "none");
  FiTemplates templates = each_a_person (data, N_PEOPLE);
  guint n_named = 0;

  for (guint i = 0; i < N_PEOPLE; i++) {
    g_autoptr (FiPortrait) face = wearing (i, occlusions[i % 4], i);
    g_autofree gpointer probe = fi_matcher_make_probe (matcher, engine, face, NULL);
    FiMatch match;

    fi_match_probe (matcher, face, probe, &templates, 0, &match);
    fail_unless_equals_int (match.ranked[0].person, i);
    n_named += fi_match_status (&match, FI_TEST_GOOD_QUALITY, RATE, 1) == FI_STATUS_KNOWN;
  }
  fail_unless (n_named >= N_PEOPLE - 2, "%u were named", n_named);
}
GST_END_TEST;

/* Each against a gallery of each other one, all in the very same occluder. */
GST_START_TEST (test_a_shared_occluder_or_camera_is_no_evidence)
{
  const gchar *occlusion = (const gchar *[]){ "none", "sunglasses", "mask", "scarf", "hand", "hat",
    "glasses" }[__i__ / 2];
  g_autoptr (FiMatcher) matcher = fi_test_matcher (matchers[__i__ % 2]);
  g_autofree guint8 *data = enrol_all (matcher, occlusion);
  guint n_named = 0, n_trials = N_PEOPLE * (N_PEOPLE - 1);

  for (guint i = 0; i < N_PEOPLE; i++) {
    g_autoptr (FiPortrait) face = wearing (i, occlusion, 7);
    g_autofree gpointer probe = fi_matcher_make_probe (matcher, engine, face, NULL);

    for (guint j = 0; j < N_PEOPLE; j++) {
      FiTemplates one = each_a_person (data + j * matcher->template_bytes, 1);
      FiMatch match;

      fi_match_probe (matcher, face, probe, &one, 0, &match);
      n_named +=
          j != i && fi_match_status (&match, FI_TEST_GOOD_QUALITY, RATE, 1) == FI_STATUS_KNOWN;
    }
  }

  /* The upper end of a 95% interval, counting each pair of people once. */
  gdouble bound = RATE + 2 * sqrt (RATE / (n_trials / 2.0));
  g_print (
      "%s, %s: %u of %u strangers named\n", matcher->klass->name, occlusion, n_named, n_trials);
  fail_unless (n_named <= bound * n_trials);
}
GST_END_TEST;

GST_START_TEST (test_covered_parts_are_set_aside)
{
  enum {
    BROW = 3 * 12 + 6,
    EYE = 5 * 12 + 3,
    MOUTH = 10 * 12 + 6
  };
  static const struct {
    const gchar *occlusion;
    gboolean eye, mouth;
  } cases[] = { { "none", TRUE, TRUE }, { "sunglasses", FALSE, TRUE }, { "mask", TRUE, FALSE },
    { "combined", FALSE, FALSE }, { "glasses", TRUE, TRUE } };
  g_autoptr (FiMatcher) matcher = fi_test_matcher ("parts");

  for (gsize c = 0; c < G_N_ELEMENTS (cases); c++) {
    guint n_right = 0;

    for (guint i = 0; i < N_PEOPLE; i++) {
      g_autoptr (FiPortrait) face = wearing (i, cases[c].occlusion, i);
      g_autofree gpointer probe = fi_matcher_make_probe (matcher, engine, face, NULL);
      FiExplanation why;

      matcher->klass->explain (matcher, face, probe, probe, &why);
      n_right += why.counted[BROW] >= 0.5f && (why.counted[EYE] >= 0.5f) == cases[c].eye &&
          (why.counted[MOUTH] >= 0.5f) == cases[c].mouth;
    }
    g_print ("%s: %u of %u judged rightly\n", cases[c].occlusion, n_right, N_PEOPLE);
    fail_unless (n_right >= N_PEOPLE * 2 / 3);
  }
}
GST_END_TEST;

GST_START_TEST (test_parts_outside_the_picture_are_set_aside)
{
  g_autoptr (FiMatcher) matcher = fi_test_matcher ("parts");

  for (guint i = 0; i < N_PEOPLE; i++) {
    FiImage image = fi_picture_as_image (people[i]->picture);
    FiPortrait cut = *people[i];
    gfloat nose = fi_portrait_landmark (&cut, FI_LANDMARK_NOSE_TIP).y;
    g_autoptr (FiPicture) upper =
        fi_view_extract (&image, (FiRect){ 0, 0, image.width, nose }, 1, NULL);

    cut.picture = upper;

    g_autofree FiFusedTemplate *face = fi_matcher_make_probe (matcher, engine, &cut, NULL);
    fail_unless_equals_int (face->visible[FI_PARTS - FI_PARTS_PER_SIDE / 2], 0);
    fail_unless (face->cues[FI_CUE_MOUTH_VISIBLE] < 0.3f);
  }
}
GST_END_TEST;

static const FiPartsModel *
get_model (void)
{
  return fi_parts_model_get (fi_engine_get_models (engine), NULL);
}

static gdouble
compare_textures_plainly (const FiFusedTemplate *a, const FiFusedTemplate *b)
{
  gdouble sum = 0, count = 0;

  for (guint part = 0; part < FI_PARTS; part++) {
    gdouble worn = a->fringed[part] / 255.0 * b->fringed[part] / 255.0;
    gdouble weight = a->visible[part] / 255.0 * b->visible[part] / 255.0 * (1 - worn), cosine = 0;

    for (guint i = 0; i < FI_PART_KEPT; i++)
      cosine += a->textures[i][part] / 127.0 * b->textures[i][part] / 127.0;

    gdouble x = cosine * get_model ()->textures.gains[part] - 1;
    sum += weight * ((x + sqrt (x * x + 1.92)) / 2 - 0.4537);
    count += weight;
  }
  return sum / (0.33 * sqrt (count + 4));
}

GST_START_TEST (test_kernels_equal_plain_loops)
{
  g_autoptr (FiMatcher) matcher = fi_test_matcher ("fused");
  g_autofree guint8 *data = enrol_all (matcher, "mask");
  gsize n_values = matcher->template_bytes - sizeof (FiFusedTemplate);

  for (guint i = 0; i < 2 * N_PEOPLE; i++) {
    const FiFusedTemplate *a = (gpointer) (data + i / 2 * matcher->template_bytes);
    const FiFusedTemplate *b = (gpointer) (data + (i + 1) / 2 % N_PEOPLE * matcher->template_bytes);
    FiComparison comparison = fi_comparison_begin (get_model (), n_values, a);
    gdouble cosine = 0;
    FiPair fast;

    for (gsize j = 0; j < n_values; j++)
      cosine += a->embedding[j] * a->embedding_scale * b->embedding[j] * b->embedding_scale;
    fi_compare (&comparison, b, &fast);
    fail_unless (fabs (fast.textures - compare_textures_plainly (a, b)) < 1e-3);
    fail_unless (fabs (fast.embeddings - atanh (MIN (cosine, 0.98)) * sqrt (128)) < 1e-3);
    fail_unless (a != b || fabs (cosine - 1) < 0.01);
  }
}
GST_END_TEST;

GST_START_TEST (test_any_bytes_scan_and_the_shortlist_keeps_the_match)
{
  const guint n = 1000, own = 301;
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiMatcher) matcher = fi_test_matcher (matchers[__i__]);
  gsize size = matcher->template_bytes;
  g_autofree guint8 *data = g_malloc (n * size), *real = enrol_all (matcher, "none");
  g_autofree gfloat *full = g_new (gfloat, n), *listed = g_new (gfloat, n);
  g_autoptr (FiPortrait) face = wearing (0, "mask", 1);
  g_autofree gpointer probe = fi_matcher_make_probe (matcher, engine, face, NULL);
  FiTemplates templates = each_a_person (data, n);
  FiMatch match;
  guint n_listed = 0;

  for (gsize i = 0; i < n * size; i++)
    data[i] = g_rand_int (rand);
  fi_match_probe (matcher, face, probe, &templates, 5, &match);
  for (guint i = 0; i < match.n_ranked; i++)
    fail_unless (isfinite (match.ranked[i].score));

  /* Real strangers, each with the signs of their values drawn anew. */
  for (guint i = 0; i < n; i++) {
    FiFusedTemplate *one =
        memcpy (data + i * size, real + (i == own ? 0 : 1 + i % (N_PEOPLE - 1)) * size, size);

    for (gsize j = 0; i != own && j < FI_TEXTURE_VALUES; j++)
      ((gint8 *) one->textures)[j] *= g_rand_boolean (rand) ? 1 : -1;
    for (gsize j = 0; i != own && j < size - sizeof *one; j++)
      one->embedding[j] *= g_rand_boolean (rand) ? 1 : -1;
  }
  fi_fused_scan_in_full (matcher, probe, &templates, full);
  matcher->klass->scan (matcher, probe, &templates, listed, NULL);
  for (guint i = 0; i < n; i++) {
    n_listed += isfinite (listed[i]) != 0;
    fail_unless (i == own || (full[i] < full[own] && listed[i] < listed[own]));
  }
  fail_unless (n_listed > FI_SHORTLIST_LEAST && n_listed < n * 2 / 3);
  fail_unless (fabsf (listed[own] / full[own] - 1) < 0.05f, "%f and %f", full[own], listed[own]);
}
GST_END_TEST;

/* Each view shows a part of the face that the others hide. */
GST_START_TEST (test_a_pool_of_poor_views_beats_the_best_of_them)
{
  static const gchar *const occlusions[] = { "sunglasses", "mask", "hand" };
  g_autoptr (FiMatcher) matcher = fi_test_matcher (matchers[__i__]);
  g_autofree guint8 *data = enrol_all (matcher, "none");
  g_autofree gpointer pooled = g_malloc (matcher->probe_bytes);
  guint n_better = 0;

  for (guint i = 0; i < N_PEOPLE; i++) {
    g_autoptr (GPtrArray) probes = g_ptr_array_new_with_free_func (g_free);
    gconstpointer template = data + i * matcher->template_bytes;
    gdouble best = 0;

    for (guint j = 0; j < G_N_ELEMENTS (occlusions); j++) {
      g_autoptr (FiPortrait) face = wearing (i, occlusions[j], i);

      g_ptr_array_add (probes, fi_matcher_make_probe (matcher, engine, face, NULL));
      best = MAX (best, fi_match_pair (matcher, probes->pdata[j], template));
    }
    matcher->klass->pool (
        matcher, (gconstpointer *) probes->pdata, (gfloat[]){ 1, 1, 1 }, probes->len, pooled);
    n_better += fi_match_pair (matcher, pooled, template) > best;
  }
  fail_unless (n_better > N_PEOPLE / 2, "it does for %u", n_better);
}
GST_END_TEST;

static Suite *
parts_suite (void)
{
  Suite *suite = suite_create ("parts");
  TCase *tcase = tcase_create ("matching");

  suite_add_tcase (suite, tcase);
  tcase_add_unchecked_fixture (tcase, set_up, tear_down);
  tcase_add_loop_test (tcase, test_covered_faces_are_named, 0, 2);
  tcase_add_loop_test (tcase, test_a_shared_occluder_or_camera_is_no_evidence, 0, 14);
  tcase_add_test (tcase, test_covered_parts_are_set_aside);
  tcase_add_test (tcase, test_parts_outside_the_picture_are_set_aside);
  tcase_add_test (tcase, test_kernels_equal_plain_loops);
  tcase_add_loop_test (tcase, test_any_bytes_scan_and_the_shortlist_keeps_the_match, 0, 2);
  tcase_add_loop_test (tcase, test_a_pool_of_poor_views_beats_the_best_of_them, 0, 2);
  return suite;
}

GST_CHECK_MAIN (parts);
