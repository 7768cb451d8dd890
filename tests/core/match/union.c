#include "match/papers/union.h"

#include <math.h>

#include "match/verdict.h"
#include "support/support.h"

#define N FI_UNION_PARTS
#define N_FACES 6

/* The definition: every subset, one by one. */
static void
enumerate_subsets (const gdouble *factors, gdouble *sums)
{
  memset (sums, 0, N * sizeof *sums);
  for (guint subset = 1; subset < 1u << N; subset++) {
    gdouble product = 1;

    for (guint n = 0; n < N; n++)
      product *= subset >> n & 1 ? factors[n] : 1;
    sums[__builtin_popcount (subset) - 1] += product;
  }
}

GST_START_TEST (test_recursion_equals_enumeration)
{
  g_autoptr (GRand) rand = fi_test_rand ();

  for (gint round = 0; round < 40; round++) {
    gdouble base = round == 0 ? FI_UNION_MAX_BASE : pow (10, g_rand_double_range (rand, 0, 5));
    gdouble factors[N], fast[N], plain[N];

    for (gint n = 0; n < N; n++)
      factors[n] = pow (base, round < 2 ? 1 : g_rand_double_range (rand, -1, 1));
    fi_union_sum_subsets (factors, fast);
    enumerate_subsets (factors, plain);
    for (gint q = 0; q < N; q++)
      fail_unless (
          fabs (fast[q] / plain[q] - 1) < 1e-10, "Q=%d: %g, not %g", q + 1, fast[q], plain[q]);
  }
}
GST_END_TEST;

GST_START_TEST (test_best_half_counts_ties_once)
{
  g_autoptr (GRand) rand = fi_test_rand ();

  for (gint round = 0; round < 200; round++) {
    gfloat values[N], sum = 0;
    guint counts[4] = { 0 };

    for (gint n = 0; n < N; n++) {
      gint value = g_rand_int_range (rand, 0, 4);

      values[n] = value;
      counts[value]++;
    }
    for (gint taken = 0, value = 3; taken < N / 2; taken++, counts[value]--) {
      while (counts[value] == 0)
        value--;
      sum += value;
    }
    fail_unless_equals_float (fi_union_best_half (values), sum / N * 2);
  }
}
GST_END_TEST;

/* Parts with a random share of zeros, so that their cosines spread widely. */
static void
make_face (GRand *rand, FiUnionFace *face)
{
  for (gint n = 0; n < N; n++) {
    gdouble density = g_rand_double_range (rand, 0.2, 1), squares = 0;

    for (gint i = 0; i < FI_UNION_PART_VALUES; i++) {
      face->values[n][i] = g_rand_double (rand) < density ? g_rand_int_range (rand, 128, 256) : 0;
      squares += pow (face->values[n][i], 2);
    }
    face->to_unit[n] = 1 / sqrt (squares);
  }
}

static gdouble
plain_cosine (const guint8 *x, const guint8 *y)
{
  gdouble xy = 0, xx = 0, yy = 0;

  for (gint i = 0; i < FI_UNION_PART_VALUES; i++) {
    xy += x[i] * y[i];
    xx += x[i] * x[i];
    yy += y[i] * y[i];
  }
  return xy / sqrt (xx * yy);
}

GST_START_TEST (test_ranks_follow_equations_7_to_11)
{
  static const guint32 people[N_FACES] = { 2, 0, 1, 0, 2, 2 };
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiMatcher) matcher = fi_test_matcher ("union");
  g_autofree FiUnionFace *faces = g_new0 (FiUnionFace, N_FACES + 1);
  const FiUnionFace *probe = &faces[N_FACES];
  gdouble g[N_FACES][N], totals[N] = { 0 }, wanted[3] = { 0 };
  gfloat evidence[N_FACES], ranks[3];

  for (gint y = 0; y <= N_FACES; y++)
    make_face (rand, &faces[y]);
  for (gint y = 0; y < N_FACES; y++) {
    gdouble factors[N];

    for (gint n = 0; n < N; n++)
      factors[n] = pow (10000, plain_cosine (probe->values[n], faces[y].values[n]));
    enumerate_subsets (factors, g[y]);
    for (gint q = 0; q < N; q++)
      totals[q] += g[y][q];
  }
  for (gint y = 0; y < N_FACES; y++) {
    gdouble best = 0;

    for (gint q = 0; q < N; q++)
      best = MAX (best, g[y][q] / totals[q]);
    wanted[people[y]] += best;
  }

  matcher->klass->scan (matcher, probe,
      &(FiTemplates){ N_FACES, (const guint8 *) faces, people, 3 }, evidence, ranks);
  for (gint person = 0; person < 3; person++)
    fail_unless (fabs (ranks[person] / wanted[person] - 1) < 1e-3);
}
GST_END_TEST;

GST_START_TEST (test_template_that_is_not_numbers_is_no_evidence)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiMatcher) matcher = fi_test_matcher ("union");
  FiUnionFace probe = { 0 }, damaged;
  gfloat evidence, rank;

  make_face (rand, &probe);
  memset (&damaged, __i__ ? 0xff : 0, sizeof damaged);
  matcher->klass->scan (matcher, &probe,
      &(FiTemplates){ 1, (const guint8 *) &damaged, &(guint32){ 0 }, 1 }, &evidence, &rank);
  fail_unless (isfinite (rank));
  fail_unless_equals_float (fi_calibration_pair_score (&matcher->calibration, evidence), 0);
}
GST_END_TEST;

GST_START_TEST (test_only_the_same_face_is_named_in_a_gallery_of_one)
{
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, NULL);
  g_autoptr (FiMatcher) matcher = fi_test_matcher ("union");
  g_autoptr (FiPhoto) photo = fi_test_photo (FI_TEST_SOLVAY);
  const FiImage *image = fi_photo_get_image (photo);
  g_autoptr (GArray) found =
      fi_detect_faces (engine, image, &(FiSearch){ .min_face_size = 48 }, NULL);
  g_autofree FiUnionFace *faces = g_new0 (FiUnionFace, found->len);

  fail_unless (found->len >= 20);
  for (guint i = 0; i < found->len; i++) {
    g_autoptr (FiPortrait) portrait =
        fi_portrait_new (engine, image, &g_array_index (found, FiDetection, i), NULL);

    fail_unless (fi_matcher_make_template (matcher, engine, portrait, &faces[i], NULL));
    for (guint j = 0; j <= i; j++) {
      FiTemplates one = { 1, (const guint8 *) &faces[j], &(guint32){ 0 }, 1 };
      FiMatch match;

      fi_match_probe (matcher, portrait, &faces[i], &one, 1, &match);
      fail_unless ((match.ranked[0].score >= 3) == (i == j), "%u against %u scores %g", i, j,
          match.ranked[0].score);
    }
  }
}
GST_END_TEST;

static Suite *
union_suite (void)
{
  Suite *suite = suite_create ("union");
  TCase *tcase = tcase_create ("union");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_recursion_equals_enumeration);
  tcase_add_test (tcase, test_best_half_counts_ties_once);
  tcase_add_test (tcase, test_ranks_follow_equations_7_to_11);
  tcase_add_loop_test (tcase, test_template_that_is_not_numbers_is_no_evidence, 0, 2);
  tcase_add_test (tcase, test_only_the_same_face_is_named_in_a_gallery_of_one);
  return suite;
}

GST_CHECK_MAIN (union);
