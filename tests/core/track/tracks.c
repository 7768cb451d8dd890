/* What becomes of ids and names as people come, go, cross and are swapped. Loop tests run in each
 * mode. The camera itself checks that visits are in order and that no name changes in a track. */
#include <glib/gstdio.h>
#include <math.h>

#include "image/view.h"
#include "scene.h"

#define N_MODES 3
#define FRAMES_TO_BOX 9 /* 0.3 s */

static void
set_mode (gint mode)
{
  camera->params.every_frame = mode == 1;
  camera->params.thorough = mode == 2;
  scene_configure ();
}

static void
assert_visits (const gchar *wanted)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < camera->visits->len; i++) {
    const gchar *name = fi_camera_visit (camera, i)->name;

    g_string_append_printf (names, "%s%s", i > 0 ? " " : "", name ? name : "?");
  }
  assert_equals_string (names->str, wanted);
}

GST_START_TEST (test_walk_across_is_one_visit)
{
  set_mode (__i__);
  for (gint x = -50; x < 450; x += 12) {
    FiPose pose = { .x = x, .y = 120 + 10 * sinf (x / 30.0f), .size = 56 + x / 20.0f };
    const FiFace *face = scene_hold (ADA, pose, 1);

    if (x > 32 + 12 * FRAMES_TO_BOX && x < 360)
      assert_equals_string (name_of (face), "ada");
  }
  scene_hold (NOBODY, middle, 50);
  assert_visits ("ada");
  assert_equals_int (camera->result->n_faces, 0);
  fail_unless (fi_camera_visit (camera, 0)->left != FI_NEVER);
  fail_unless (fi_camera_visit (camera, 0)->had_portrait);
}
GST_END_TEST;

GST_START_TEST (test_newcomer_of_any_size_is_named_in_time)
{
  static const gfloat sizes[] = { 48, 64, 100, 160, 240, 330, 500 };
  g_autoptr (GRand) rand = fi_test_rand ();

  g_free (stage);
  stage = fi_picture_new (1280, 720);
  for (guint i = 0; i < 3 * G_N_ELEMENTS (sizes); i++) {
    gfloat size = sizes[i % G_N_ELEMENTS (sizes)];
    FiPose pose = { .x = g_rand_double_range (rand, size / 2, stage->width - size / 2),
      .y = g_rand_double_range (rand, size / 2, stage->height - size / 2),
      .size = size };

    scene_hold (NOBODY, pose, g_rand_int_range (rand, 1, 8));
    fail_unless (g_str_equal (name_of (scene_hold (ADA, pose, FRAMES_TO_BOX)), "ada"),
        "missed %.0f pixels at %.0f, %.0f", size, pose.x, pose.y);
    assert_equals_int (camera->result->n_faces, 1);
    fi_camera_stop (camera);
  }
}
GST_END_TEST;

GST_START_TEST (test_someone_standing_still_is_kept)
{
  for (gint i = 0; i < 30; i++)
    assert_equals_string (name_of (scene_hold (ADA, middle, 30)), "ada");
  assert_visits ("ada");
}
GST_END_TEST;

GST_START_TEST (test_id_holds_through_a_seconds_absence)
{
  if (__i__ == 1)
    fi_analyzer_set_roster (camera->analyzer, NULL);
  for (gint actor = ADA; actor <= STRANGER; actor += STRANGER) {
    guint64 track = scene_hold (actor, middle, 5)->track;

    fail_if (scene_hold (NOBODY, middle, 30));
    assert_equals_uint64 (
        scene_hold (actor, (FiPose){ .x = 270, .y = 110 }, FRAMES_TO_BOX)->track, track);
    fi_camera_stop (camera);
  }
}
GST_END_TEST;

GST_START_TEST (test_id_holds_while_something_passes_in_front)
{
  set_mode (__i__);
  for (gint x = 100; x < 290; x += 7) {
    FiImage image = scene_set (ADA, middle);

    fi_stage_fill (stage, (FiBox){ x, 105, 45, 135 }, 170);
    fi_camera_show (camera, image);
  }
  assert_equals_string (name_of (scene_hold (ADA, middle, 1)), "ada");
  assert_visits ("ada");
}
GST_END_TEST;

GST_START_TEST (test_movement_nearby_does_not_shift_a_box)
{
  for (gint i = 0; i < 120; i++) {
    FiPose pose = { .x = 200, .y = 60 };
    FiImage image = scene_set (ADA, pose);

    fi_stage_fill (stage, (FiBox){ 180, 235 - i, 40, 5 }, 255 * (i / 7 % 2));

    const FiFace *face = fi_stage_find (fi_camera_show (camera, image), pose);
    fail_unless (face && face->box.h > 0.87f * FI_STAGE_FACE, "frame %d", i);
  }
  assert_visits ("ada");
}
GST_END_TEST;

