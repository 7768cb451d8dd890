#include <math.h>

#include "match/verdict.h"
#include "study/baselines.h"
#include "study/tally.h"
#include "support/support.h"

#define GRID 24

typedef struct {
  FiEngine *engine;
  FiScene *scene;
} Hopper;

static Hopper
hopper_new (void)
{
  FiEngine *engine = fi_engine_new (NULL, 1, NULL);
  FiSceneParams params = { .engine = engine, .min_face_size = FI_DEFAULT_MIN_FACE_SIZE };

  return (Hopper){ engine, fi_scene_load (&params, FI_TEST_HOPPER, NULL) };
}

static void
hopper_clear (Hopper *self)
{
  fi_scene_free (self->scene);
  fi_engine_free (self->engine);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Hopper, hopper_clear)

static gboolean
covers (const FiOccluder *occluder, const FiPortrait *face, FiLandmark landmark)
{
  FiPoint point = fi_portrait_landmark (face, landmark);
  gfloat scale = 1 / 12.0f, covered; /* One cell, about as wide as an eye. */

  fi_occluder_cover (occluder, face,
      &(FiAffine){ scale, 0, 0.5f - scale * point.x, 0, scale, 0.5f - scale * point.y }, 1,
      &covered);
  return covered > 0.6f;
}

static gfloat
share_of_crop (const FiOccluder *occluder, const FiPortrait *face)
{
  FiAffine to_picture = fi_crop_to_picture (face, &FI_DSF_FRAMING);
  FiAffine to_crop = fi_affine_invert (&to_picture);
  FiAffine to_grid = fi_affine_chain (
      &to_crop, &(FiAffine){ .xx = 1.0f / FI_DSF_WIDTH, .yy = 1.0f / FI_DSF_HEIGHT });
  gfloat covered[GRID * GRID], share = 0;

  fi_occluder_cover (occluder, face, &to_grid, GRID, covered);
  for (gint i = 0; i < GRID * GRID; i++)
    share += covered[i] / (GRID * GRID);
  return share;
}

GST_START_TEST (test_occluders_cover_what_they_are_named_for)
{
  g_auto (Hopper) hopper = hopper_new ();
  const FiPortrait *face = hopper.scene->subject;

  for (guint32 seed = 0; seed < 40; seed++) {
    for (FiOcclusion kind = FI_OCCLUSION_NONE; kind <= FI_OCCLUSION_GLASSES; kind++) {
      FiOccluder occluder = { kind, .seed = seed };
      gboolean glasses = kind == FI_OCCLUSION_SUNGLASSES || kind == FI_OCCLUSION_COMBINED;
      gint n_eyes = covers (&occluder, face, FI_LANDMARK_LEFT_EYE) +
          covers (&occluder, face, FI_LANDMARK_RIGHT_EYE);
      gboolean mouth = covers (&occluder, face, FI_LANDMARK_LEFT_MOUTH) &&
          covers (&occluder, face, FI_LANDMARK_RIGHT_MOUTH);

      if (kind == FI_OCCLUSION_HAND) {
        gfloat share = share_of_crop (&occluder, face);

        fail_unless (n_eyes < 2 && share > 0.2f && share < 0.6f, "hand %u hides %g", seed, share);
      } else {
        fail_unless_equals_int (n_eyes, 2 * glasses);
        fail_unless_equals_int (mouth, kind >= FI_OCCLUSION_SCARF && kind <= FI_OCCLUSION_MASK);
      }
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_patch_has_its_size_in_the_crop)
{
  g_auto (Hopper) hopper = hopper_new ();

  for (guint side = 5; side <= FI_DSF_WIDTH; side += 6) {
    gfloat area = FI_DSF_PIXELS *
        share_of_crop (&(FiOccluder){ FI_OCCLUSION_PATCH, side, side }, hopper.scene->subject);

    fail_unless (fabsf (area / (side * side) - 1) < 0.05f, "%g for %u", area, side);
  }
}
GST_END_TEST;

static gboolean
pictures_equal (const FiPicture *a, const FiPicture *b)
{
  return memcmp (a->pixels, b->pixels, (gsize) a->width * a->height * 4) == 0;
}

GST_START_TEST (test_seed_decides_the_picture)
{
  static const gchar *const names[][2] = { { "sunglasses", "none" }, { "scarf", "none" },
    { "hand", "grey" }, { "mask", "blurred-32" }, { "patch-17", "none" },
    { "none", "dark+noisy" } };
  g_auto (Hopper) hopper = hopper_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autoptr (FiCondition) condition = fi_condition_new (names[i][0], names[i][1], NULL);
    g_autoptr (FiPicture) first = fi_scene_render (hopper.scene, condition, 7);
    g_autoptr (FiPicture) again = fi_scene_render (hopper.scene, condition, 7);
    g_autoptr (FiPicture) other = fi_scene_render (hopper.scene, condition, 8);

    fail_unless (
        pictures_equal (first, again) && !pictures_equal (first, other), "%s", condition->label);
  }
}
GST_END_TEST;

GST_START_TEST (test_shrunk_face_is_found_again_where_it_was)
{
  g_auto (Hopper) hopper = hopper_new ();
  g_autoptr (FiCondition) condition = fi_condition_new ("none", "shrunk-64", NULL);
  FiAffine from_subject;
  g_autoptr (FiPortrait) found = fi_scene_look (hopper.scene, condition, 1, &from_subject, NULL);
  FiPoint nose = fi_portrait_landmark (hopper.scene->subject, FI_LANDMARK_NOSE_TIP);

  fail_unless (fabsf (fi_portrait_locate (found).rect.w - 64) < 5);
  fail_unless (fi_point_distance (fi_affine_apply (&from_subject, nose),
                   fi_portrait_landmark (found, FI_LANDMARK_NOSE_TIP)) < 3);
}
GST_END_TEST;

GST_START_TEST (test_interval_is_wilsons_for_independent_trials)
{
  guint hits[100] = { 0 }, trials[100];

  for (gint i = 0; i < 100; i++) {
    hits[i] = i < 80;
    trials[i] = 1;
  }

  FiShare share = fi_share_over_people (hits, trials, 100);
  fail_unless (share.value == 0.8 && fabs (share.low - 0.7112) < 0.001 &&
      fabs (share.high - 0.8666) < 0.001);
  fail_unless (isnan (fi_share_over_people (hits, trials, 0).value));
}
GST_END_TEST;

/* Where people differ much, an interval over trials would hold the truth about half the time. */
GST_START_TEST (test_interval_holds_the_truth_when_people_differ)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  gint n_held = 0;

  for (gint round = 0; round < 1000; round++) {
    guint hits[40] = { 0 }, trials[40];

    for (gint person = 0; person < 40; person++) {
      gdouble chance = sqrt (g_rand_double (rand)); /* Its mean is 2/3. */

      trials[person] = 40;
      for (gint i = 0; i < 40; i++)
        hits[person] += g_rand_double (rand) < chance;
    }

    FiShare share = fi_share_over_people (hits, trials, 40);
    n_held += share.low < 2 / 3.0 && share.high > 2 / 3.0;
  }
  fail_unless (n_held >= 920 && n_held <= 980, "%d of 1000", n_held);
}
GST_END_TEST;

