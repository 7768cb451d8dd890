/* Faces that one studio took, where strangers are at their most alike. The models were
 * fitted to every other Londoner, from the first; these tests take the rest. */
#include <math.h>

#include "faceident/batch.h"
#include "match/fused/fused.h"
#include "match/verdict.h"
#include "study/scene.h"
#include "support/support.h"

#define RATE 0.01
#define N_LONDONERS 102
#define N_DRAWS 200
#define HOUSEHOLD 5

static FiEngine *engine;

static void
set_up (void)
{
  engine = fi_engine_new (NULL, 1, NULL);
}

static void
tear_down (void)
{
  fi_engine_free (engine);
}

static GPtrArray *
list_photos (const gchar *relative)
{
  g_autofree gchar *folder = fi_test_data (relative);

  return fi_find_photos ((const gchar *[]){ folder, NULL }, FI_FIND_NAMED);
}

/* NULL if the face is missed. */
static FiPortrait *
look (const GPtrArray *photos, guint index, const gchar *occlusion)
{
  const FiEntry *entry = photos->pdata[index];
  g_autoptr (FiCondition) condition = fi_condition_new (occlusion, "none", NULL);
  g_autoptr (FiScene) scene = fi_scene_load (
      &(FiSceneParams){ .engine = engine, .min_face_size = FI_DEFAULT_MIN_FACE_SIZE }, entry->file,
      NULL);

  return fi_scene_look (scene, condition, index, NULL, NULL);
}

typedef struct {
  FiFusedTemplate *template; /* Neutral and bare. */
  FiPortrait *face;          /* Smiling. */
  gpointer probe;
} Londoner;

static void
clear_londoner (gpointer data)
{
  Londoner *self = data;

  fi_portrait_free (self->face);
  g_free (self->template);
  g_free (self->probe);
}

static GArray *
describe_londoners (const FiMatcher *matcher, const gchar *occlusion)
{
  g_autoptr (GPtrArray) photos = list_photos ("london");
  GArray *people = g_array_new (FALSE, FALSE, sizeof (Londoner));

  g_array_set_clear_func (people, clear_londoner);
  for (guint i = 1; i < N_LONDONERS; i += 2) {
    g_autoptr (FiPortrait) neutral = look (photos, 2 * i, "none");
    Londoner one = { .face = look (photos, 2 * i + 1, occlusion) };

    if (!one.face)
      continue;
    one.template = g_malloc (matcher->template_bytes);
    fi_matcher_make_template (matcher, engine, neutral, one.template, NULL);
    one.probe = fi_matcher_make_probe (matcher, engine, one.face, NULL);
    g_array_append_val (people, one);
  }
  return people;
}

/* Households are drawn from the first @n of @people, and the rest of those call on them. */
static void
assert_rate_holds (const FiMatcher *matcher, GArray *people, guint n)
{
  static const guint32 numbers[HOUSEHOLD] = { 0, 1, 2, 3, 4 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autofree guint8 *data = g_malloc (HOUSEHOLD * matcher->template_bytes);
  FiTemplates household = { HOUSEHOLD, data, numbers, HOUSEHOLD };
  Londoner *all = (Londoner *) people->data;
  guint n_named = 0, n_trials = N_DRAWS * (n - HOUSEHOLD);

  for (gint draw = 0; draw < N_DRAWS; draw++) {
    for (gint i = 0; i < HOUSEHOLD; i++) {
      Londoner *drawn = &all[g_rand_int_range (rand, i, n)], member = *drawn;

      *drawn = all[i];
      all[i] = member;
      memcpy (data + i * matcher->template_bytes, member.template, matcher->template_bytes);
    }
    for (guint i = HOUSEHOLD; i < n; i++) {
      FiMatch match;

      fi_match_probe (matcher, all[i].face, all[i].probe, &household, 0, &match);
      n_named += fi_match_status (&match, FI_TEST_GOOD_QUALITY, RATE, 1) == FI_STATUS_KNOWN;
    }
  }

  /* The upper end of a 95% interval, counting each pair of people once. */
  gdouble bound = RATE + 2 * sqrt (RATE * HOUSEHOLD / (n * (n - 1) / 2.0));
  g_print ("%s: %u of %u strangers named\n", matcher->klass->name, n_named, n_trials);
  fail_unless (n_named <= bound * n_trials);
}

static gint
least_usual_first (gconstpointer a, gconstpointer b)
{
  gfloat first = ((const Londoner *) a)->template->cues[FI_CUE_GROUP_LENGTH];
  gfloat second = ((const Londoner *) b)->template->cues[FI_CUE_GROUP_LENGTH];

  return (first < second) - (first > second);
}

GST_START_TEST (test_unusual_faces_are_not_taken_for_each_other)
{
  g_autoptr (FiMatcher) matcher = fi_test_matcher ("fused");
  g_autoptr (GArray) people = describe_londoners (matcher, "none");

  g_array_sort (people, least_usual_first);
  assert_rate_holds (matcher, people, people->len / 3);
  assert_rate_holds (matcher, people, people->len);
}
GST_END_TEST;

/* So little shows that the capture conditions cannot be told. */
GST_START_TEST (test_the_rate_holds_under_sunglasses_and_a_scarf)
{
  for (gint fused = 0; fused < 2; fused++) {
    g_autoptr (FiMatcher) matcher = fi_test_matcher (fused ? "fused" : "parts");
    g_autoptr (GArray) people = describe_londoners (matcher, "combined");

    assert_rate_holds (matcher, people, people->len);
  }
}
GST_END_TEST;

GST_START_TEST (test_covered_tight_crops_can_be_judged)
{
  g_autoptr (GPtrArray) photos = list_photos ("orl");
  guint n_lost = 0;

  for (guint i = 0; i < photos->len; i++) {
    g_autoptr (FiPortrait) face = look (photos, i, i % 2 ? "scarf" : "mask");

    n_lost += !face || fi_test_quality (face).usual < FI_QUALITY_TO_NAME;
  }
  g_print ("%u of %u were missed or flawed\n", n_lost, photos->len);
  fail_unless (n_lost <= 0.02 * photos->len);
}
GST_END_TEST;

static Suite *
studios_suite (void)
{
  Suite *suite = suite_create ("studios");
  TCase *tcase = tcase_create ("studios");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (tcase, set_up, tear_down);
  fi_test_add_with_data (tcase, test_unusual_faces_are_not_taken_for_each_other, "london");
  fi_test_add_with_data (tcase, test_the_rate_holds_under_sunglasses_and_a_scarf, "london");
  fi_test_add_with_data (tcase, test_covered_tight_crops_can_be_judged, "orl");
  return suite;
}

GST_CHECK_MAIN (studios);
