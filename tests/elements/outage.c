/* A camera whose broker is down: what is kept, and that it stays bounded. */
#include "faceident/outbox.h"
#include "rig.h"

GST_START_TEST (test_full_outbox_drops_the_oldest_and_counts)
{
  GstFiOutbox outbox = { .max_age_us = G_TIME_SPAN_HOUR };

  for (guint i = 0; i < GST_FI_OUTBOX_CAPACITY + 7; i++) {
    g_autofree gchar *text = g_strdup_printf ("%u", i);

    gst_fi_outbox_add (&outbox, text);
  }
  fail_unless_equals_uint64 (outbox.n_dropped, 7);
  fail_unless_equals_string (gst_fi_outbox_take (&outbox), "7");
  fail_unless (gst_fi_outbox_take (&outbox) == NULL);

  gst_fi_outbox_settle (&outbox, FALSE);
  fail_unless_equals_string (gst_fi_outbox_take (&outbox), "7");
  gst_fi_outbox_settle (&outbox, TRUE);
  fail_unless_equals_string (gst_fi_outbox_take (&outbox), "8");
  fail_unless_equals_uint64 (outbox.n_published, 1);
  gst_fi_outbox_clear (&outbox);
}
GST_END_TEST

GST_START_TEST (test_unacknowledged_event_is_not_sent_again_once_stale)
{
  GstFiOutbox outbox = { .max_age_us = 300 * G_TIME_SPAN_MILLISECOND };

  gst_fi_outbox_add (&outbox, "identified");
  gst_fi_outbox_take (&outbox);
  g_usleep (outbox.max_age_us + 1000);
  gst_fi_outbox_settle (&outbox, FALSE);
  fail_unless (gst_fi_outbox_take (&outbox) == NULL);
  fail_unless_equals_uint64 (outbox.n_dropped, 1);
}
GST_END_TEST

/* Returns the bytes in use afterwards, once the events have gone stale. */
static gssize
run_visits (Rig *rig, GstBuffer *frame, guint n_visits)
{
  g_autoptr (GstElement) mqtt = gst_harness_find_element (rig->harness, "faceidentmqtt");
  guint64 n_dropped;

  for (guint i = 0; i < n_visits; i++) {
    rig->time += 3600 * GST_SECOND;
    gst_buffer_unref (rig_repeat (rig, frame, 2));
    g_free (rig_pop_events (rig));
    for (GstEvent *event; (event = gst_harness_try_pull_event (rig->harness));)
      gst_event_unref (event);
  }
  g_usleep (150000);
  g_object_get (mqtt, "dropped", &n_dropped, NULL);
  fail_unless (n_dropped >= 2 * n_visits);
  return fi_test_heap_bytes ();
}

GST_START_TEST (test_memory_stays_flat_over_many_visits)
{
  g_autofree gchar *uri = NULL;
  G_GNUC_UNUSED g_autoptr (GSocket) held = rig_absent_broker (&uri);
  g_autofree gchar *description = g_strdup_printf (
      "faceident gallery=@/people ! faceidentlog location=/dev/null snapshot-dir=@/seen "
      "max-snapshots=5 ! faceidentmqtt uri=%s max-age=0.1 ! "
      "faceidentoverlay",
      uri);
  g_autoptr (Rig) rig = rig_new (description);
  g_autoptr (GdkPixbuf) scene = rig_scene_new (96, 96);

  rig_scene_add (scene, RIG_GRACE, (FiBox){ 16, 20, 64, 64 });
  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_I420, 96, 96));

  g_autoptr (GstBuffer) frame = rig_render (scene, &rig->info);
  gssize settled = run_visits (rig, frame, 40);
  gssize growth = run_visits (rig, frame, 150) - settled;

  g_print ("150 visits kept %" G_GSSIZE_FORMAT " bytes\n", growth);
  /* Under ASan the figures are 0, and its leak check does the judging. */
  fail_unless (growth < 150 * 100);
}
GST_END_TEST

static Suite *
outage_suite (void)
{
  Suite *suite = rig_suite_new ("outage");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_full_outbox_drops_the_oldest_and_counts);
  tcase_add_test (tcase, test_unacknowledged_event_is_not_sent_again_once_stale);
  tcase_add_test (tcase, test_memory_stays_flat_over_many_visits);
  return suite;
}

GST_CHECK_MAIN (outage)