GST_START_TEST (test_name_never_crosses_a_cut_or_a_gap)
{
  set_mode (__i__);
  for (gint actor = STRANGER; actor < FI_STAGE_ACTORS; actor++) {
    guint64 track = scene_hold (ADA, middle, 2)->track;

    assert_equals_string (name_of (camera->result->faces), "ada");
    scene_hold (NOBODY, middle, actor % 3 * 2);
    for (gint i = 0; i < FRAMES_TO_BOX; i++) {
      const FiFace *face = scene_hold (actor, middle, 1);

      fail_if (face && (face->name || face->track == track), "actor %d, frame %d", actor, i);
      fail_unless (face || (!camera->params.thorough && i < FRAMES_TO_BOX - 1));
    }
    fi_camera_stop (camera);
  }
}
GST_END_TEST;

GST_START_TEST (test_each_person_at_a_cut_is_a_new_visit)
{
  static const gint actors[] = { ADA, BO, STRANGER, STRANGER + 1, ADA };

  for (guint i = 0; i < G_N_ELEMENTS (actors); i++) {
    scene_hold (actors[i], middle, 12);
    if (i > 0)
      assert_equals_int (
          fi_camera_visit (camera, i - 1)->left, fi_camera_visit (camera, i)->appeared);
  }
  assert_visits ("ada bo ? ? ada");
}
GST_END_TEST;

GST_START_TEST (test_name_goes_after_a_dissolve)
{
  for (gint actor = STRANGER; actor < FI_STAGE_ACTORS; actor++) {
    scene_hold (ADA, middle, 2);
    for (gint i = 29; i >= 0; i--) {
      FiImage image = scene_set (ADA, middle);
      FiPose fading_in = { .x = middle.x, .y = middle.y, .transparency = i / 30.0f };

      fi_stage_place (stage, fi_stage_actor (actor), fading_in);
      fi_camera_show (camera, image);
    }
    fail_if (*name_of (scene_hold (actor, middle, 3)), "actor %d", actor);
    fi_camera_stop (camera);
  }
}
GST_END_TEST;

GST_START_TEST (test_one_name_goes_to_one_face)
{
  FiPose left = { .x = 100, .y = 120 }, right = { .x = 300, .y = 120 };

  set_mode (__i__);
  for (gint i = 0; i < 40; i++) {
    FiImage image = scene_set (ADA, left);

    if (i >= 10)
      fi_stage_place (stage, fi_stage_actor (ADA), right);
    assert_equals_string (name_of (fi_stage_find (fi_camera_show (camera, image), left)), "ada");
  }
  assert_equals_int (fi_stage_find (camera->result, right)->status, FI_STATUS_UNCERTAIN);
  assert_visits ("ada ?");
}
GST_END_TEST;

GST_START_TEST (test_a_stranger_who_is_then_enrolled_is_identified)
{
  FiPose near = { .x = 200, .y = 120, .size = 90 };
  FiImage photo = scene_set (STRANGER, near);
  g_autoptr (FiScratch) folder = fi_scratch_new ();

  fi_test_save_person (folder, "cy", &photo);
  assert_equals_int (scene_hold (STRANGER, near, 30)->status, FI_STATUS_UNKNOWN);
  fail_unless (fi_camera_visit (camera, 0)->stranger < 30);
  fi_camera_use_gallery (camera, folder);
  scene_hold (STRANGER, near, 1);
  assert_visits ("cy");
}
GST_END_TEST;

GST_START_TEST (test_ids_do_not_swap_when_people_cross)
{
  set_mode (__i__ % N_MODES);
  gint front = __i__ < N_MODES ? STRANGER : ADA, back = STRANGER - front;

  for (gint x = 120; x <= 280; x += 4) {
    FiPose behind = { .x = 400 - x, .y = 118 }, ahead = { .x = x, .y = 122 };
    FiImage image = scene_set (back, behind);

    fi_stage_place (stage, fi_stage_actor (front), ahead);
    fi_camera_show (camera, image);
    for (guint i = 0; i < camera->result->n_faces; i++) {
      const FiFace *face = &camera->result->faces[i];
      gfloat centre = face->box.x + face->box.w / 2.0f;
      gboolean hidden = fabsf (ahead.x - behind.x) < FI_STAGE_FACE / 4.0f;
      gboolean on_front = hidden || fabsf (centre - ahead.x) < fabsf (centre - behind.x);

      fail_if (face->name && (on_front ? front : back) != ADA, "at %d", x);
    }
  }
  assert_visits (front == ADA ? "ada ?" : "? ada");

  /* For redaction, other boxes may be reported beside those of the tracks. */
  gint first_x = -1;
  for (guint i = 0; i < camera->result->n_faces; i++) {
    const FiFace *face = &camera->result->faces[i];

    if (face->track == fi_camera_visit (camera, 0)->track)
      first_x = face->box.x + face->box.w / 2;
  }
  fail_unless (ABS (first_x - 280) < FI_STAGE_FACE / 4, "the first track ends at %d", first_x);
}
GST_END_TEST;

