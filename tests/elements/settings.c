/* Properties: bad ones, and changes while playing. */
#include <unistd.h>

#include "rig.h"
#include "support/held.h"

static const struct {
  const gchar *description, *words;
} refusals[] = {
  { "faceident matcher=best", "union" },
  { "faceident zones=\"0,0 1,x 1,1\"", "zones" },
  { "faceident false-alarm-rate=1", "rate" },
  { "faceident model-dir=/nonexistent/weights", "/nonexistent/weights" },
  { "faceidentlog location=/nonexistent/log", "/nonexistent/log" },
  { "faceidentlog snapshot-dir=/dev/null/seen", "/dev/null/seen" },
};

GST_START_TEST (test_bad_setting_is_an_error_that_names_it)
{
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_parse_launch (refusals[__i__].description, NULL));
  g_autoptr (GstBus) bus = gst_bus_new ();

  gst_element_set_bus (element, bus);
  fail_unless_equals_int (
      gst_element_set_state (element, GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);
  rig_assert_message (bus, GST_MESSAGE_ERROR, refusals[__i__].words);
  gst_bus_set_flushing (bus, TRUE);
  gst_element_set_state (element, GST_STATE_NULL);
}
GST_END_TEST

static GstFlowReturn
push_grace (Rig *rig)
{
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();

  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_I420, 320, 240));
  return rig_push (rig, rig_render (scene, &rig->info));
}

/* Makes a link to @photo at @relative, in a folder of its own. */
static void
add_photo (Rig *rig, const gchar *relative, const gchar *photo)
{
  g_autofree gchar *path = rig_path (rig, relative);
  g_autofree gchar *folder = g_path_get_dirname (path);

  fail_unless (g_mkdir_with_parents (folder, 0700) == 0 && symlink (photo, path) == 0);
}

GST_START_TEST (test_missing_gallery_stops_the_pipeline)
{
  g_autoptr (Rig) rig = rig_new ("faceident gallery=@/peeple");

  fail_unless_equals_int (push_grace (rig), GST_FLOW_ERROR);
  rig_assert_message (rig->bus, GST_MESSAGE_ERROR, "peeple");
}
GST_END_TEST

GST_START_TEST (test_photos_that_yield_nobody_stop_the_pipeline_with_reasons)
{
  g_autoptr (Rig) rig = rig_new ("faceident");

  add_photo (rig, "logos/Swirl.jpg", FI_TEST_NO_FACE);
  rig_set (rig, "faceident", "gallery", "@/logos");
  fail_unless_equals_int (push_grace (rig), GST_FLOW_ERROR);
  rig_assert_message (rig->bus, GST_MESSAGE_WARNING, "Swirl.jpg");
  rig_assert_message (rig->bus, GST_MESSAGE_ERROR, "logos");
}
GST_END_TEST

GST_START_TEST (test_skipped_photo_and_empty_gallery_are_warnings)
{
  g_autoptr (Rig) rig = rig_new ("faceident");

  add_photo (rig, __i__ ? "mixed/Swirl.jpg" : "mixed/.DS_Store", FI_TEST_NO_FACE);
  if (__i__)
    add_photo (rig, "mixed/Grace.jpg", FI_TEST_HOPPER);
  rig_set (rig, "faceident", "gallery", "@/mixed");
  fail_unless_equals_int (push_grace (rig), GST_FLOW_OK);
  rig_assert_message (rig->bus, GST_MESSAGE_WARNING, __i__ ? "Swirl.jpg" : "mixed");
}
GST_END_TEST

static void
show_until_named (Rig *rig, const gchar *name)
{
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();

  for (guint i = 0; i < 3000; i++, g_usleep (10000)) {
    g_autoptr (GstBuffer) out = rig_show (rig, scene, 1);

    if (rig_count_faces (out) == 1 && g_strcmp0 (rig_name (out, 0), name) == 0)
      return;
  }
  fail ("the face never became %s", GST_STR_NULL (name));
}

GST_START_TEST (test_gallery_changes_while_playing)
{
  g_autoptr (Rig) rig = rig_new ("faceident");

  add_photo (rig, "navy/Admiral.jpg", FI_TEST_HOPPER);
  show_until_named (rig, NULL);
  rig_set (rig, "faceident", "gallery", "@/people");
  show_until_named (rig, RIG_NAME);
  rig_assert_events (rig, "appeared identified");

  rig_set (rig, "faceident", "gallery", "@/navy");
  show_until_named (rig, "Admiral");
  rig_assert_events (rig, "left appeared identified");

  rig_set (rig, "faceident", "gallery", "@/peeple");
  show_until_named (rig, NULL);
  rig_assert_message (rig->bus, GST_MESSAGE_WARNING, "peeple");

  rig_set (rig, "faceident", "gallery", "@/people");
  show_until_named (rig, RIG_NAME);
  rig_set (rig, "faceident", "gallery", "");
  show_until_named (rig, NULL);
}
GST_END_TEST

