/* The small parts that the tracker is made of. */
#include <math.h>

#include "support/stage.h"
#include "track/changes.h"
#include "track/clock.h"
#include "track/patch.h"
#include "track/zones.h"

static const FiRect view = { 0, 0, 200, 100 };

GST_START_TEST (test_zones_hold_what_is_inside_them)
{
  g_autoptr (FiZones) all = fi_zones_parse (" ; ", NULL);
  g_autoptr (FiZones) two = fi_zones_parse ("0,0 0.5,0 0.5,1;\n .75,.5  1,.5 1,1 .75,1;", NULL);

  fail_unless (fi_zones_contain (all, view, (FiPoint){ 10, 90 }));
  fail_unless (fi_zones_contain (two, view, (FiPoint){ 90, 10 }));
  fail_if (fi_zones_contain (two, view, (FiPoint){ 10, 90 }));
  fail_if (fi_zones_contain (two, view, (FiPoint){ 190, 10 }));
  fail_unless (fi_zones_contain (two, view, (FiPoint){ 205, 100 }));
}
GST_END_TEST;

GST_START_TEST (test_malformed_zones_are_quoted)
{
  const gchar *const cases[][2] = {
    { "door", "\"door\" is not a point" },
    { "0,0 1,0 1", "\"1\" is not a point" },
    { "0,0 1,0 1,", "\"1,\" is not a point" },
    { "0,0,1,0,1,1", "is not a point" },
    { "0,0 640,0 640,480", "\"640,0\" is not in fractions" },
    { "0,0 1,0 nan,1", "is not in fractions" },
    { "0,0 1,0 1,1; 0,0 1,1", "\"0,0 1,1\" needs three corners" },
    { "0,0 .5,.5 1,1", "needs three corners" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    GError *error = NULL;

    fail_if (fi_zones_parse (cases[i][0], &error), "%s was accepted", cases[i][0]);
    fi_assert_error (&error, FI_ERROR_PARAMS, cases[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_damaged_zones_are_refused_or_sound)
{
  static const gchar litter[] = "0123456789,,..  ;;-+einfx\t\xff";
  g_autoptr (GRand) rand = fi_test_rand ();
  guint n_accepted = 0;

  for (gint i = 0; i < 20000; i++) {
    gchar text[] = "0.1,0.2 0.9,0.1 0.5,0.9; 0,0 0.3,0 0.3,0.3 0,0.3";
    g_autoptr (GError) error = NULL;

    for (gint j = 0; j <= i % 3; j++)
      text[g_rand_int (rand) % (sizeof text - 1)] = litter[g_rand_int (rand) % sizeof litter];

    g_autoptr (FiZones) zones = fi_zones_parse (text, &error);
    g_assert_true (zones ? !error : g_utf8_validate (error->message, -1, NULL));
    if (!zones)
      continue;

    FiPoint p = { g_rand_double_range (rand, 1, 199), g_rand_double_range (rand, 1, 99) };
    FiRect bounds = fi_zones_bounds (zones, view);
    g_assert_true (!fi_zones_contain (zones, view, p) ||
        fi_rect_overlap (bounds, fi_rect_around (p, 0.1f, 0.1f)) > 0);
    n_accepted++;
  }
  fail_unless (n_accepted > 100);
}
GST_END_TEST;

GST_START_TEST (test_clock_goes_forward_whatever_the_timestamps)
{
  const struct {
    guint64 stamp_ns;
    gboolean follows;
  } frames[] = { { FI_TIME_NONE, TRUE }, { 10 * GST_SECOND, TRUE }, { 10 * GST_SECOND, TRUE },
    { 9990 * GST_MSECOND, TRUE }, { FI_TIME_NONE, TRUE }, { 12 * GST_SECOND, TRUE }, { 0, FALSE },
    { 1, TRUE }, { 60 * GST_SECOND, FALSE }, { G_MAXUINT64 - 1, FALSE }, { G_MAXINT64, FALSE } };
  FiClock clock = FI_CLOCK_INIT;

  for (gsize i = 0; i < G_N_ELEMENTS (frames); i++) {
    gint64 before_ns = clock.now_ns;

    assert_equals_int (fi_clock_advance (&clock, frames[i].stamp_ns), frames[i].follows);
    fail_unless (clock.now_ns >= before_ns + FI_MILLISECONDS (1));
    fail_unless (clock.now_ns <= before_ns + FI_MILLISECONDS (2100));
  }
}
GST_END_TEST;

GST_START_TEST (test_lateness_slows_work_but_never_stops_it)
{
  FiClock clock = FI_CLOCK_INIT;
  guint n_worked[60] = { 0 };

  for (guint i = 0; i < 60 * 50; i++) {
    fi_clock_advance (&clock, i * 40 * GST_MSECOND);
    n_worked[i / 50] += fi_clock_allows_work (&clock, TRUE);
  }
  fail_unless (n_worked[0] >= 8 && n_worked[0] <= 10);
  assert_equals_int (n_worked[59], 1);
  fail_unless (fi_clock_allows_work (&clock, FALSE));
}
GST_END_TEST;

GST_START_TEST (test_patch_finds_its_face_and_no_other)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiPicture) stage = fi_picture_new (256, 256);
  FiImage image = fi_picture_as_image (stage);

  for (guint i = 0; i < FI_STAGE_ACTORS; i++) {
    FiPose pose = { .x = 128, .y = 128, .size = g_rand_double_range (rand, 48, 110) };
    FiRect rect = fi_rect_around ((FiPoint){ pose.x, pose.y }, pose.size, pose.size);
    FiPatch patch;

    fi_stage_clear (stage);
    fi_stage_place (stage, fi_stage_actor (i), pose);
    fi_patch_take (&patch, &image, rect);

    fi_stage_place (stage, fi_stage_actor ((i + 1) % FI_STAGE_ACTORS), pose);
    FiPatchMatch other = fi_patch_find (&patch, &image, rect);
    fail_unless (other.change > 0.07f, "%f", other.change);

    pose.x += g_rand_double_range (rand, -0.28, 0.28) * pose.size;
    pose.y += g_rand_double_range (rand, -0.28, 0.28) * pose.size;
    fi_stage_clear (stage);
    fi_stage_place (stage, fi_stage_actor (i), pose);
    fi_stage_degrade (stage, 0.7f, 4, rand);
    FiPatchMatch same = fi_patch_find (&patch, &image, rect);
    fail_unless (same.change < 0.025f, "%f", same.change);
    fail_unless (
        fi_point_distance (fi_rect_centre (same.rect), (FiPoint){ pose.x, pose.y }) < 1.5f);
  }
}
GST_END_TEST;

GST_START_TEST (test_window_shows_whatever_comes_and_nothing_for_noise)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiPicture) stage = fi_picture_new (1100, 900);
  FiImage image = fi_picture_as_image (stage);
  FiRect all = fi_view_bounds (&image), faces[6];

  for (guint round = 0; round < 40; round++) {
    guint n_faces = round % (G_N_ELEMENTS (faces) + 1);
    FiChanges changes = { 0 };

    fi_stage_clear (stage);
    fi_changes_find (&changes, &image, all, 48);
    for (guint i = 0; i < n_faces; i++) {
      gint size = g_rand_int_range (rand, 48, 48 * 3);
      FiBox box = { g_rand_int_range (rand, 0, stage->width - size),
        g_rand_int_range (rand, 0, stage->height - size), size, size };

      fi_stage_fill (stage, box, 140);
      faces[i] = fi_view_box_to_rect (&image, box);
    }
    if (n_faces == 0)
      fi_stage_degrade (stage, 1.03f, 20, rand);

    FiRect window = fi_changes_find (&changes, &image, all, 48);
    assert_equals_int (window.w > 0, n_faces > 0);
    for (guint i = 0; i < n_faces; i++)
      fail_unless (fi_rect_overlap (fi_rect_intersect (faces[i], window), faces[i]) > 0.99f,
          "round %u, face %u", round, i);
    fi_changes_clear (&changes);
  }
}
GST_END_TEST;