GST_START_TEST (test_face_blurred_on_arrival_is_named_once_sharp)
{
  FiPose pose = { .x = 200, .y = 120, .blur = 8 };

  fail_unless (scene_hold (ADA, pose, 30 * 60));
  assert_visits ("?");
  for (gint blur = 80; blur > 0; blur -= 3) {
    pose.blur = blur / 10.0f;
    scene_hold (ADA, pose, 1);
  }
  assert_equals_string (name_of (scene_hold (ADA, pose, FRAMES_TO_BOX)), "ada");
}
GST_END_TEST;

GST_START_TEST (test_far_faces_get_the_right_name_or_none)
{
  camera->params.min_face_size = FI_SMALLEST_FACE_SIZE;
  set_mode (__i__);
  for (gint size = 8; size <= 24; size += 4) {
    FiPose pose = { .x = 200, .y = 120, .size = size };
    const FiFace *face = scene_hold (ADA, pose, 3);

    fail_unless (face ? face->status != FI_STATUS_UNKNOWN : size < 24, "at %d pixels", size);
    fail_unless (!*name_of (face) || (size > 12 && g_str_equal (face->name, "ada")));
    fi_camera_stop (camera);
    for (gint actor = STRANGER; actor < FI_STAGE_ACTORS; actor++) {
      fail_if (*name_of (scene_hold (actor, pose, 3)), "actor %d at %d pixels", actor, size);
      fi_camera_stop (camera);
    }
  }
}
GST_END_TEST;

/* Ever darker and noisier, in grey, against a gallery with a photo in colour. */
GST_START_TEST (test_dark_grey_video_gives_the_right_name_or_none)
{
  static const gfloat gains[] = { 1, 0.3f, 0.1f, 0.04f };
  g_autoptr (FiPhoto) photo = fi_test_photo (FI_TEST_HOPPER);
  const FiImage *colour = fi_photo_get_image (photo);
  g_autoptr (FiPicture) grace =
      fi_view_extract (colour, fi_rect_around ((FiPoint){ 262, 220 }, 400, 400), 0.5f, NULL);
  g_autoptr (GRand) rand = fi_test_rand ();

  fi_test_save_person (camera->people, "grace", colour);
  fi_camera_use_gallery (camera, camera->people);
  for (guint i = 0; i < G_N_ELEMENTS (gains) * FI_STAGE_ACTORS; i++) {
    guint actor = i % FI_STAGE_ACTORS;
    const gchar *own = actor < STRANGER ? (actor == ADA ? "ada" : "bo")
        : actor == STRANGER             ? "grace"
                                        : "";
    gfloat gain = gains[i / FI_STAGE_ACTORS];
    FiImage image = scene_set (NOBODY, middle);

    fi_stage_place (stage, actor == STRANGER ? grace : fi_stage_actor (actor), middle);
    fi_stage_degrade (stage, gain, 2, rand);

    FiImage grey = { .format = FI_FORMAT_GRAY8 };
    g_autofree guint8 *pixels =
        fi_view_extract_grey (&image, fi_view_bounds (&image), 1, &grey.width, &grey.height, NULL);
    grey.planes[0] = pixels;
    grey.strides_bytes[0] = grey.width;

    const gchar *name = name_of (fi_stage_find (fi_camera_show (camera, grey), middle));
    fail_unless (g_str_equal (name, own) || (!*name && gain < 0.3f), "%u is \"%s\" at a gain of %g",
        actor, name, gain);
    fi_camera_stop (camera);
  }
}
GST_END_TEST;

static const FiFace *
hold_until_named (gint actor, const gchar *name)
{
  gint64 deadline = g_get_monotonic_time () + 60 * G_TIME_SPAN_SECOND;
  const FiFace *face;

  while (!g_str_equal (name_of (face = scene_hold (actor, middle, 1)), name)) {
    fail_if (g_get_monotonic_time () > deadline, "never became \"%s\"", name);
    g_usleep (G_USEC_PER_SEC / 30);
  }
  return face;
}

