/* faceident on every layout of frame, and its metadata on the way downstream. */
#include "rig.h"

#define NAMING "faceident gallery=@/people"
#define FRAMES_TO_NAME 4

static void
pad_oddly (GstVideoInfo *info)
{
  gsize offset = 13;

  /* The planes go in reverse order, with gaps. */
  for (gint i = GST_VIDEO_INFO_N_PLANES (info) - 1; i >= 0; i--) {
    info->stride[i] += 36 + 4 * i;
    info->offset[i] = offset + 3;
    offset += (gsize) info->stride[i] * (info->height + 1) + 100;
  }
  info->size = offset;
}

GST_START_TEST (test_every_format_padded_and_odd_sized)
{
  g_autoptr (Rig) rig = rig_new (NAMING " every-frame=true");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();
  g_autoptr (GstCaps) caps = gst_pad_peer_query_caps (rig->harness->srcpad, NULL);
  const GValue *formats = gst_structure_get_value (gst_caps_get_structure (caps, 0), "format");

  fail_unless_equals_int (gst_value_list_get_size (formats), 38);
  for (guint i = 0; i < gst_value_list_get_size (formats); i++) {
    const gchar *name = g_value_get_string (gst_value_list_get_value (formats, i));
    GstVideoInfo info = rig_info (gst_video_format_from_string (name), 321, 239);

    pad_oddly (&info);
    rig_set_info (rig, info);

    /* Each format is named afresh, not by a track from the last. */
    rig->time += 3600 * GST_SECOND;
    g_autoptr (GstBuffer) out = rig_show (rig, scene, 2);
    rig_assert_grace (out, RIG_GRACE_BOX);
  }
}
GST_END_TEST

GST_START_TEST (test_size_and_pixel_aspect_change_mid_stream)
{
  static const struct {
    gint width, height, par_n, par_d;
  } shapes[] = { { 320, 240, 1, 1 }, { 640, 480, 1, 1 }, { 160, 240, 2, 1 }, { 640, 240, 1, 2 } };
  g_autoptr (Rig) rig = rig_new (NAMING);
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();

  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++) {
    GstVideoInfo info = rig_info (GST_VIDEO_FORMAT_NV12, shapes[i].width, shapes[i].height);
    FiBox box = RIG_GRACE_BOX;

    info.par_n = shapes[i].par_n;
    info.par_d = shapes[i].par_d;
    rig_set_info (rig, info);

    g_autoptr (GstBuffer) out = rig_show (rig, scene, FRAMES_TO_NAME);
    rig_assert_grace (out,
        (FiBox){ box.x * info.width / 320, box.y * info.height / 240, box.w * info.width / 320,
            box.h * info.height / 240 });
  }
}
GST_END_TEST

/* The caps give the size after cropping, or else the whole. */
GST_START_TEST (test_crop_meta_hides_what_is_outside)
{
  g_autoptr (Rig) rig = rig_new (NAMING);
  g_autoptr (GdkPixbuf) scene = rig_scene_of_two ();
  GstVideoInfo whole = rig_info (GST_VIDEO_FORMAT_I420, 320, 240);
  g_autoptr (GstBuffer) in = rig_render (scene, &whole);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (in);

  crop->x = 11;
  crop->y = 41;
  crop->width = 150;
  crop->height = 170;
  rig_set_info (rig, __i__ ? whole : rig_info (GST_VIDEO_FORMAT_I420, 150, 170));

  g_autoptr (GstBuffer) out = rig_repeat (rig, in, FRAMES_TO_NAME);
  rig_assert_grace (out, RIG_GRACE_BOX);
}
GST_END_TEST

/* How a camera would have to store a picture for each tag to stand it upright. */
static const struct {
  const gchar *tag, *direction;
  gboolean mirrored;
  GdkPixbufRotation then_turned;
  FiBox box;
} orientations[] = {
  { "rotate-90", "90r", FALSE, GDK_PIXBUF_ROTATE_COUNTERCLOCKWISE, { 90, 200, 80, 80 } },
  { "rotate-180", "180", FALSE, GDK_PIXBUF_ROTATE_UPSIDEDOWN, { 200, 70, 80, 80 } },
  { "rotate-270", "90l", FALSE, GDK_PIXBUF_ROTATE_CLOCKWISE, { 70, 40, 80, 80 } },
  { "flip-rotate-0", "horiz", TRUE, GDK_PIXBUF_ROTATE_NONE, { 200, 90, 80, 80 } },
  { "flip-rotate-180", "vert", TRUE, GDK_PIXBUF_ROTATE_UPSIDEDOWN, { 40, 70, 80, 80 } },
};

