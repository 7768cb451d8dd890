/* faceidentoverlay and faceidentredact, judged by their pixels. */
#include <unistd.h>

#include "rig.h"

#define REDACTING "faceident gallery=@/people ! faceidentredact"
#define COVER 0x404040
#define KNOWN_GREEN 0x40e070

static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_YV12,
  GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_NV21, GST_VIDEO_FORMAT_Y42B, GST_VIDEO_FORMAT_Y444,
  GST_VIDEO_FORMAT_YUY2, GST_VIDEO_FORMAT_UYVY, GST_VIDEO_FORMAT_RGB, GST_VIDEO_FORMAT_BGR,
  GST_VIDEO_FORMAT_BGRx, GST_VIDEO_FORMAT_xRGB, GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_ABGR,
  GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_P010_10LE };

static guint32
colour_at (GdkPixbuf *picture, gint x, gint y)
{
  const guint8 *pixel =
      gdk_pixbuf_read_pixels (picture) + y * gdk_pixbuf_get_rowstride (picture) + x * 3;

  return pixel[0] << 16 | pixel[1] << 8 | pixel[2];
}

static gboolean
are_close (guint32 a, guint32 b)
{
  for (gint shift = 0; shift < 24; shift += 8) {
    if (ABS ((gint) (a >> shift & 255) - (gint) (b >> shift & 255)) > 12)
      return FALSE;
  }
  return TRUE;
}

/* The share of the pixels of @box, as far as it is in the picture, that are like those of @other
 * or, if that is NULL, like @colour. */
static gdouble
share_alike (GdkPixbuf *picture, FiBox box, GdkPixbuf *other, guint32 colour)
{
  guint n = 0, n_alike = 0;

  for (gint y = MAX (box.y, 0); y < MIN (box.y + box.h, gdk_pixbuf_get_height (picture)); y++) {
    for (gint x = MAX (box.x, 0); x < MIN (box.x + box.w, gdk_pixbuf_get_width (picture)); x++, n++)
      n_alike += are_close (colour_at (picture, x, y), other ? colour_at (other, x, y) : colour);
  }
  return n ? (gdouble) n_alike / n : 1;
}

static GdkPixbuf *
show_and_look (Rig *rig, GdkPixbuf *scene, guint n_frames)
{
  g_autoptr (GstBuffer) out = rig_show (rig, scene, n_frames);

  return rig_look (out, &rig->info);
}

static GdkPixbuf *
look_at_input (Rig *rig, GdkPixbuf *scene)
{
  g_autoptr (GstBuffer) in = rig_render (scene, &rig->info);

  return rig_look (in, &rig->info);
}

static void
assert_covered (GdkPixbuf *picture, FiBox box)
{
  gdouble share = share_alike (picture, box, NULL, COVER);

  fail_unless (
      share == 1, "%.1f%% of %dx%d+%d+%d is covered", 100 * share, box.w, box.h, box.x, box.y);
}

static FiBox
head_of (FiBox face)
{
  return (FiBox){ face.x - face.w / 5, face.y - face.h * 2 / 5, face.w * 7 / 5, face.h * 3 / 2 };
}

GST_START_TEST (test_overlay_draws_a_box_and_a_label_in_every_format)
{
  g_autoptr (Rig) rig = rig_new ("faceident gallery=@/people ! faceidentoverlay");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    rig_set_info (rig, rig_info (formats[i], 321, 241));

    g_autoptr (GstBuffer) out = rig_show (rig, scene, 4);
    g_autoptr (GdkPixbuf) after = rig_look (out, &rig->info), before = look_at_input (rig, scene);
    guint32 colour = formats[i] == GST_VIDEO_FORMAT_GRAY8 ? 0xa3a3a3 : KNOWN_GREEN;
    FiBox box = rig_box (out, 0), label = { box.x, box.y - 16, 30, 12 };
    gdouble background = share_alike (after, label, NULL, colour);

    fail_unless (background > 0.15 && background < 0.9, "%g in format %zu", background, i);
    fail_unless (share_alike (after, (FiBox){ box.x - 2, box.y, 2, box.h }, before, 0) < 0.7);
    fail_unless (
        share_alike (after, (FiBox){ box.x + 4, box.y + 4, box.w - 8, box.h - 8 }, before, 0) == 1);
    fail_unless (share_alike (after, (FiBox){ 140, 0, 181, 241 }, before, 0) == 1);
  }
}
GST_END_TEST