static void
vary_part (GRand *rand, const FiUnionFace *model, gint n, gint noise, FiUnionFace *face)
{
  gdouble squares = 0;

  for (gint i = 0; i < FI_UNION_PART_VALUES; i++) {
    gint value = model->values[n][i] + g_rand_int_range (rand, -noise, noise + 1);

    face->values[n][i] = CLAMP (value, 0, 255);
    squares += pow (face->values[n][i], 2);
  }
  face->lengths[n] = sqrt (squares);
  face->to_unit[n] = 1 / sqrt (squares);
}

static guint
find_best (const FiMatcher *matcher, const FiUnionFace *probe, const FiTemplates *templates)
{
  FiPortrait portrait = { .picture = &(FiPicture){ 1, 1 } };
  FiMatch match;

  fi_match_probe (matcher, &portrait, probe, templates, 1, &match);
  fail_unless (match.n_ranked > 0 && isfinite (match.ranked[0].score));
  return match.ranked[0].person;
}

/* Ten parts of the probe are a poor copy of person 1's, and six a good copy of person 2's. Summing
 * over all parts finds the former; a union, or being told which to drop, finds the latter. */
GST_START_TEST (test_baselines_differ_in_what_they_set_aside)
{
  enum {
    PEOPLE = 4,
    MAX_PHOTOS = 5
  };
  guint n_photos = 1 + 2 * __i__;
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autofree FiUnionFace *models = g_new0 (FiUnionFace, PEOPLE);
  g_autofree FiUnionFace *faces = g_new0 (FiUnionFace, (gsize) PEOPLE * MAX_PHOTOS);
  guint32 people[PEOPLE * MAX_PHOTOS];
  FiTemplates templates = { PEOPLE * n_photos, (const guint8 *) faces, people, PEOPLE };
  FiUnionFace probe = { 0 };
  gfloat covered[FI_UNION_PARTS];

  for (gint n = 0; n < FI_UNION_PARTS; n++) {
    for (gint person = 0; person < PEOPLE; person++)
      vary_part (rand, &models[person], n, 255, &models[person]);
    for (guint t = 0; t < templates.n_templates; t++)
      vary_part (rand, &models[people[t] = t % PEOPLE], n, 10, &faces[t]);
    covered[n] = n < 10;
    vary_part (rand, &models[n < 10 ? 1 : 2], n, n < 10 ? 100 : 10, &probe);
  }

  g_autoptr (FiMatcher) full = fi_cosine_new (FI_COSINE_FULL),
                        equal = fi_cosine_new (FI_COSINE_EQUAL);
  g_autoptr (FiMatcher) pum = fi_pum_fit (&templates);
  fail_unless_equals_int (find_best (full, &probe, &templates), 1);
  fail_unless_equals_int (find_best (equal, &probe, &templates), 1);
  fail_unless_equals_int (find_best (pum, &probe, &templates), 2);
  fi_cosine_set_aside (&probe, covered);
  fail_unless_equals_int (find_best (equal, &probe, &templates), 2);
}
GST_END_TEST;

static Suite *
evaluation_suite (void)
{
  Suite *suite = suite_create ("evaluation");
  TCase *tcase = tcase_create ("evaluation");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_occluders_cover_what_they_are_named_for);
  tcase_add_test (tcase, test_patch_has_its_size_in_the_crop);
  tcase_add_test (tcase, test_seed_decides_the_picture);
  tcase_add_test (tcase, test_shrunk_face_is_found_again_where_it_was);
  tcase_add_test (tcase, test_interval_is_wilsons_for_independent_trials);
  tcase_add_test (tcase, test_interval_holds_the_truth_when_people_differ);
  tcase_add_loop_test (tcase, test_baselines_differ_in_what_they_set_aside, 0, 3);
  return suite;
}

GST_CHECK_MAIN (evaluation);