static GstBuffer *
show_stored (Rig *rig, guint orientation)
{
  g_autoptr (GdkPixbuf) upright = rig_scene_of_one ();
  g_autoptr (GdkPixbuf) mirrored =
      orientations[orientation].mirrored ? gdk_pixbuf_flip (upright, TRUE) : g_object_ref (upright);
  g_autoptr (GdkPixbuf) stored =
      gdk_pixbuf_rotate_simple (mirrored, orientations[orientation].then_turned);

  rig_set_info (rig,
      rig_info (
          GST_VIDEO_FORMAT_I420, gdk_pixbuf_get_width (stored), gdk_pixbuf_get_height (stored)));
  rig_set_orientation (rig, orientations[orientation].tag);
  return rig_show (rig, stored, FRAMES_TO_NAME);
}

GST_START_TEST (test_orientation_tag_is_honoured)
{
  g_autoptr (Rig) rig = rig_new (NAMING);
  g_autoptr (GstBuffer) out = show_stored (rig, __i__);

  rig_assert_grace (out, orientations[__i__].box);
}
GST_END_TEST

GST_START_TEST (test_picture_turned_upstream_is_not_turned_again)
{
  guint orientation = __i__ / 2;
  g_autofree gchar *description = g_strdup_printf ("videoflip video-direction=%s ! queue ! " NAMING,
      __i__ % 2 ? "auto" : orientations[orientation].direction);
  g_autoptr (Rig) rig = rig_new (description);
  g_autoptr (GstBuffer) out = show_stored (rig, orientation);

  rig_assert_grace (out, RIG_GRACE_BOX);
}
GST_END_TEST

GST_START_TEST (test_shared_frame_is_neither_copied_nor_altered)
{
  g_autoptr (Rig) rig = rig_new (NAMING " ! faceidentlog mode=frames location=/dev/null");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();

  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_NV12, 320, 240));

  g_autoptr (GstBuffer) in = rig_render (scene, &rig->info);
  gpointer before;
  gsize size;

  gst_buffer_extract_dup (in, 0, -1, &before, &size);
  g_autoptr (GstBuffer) out = rig_repeat (rig, in, FRAMES_TO_NAME);
  rig_assert_grace (out, RIG_GRACE_BOX);
  fail_unless (gst_buffer_peek_memory (out, 0) == gst_buffer_peek_memory (in, 0));
  gst_check_buffer_data (out, before, size);
  g_free (before);
}
GST_END_TEST

static GstVideoRegionOfInterestMeta *
roi_of (GstBuffer *buffer, guint face)
{
  gint id;

  fail_unless (gst_structure_get_int (rig_face (buffer, face), "roi-id", &id));

  GstVideoRegionOfInterestMeta *roi = gst_buffer_get_video_region_of_interest_meta_id (buffer, id);
  fail_unless (roi && roi->roi_type == g_quark_from_string ("face"));
  return roi;
}

static void
assert_roi_agrees (GstBuffer *buffer, guint face)
{
  const GstVideoRegionOfInterestMeta *roi = roi_of (buffer, face);
  FiBox box = rig_box (buffer, face);

  fail_unless (box.x == (gint) roi->x && box.y == (gint) roi->y);
  fail_unless (box.w == (gint) roi->w && box.h == (gint) roi->h);
}

/* Where Grace's eyes are when her face is in @box. */
static void
assert_eyes_at (GstBuffer *buffer, FiBox box)
{
  static const gdouble shares[] = { 0.31, 0.30, 0.73, 0.29 };
  const GValue *landmarks = gst_structure_get_value (rig_face (buffer, 0), "landmarks");

  fail_unless_equals_int (gst_value_array_get_size (landmarks), 10);
  for (guint i = 0; i < G_N_ELEMENTS (shares); i++) {
    gdouble found = g_value_get_double (gst_value_array_get_value (landmarks, i));
    gdouble wanted = (i % 2 ? box.y : box.x) + shares[i] * box.w;

    fail_unless (ABS (found - wanted) < 0.05 * box.w, "%g, and not %g", found, wanted);
  }
}

GST_START_TEST (test_meta_follows_convert_and_scale)
{
  g_autoptr (Rig) rig =
      rig_new (NAMING " top=1 ! queue ! videoconvert ! videoscale ! "
                      "capsfilter caps=video/x-raw,format=RGB,width=480,height=360");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();
  g_autoptr (GstBuffer) out = rig_show (rig, scene, FRAMES_TO_NAME);

  rig_assert_grace (out, (FiBox){ 60, 135, 120, 120 });
  assert_roi_agrees (out, 0);
  assert_eyes_at (out, (FiBox){ 60, 135, 120, 120 });
  fail_unless_equals_int (
      gst_value_array_get_size (gst_structure_get_value (rig_face (out, 0), "candidates")), 1);
  fail_if (rig_flag (out, "displaced"));
}
GST_END_TEST