/* The overlay's picture of Grace under @name, stored turned left if @sideways, and stood upright.
 */
static GdkPixbuf *
draw_name (const gchar *name, gboolean sideways)
{
  g_autoptr (Rig) rig = rig_new ("faceident faces=upstream ! faceidentoverlay");
  g_autofree gchar *usual = rig_path (rig, "people/" RIG_NAME ".jpg");
  g_autofree gchar *renamed = g_strdup_printf ("%s/people/%s.jpg", rig->folder, name);
  g_autoptr (GdkPixbuf) upright = rig_scene_of_one ();
  g_autoptr (GdkPixbuf) stored = gdk_pixbuf_rotate_simple (upright, sideways ? 90 : 0);
  FiBox box = sideways ? (FiBox){ 90, 200, 80, 80 } : RIG_GRACE_BOX;

  fail_unless (rename (usual, renamed) == 0);
  rig_set (rig, "faceident", "gallery", "@/people");
  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_RGB, sideways ? 240 : 320, sideways ? 320 : 240));
  rig_set_orientation (rig, sideways ? "rotate-90" : "rotate-0");

  g_autoptr (GstBuffer) in = rig_render (stored, &rig->info);
  gst_buffer_add_video_region_of_interest_meta (in, "face", box.x, box.y, box.w, box.h);

  g_autoptr (GstBuffer) out = rig_repeat (rig, in, 4);
  g_autoptr (GdkPixbuf) drawn = rig_look (out, &rig->info);
  fail_unless_equals_string (rig_name (out, 0), name);
  return gdk_pixbuf_rotate_simple (drawn, sideways ? 270 : 0);
}

GST_START_TEST (test_labels_are_upright_plain_text)
{
  g_autoptr (GdkPixbuf) upright = draw_name ("<b>Zoë & \"J\"", FALSE);
  g_autoptr (GdkPixbuf) sideways = draw_name ("<b>Zoë & \"J\"", TRUE);
  g_autoptr (GdkPixbuf) without_markup = draw_name ("Zoë & \"J\"", FALSE);
  FiBox label = { 40, 72, 60, 14 };

  fail_unless (share_alike (upright, label, sideways, 0) > 0.75);
  fail_unless (share_alike (upright, label, without_markup, 0) < 0.7);
}
GST_END_TEST

GST_START_TEST (test_overlay_without_metadata_warns)
{
  g_autoptr (Rig) rig = rig_new ("faceidentoverlay");
  g_autoptr (GdkPixbuf) scene = rig_scene_new (64, 64);

  gst_buffer_unref (rig_show (rig, scene, 3));
  rig_assert_message (rig->bus, GST_MESSAGE_WARNING, "Put faceident before");
  fail_if (gst_bus_pop_filtered (rig->bus, GST_MESSAGE_WARNING));
}
GST_END_TEST

GST_START_TEST (test_show_parts_shades_a_mask_and_not_the_eyes)
{
  g_autoptr (Rig) rig = rig_new ("faceident gallery=@/people ! faceidentoverlay");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();
  g_autoptr (GdkPixbuf) mask = gdk_pixbuf_new_subpixbuf (scene, 45, 135, 70, 35);

  gdk_pixbuf_fill (mask, 0x90c0e0ff);

  g_autoptr (GdkPixbuf) plain = show_and_look (rig, scene, 10);
  rig_set (rig, "faceidentoverlay", "show-parts", "true");

  g_autoptr (GdkPixbuf) shaded = show_and_look (rig, scene, 1);
  fail_unless (share_alike (shaded, (FiBox){ 60, 140, 40, 18 }, plain, 0) < 0.4);
  fail_unless (share_alike (shaded, (FiBox){ 55, 102, 50, 16 }, plain, 0) > 0.6);
}
GST_END_TEST

