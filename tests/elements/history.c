/* faceidenthistory, on files and on cameras. */
#include <sqlite3.h>

#include "rig.h"

#define RECORDING "faceident source-id=door ! faceidenthistory location=@/history.db"

static GPtrArray *
list_visits (Rig *rig)
{
  g_autofree gchar *path = rig_path (rig, "history.db");
  g_autoptr (GError) error = NULL;
  g_autoptr (FiHistory) history = fi_history_open (path, FI_OPEN_READ, NULL, &error);

  fi_assert_ok (error);
  return fi_history_list_visits (history, NULL, NULL, 0, NULL, NULL);
}

static void
visit (Rig *rig, GdkPixbuf *scene)
{
  g_autoptr (GdkPixbuf) wall = rig_scene_new (320, 240);

  gst_buffer_unref (rig_show (rig, scene, 8));
  rig->time += 60 * GST_SECOND;
  gst_buffer_unref (rig_show (rig, wall, 1));
}

static void
end_stream (Rig *rig)
{
  fail_unless (gst_harness_push_event (rig->harness, gst_event_new_eos ()));
}

GST_START_TEST (test_visits_are_there_at_the_end_of_the_stream)
{
  g_autoptr (Rig) rig = rig_new (RECORDING);
  g_autoptr (GdkPixbuf) one = rig_scene_of_one (), two = rig_scene_of_two ();

  visit (rig, one);
  gst_buffer_unref (rig_show (rig, two, 8));
  end_stream (rig);

  g_autoptr (GPtrArray) visits = list_visits (rig);
  fail_unless_equals_int (visits->len, 3);

  const FiVisit *last = visits->pdata[0], *other = visits->pdata[1], *oldest = visits->pdata[2];
  fail_unless_equals_string (oldest->source, "door");
  fail_unless (!oldest->is_live && oldest->n_portraits > 0);
  fail_unless (oldest->start_ns == 0 && oldest->end_ns == 7 * RIG_FRAME_TIME);
  fail_unless (last->group != other->group && MIN (last->group, other->group) == oldest->group);
}
GST_END_TEST;

GST_START_TEST (test_twins_side_by_side_are_two_people)
{
  g_autoptr (Rig) rig =
      rig_new ("faceident matcher=parts ! faceidenthistory location=@/history.db");
  g_autoptr (GdkPixbuf) one = rig_scene_of_one (), twins = rig_scene_of_one ();

  rig_scene_add (twins, RIG_GRACE, (FiBox){ 200, 90, 80, 80 });
  visit (rig, twins);
  visit (rig, one);
  end_stream (rig);

  g_autoptr (GPtrArray) visits = list_visits (rig);
  fail_unless_equals_int (visits->len, 3);

  FiVisit **newest = (FiVisit **) visits->pdata;
  fail_unless (newest[1]->group + newest[2]->group == 3 && newest[0]->group <= 2);
}
GST_END_TEST;

GST_START_TEST (test_a_camera_is_dated_by_the_wall_clock)
{
  g_autoptr (Rig) rig = rig_new (RECORDING);
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();
  gint64 before_us = g_get_real_time ();

  gst_harness_set_live (rig->harness, TRUE);
  gst_buffer_unref (rig_show (rig, scene, 8));
  gst_element_set_state (rig->harness->element, GST_STATE_NULL);

  g_autoptr (GPtrArray) visits = list_visits (rig);
  fail_unless_equals_int (visits->len, 1);

  const FiVisit *only = visits->pdata[0];
  fail_unless (only->is_live);
  fail_unless (only->time_us >= before_us - 1000 && only->time_us <= g_get_real_time ());
}
GST_END_TEST;

GST_START_TEST (test_the_stream_does_not_wait_for_the_history)
{
  g_autoptr (Rig) rig = rig_new (RECORDING);
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();
  g_autofree gchar *path = rig_path (rig, "history.db");
  sqlite3 *rival;

  fail_unless (sqlite3_open (path, &rival) == SQLITE_OK);
  sqlite3_busy_timeout (rival, G_MAXINT);
  fail_unless (sqlite3_exec (rival, "BEGIN EXCLUSIVE", NULL, NULL, NULL) == SQLITE_OK);
  visit (rig, scene);
  visit (rig, scene);
  sqlite3_close (rival);
  end_stream (rig);

  g_autoptr (GPtrArray) visits = list_visits (rig);
  g_autoptr (GstMessage) warning = gst_bus_pop_filtered (rig->bus, GST_MESSAGE_WARNING);
  fail_unless_equals_int (visits->len, 2);
  fail_if (warning, "the stream was held until a write had failed");
}
GST_END_TEST;

GST_START_TEST (test_what_is_no_history_stops_the_start)
{
  static const gchar *const cases[][2] = {
    { "", "location" },
    { NULL, "not a" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstElement) element =
        gst_object_ref_sink (gst_element_factory_make ("faceidenthistory", NULL));
    g_autoptr (FiScratch) folder = fi_scratch_new ();
    g_autofree gchar *copy = g_build_filename (folder, "other", NULL);
    g_autoptr (GstBus) bus = gst_bus_new ();

    fail_unless (g_file_set_contents (copy, "Some other kind of file, left as it is.", -1, NULL));
    g_object_set (element, "location", cases[i][0] ? cases[i][0] : copy, NULL);
    gst_element_set_bus (element, bus);
    fail_unless (gst_element_set_state (element, GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE);
    rig_assert_message (bus, GST_MESSAGE_ERROR, cases[i][1]);
    gst_bus_set_flushing (bus, TRUE);
    gst_element_set_state (element, GST_STATE_NULL);
  }
}
GST_END_TEST;

static Suite *
history_suite (void)
{
  Suite *suite = rig_suite_new ("history");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_visits_are_there_at_the_end_of_the_stream);
  tcase_add_test (tcase, test_twins_side_by_side_are_two_people);
  tcase_add_test (tcase, test_a_camera_is_dated_by_the_wall_clock);
  tcase_add_test (tcase, test_the_stream_does_not_wait_for_the_history);
  tcase_add_test (tcase, test_what_is_no_history_stops_the_start);
  return suite;
}

GST_CHECK_MAIN (history);