typedef struct {
  FiEngine *engine;
  gint counts[50];
} Tally;

static gboolean
count (guint index, gpointer data, GError **error)
{
  g_atomic_int_inc (&((Tally *) data)->counts[index]);
  return TRUE;
}

static gboolean
count_all (guint index, gpointer data, GError **error)
{
  Tally *tally = data;

  return fi_engine_run_tasks (tally->engine, G_N_ELEMENTS (tally->counts), count, tally, error);
}

GST_START_TEST (test_pool_runs_each_task_once_even_from_a_task)
{
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, __i__, NULL);
  Tally tally = { .engine = engine };

  for (gint round = 1; round <= 200; round++) {
    g_assert_true (fi_engine_run_tasks (engine, 7, count_all, &tally, NULL));
    for (gsize i = 0; i < G_N_ELEMENTS (tally.counts); i++)
      g_assert_cmpint (tally.counts[i], ==, 7 * round);
  }
}
GST_END_TEST;

static Suite *
track_parts_suite (void)
{
  Suite *suite = suite_create ("track-parts");
  TCase *tcase = tcase_create ("parts");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_zones_hold_what_is_inside_them);
  tcase_add_test (tcase, test_malformed_zones_are_quoted);
  tcase_add_test (tcase, test_damaged_zones_are_refused_or_sound);
  tcase_add_test (tcase, test_clock_goes_forward_whatever_the_timestamps);
  tcase_add_test (tcase, test_lateness_slows_work_but_never_stops_it);
  tcase_add_test (tcase, test_patch_finds_its_face_and_no_other);
  tcase_add_test (tcase, test_window_shows_whatever_comes_and_nothing_for_noise);
  tcase_add_loop_test (tcase, test_pool_runs_each_task_once_even_from_a_task, 0, 3);
  return suite;
}

GST_CHECK_MAIN (track_parts);