GST_START_TEST (test_heads_are_covered_from_the_first_frame_in_every_format)
{
  g_autoptr (Rig) rig = rig_new (REDACTING);
  g_autoptr (GdkPixbuf) scene = rig_scene_of_two ();

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    rig_set_info (rig, rig_info (formats[i], 321, 241));
    rig->time += 3600 * GST_SECOND;

    g_autoptr (GdkPixbuf) after = show_and_look (rig, scene, 1),
                          before = look_at_input (rig, scene);
    assert_covered (after, head_of (RIG_GRACE_BOX));
    assert_covered (after, head_of (RIG_STRANGER_BOX));
    fail_unless (share_alike (after, (FiBox){ 0, 0, 321, 20 }, before, 0) == 1);
  }
}
GST_END_TEST

GST_START_TEST (test_redaction_overrides_what_would_narrow_the_search)
{
  g_autoptr (Rig) rig =
      rig_new ("faceident min-face-size=200 zones=\"0,0 0.1,0 0,0.1\" faces=upstream "
               "! queue ! videoconvert ! faceidentredact");
  g_autoptr (GdkPixbuf) wall = rig_scene_new (320, 240), scene = rig_scene_of_one ();
  FiBox small = { 250, 40, 22, 22 };

  rig_scene_add (scene, RIG_STRANGER, small);
  gst_buffer_unref (rig_show (rig, wall, 3));

  g_autoptr (GdkPixbuf) after = show_and_look (rig, scene, 1);
  assert_covered (after, RIG_GRACE_BOX);
  assert_covered (after, small);
}
GST_END_TEST

/* A glare washes the picture out: the detector sees nothing, but the face could be recovered. */
GST_START_TEST (test_cover_holds_through_misses)
{
  g_autoptr (Rig) rig = rig_new (REDACTING), fresh = rig_new (REDACTING);
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one (), glare = rig_scene_new (320, 240);

  gdk_pixbuf_composite (scene, glare, 0, 0, 320, 240, 0, 0, 1, 1, GDK_INTERP_NEAREST, 3);

  g_autoptr (GstBuffer) missed = rig_show (fresh, glare, 1);
  fail_unless_equals_int (rig_count_faces (missed), 0);
  gst_buffer_unref (rig_show (rig, scene, 3));
  for (guint i = 0; i < 8; i++) {
    g_autoptr (GdkPixbuf) after = show_and_look (rig, glare, 1);

    assert_covered (after, RIG_GRACE_BOX);
  }
}
GST_END_TEST

GST_START_TEST (test_cover_follows_a_face_over_the_edge)
{
  g_autoptr (Rig) rig = rig_new (REDACTING);
  gint dx = (gint[]){ -1, 1, 0, 0 }[__i__], dy = (gint[]){ 0, 0, -1, 1 }[__i__];

  for (gint step = 0; step < 110; step += 8) {
    g_autoptr (GdkPixbuf) scene = rig_scene_new (161, 161);
    FiBox box = { 50 + dx * step, 50 + dy * step, 60, 60 };

    rig_scene_add (scene, RIG_GRACE, box);

    g_autoptr (GdkPixbuf) after = show_and_look (rig, scene, 1);
    assert_covered (after, box);
  }
}
GST_END_TEST

GST_START_TEST (test_half_a_face_at_a_side_is_covered_at_once)
{
  g_autoptr (Rig) rig = rig_new (REDACTING);
  g_autoptr (GdkPixbuf) scene = rig_scene_new (320, 240);
  const FiBox left = { -48, 70, 90, 90 }, right = { 278, 100, 90, 90 };

  rig_scene_add (scene, RIG_GRACE, left);
  rig_scene_add (scene, RIG_STRANGER, right);

  g_autoptr (GdkPixbuf) after = show_and_look (rig, scene, 1);
  assert_covered (after, head_of (left));
  assert_covered (after, head_of (right));
}
GST_END_TEST

