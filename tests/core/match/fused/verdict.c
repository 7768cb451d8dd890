/* Calibration and verdicts, with a matcher whose templates are simply their evidence. */
#include "match/verdict.h"

#include <math.h>

#include "support/support.h"

/* Evidence is about a standard normal between strangers. */
static gfloat
draw_stranger (GRand *rand)
{
  return sqrt (-2 * log (1 - g_rand_double (rand))) * cos (2 * G_PI * g_rand_double (rand));
}

static gdouble
score (const FiCalibration *calibration, gdouble evidence, guint n_templates)
{
  return fi_calibration_gallery_score (
      fi_calibration_pair_score (calibration, evidence), n_templates);
}

static FiCalibration
calibrate (GRand *rand, gsize n_pairs, guint n_people)
{
  g_autofree gfloat *evidence = g_new (gfloat, n_pairs);

  for (gsize i = 0; i < n_pairs; i++)
    evidence[i] = draw_stranger (rand);
  return fi_calibration_fit (evidence, n_pairs, n_people);
}

GST_START_TEST (test_strangers_pass_at_the_rate_in_any_gallery)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  FiCalibration calibration = calibrate (rand, 400000, 1000);

  fail_unless (fi_calibration_is_valid (&calibration));
  for (guint n = 1; n <= 100; n *= 10) {
    guint n_passed = 0, n_strangers = 20000;

    for (guint stranger = 0; stranger < n_strangers; stranger++) {
      gfloat best = -INFINITY;

      for (guint i = 0; i < n; i++)
        best = fmaxf (best, draw_stranger (rand));
      n_passed += score (&calibration, best, n) >= 2;
    }
    /* In a small gallery, the rate is spent on relatives. */
    fail_unless ((n < 10 || n_passed > 0.005 * n_strangers) && n_passed < 0.012 * n_strangers,
        "%u passed a gallery of %u", n_passed, n);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_small_gallery_does_not_lower_the_bar_for_relatives)
{
  for (guint n = 1; n <= 100; n++) {
    fail_unless (fi_calibration_gallery_score (4.8, n) <= 3);
    fail_unless (fi_calibration_gallery_score (5.1, n) >= 3);
  }
}
GST_END_TEST;

GST_START_TEST (test_scores_rise_without_a_cap_and_few_people_lower_them)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  FiCalibration many = calibrate (rand, 50000, 1000), few = calibrate (rand, 50000, 8);
  FiCalibration flat = fi_calibration_fit ((gfloat[]){ 1, 1 }, 2, 2);

  for (gint evidence = 0; evidence < 2000; evidence++)
    fail_unless (score (&many, evidence + 1, 3) > score (&many, evidence, 3));
  fail_unless (score (&few, 2, 1) < score (&many, 2, 1));
  fail_unless (score (&many, NAN, 1) == 0);
  fail_unless (score (&many, -INFINITY, 1) == 0);
  fail_unless (fi_calibration_is_valid (&flat));
}
GST_END_TEST;

static void
scan (const FiMatcher *self, gconstpointer probe, const FiTemplates *templates, gfloat *evidence,
    gfloat *ranks)
{
  memcpy (evidence, templates->data, templates->n_templates * sizeof *evidence);
}

/* The probe is how many of a hundred parts show. */
static void
explain (const FiMatcher *self, const FiPortrait *portrait, gconstpointer probe,
    gconstpointer template, FiExplanation *explanation)
{
  explanation->per_side = 10;
  for (gint i = 0; i < 100; i++)
    explanation->counted[i] = i < *(const gint *) probe;
}

/* The evidence is its own pair score. */
static FiMatch
match_with (const gfloat *evidence, const guint32 *people, guint n, gint percent_visible, guint top)
{
  static const FiMatcherClass klass = { .scan = scan, .explain = explain };
  FiMatcher matcher = { .klass = &klass, .template_bytes = sizeof (gfloat) };
  FiMatch match;

  for (gint i = 0; i < FI_CALIBRATION_QUANTILES; i++)
    matcher.calibration.quantiles[i] = i * FI_CALIBRATION_STEP;
  fi_match_probe (&matcher, NULL, &percent_visible,
      &(FiTemplates){ n, (const guint8 *) evidence, people, 50 }, top, &match);
  return match;
}