GST_START_TEST (test_each_face_has_its_own_roi_and_strangers_no_name)
{
  g_autoptr (Rig) rig = rig_new (NAMING);
  g_autoptr (GdkPixbuf) scene = rig_scene_of_two ();

  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_I420, 320, 240));

  g_autoptr (GstBuffer) in = rig_render (scene, &rig->info);
  gst_buffer_add_video_region_of_interest_meta (in, "dog", 0, 0, 10, 10);

  g_autoptr (GstBuffer) out = rig_repeat (rig, in, FRAMES_TO_NAME);
  fail_unless_equals_int (rig_count_faces (out), 2);
  assert_roi_agrees (out, 0);
  assert_roi_agrees (out, 1);
  fail_unless_equals_string (rig_name (out, 0), RIG_NAME);
  fail_if (gst_structure_has_field (rig_face (out, 0), "id"));
  fail_if (gst_structure_has_field (rig_face (out, 1), "name"));
}
GST_END_TEST

static void
add_face_roi (GstBuffer *buffer, FiBox box)
{
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", box.x, box.y, box.w, box.h);
}

GST_START_TEST (test_upstream_boxes_are_the_faces)
{
  g_autoptr (Rig) rig = rig_new (NAMING " faces=upstream");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_two ();
  g_autoptr (GstBuffer) unmarked = rig_show (rig, scene, FRAMES_TO_NAME);
  g_autoptr (GstBuffer) in = rig_render (scene, &rig->info);

  fail_unless_equals_int (rig_count_faces (unmarked), 0);
  add_face_roi (in, RIG_STRANGER_BOX);
  add_face_roi (in, RIG_GRACE_BOX);

  g_autoptr (GstBuffer) out = rig_repeat (rig, in, FRAMES_TO_NAME);
  fail_unless_equals_int (
      gst_buffer_get_n_meta (out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 2);
  fail_unless_equals_string (rig_name (out, 0), RIG_NAME);
  fail_unless_equals_int (roi_of (out, 0)->x, RIG_GRACE_BOX.x);
  fail_unless_equals_int (roi_of (out, 1)->x, RIG_STRANGER_BOX.x);
}
GST_END_TEST

GST_START_TEST (test_a_face_is_sought_in_a_wider_upstream_box)
{
  static const gchar *const labels[] = { "Face", "person", "PERSON", "car" };
  g_autoptr (Rig) rig = rig_new (NAMING " faces=upstream");
  g_autoptr (GdkPixbuf) scene = rig_scene_of_two ();
  G_GNUC_UNUSED g_autoptr (GstBuffer) unmarked = rig_show (rig, scene, 1);
  g_autoptr (GstBuffer) in = rig_render (scene, &rig->info);
  FiBox face = RIG_GRACE_BOX;

  gst_buffer_add_video_region_of_interest_meta (in, labels[__i__], MAX (face.x - face.w / 2, 0),
      MAX (face.y - face.h / 3, 0), 2 * face.w, 2 * face.h);

  g_autoptr (GstBuffer) out = rig_repeat (rig, in, FRAMES_TO_NAME);
  fail_unless_equals_int (rig_count_faces (out), __i__ < 3);
  if (__i__ < 3) {
    fail_unless_equals_string (rig_name (out, 0), RIG_NAME);
    fail_unless (ABS (rig_box (out, 0).w - face.w) < face.w / 3);
  }
}
GST_END_TEST

static void
assert_boxes_inside (GstBuffer *buffer, const GstVideoInfo *info)
{
  for (guint i = 0; i < rig_count_faces (buffer); i++) {
    FiBox box = rig_box (buffer, i);

    fail_unless (box.x >= 0 && box.y >= 0 && box.w > 0 && box.h > 0);
    fail_unless (box.x + box.w <= info->width && box.y + box.h <= info->height);
  }
}

GST_START_TEST (test_face_leaves_by_each_edge)
{
  g_autoptr (Rig) rig = rig_new (NAMING " ! faceidentoverlay show-parts=true");
  gint dx = (gint[]){ -1, 1, 0, 0 }[__i__], dy = (gint[]){ 0, 0, -1, 1 }[__i__];
  guint n_seen = 0;

  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_NV12, 161, 161));
  for (gint step = 0; step < 130; step += 7) {
    g_autoptr (GdkPixbuf) scene = rig_scene_new (161, 161);

    rig_scene_add (scene, RIG_GRACE, (FiBox){ 45 + dx * step, 45 + dy * step, 70, 70 });

    g_autoptr (GstBuffer) out = rig_show (rig, scene, 1);
    assert_boxes_inside (out, &rig->info);
    n_seen += rig_count_faces (out);
  }
  fail_unless (n_seen >= 7);
}
GST_END_TEST