GST_START_TEST (test_strangers_alone_are_covered_also_after_a_cut)
{
  g_autoptr (Rig) rig = rig_new (REDACTING " who=strangers");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_two ();
  g_autoptr (GdkPixbuf) named = show_and_look (rig, scene, 5), before = look_at_input (rig, scene);

  fail_unless (share_alike (named, RIG_GRACE_BOX, before, 0) == 1);
  assert_covered (named, RIG_STRANGER_BOX);

  rig_scene_add (scene, RIG_STRANGER, RIG_GRACE_BOX);
  for (guint i = 0; i < 3; i++) {
    g_autoptr (GdkPixbuf) replaced = show_and_look (rig, scene, 1);

    assert_covered (replaced, RIG_GRACE_BOX);
  }
}
GST_END_TEST

GST_START_TEST (test_faces_of_other_detectors_are_covered_too)
{
  g_autoptr (Rig) rig = rig_new (REDACTING);
  g_autoptr (GdkPixbuf) wall = rig_scene_new (160, 120);

  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_I420, 160, 120));

  g_autoptr (GstBuffer) in = rig_render (wall, &rig->info);
  gst_buffer_add_video_region_of_interest_meta (in, "face", 50, 50, 20, 20);

  g_autoptr (GstBuffer) out = rig_repeat (rig, in, 1);
  g_autoptr (GdkPixbuf) after = rig_look (out, &rig->info);
  assert_covered (after, (FiBox){ 50, 50, 20, 20 });
}
GST_END_TEST

/* Its middle is in the known face, but it is no box of that face. */
GST_START_TEST (test_other_detectors_face_over_a_kept_one_is_covered)
{
  g_autoptr (Rig) rig = rig_new (REDACTING " keep=<Nobody," RIG_NAME ">");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();
  g_autoptr (GdkPixbuf) kept = show_and_look (rig, scene, 5), before = look_at_input (rig, scene);
  g_autoptr (GstBuffer) in = rig_render (scene, &rig->info);

  fail_unless (share_alike (kept, RIG_GRACE_BOX, before, 0) == 1);
  gst_buffer_add_video_region_of_interest_meta (in, "face", 95, 145, 30, 30);

  g_autoptr (GstBuffer) out = rig_repeat (rig, in, 1);
  g_autoptr (GdkPixbuf) after = rig_look (out, &rig->info);
  assert_covered (after, (FiBox){ 95, 145, 30, 30 });
}
GST_END_TEST

GST_START_TEST (test_soft_cover_is_the_same_over_anyone_in_every_format)
{
  g_autoptr (Rig) rig = rig_new (REDACTING " style=soft");
  g_autoptr (GdkPixbuf) grace = rig_scene_of_one (), stranger = rig_scene_new (320, 240);
  const FiBox middle = { 52, 102, 56, 56 };

  rig_scene_add (stranger, RIG_STRANGER, RIG_GRACE_BOX);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    rig_set_info (rig, rig_info (formats[i], 320, 240));
    rig->time += 3600 * GST_SECOND;

    g_autoptr (GdkPixbuf) first = show_and_look (rig, grace, 1),
                          before = look_at_input (rig, grace);
    rig->time += 3600 * GST_SECOND;

    g_autoptr (GdkPixbuf) second = show_and_look (rig, stranger, 1);
    for (gint j = 0; j < middle.w * middle.h; j++) {
      gint x = middle.x + j % middle.w, y = middle.y + j / middle.w;

      fail_unless (colour_at (first, x, y) == colour_at (second, x, y), "format %zu", i);
    }
    fail_unless (share_alike (first, (FiBox){ 0, 0, 320, 8 }, before, 0) == 1);
    fail_unless (share_alike (first, (FiBox){ 200, 0, 120, 240 }, before, 0) == 1);
  }
}
GST_END_TEST