GST_START_TEST (test_gallery_changes_reach_a_running_track)
{
  g_autofree gchar *path = g_build_filename (camera->people, "ada.jpg", NULL);
  FiImage photo = scene_set (STRANGER, middle);

  camera->params.top = 5;
  scene_configure ();
  fi_test_save_person (camera->people, "cy", &photo);
  while (hold_until_named (ADA, "ada")->n_candidates < 3)
    g_usleep (G_USEC_PER_SEC / 30);
  assert_visits ("ada");

  assert_equals_int (g_remove (path), 0);
  const FiFace *face = hold_until_named (ADA, "");
  assert_equals_int (face->n_candidates, 2);
  assert_visits ("ada ?");

  photo = scene_set (ADA, middle);
  fi_test_save_person (camera->people, "di", &photo);
  hold_until_named (ADA, "di");
  assert_visits ("ada di");
}
GST_END_TEST;

GST_START_TEST (test_name_goes_at_once_with_its_gallery)
{
  scene_hold (ADA, middle, 3);
  fi_analyzer_set_roster (camera->analyzer, NULL);
  assert_equals_int (scene_hold (ADA, middle, 1)->status, FI_STATUS_UNKNOWN);
  assert_visits ("ada ?");
}
GST_END_TEST;

GST_START_TEST (test_late_frames_keep_boxes_and_still_get_analysed)
{
  guint n_analysed = 0;

  set_mode (__i__);
  for (gint i = 0; i < 60; i++) {
    FiPose pose = { .x = 100 + 3 * i, .y = 120 };
    FiFrame frame = { .image = scene_set (i < 33 ? ADA : STRANGER, pose), .late = TRUE };
    const FiFace *face = fi_stage_find (fi_camera_play (camera, frame), pose);

    n_analysed += camera->result->analysed;
    assert_equals_string (name_of (face), i < 33 ? "ada" : "");
    fail_unless (face || i < 50);
  }
  fail_unless (n_analysed >= 8 && n_analysed <= 12, "%u", n_analysed);
  assert_visits ("ada ?");
}
GST_END_TEST;

GST_START_TEST (test_thorough_reports_all_from_the_first_frame_and_anywhere)
{
  FiPose small = { .x = 60, .y = 60, .size = FI_THOROUGH_FACE_SIZE },
         outside = { .x = 300, .y = 120 };

  camera->params.zones = "0,0 0.5,0 0.5,1 0,1";
  set_mode (2);
  scene_hold (NOBODY, middle, 3);
  for (gint i = 0; i < 30; i++, outside.x -= 2) {
    FiImage image = scene_set (ADA, small);

    fi_stage_place (stage, fi_stage_actor (BO), outside);
    fi_camera_show (camera, image);
    fail_unless (fi_stage_find (camera->result, small), "frame %d", i);
    fail_unless (fi_stage_find (camera->result, outside), "frame %d", i);
  }
  assert_visits ("");
  scene_hold (NOBODY, middle, 35);
  assert_equals_int (camera->result->n_faces, 0);
}
GST_END_TEST;

static Suite *
tracks_suite (void)
{
  Suite *suite = suite_create ("tracks");
  TCase *tcase = scene_case_new (suite);

  tcase_add_loop_test (tcase, test_walk_across_is_one_visit, 0, N_MODES);
  tcase_add_test (tcase, test_newcomer_of_any_size_is_named_in_time);
  tcase_add_test (tcase, test_someone_standing_still_is_kept);
  tcase_add_loop_test (tcase, test_id_holds_through_a_seconds_absence, 0, 2);
  tcase_add_loop_test (tcase, test_id_holds_while_something_passes_in_front, 0, N_MODES);
  tcase_add_test (tcase, test_movement_nearby_does_not_shift_a_box);
  tcase_add_loop_test (tcase, test_name_never_crosses_a_cut_or_a_gap, 0, N_MODES);
  tcase_add_test (tcase, test_each_person_at_a_cut_is_a_new_visit);
  tcase_add_test (tcase, test_name_goes_after_a_dissolve);
  tcase_add_loop_test (tcase, test_one_name_goes_to_one_face, 0, N_MODES);
  tcase_add_test (tcase, test_a_stranger_who_is_then_enrolled_is_identified);
  tcase_add_loop_test (tcase, test_ids_do_not_swap_when_people_cross, 0, 2 * N_MODES);
  tcase_add_test (tcase, test_face_blurred_on_arrival_is_named_once_sharp);
  tcase_add_loop_test (tcase, test_far_faces_get_the_right_name_or_none, 0, 2);
  tcase_add_test (tcase, test_dark_grey_video_gives_the_right_name_or_none);
  tcase_add_test (tcase, test_gallery_changes_reach_a_running_track);
  tcase_add_test (tcase, test_name_goes_at_once_with_its_gallery);
  tcase_add_loop_test (tcase, test_late_frames_keep_boxes_and_still_get_analysed, 0, N_MODES);
  tcase_add_test (tcase, test_thorough_reports_all_from_the_first_frame_and_anywhere);
  return suite;
}

GST_CHECK_MAIN (tracks);
