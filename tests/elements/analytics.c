/* What a newer GStreamer adds: GstAnalytics metadata, and metadata that follows a crop. */
#include "config.h"
#include "rig.h"

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>

static GstAnalyticsMtd
related (GstAnalyticsRelationMeta *meta, guint detection, GstAnalyticsMtdType type)
{
  GstAnalyticsMtd found;

  fail_unless (gst_analytics_relation_meta_get_direct_related (
      meta, detection, GST_ANALYTICS_REL_TYPE_ANY, type, NULL, &found));
  return found;
}

/* Checks the detection that the face's roi-id leads to. */
static void
assert_described (GstBuffer *buffer, guint index, const gchar *label)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);
  FiBox box = rig_box (buffer, index), detected;
  GstAnalyticsODMtd detection;
  guint64 track, tracked;
  gint id;

  fail_unless (gst_structure_get (
      rig_face (buffer, index), "roi-id", G_TYPE_INT, &id, "track", G_TYPE_UINT64, &track, NULL));
  fail_unless (meta && gst_analytics_relation_meta_get_od_mtd (meta, id, &detection));
  fail_unless_equals_string (
      g_quark_to_string (gst_analytics_od_mtd_get_obj_type (&detection)), "face");
  gst_analytics_od_mtd_get_location (
      &detection, &detected.x, &detected.y, &detected.w, &detected.h, NULL);
  fail_unless (ABS (detected.x - box.x) <= 1 && ABS (detected.w - box.w) <= 1);

  GstAnalyticsClsMtd identity = related (meta, id, gst_analytics_cls_mtd_get_mtd_type ());
  fail_unless_equals_string (
      g_quark_to_string (gst_analytics_cls_mtd_get_quark (&identity, 0)), label);

  GstAnalyticsTrackingMtd tracking = related (meta, id, gst_analytics_tracking_mtd_get_mtd_type ());
  gst_analytics_tracking_mtd_get_info (&tracking, &tracked, NULL, NULL, NULL);
  fail_unless_equals_uint64 (tracked, track);
}

GST_START_TEST (test_faces_are_described_also_after_scaling)
{
  g_autoptr (Rig) rig = rig_new (
      "faceident gallery=@/people ! videoscale ! capsfilter caps=video/x-raw,width=640,height=480");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_two ();
  g_autoptr (GstBuffer) out = rig_show (rig, scene, 5);

  assert_described (out, 0, RIG_NAME);
  assert_described (out, 1, gst_structure_get_string (rig_face (out, 1), "status"));
}
GST_END_TEST

static void
assert_seen (GstBuffer *buffer, guint index, GstClockTime first_seen)
{
  GstClockTime since, until;
  gint id;

  fail_unless (gst_structure_get_int (rig_face (buffer, index), "roi-id", &id));

  GstAnalyticsTrackingMtd tracking = related (gst_buffer_get_analytics_relation_meta (buffer), id,
      gst_analytics_tracking_mtd_get_mtd_type ());
  gst_analytics_tracking_mtd_get_info (&tracking, NULL, &since, &until, NULL);
  fail_unless_equals_clocktime (since, first_seen);
  fail_unless_equals_clocktime (until, GST_BUFFER_PTS (buffer));
}

GST_START_TEST (test_each_track_keeps_the_time_of_its_first_frame)
{
  g_autoptr (Rig) rig = rig_new ("faceident gallery=@/people every-frame=true");
  g_autoptr (GdkPixbuf) wall = rig_scene_new (320, 240);
  g_autoptr (GdkPixbuf) one = rig_scene_of_one (), two = rig_scene_of_two ();

  gst_buffer_unref (rig_show (rig, wall, 2));
  gst_buffer_unref (rig_show (rig, one, 5));

  g_autoptr (GstBuffer) joined = rig_show (rig, two, 5);
  assert_seen (joined, 0, 2 * RIG_FRAME_TIME);
  assert_seen (joined, 1, 7 * RIG_FRAME_TIME);

  gst_buffer_unref (rig_show (rig, wall, 3));
  g_autoptr (GstBuffer) resumed = rig_show (rig, one, 3);
  assert_seen (resumed, 0, 2 * RIG_FRAME_TIME);

  rig->time = 3600 * GST_SECOND;
  g_autoptr (GstBuffer) returned = rig_show (rig, one, 3);
  assert_seen (returned, 0, 3600 * GST_SECOND);
}
GST_END_TEST

GST_START_TEST (test_upstream_detections_are_the_faces)
{
  g_autoptr (Rig) rig = rig_new ("faceident gallery=@/people faces=upstream");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_two ();
  const FiBox boxes[] = { RIG_STRANGER_BOX, RIG_GRACE_BOX };
  const gchar *types[] = { "hat", "face" };

  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_I420, 320, 240));

  g_autoptr (GstBuffer) in = rig_render (scene, &rig->info);
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (in);
  for (gsize i = 0; i < G_N_ELEMENTS (boxes); i++)
    gst_analytics_relation_meta_add_od_mtd (meta, g_quark_from_string (types[i]), boxes[i].x,
        boxes[i].y, boxes[i].w, boxes[i].h, 1, NULL);

  g_autoptr (GstBuffer) out = rig_repeat (rig, in, 5);
  rig_assert_grace (out, RIG_GRACE_BOX);
  assert_described (out, 0, RIG_NAME);
  /* Those two detections, a name and a track. */
  fail_unless_equals_int (
      gst_analytics_relation_get_length (gst_buffer_get_analytics_relation_meta (out)), 4);
}
GST_END_TEST

#endif

#if GST_CHECK_VERSION(1, 28, 0)
GST_START_TEST (test_boxes_are_cut_with_the_picture)
{
  g_autoptr (Rig) rig = rig_new ("faceident gallery=@/people ! videocrop left=60 right=140");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_two ();
  g_autoptr (GstBuffer) out = rig_show (rig, scene, 5);

  rig_assert_grace (out, (FiBox){ 0, 90, 60, 80 });
  fail_unless (rig_flag (out, "displaced"));
}
GST_END_TEST
#endif

static Suite *
analytics_suite (void)
{
  Suite *suite = rig_suite_new ("analytics");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
#ifdef HAVE_GST_ANALYTICS
  tcase_add_test (tcase, test_faces_are_described_also_after_scaling);
  tcase_add_test (tcase, test_each_track_keeps_the_time_of_its_first_frame);
  tcase_add_test (tcase, test_upstream_detections_are_the_faces);
#else
  g_print ("SKIP analytics: this GStreamer has no GstAnalytics (see newer-gstreamer.sh)\n");
#endif
#if GST_CHECK_VERSION(1, 28, 0)
  tcase_add_test (tcase, test_boxes_are_cut_with_the_picture);
#endif
  return suite;
}

GST_CHECK_MAIN (analytics)
