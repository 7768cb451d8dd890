#include "match/parts/parts.h"

#include <math.h>

#include "match/parts/scan.h"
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
  g_autoptr (FiMatcher) matcher = fi_matcher_open (matchers[__i__], NULL, NULL);
  g_autofree guint8 *data = enrol_all (matcher, "none");
  FiTemplates templates = each_a_person (data, N_PEOPLE);
  guint n_named = 0;

  for (guint i = 0; i < N_PEOPLE; i++) {
    g_autoptr (FiPortrait) face = wearing (i, occlusions[i % 4], i);
    g_autofree gpointer probe = fi_matcher_make_probe (matcher, engine, face, NULL);
    FiMatch match;

    fi_match_probe (matcher, face, probe, &templates, 0, &match);
    fail_unless_equals_int (match.ranked[0].person, i);
    n_named += fi_match_status (&match, &(FiQuality){ 0 }, RATE) == FI_STATUS_KNOWN;
  }
  fail_unless (n_named >= N_PEOPLE - 2, "%u were named", n_named);
}
GST_END_TEST;

/* Each against a gallery of each other one, all in the very same occluder. */
GST_START_TEST (test_a_shared_occluder_or_camera_is_no_evidence)
{
  const gchar *occlusion = (const gchar *[]){ "none", "sunglasses", "mask", "scarf", "hand", "hat",
    "glasses" }[__i__ / 2];
  g_autoptr (FiMatcher) matcher = fi_matcher_open (matchers[__i__ % 2], NULL, NULL);
  g_autofree guint8 *data = enrol_all (matcher, occlusion);
  guint n_named = 0, n_trials = N_PEOPLE * (N_PEOPLE - 1);

  for (guint i = 0; i < N_PEOPLE; i++) {
    g_autoptr (FiPortrait) face = wearing (i, occlusion, 7);
    g_autofree gpointer probe = fi_matcher_make_probe (matcher, engine, face, NULL);

    for (guint j = 0; j < N_PEOPLE; j++) {
      FiTemplates one = each_a_person (data + j * matcher->template_bytes, 1);
      FiMatch match;

      fi_match_carefully (matcher, engine, face, probe, &one, 0, &match);
      n_named += j != i && fi_match_status (&match, &(FiQuality){ 0 }, RATE) == FI_STATUS_KNOWN;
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
  g_autoptr (FiMatcher) matcher = fi_matcher_open ("parts", NULL, NULL);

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
  g_autoptr (FiMatcher) matcher = fi_matcher_open ("parts", NULL, NULL);

  for (guint i = 0; i < N_PEOPLE; i++) {
    FiImage image = fi_picture_as_image (people[i]->picture);
    FiPortrait cut = *people[i];
    gfloat nose = fi_portrait_landmark (&cut, FI_LANDMARK_NOSE_TIP).y;
    g_autoptr (FiPicture) upper =
        fi_view_extract (&image, (FiRect){ 0, 0, image.width, nose }, 1, NULL);
    FiPartsTemplate face;

    cut.picture = upper;
    fi_matcher_make_template (matcher, engine, &cut, &face, NULL);
    fail_unless_equals_int (face.visible[FI_PARTS - FI_PARTS_PER_SIDE / 2], 0);
    fail_unless (face.cover & FI_COVER_MOUTH);
  }
}
GST_END_TEST;

GST_START_TEST (test_only_a_close_call_gets_the_mirror_image)
{
  g_autoptr (FiMatcher) matcher = fi_matcher_open ("fused", NULL, NULL);
  g_autofree guint8 *data = enrol_all (matcher, "none");
  const FiFusedTemplate *all = (const FiFusedTemplate *) data;
  guint n_close = 0;

  for (guint i = 0; i < N_PEOPLE; i++) {
    g_autoptr (FiPortrait) face = wearing (i, "none", 7);
    g_autofree gpointer probe = fi_matcher_make_probe (matcher, engine, face, NULL);

    for (guint j = 0; j < N_PEOPLE; j++) {
      FiTemplates one = each_a_person ((const guint8 *) &all[j], 1);
      FiMatch quick, still, mirrored;

      fi_match_probe (matcher, face, probe, &one, 0, &quick);
      fi_match_carefully (matcher, engine, face, probe, &one, 0, &still);
      fi_match_probe (matcher, face, &all[i], &one, 0, &mirrored);

      gboolean close = quick.ranked[0].score >= 1.3 && quick.ranked[0].score <= 3.8;
      fail_unless (still.ranked[0].score == (close ? mirrored : quick).ranked[0].score);
      n_close += close;
    }
  }
  fail_unless (n_close > 0);
}
GST_END_TEST;

static gdouble
plain_hinges (const gint8 *a, const gint8 *b, const FiChannel *channel, gdouble slope, guint part)
{
  const FiChannelShape *shape = channel->shape;
  gdouble cosine = 0;

  for (guint i = 0; i < shape->n_kept; i++)
    cosine += a[i * shape->n_parts + part] / 127.0 * b[i * shape->n_parts + part] / 127.0;

  gdouble x = slope * (cosine * channel->gains[part] - 1);
  return (x + sqrt (x * x + 1.92)) / 2;
}

GST_START_TEST (test_kernels_equal_plain_loops)
{
  g_autoptr (FiMatcher) matcher = fi_matcher_open ("fused", NULL, NULL);
  g_autofree guint8 *data = enrol_all (matcher, "mask");
  const FiFusedTemplate *all = (const FiFusedTemplate *) data;

  for (guint i = 0; i < 2 * N_PEOPLE; i++) {
    const FiFusedTemplate *a = &all[i / 2], *b = &all[(i + 1) / 2 % N_PEOPLE];
    FiComparison comparison = fi_parts_begin_comparison (matcher, a);
    const FiChannel *channels = comparison.model->channels;
    gdouble texture = 0, count = 0, fringe = 0, map = 0, whole = 0;
    gfloat fast[FI_N_CHANNELS];

    for (guint part = 0; part < FI_PARTS; part++) {
      gdouble worn = a->parts.fringed[part] / 255.0 * b->parts.fringed[part] / 255.0;
      gdouble weight = a->parts.visible[part] / 255.0 * b->parts.visible[part] / 255.0 * (1 - worn);

      texture += weight *
          (plain_hinges (
               a->parts.textures[0], b->parts.textures[0], &channels[FI_CHANNEL_GABOR], 1, part) -
              0.4537);
      count += weight;
      fringe += 1.5 * worn / FI_PARTS;
    }
    for (guint cell = 0; cell < FI_MAP_CELLS; cell++)
      map += plain_hinges (a->map[0], b->map[0], &channels[FI_CHANNEL_MAP], 0.6, cell) - 0.5034;
    for (guint j = 0; j < FI_EMBEDDING_VALUES; j++)
      whole += a->whole.values[j] / 127.0 * b->whole.values[j] / 127.0;

    fi_compare_channels (&comparison, &b->parts, fast);
    fail_unless (fabs (fast[FI_CHANNEL_GABOR] - texture / sqrt (count + 4)) < 1e-3);
    fail_unless (fabs (fast[FI_CHANNEL_MAP] - map / 2.5 + fringe) < 1e-3);
    fail_unless (
        fabs (fast[FI_CHANNEL_WHOLE] - whole * channels[FI_CHANNEL_WHOLE].gains[0] + fringe +
            2.3 * (a->whole.oddness + b->whole.oddness) / FI_ODDNESS_UNIT) < 1e-3);
  }
}
GST_END_TEST;

GST_START_TEST (test_any_bytes_scan_and_the_shortlist_keeps_the_match)
{
  const guint n = 600;
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiMatcher) matcher = fi_matcher_open ("fused", NULL, NULL);
  g_autofree FiFusedTemplate *all = g_new (FiFusedTemplate, n);
  g_autofree gfloat *full = g_new (gfloat, n), *listed = g_new (gfloat, n);
  g_autoptr (FiPortrait) face = wearing (3, "mask", 1);
  g_autofree gpointer probe = fi_matcher_make_probe (matcher, engine, face, NULL);
  FiComparison comparison = fi_parts_begin_comparison (matcher, probe);
  FiTemplates templates = each_a_person ((const guint8 *) all, n);
  guint n_finite = 0, n_listed = 0;

  for (gsize i = 0; i < n * sizeof *all; i++)
    ((guint8 *) all)[i] = g_rand_int (rand);
  fi_parts_scan (&comparison, &templates, FALSE, full);
  for (guint i = 0; i < n; i++)
    n_finite += isfinite (full[i]) != 0;
  fail_unless_equals_int (n_finite, n);

  /* Noise about as long as a real template stands in for strangers. */
  for (gsize i = 0; i < n * sizeof *all; i++)
    ((gint8 *) all)[i] = g_rand_int_range (rand, -15, 16);
  for (guint i = 0; i < n; i++)
    all[i].parts.cover = 0;
  fi_matcher_make_template (matcher, engine, people[3], &all[301], NULL);
  fi_parts_scan (&comparison, &templates, FALSE, full);
  fi_parts_scan (&comparison, &templates, TRUE, listed);
  for (guint i = 0; i < n; i++) {
    n_listed += isfinite (listed[i]) != 0;
    fail_unless (i == 301 || (full[i] < full[301] && listed[i] < listed[301]));
  }
  fail_unless (n_listed > n / FI_SHORTLIST_RATIO && n_listed < n / 8);
  fail_unless (fabsf (listed[301] - full[301]) < 0.1f, "%f and %f", full[301], listed[301]);
}
GST_END_TEST;

GST_START_TEST (test_the_model_file_reads_back_and_a_damaged_one_is_refused)
{
  g_autoptr (GBytes) file = fi_parts_model_builtin ();
  g_autoptr (FiPartsModel) model = fi_parts_model_read (file, NULL);
  g_autoptr (GBytes) again = fi_parts_model_write (model);
  g_autoptr (GBytes) cut = g_bytes_new_from_bytes (file, 0, g_bytes_get_size (file) - 1);
  GError *error = NULL;

  fail_unless (g_bytes_equal (file, again));
  fail_if (fi_matcher_open ("fused", cut, &error));
  fi_assert_error (&error, FI_ERROR_MODEL, "damaged");

  /* Templates made with another model must not be taken from a gallery's cache. */
  model->channels[FI_CHANNEL_GABOR].gains[0] += 1;
  g_autoptr (GBytes) changed = fi_parts_model_write (model);
  g_autoptr (FiMatcher) usual = fi_matcher_open ("fused", NULL, NULL);
  g_autoptr (FiMatcher) other = fi_matcher_open ("fused", changed, NULL);
  fail_if (g_str_equal (usual->recipe, other->recipe));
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
  tcase_add_test (tcase, test_only_a_close_call_gets_the_mirror_image);
  tcase_add_test (tcase, test_kernels_equal_plain_loops);
  tcase_add_test (tcase, test_any_bytes_scan_and_the_shortlist_keeps_the_match);
  tcase_add_test (tcase, test_the_model_file_reads_back_and_a_damaged_one_is_refused);
  return suite;
}

GST_CHECK_MAIN (parts);
