/* Events: when they are raised, what time they bear, and how they reach the bus and the log. */
#include <json-glib/json-glib.h>

#include "rig.h"

#define NAMING "faceident gallery=@/people source-id=door"
#define LOGGING " ! faceidentlog location=@/log"
#define WHOLE_VISIT "appeared identified left"

static void
show_grace (Rig *rig, guint n_frames)
{
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();

  gst_buffer_unref (rig_show (rig, scene, n_frames));
}

static void
flush (Rig *rig)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig->harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
}

static void
end_stream (Rig *rig)
{
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
}

static void
stop (Rig *rig)
{
  gst_element_set_state (rig->harness->element, GST_STATE_READY);
}

/* Returns a JsonObject for each line. */
static GPtrArray *
read_log (Rig *rig)
{
  g_autofree gchar *path = rig_path (rig, "log"), *text = NULL;
  GPtrArray *objects = g_ptr_array_new_with_free_func ((GDestroyNotify) json_object_unref);

  fail_unless (g_file_get_contents (path, &text, NULL, NULL));

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  for (gchar **line = lines; *line && **line; line++) {
    g_autoptr (JsonNode) node = json_from_string (*line, NULL);

    g_ptr_array_add (objects, json_node_dup_object (node));
  }
  return objects;
}

static void
assert_logged (Rig *rig, const gchar *expected)
{
  g_autoptr (GPtrArray) lines = read_log (rig);
  g_autoptr (GString) kinds = g_string_new (NULL);

  for (guint i = 0; i < lines->len; i++)
    g_string_append_printf (
        kinds, "%s%s", i ? " " : "", json_object_get_string_member (lines->pdata[i], "event"));
  fail_unless_equals_string (kinds->str, expected);
}

static void (*const endings[]) (Rig *rig) = { flush, end_stream, stop };

GST_START_TEST (test_visit_ends_in_the_log_across_a_queue)
{
  g_autoptr (Rig) rig = rig_new (NAMING " ! queue ! videoflip video-direction=90r" LOGGING);

  show_grace (rig, 5);
  assert_logged (rig, "appeared identified");
  endings[__i__](rig);
  assert_logged (rig, WHOLE_VISIT);
  rig_assert_events (rig, WHOLE_VISIT);
}
GST_END_TEST

GST_START_TEST (test_leaky_queue_loses_no_event)
{
  g_autoptr (Rig) rig = rig_new (NAMING " ! queue leaky=downstream max-size-buffers=1" LOGGING);
  g_autoptr (GstElement) queue = gst_harness_find_element (rig->harness, "queue");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (queue, "src");
  g_autoptr (GdkPixbuf) wall = rig_scene_new (320, 240), scene = rig_scene_of_one ();

  gst_buffer_unref (rig_show (rig, wall, 1));
  gulong probe = gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, NULL, NULL, NULL);
  for (guint i = 0; i < 15; i++)
    fail_unless_equals_int (rig_push (rig, rig_render (scene, &rig->info)), GST_FLOW_OK);
  end_stream (rig);
  assert_logged (rig, WHOLE_VISIT);
  gst_pad_remove_probe (pad, probe);
}
GST_END_TEST

static void
keep_event (GstElement *element, const GstStructure *event, GQueue *kept)
{
  g_queue_push_tail (kept, gst_structure_copy (event));
}

GST_START_TEST (test_bus_signal_and_log_agree)
{
  g_autoptr (Rig) rig = rig_new (NAMING LOGGING);
  g_autoptr (GstElement) element = gst_harness_find_element (rig->harness, "faceident");
  GQueue signalled = G_QUEUE_INIT;
  GstSegment segment;

  g_signal_connect (element, "face-event", G_CALLBACK (keep_event), &signalled);
  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_I420, 320, 240));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = rig->time = 1000 * GST_SECOND;
  segment.time = 7 * GST_SECOND;
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
  show_grace (rig, 5);
  end_stream (rig);

  g_autoptr (GPtrArray) lines = read_log (rig);
  fail_unless (lines->len == 3 && signalled.length == 3);
  for (guint i = 0; i < lines->len; i++) {
    g_autoptr (GstMessage) message = gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ELEMENT);
    g_autoptr (GstStructure) event = g_queue_pop_head (&signalled);
    JsonObject *line = lines->pdata[i];
    gdouble pts;

    fail_unless (gst_structure_is_equal (event, gst_message_get_structure (message)));
    fail_unless_equals_string (gst_structure_get_string (event, "source"), "door");
    fail_unless_equals_string (
        gst_structure_get_string (event, "visit"), json_object_get_string_member (line, "visit"));
    fail_unless (gst_structure_get_double (event, "pts", &pts) && pts >= 7 && pts < 7.2);
    fail_unless_equals_float (pts, json_object_get_double_member (line, "pts"));
    fail_unless (json_object_get_null_member (line, "time"));
    fail_if (gst_structure_has_field (event, "time"));
  }
}
GST_END_TEST