GST_START_TEST (test_lookahead_covers_earlier_frames_and_loses_none)
{
  g_autoptr (Rig) rig = rig_new (REDACTING " lookahead=0.2");
  g_autoptr (GdkPixbuf) wall = rig_scene_new (320, 240), scene = rig_scene_of_one ();

  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_I420, 320, 240));
  for (guint i = 0; i < 9; i++) {
    fail_unless_equals_int (
        rig_push (rig, rig_render (i < 7 ? wall : scene, &rig->info)), GST_FLOW_OK);
    fail_unless_equals_int (gst_harness_buffers_received (rig->harness), MAX (i, 4) - 4);
  }
  fail_unless (gst_harness_push_event (rig->harness, gst_event_new_eos ()));
  for (guint i = 0; i < 9; i++) {
    g_autoptr (GstBuffer) out = gst_harness_try_pull (rig->harness);
    g_autoptr (GdkPixbuf) after = rig_look (out, &rig->info);

    fail_unless_equals_uint64 (GST_BUFFER_PTS (out), i * RIG_FRAME_TIME);
    fail_unless (share_alike (after, RIG_GRACE_BOX, NULL, COVER) == (i >= 2), "frame %u", i);
  }
}
GST_END_TEST

GST_START_TEST (test_held_frames_go_out_before_new_caps_and_not_after_a_flush)
{
  g_autoptr (Rig) rig = rig_new (REDACTING " lookahead=5");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();

  for (gint scale = 1; scale <= 2; scale++) {
    rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_I420, 320 * scale, 240 * scale));
    fail_unless_equals_int (rig_push (rig, rig_render (scene, &rig->info)), GST_FLOW_OK);
  }
  gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig->harness, gst_event_new_flush_stop (FALSE));
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  fail_unless_equals_int (gst_harness_buffers_received (rig->harness), 1);

  GstVideoInfo first = rig_info (GST_VIDEO_FORMAT_I420, 320, 240);
  g_autoptr (GstBuffer) out = gst_harness_pull (rig->harness);
  g_autoptr (GdkPixbuf) after = rig_look (out, &first);
  assert_covered (after, RIG_GRACE_BOX);
}
GST_END_TEST

GST_START_TEST (test_lookahead_alone_adds_latency)
{
  g_autoptr (Rig) rig = rig_new (REDACTING);

  gst_harness_set_live (rig->harness, TRUE);
  gst_harness_set_upstream_latency (rig->harness, 30 * GST_MSECOND);
  fail_unless_equals_uint64 (gst_harness_query_latency (rig->harness), 30 * GST_MSECOND);
  rig_set (rig, "faceidentredact", "lookahead", "0.5");
  fail_unless_equals_uint64 (gst_harness_query_latency (rig->harness), 530 * GST_MSECOND);
}
GST_END_TEST

GST_START_TEST (test_late_frames_are_dropped_or_covered)
{
  g_autoptr (Rig) rig = rig_new (REDACTING);
  g_autoptr (GdkPixbuf) wall = rig_scene_new (320, 240), scene = rig_scene_of_one ();

  gst_harness_set_live (rig->harness, TRUE);
  gst_buffer_unref (rig_show (rig, wall, 1));
  gst_harness_set_time (rig->harness, 100 * GST_SECOND);
  for (guint i = 0; i < 50; i++)
    fail_unless_equals_int (rig_push (rig, rig_render (scene, &rig->info)), GST_FLOW_OK);

  guint n_passed = gst_harness_buffers_in_queue (rig->harness);
  fail_unless (n_passed > 0 && n_passed < 25, "%u passed", n_passed);
  for (guint i = 0; i < n_passed; i++) {
    g_autoptr (GstBuffer) out = gst_harness_pull (rig->harness);
    g_autoptr (GdkPixbuf) after = rig_look (out, &rig->info);

    assert_covered (after, RIG_GRACE_BOX);
  }
}
GST_END_TEST

static const gchar *const misorderings[] = {
  "faceidentredact",
  "faceident ! videoflip video-direction=90r ! faceidentredact",
  "faceident ! videoflip video-direction=horiz ! faceidentredact",
  "faceident ! videocrop left=40 ! faceidentredact",
  "faceident ! videobox left=-40 ! faceidentredact",
  ("faceident ! videoscale ! video/x-raw,width=640,height=240,pixel-aspect-ratio=1/1 ! "
   "videoconvert ! video/x-raw,format=RGB ! faceidentredact"),
};