GST_START_TEST (test_emptied_folder_names_nobody_and_warns)
{
  g_autoptr (Rig) rig = rig_new ("faceident gallery=@/people");
  g_autofree gchar *photo = rig_path (rig, "people/" RIG_NAME ".jpg");

  show_until_named (rig, RIG_NAME);
  fail_unless (unlink (photo) == 0);
  show_until_named (rig, NULL);
  /* Warnings are posted before a frame is analysed. */
  fail_unless_equals_int (push_grace (rig), GST_FLOW_OK);
  rig_assert_message (rig->bus, GST_MESSAGE_WARNING, "people");
}
GST_END_TEST

static void
choose_slow_gallery (Rig *rig)
{
  add_photo (rig, "navy/Admiral.jpg", FI_TEST_HOPPER);
  fi_test_hold_galleries ();
  rig_set (rig, "faceident", "gallery", "@/navy");
}

GST_START_TEST (test_old_gallery_serves_while_the_next_loads)
{
  g_autoptr (Rig) rig = rig_new ("faceident gallery=@/people");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();

  show_until_named (rig, RIG_NAME);
  choose_slow_gallery (rig);

  g_autoptr (GstBuffer) out = rig_show (rig, scene, 5);
  rig_assert_grace (out, RIG_GRACE_BOX);
  fi_test_release_galleries ();
  show_until_named (rig, "Admiral");
}
GST_END_TEST

static gpointer
push_in_thread (gpointer rig)
{
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();

  return GINT_TO_POINTER (rig_push (rig, rig_render (scene, &((Rig *) rig)->info)));
}

GST_START_TEST (test_wait_for_the_first_gallery_yields_to_a_stop_or_a_flush)
{
  g_autoptr (Rig) rig = rig_new ("faceident");

  choose_slow_gallery (rig);
  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_I420, 320, 240));

  GThread *pusher = g_thread_new (NULL, push_in_thread, rig);
  fi_test_let_others_settle ();
  if (__i__)
    gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  else
    gst_element_set_state (rig->harness->element, GST_STATE_READY);
  fail_unless_equals_int (GPOINTER_TO_INT (g_thread_join (pusher)), GST_FLOW_FLUSHING);
  rig_assert_events (rig, "");
  fi_test_release_galleries ();
}
GST_END_TEST

GST_START_TEST (test_zones_change_while_playing)
{
  g_autoptr (Rig) rig = rig_new ("faceident gallery=@/people zones=\"0,0 0.5,0 0.5,1 0,1\"");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_two ();
  g_autoptr (GstBuffer) left_half = rig_show (rig, scene, 5);

  rig_assert_grace (left_half, RIG_GRACE_BOX);
  rig_set (rig, "faceident", "zones", "");

  g_autoptr (GstBuffer) whole = rig_show (rig, scene, 50);
  fail_unless_equals_int (rig_count_faces (whole), 2);

  rig_set (rig, "faceident", "zones", "0,0 1,1");
  fail_unless_equals_int (push_grace (rig), GST_FLOW_ERROR);
  rig_assert_message (rig->bus, GST_MESSAGE_ERROR, "zones");
}
GST_END_TEST

static Suite *
settings_suite (void)
{
  Suite *suite = rig_suite_new ("settings");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (
      tcase, test_bad_setting_is_an_error_that_names_it, 0, G_N_ELEMENTS (refusals));
  tcase_add_test (tcase, test_missing_gallery_stops_the_pipeline);
  tcase_add_test (tcase, test_photos_that_yield_nobody_stop_the_pipeline_with_reasons);
  tcase_add_loop_test (tcase, test_skipped_photo_and_empty_gallery_are_warnings, 0, 2);
  tcase_add_test (tcase, test_gallery_changes_while_playing);
  tcase_add_test (tcase, test_emptied_folder_names_nobody_and_warns);
  tcase_add_test (tcase, test_old_gallery_serves_while_the_next_loads);
  tcase_add_loop_test (tcase, test_wait_for_the_first_gallery_yields_to_a_stop_or_a_flush, 0, 2);
  tcase_add_test (tcase, test_zones_change_while_playing);
  return suite;
}

GST_CHECK_MAIN (settings)