GST_START_TEST (test_log_of_frames_has_the_boxes_as_scaled)
{
  g_autoptr (Rig) rig = rig_new (
      NAMING " top=2 ! videoscale ! video/x-raw,width=640,height=480" LOGGING " mode=frames");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();
  g_autoptr (GstBuffer) out = rig_show (rig, scene, 5);
  g_autoptr (GPtrArray) lines = read_log (rig);

  fail_unless_equals_int (lines->len, 5);

  JsonObject *line = lines->pdata[4];
  JsonObject *face =
      json_array_get_object_element (json_object_get_array_member (line, "faces"), 0);
  fail_unless_equals_string (json_object_get_string_member (line, "source"), "door");
  fail_unless_equals_float (json_object_get_double_member (line, "pts"), 0.16);
  fail_unless_equals_int (json_object_get_int_member (line, "width"), 640);
  fail_unless_equals_string (json_object_get_string_member (face, "name"), RIG_NAME);
  fail_unless_equals_int (
      json_array_get_int_element (json_object_get_array_member (face, "box"), 1),
      rig_box (out, 0).y);
  fail_unless_equals_int (
      json_array_get_length (json_object_get_array_member (face, "candidates")), 1);
}
GST_END_TEST

static void
show_after_discontinuity (Rig *rig, GstClockTime gap)
{
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();
  g_autoptr (GstBuffer) buffer = rig_render (scene, &rig->info);

  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  rig->time += gap;
  gst_buffer_unref (rig_repeat (rig, buffer, 1));
  show_grace (rig, 4);
}

GST_START_TEST (test_discontinuity_ends_a_visit_but_dropped_frames_do_not)
{
  g_autoptr (Rig) rig = rig_new (NAMING);

  show_grace (rig, 5);
  show_after_discontinuity (rig, 3 * RIG_FRAME_TIME);
  rig_assert_events (rig, "appeared identified");
  show_after_discontinuity (rig, 0);
  rig_assert_events (rig, "left appeared identified");
}
GST_END_TEST

GST_START_TEST (test_stream_without_times)
{
  g_autoptr (Rig) rig = rig_new (NAMING LOGGING);
  GstVideoInfo info = rig_info (GST_VIDEO_FORMAT_I420, 320, 240);

  info.fps_n = 0;
  rig_set_info (rig, info);
  gst_harness_set_live (rig->harness, __i__);
  rig->time = GST_CLOCK_TIME_NONE;
  show_grace (rig, 10);
  end_stream (rig);
  assert_logged (rig, WHOLE_VISIT);

  g_autoptr (GPtrArray) lines = read_log (rig);
  fail_unless (json_object_get_null_member (lines->pdata[2], "pts"));
}
GST_END_TEST

GST_START_TEST (test_live_events_bear_the_time_of_capture)
{
  g_autoptr (Rig) rig = rig_new (NAMING LOGGING);

  gst_harness_set_live (rig->harness, TRUE);
  gst_harness_set_upstream_latency (rig->harness, 2000 * GST_SECOND);
  gst_harness_set_time (rig->harness, 1000 * GST_SECOND);

  gint64 before = g_get_real_time () / G_USEC_PER_SEC;
  show_grace (rig, 5);
  end_stream (rig);
  gint64 after = g_get_real_time () / G_USEC_PER_SEC;

  g_autoptr (GPtrArray) lines = read_log (rig);
  fail_unless_equals_int (lines->len, 3);
  for (guint i = 0; i < lines->len; i++) {
    const gchar *text = json_object_get_string_member (lines->pdata[i], "time");
    g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (text, NULL);

    fail_unless_equals_int (strlen (text), strlen ("2027-01-02T08:00:00.000Z"));
    fail_unless (g_date_time_to_unix (time) + 1000 >= before);
    fail_unless (g_date_time_to_unix (time) + 1000 <= after + 1);
  }
}
GST_END_TEST

/* Of 50 frames that come @behind the clock. */
static guint
count_analysed (Rig *rig, GstClockTime behind)
{
  g_autoptr (GdkPixbuf) scene = rig_scene_new (64, 64);
  guint n = 0;

  for (guint i = 0; i < 50; i++) {
    gst_harness_set_time (rig->harness, rig->time + behind);

    g_autoptr (GstBuffer) out = rig_show (rig, scene, 1);
    n += rig_flag (out, "analysed");
  }
  return n;
}