GST_START_TEST (test_untrustworthy_metadata_is_an_error)
{
  g_autoptr (Rig) rig = rig_new (misorderings[__i__]);
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();

  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_I420, 320, 240));
  fail_unless_equals_int (rig_push (rig, rig_render (scene, &rig->info)), GST_FLOW_ERROR);
  fail_unless_equals_int (gst_harness_buffers_received (rig->harness), 0);
  rig_assert_message (rig->bus, GST_MESSAGE_ERROR, "Put faceident right before");
}
GST_END_TEST

GST_START_TEST (test_plain_scaling_is_trusted)
{
  g_autoptr (Rig) rig =
      rig_new ("faceident ! videoscale ! video/x-raw,width=640,height=480 ! faceidentredact");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();
  g_autoptr (GstBuffer) out = rig_show (rig, scene, 1);
  GstVideoInfo scaled = rig_info (GST_VIDEO_FORMAT_I420, 640, 480);
  g_autoptr (GdkPixbuf) after = rig_look (out, &scaled);

  assert_covered (after, head_of ((FiBox){ 80, 180, 160, 160 }));
  fail_unless (share_alike (after, (FiBox){ 400, 0, 240, 480 }, NULL, COVER) == 0);
}
GST_END_TEST

GST_START_TEST (test_frame_not_searched_for_redaction_is_covered_whole)
{
  g_autoptr (Rig) analysing = rig_new ("faceident"), redacting = rig_new ("faceidentredact");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();
  g_autoptr (GstBuffer) analysed = rig_show (analysing, scene, 1);

  rig_set_info (redacting, analysing->info);

  g_autoptr (GstBuffer) out = rig_repeat (redacting, analysed, 1);
  g_autoptr (GdkPixbuf) after = rig_look (out, &redacting->info);
  assert_covered (after, (FiBox){ 0, 0, 320, 240 });
  rig_assert_message (redacting->bus, GST_MESSAGE_WARNING, "covered whole");
}
GST_END_TEST

static Suite *
painting_suite (void)
{
  Suite *suite = rig_suite_new ("painting");
  TCase *overlay = tcase_create ("overlay"), *redact = tcase_create ("redact");

  suite_add_tcase (suite, overlay);
  tcase_add_test (overlay, test_overlay_draws_a_box_and_a_label_in_every_format);
  tcase_add_test (overlay, test_labels_are_upright_plain_text);
  tcase_add_test (overlay, test_overlay_without_metadata_warns);
  tcase_add_test (overlay, test_show_parts_shades_a_mask_and_not_the_eyes);

  suite_add_tcase (suite, redact);
  tcase_add_test (redact, test_heads_are_covered_from_the_first_frame_in_every_format);
  tcase_add_test (redact, test_redaction_overrides_what_would_narrow_the_search);
  tcase_add_test (redact, test_cover_holds_through_misses);
  tcase_add_loop_test (redact, test_cover_follows_a_face_over_the_edge, 0, 4);
  tcase_add_test (redact, test_half_a_face_at_a_side_is_covered_at_once);
  tcase_add_test (redact, test_strangers_alone_are_covered_also_after_a_cut);
  tcase_add_test (redact, test_faces_of_other_detectors_are_covered_too);
  tcase_add_test (redact, test_other_detectors_face_over_a_kept_one_is_covered);
  tcase_add_test (redact, test_soft_cover_is_the_same_over_anyone_in_every_format);
  tcase_add_test (redact, test_lookahead_covers_earlier_frames_and_loses_none);
  tcase_add_test (redact, test_held_frames_go_out_before_new_caps_and_not_after_a_flush);
  tcase_add_test (redact, test_lookahead_alone_adds_latency);
  tcase_add_test (redact, test_late_frames_are_dropped_or_covered);
  tcase_add_loop_test (
      redact, test_untrustworthy_metadata_is_an_error, 0, G_N_ELEMENTS (misorderings));
  tcase_add_test (redact, test_plain_scaling_is_trusted);
  tcase_add_test (redact, test_frame_not_searched_for_redaction_is_covered_whole);
  return suite;
}

GST_CHECK_MAIN (painting)