/* The sanitisers are what judge this one. */
GST_START_TEST (test_tiny_frames_and_wild_boxes)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_I420,
    GST_VIDEO_FORMAT_UYVY, GST_VIDEO_FORMAT_RGB, GST_VIDEO_FORMAT_xBGR, GST_VIDEO_FORMAT_GRAY8 };
  g_autoptr (Rig) rig = rig_new (__i__ ? NAMING " faces=upstream ! faceidentoverlay show-parts=true"
                                       : NAMING " ! faceidentredact ! faceidentoverlay");
  g_autoptr (GRand) rand = fi_test_rand ();

  for (gint i = 0; i < 60; i++) {
    gint width = g_rand_int_range (rand, 1, 2 + i), height = g_rand_int_range (rand, 1, 2 + i);

    rig_set_info (rig, rig_info (formats[i % G_N_ELEMENTS (formats)], width, height));

    g_autoptr (GstBuffer) in = gst_buffer_new_allocate (NULL, rig->info.size, NULL);
    gst_buffer_memset (in, 0, 100, rig->info.size);
    add_face_roi (in, (FiBox){ g_rand_int_range (rand, 0, width), height - 1, 1, 1 });
    add_face_roi (
        in, (FiBox){ g_rand_int_range (rand, -9, 70), 1, g_rand_int_range (rand, 0, 70), 33 });
    add_face_roi (
        in, (FiBox){ g_rand_int (rand), g_rand_int (rand), g_rand_int (rand), g_rand_int (rand) });
    add_face_roi (in, (FiBox){ 0, 0, G_MAXINT, G_MAXINT });

    g_autoptr (GstBuffer) out = rig_repeat (rig, in, 2);
    assert_boxes_inside (out, &rig->info);
  }
}
GST_END_TEST

GST_START_TEST (test_frame_past_the_limit_is_refused)
{
  g_autoptr (Rig) rig = rig_new ("faceident");

  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_GRAY8, FI_MAX_FRAME_SIDE + 4, 16));
  fail_unless_equals_int (
      rig_push (rig, gst_buffer_new_allocate (NULL, rig->info.size, NULL)), GST_FLOW_ERROR);
  rig_assert_message (rig->bus, GST_MESSAGE_ERROR, "8192");
}
GST_END_TEST

GST_START_TEST (test_short_buffer_is_an_error)
{
  g_autoptr (Rig) rig = rig_new ("faceident");

  rig_set_info (rig, rig_info (GST_VIDEO_FORMAT_I420, 320, 240));
  fail_unless_equals_int (
      rig_push (rig, gst_buffer_new_allocate (NULL, 100, NULL)), GST_FLOW_ERROR);
  rig_assert_message (rig->bus, GST_MESSAGE_ERROR, "100 bytes");
}
GST_END_TEST

static Suite *
frames_suite (void)
{
  Suite *suite = rig_suite_new ("frames");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_every_format_padded_and_odd_sized);
  tcase_add_test (tcase, test_size_and_pixel_aspect_change_mid_stream);
  tcase_add_loop_test (tcase, test_crop_meta_hides_what_is_outside, 0, 2);
  tcase_add_loop_test (tcase, test_orientation_tag_is_honoured, 0, G_N_ELEMENTS (orientations));
  tcase_add_loop_test (
      tcase, test_picture_turned_upstream_is_not_turned_again, 0, 2 * G_N_ELEMENTS (orientations));
  tcase_add_test (tcase, test_shared_frame_is_neither_copied_nor_altered);
  tcase_add_test (tcase, test_meta_follows_convert_and_scale);
  tcase_add_test (tcase, test_each_face_has_its_own_roi_and_strangers_no_name);
  tcase_add_test (tcase, test_upstream_boxes_are_the_faces);
  tcase_add_loop_test (tcase, test_a_face_is_sought_in_a_wider_upstream_box, 0, 4);
  tcase_add_loop_test (tcase, test_face_leaves_by_each_edge, 0, 4);
  tcase_add_loop_test (tcase, test_tiny_frames_and_wild_boxes, 0, 2);
  tcase_add_test (tcase, test_frame_past_the_limit_is_refused);
  tcase_add_test (tcase, test_short_buffer_is_an_error);
  return suite;
}

GST_CHECK_MAIN (frames)