GST_START_TEST (test_people_are_ranked_by_their_best_photo)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  gfloat evidence[200], best[50] = { 0 };
  guint32 people[200];

  for (gint i = 0; i < 200; i++) {
    people[i] = g_rand_int_range (rand, 0, 50);
    evidence[i] = g_rand_double_range (rand, 1, 9);
    best[people[i]] = MAX (best[people[i]], evidence[i]);
  }

  FiMatch match = match_with (evidence, people, 200, 100, 10);
  fail_unless_equals_int (match.n_ranked, 10);
  for (guint place = 0; place < 10; place++) {
    const FiRanked *one = &match.ranked[place];
    guint n_better = 0;

    for (gint person = 0; person < 50; person++)
      n_better += best[person] > best[one->person];
    fail_unless_equals_int (n_better, place);
    fail_unless (evidence[one->template] == best[one->person]);
  }
}
GST_END_TEST;

GST_START_TEST (test_status_follows_score_occlusion_ties_and_quality)
{
  const FiQuality good = { .usual = 9, .least = 4 }, fair = { .usual = 4, .least = 1 },
                  poor = { .usual = 1 };
  const struct {
    gfloat evidence[2];
    guint32 people[2];
    gint percent_visible;
    FiQuality quality;
    gdouble n_tries;
    FiStatus status;
  } cases[] = {
    { { 6, 1 }, { 0, 1 }, 100, good, 1, FI_STATUS_KNOWN },
    { { 6, 1 }, { 0, 1 }, 100, good, 1000, FI_STATUS_UNCERTAIN },
    { { 1.8f, 1 }, { 0, 1 }, 100, good, 1, FI_STATUS_UNKNOWN },
    { { 3.2f, 1 }, { 0, 1 }, 100, good, 1, FI_STATUS_UNCERTAIN }, /* Few strangers come so near. */
    { { 4.8f, 1 }, { 0, 1 }, 100, good, 1, FI_STATUS_UNCERTAIN }, /* It may be a bad day. */
    { { 6, 5.9f }, { 0, 1 }, 100, good, 1, FI_STATUS_UNCERTAIN },
    { { 6, 5.9f }, { 0, 0 }, 100, good, 1, FI_STATUS_KNOWN },
    { { 6, 1 }, { 0, 1 }, 100, poor, 1, FI_STATUS_UNCERTAIN },
    { { 6, 1 }, { 0, 1 }, 30, fair, 1, FI_STATUS_KNOWN },
    { { 0.1f, 0.1f }, { 0, 1 }, 30, fair, 1, FI_STATUS_UNCERTAIN },
    { { 6, 1 }, { 0, 1 }, 5, fair, 1, FI_STATUS_UNCERTAIN },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    FiMatch match = match_with (cases[i].evidence, cases[i].people, 2, cases[i].percent_visible, 0);

    fail_unless (
        fi_match_status (&match, &cases[i].quality, 0.001, cases[i].n_tries) == cases[i].status,
        "case %zu", i);
  }
}
GST_END_TEST;

static Suite *
verdict_suite (void)
{
  Suite *suite = suite_create ("verdict");
  TCase *tcase = tcase_create ("verdict");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_strangers_pass_at_the_rate_in_any_gallery);
  tcase_add_test (tcase, test_scores_rise_without_a_cap_and_few_people_lower_them);
  tcase_add_test (tcase, test_people_are_ranked_by_their_best_photo);
  tcase_add_test (tcase, test_status_follows_score_occlusion_ties_and_quality);
  tcase_add_test (tcase, test_a_small_gallery_does_not_lower_the_bar_for_relatives);
  return suite;
}

GST_CHECK_MAIN (verdict);