GST_START_TEST (test_late_live_frames_pass_unanalysed_but_not_all)
{
  g_autoptr (Rig) rig = rig_new ("faceident every-frame=true");

  gst_harness_set_live (rig->harness, TRUE);
  gst_harness_set_upstream_latency (rig->harness, GST_SECOND);
  fail_unless_equals_int (count_analysed (rig, GST_SECOND), 50);

  guint n = count_analysed (rig, 2 * GST_SECOND);
  fail_unless (n > 0 && n < 25, "%u were analysed", n);

  /* Another branch may hold the whole pipeline back. */
  gst_harness_push_upstream_event (rig->harness, gst_event_new_latency (2 * GST_SECOND));
  fail_unless_equals_int (count_analysed (rig, 2 * GST_SECOND), 50);
}
GST_END_TEST

GST_START_TEST (test_files_are_never_late)
{
  g_autoptr (Rig) rig = rig_new ("faceident every-frame=true");

  fail_unless_equals_int (count_analysed (rig, 100 * GST_SECOND), 50);
}
GST_END_TEST

static guint
count_files (Rig *rig, const gchar *folder, gchar **one_snapshot)
{
  g_autofree gchar *path = rig_path (rig, folder);
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  guint n = 0;

  for (const gchar *name; (name = g_dir_read_name (dir)); n++) {
    if (one_snapshot && !*one_snapshot && strstr (name, "Z-"))
      *one_snapshot = g_build_filename (path, name, NULL);
  }
  return n;
}

GST_START_TEST (test_only_the_newest_snapshots_are_kept_and_they_enrol)
{
  g_autoptr (Rig) rig = rig_new (NAMING LOGGING " snapshot-dir=@/seen max-snapshots=2");
  g_autofree gchar *foreign = rig_path (rig, "seen/0.jpg"), *oldest = NULL, *kept = NULL;

  fail_unless (g_file_set_contents (foreign, "", 0, NULL));
  show_grace (rig, 5);
  stop (rig);
  fail_unless_equals_int (count_files (rig, "seen", &oldest), 2);

  /* The first run's snapshot counts in the second. */
  gst_element_set_state (rig->harness->element, GST_STATE_PLAYING);
  for (guint i = 0; i < 2; i++) {
    show_grace (rig, 5);
    flush (rig);
  }
  fail_unless_equals_int (count_files (rig, "seen", &kept), 3);
  fail_unless (
      g_file_test (foreign, G_FILE_TEST_EXISTS) && !g_file_test (oldest, G_FILE_TEST_EXISTS));
  assert_logged (rig, WHOLE_VISIT " " WHOLE_VISIT " " WHOLE_VISIT);

  g_autoptr (Rig) other = rig_new ("faceident");
  g_autofree gchar *photo = rig_path (other, "people/" RIG_NAME ".jpg");
  fail_unless (rename (kept, photo) == 0);
  rig_set (other, "faceident", "gallery", "@/people");
  show_grace (other, 5);
  rig_assert_events (other, "appeared identified");
}
GST_END_TEST

GST_START_TEST (test_full_disk_stops_the_pipeline)
{
  g_autoptr (Rig) rig = rig_new ("faceident ! faceidentlog mode=frames location=/dev/full");
  g_autoptr (GdkPixbuf) scene = rig_scene_new (64, 64);

  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_I420, 64, 64));
  fail_unless_equals_int (rig_push (rig, rig_render (scene, &rig->info)), GST_FLOW_ERROR);
  rig_assert_message (rig->bus, GST_MESSAGE_ERROR, "/dev/full");
}
GST_END_TEST

static Suite *
visits_suite (void)
{
  Suite *suite = rig_suite_new ("visits");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (tcase, test_visit_ends_in_the_log_across_a_queue, 0, G_N_ELEMENTS (endings));
  tcase_add_test (tcase, test_leaky_queue_loses_no_event);
  tcase_add_test (tcase, test_bus_signal_and_log_agree);
  tcase_add_test (tcase, test_log_of_frames_has_the_boxes_as_scaled);
  tcase_add_test (tcase, test_discontinuity_ends_a_visit_but_dropped_frames_do_not);
  tcase_add_loop_test (tcase, test_stream_without_times, 0, 2);
  tcase_add_test (tcase, test_live_events_bear_the_time_of_capture);
  tcase_add_test (tcase, test_late_live_frames_pass_unanalysed_but_not_all);
  tcase_add_test (tcase, test_files_are_never_late);
  tcase_add_test (tcase, test_only_the_newest_snapshots_are_kept_and_they_enrol);
  tcase_add_test (tcase, test_full_disk_stops_the_pipeline);
  return suite;
}

GST_CHECK_MAIN (visits)
