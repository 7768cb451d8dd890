/* The analyzer's settings, limits and odd input. */
#include <math.h>

#include "scene.h"

GST_START_TEST (test_bad_settings_are_named_and_change_nothing)
{
  const struct {
    FiAnalyzerParams params;
    const gchar *words;
  } cases[] = {
    { { .false_alarm_rate = 0, .min_face_size = 48 }, "false-alarm-rate" },
    { { .false_alarm_rate = 1, .min_face_size = 48 }, "false-alarm-rate" },
    { { .false_alarm_rate = NAN, .min_face_size = 48 }, "false-alarm-rate" },
    { { .false_alarm_rate = 0.1, .min_face_size = 15 }, "min-face-size" },
    { { .false_alarm_rate = 0.1, .min_face_size = 48, .top = 101 }, "top" },
    { { .false_alarm_rate = 0.1, .min_face_size = 900, .zones = "left" }, "zones" },
  };
  GError *error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    fail_if (fi_analyzer_new (&cases[i].params, &error));
    fi_assert_error (&error, FI_ERROR_PARAMS, cases[i].words);
    fail_if (fi_analyzer_configure (camera->analyzer, &cases[i].params, &error));
    fi_assert_error (&error, FI_ERROR_PARAMS, cases[i].words);
  }
  assert_equals_string (name_of (scene_hold (ADA, middle, 1)), "ada");
}
GST_END_TEST;

GST_START_TEST (test_photo_gets_the_same_answer_as_a_still_and_as_a_frame)
{
  g_autoptr (FiPhoto) photo = fi_test_photo (FI_TEST_SOLVAY);
  const FiImage *image = fi_photo_get_image (photo);
  const FiResult *still = fi_analyzer_analyse_still (camera->analyzer, image, FALSE, NULL);
  guint n_faces = still->n_faces;
  g_autofree FiFace *faces = g_memdup2 (still->faces, n_faces * sizeof *faces);
  const FiResult *frame = fi_camera_show (camera, *image);

  assert_equals_int (n_faces, 29);
  assert_equals_int (frame->n_faces, n_faces);
  for (guint i = 0; i < n_faces; i++) {
    assert_equals_uint64 (faces[i].track, 0);
    assert_equals_int (frame->faces[i].status, faces[i].status);
    assert_equals_float (fi_test_box_overlap (frame->faces[i].box, faces[i].box), 1);
    assert_equals_float (frame->faces[i].score, faces[i].score);
  }
  assert_equals_int (fi_camera_count_named (camera), 2);
}
GST_END_TEST;

GST_START_TEST (test_aligned_still_is_one_face_and_leaves_tracks_alone)
{
  FiImage crop = fi_picture_as_image (fi_stage_actor (BO));
  guint64 track = scene_hold (ADA, middle, 2)->track;

  crop.crop = (FiBox){ 34, 34, 92, 92 };

  const FiResult *result = fi_analyzer_analyse_still (camera->analyzer, &crop, TRUE, NULL);
  assert_equals_int (result->n_faces, 1);
  assert_equals_string (name_of (result->faces), "bo");
  assert_equals_int (result->faces[0].box.w, 92);
  assert_equals_uint64 (scene_hold (ADA, middle, 1)->track, track);
}
GST_END_TEST;

GST_START_TEST (test_portrait_of_a_visit_can_be_enrolled)
{
  scene_hold (STRANGER, middle, 5);
  fi_camera_stop (camera);

  g_autoptr (FiScratch) folder = fi_scratch_new ();
  fi_test_save_person (folder, "cy", camera->result->events[0].portrait);
  fi_camera_use_gallery (camera, folder);
  assert_equals_string (name_of (scene_hold (STRANGER, (FiPose){ .x = 90, .y = 90 }, 1)), "cy");
}
GST_END_TEST;

GST_START_TEST (test_faces_count_only_inside_the_zones)
{
  camera->params.zones = "0,0 0.5,0 0.5,1 0,1";
  camera->params.every_frame = __i__;
  scene_configure ();
  for (gint x = 330; x > 70; x -= 6) {
    const FiFace *face = scene_hold (ADA, (FiPose){ .x = x, .y = 120 }, 1);

    fail_if (x > 210 && face);
    fail_if (x < 145 && !face);
  }
  for (gint x = 70; x < 330; x += 6)
    fail_if (scene_hold (ADA, (FiPose){ .x = x, .y = 120 }, 1) && x > 210);
  assert_equals_int (camera->visits->len, 1);
}
GST_END_TEST;

GST_START_TEST (test_given_boxes_are_the_faces)
{
  FiBox boxes[] = { { 0, 0, 0, 0 }, { 500, 0, 9, 9 }, { 399, 239, 50, 50 }, { 260, 78, 80, 80 },
    { G_MAXINT, G_MININT, G_MAXINT, -5 } };
  FiFrame frame = { .image = scene_set (BO, (FiPose){ .x = 100, .y = 120 }),
    .has_boxes = TRUE,
    .boxes = boxes,
    .n_boxes = G_N_ELEMENTS (boxes) };

  fi_stage_place (stage, fi_stage_actor (ADA), (FiPose){ .x = 300, .y = 120 });
  for (gint i = 0; i < 12; i++) {
    const FiResult *result = fi_camera_play (camera, frame);

    assert_equals_int (result->n_faces, 2);
    assert_equals_string (name_of (&result->faces[0]), "ada");
    assert_equals_int (result->faces[0].given, 3);
    assert_equals_float (fi_test_box_overlap (result->faces[0].box, boxes[3]), 1);
    assert_equals_int (result->faces[1].given, 2);
    assert_equals_int (result->faces[1].status, FI_STATUS_UNCERTAIN);
    boxes[3].x += i % 2 ? 3 : -3;
  }
  assert_equals_int (camera->visits->len, 2);
  frame.n_boxes = 0;
  assert_equals_int (fi_camera_play (camera, frame)->n_faces, 0);
}
GST_END_TEST;

GST_START_TEST (test_the_face_is_sought_in_a_box_around_more)
{
  static const struct {
    FiBox box;
    gboolean is_person;
  } cases[] = { { { 120, 60, 160, 180 }, FALSE }, { { 140, 70, 120, 170 }, TRUE },
    { { 0, 0, 400, 240 }, TRUE } };
  FiBox boxes[] = { cases[__i__].box, { 0, 0, 90, 240 } };
  FiFrame frame = { scene_set (ADA, middle), .has_boxes = TRUE, .boxes = boxes, .n_boxes = 2,
    .n_people = 1 + cases[__i__].is_person };

  for (gint i = 0; i < 12; i++) {
    const FiResult *result = fi_camera_play (camera, frame);

    assert_equals_int (result->n_faces, 1);
    assert_equals_string (name_of (result->faces), "ada");
    assert_equals_int (result->faces[0].given, 0);
    fail_unless (result->faces[0].box.w < 1.4f * FI_STAGE_FACE);
  }
}
GST_END_TEST;

GST_START_TEST (test_faces_past_the_limit_are_reported_unmatched)
{
  FiBox boxes[FI_MAX_MATCHED_FACES + 14];
  FiFrame frame = { .has_boxes = TRUE, .boxes = boxes, .n_boxes = G_N_ELEMENTS (boxes) };

  g_free (stage);
  stage = fi_picture_new (18 * 64, 15 * 64);
  frame.image = scene_set (NOBODY, middle);
  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++) {
    boxes[i] = (FiBox){ i % 18 * 64 + 12, i / 18 * 64 + 12, 40, 40 };
    fi_stage_place (stage, fi_stage_actor (STRANGER),
        (FiPose){ .x = boxes[i].x + 20, .y = boxes[i].y + 20, .size = 40 });
  }
  fi_analyzer_set_roster (camera->analyzer, NULL);
  for (gint i = 0; i < 2; i++) {
    const FiResult *result = fi_camera_play (camera, frame);
    guint n_uncertain = 0;

    assert_equals_int (result->n_faces, G_N_ELEMENTS (boxes));
    for (guint j = 0; j < result->n_faces; j++)
      n_uncertain += result->faces[j].status == FI_STATUS_UNCERTAIN;
    assert_equals_int (n_uncertain, 14);
  }
}
GST_END_TEST;

GST_START_TEST (test_frames_of_any_size_are_taken_up_to_the_limit)
{
  static const gint sizes[][2] = { { 1, 1 }, { 2, 2 }, { 1, 240 }, { 399, 3 }, { 400, 240 } };
  FiImage image = scene_set (ADA, middle);
  GError *error = NULL;

  camera->params.thorough = __i__ == 1;
  camera->params.min_face_size = __i__ == 2 ? G_MAXUINT : FI_SMALLEST_FACE_SIZE;
  scene_configure ();
  for (gsize i = 0; i < 4 * G_N_ELEMENTS (sizes); i++) {
    image.width = sizes[i / 2 % G_N_ELEMENTS (sizes)][0];
    image.height = sizes[i / 2 % G_N_ELEMENTS (sizes)][1];
    fi_camera_show (camera, image);
  }
  assert_equals_string (name_of (fi_stage_find (camera->result, middle)), __i__ == 2 ? "" : "ada");

  image.height = FI_MAX_FRAME_SIDE + 1;
  fail_if (fi_analyzer_analyse_frame (camera->analyzer, &(FiFrame){ .image = image }, &error));
  fi_assert_error (&error, FI_ERROR_LIMIT, "8193");
}
GST_END_TEST;

GST_START_TEST (test_track_survives_a_change_of_size)
{
  guint64 track = scene_hold (ADA, middle, 3)->track;

  g_free (stage);
  stage = fi_picture_new (1000, 600);
  assert_equals_uint64 (
      scene_hold (ADA, (FiPose){ .x = 500, .y = 300, .size = 160 }, 1)->track, track);
}
GST_END_TEST;

GST_START_TEST (test_sideways_frames_get_boxes_and_parts_as_stored)
{
  for (gint i = 0; i < 10; i++) {
    FiPose pose = { .x = 100 + 4 * i, .y = 90, .roll = -G_PI_2 };
    FiImage image = scene_set (ADA, pose);

    image.orientation = FI_ORIENTATION_TURN_RIGHT;

    const FiFace *face = fi_stage_find (fi_camera_show (camera, image), pose);
    assert_equals_string (name_of (face), "ada");
    /* The brow is to the left, and the chin to the right. */
    fail_unless (face->parts.corners[2][0] > face->parts.corners[0][0] + 0.5f);
  }
}
GST_END_TEST;

GST_START_TEST (test_missing_stuck_and_slow_timestamps_still_give_visits)
{
  camera->time_ns = __i__ == 0 ? FI_TIME_NONE : 0;
  camera->step_ns = __i__ == 2 ? 2 * GST_SECOND : 0;
  scene_hold (NOBODY, middle, 2);
  assert_equals_string (name_of (scene_hold (ADA, middle, 8)), "ada");
  scene_hold (NOBODY, middle, 45);
  assert_equals_int (camera->visits->len, 1);
  fail_unless (fi_camera_visit (camera, 0)->left != FI_NEVER);
}
GST_END_TEST;

GST_START_TEST (test_jump_in_time_ends_the_visit_when_it_was_last_seen)
{
  camera->time_ns = 100 * GST_SECOND;
  scene_hold (ADA, middle, 1);
  camera->time_ns = __i__ * 200 * GST_SECOND;
  assert_equals_string (name_of (scene_hold (ADA, middle, 1)), "ada");
  assert_equals_int (camera->result->n_events, 3);
  assert_equals_int (camera->result->events[0].type, FI_EVENT_LEFT);
  assert_equals_uint64 (camera->result->events[0].time_ns, 100 * GST_SECOND);
}
GST_END_TEST;

/* People come, jump about and go, on frames that may be late. */
static gchar *
play_at_random (guint n_frames)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  GString *log = g_string_new (NULL);
  FiPose poses[3] = { 0 };

  camera->time_ns = 0;
  for (guint i = 0; i < n_frames; i++) {
    FiFrame frame = { .image = scene_set (NOBODY, middle), .late = i % 50 > 40 };

    for (gint actor = ADA; actor <= STRANGER; actor++) {
      if (i == 0 || g_rand_int_range (rand, 0, 25) == 0)
        poses[actor] = (FiPose){ .x = g_rand_int_range (rand, -60, 460),
          .y = g_rand_int_range (rand, 0, 240),
          .size = g_rand_int_range (rand, 30, 110) };
      poses[actor].x += 5 * (actor - 1);
      fi_stage_place (stage, fi_stage_actor (actor), poses[actor]);
    }
    fi_camera_play (camera, frame);
    for (guint j = 0; j < camera->result->n_faces; j++) {
      const FiFace *face = &camera->result->faces[j];

      g_string_append_printf (log, "%u %d %d,%d %s %f\n", i, (gint) face->track, face->box.x,
          face->box.y, name_of (face), face->score);
    }
  }
  fi_camera_stop (camera);
  return g_string_free (log, FALSE);
}

GST_START_TEST (test_same_frames_give_same_faces_on_any_threads)
{
  camera->params.thorough = __i__;
  scene_configure ();

  g_autofree gchar *first = play_at_random (100);

  camera->params.n_threads = 2;
  fi_analyzer_free (camera->analyzer);
  camera->analyzer = fi_analyzer_new (&camera->params, NULL);
  g_array_set_size (camera->visits, 0);
  fi_camera_use_gallery (camera, camera->people);

  g_autofree gchar *second = play_at_random (100);
  fail_unless (strstr (first, "ada") || strstr (first, "bo"));
  fail_unless (g_str_equal (first, second));
}
GST_END_TEST;

GST_START_TEST (test_memory_stays_flat_as_visits_pass)
{
  gssize before = 0;

  camera->step_ns = GST_SECOND;
  for (gint i = 0; i < 10 * FI_STAGE_ACTORS; i++) {
    scene_hold (i % FI_STAGE_ACTORS, middle, 1);
    if (i == 2 * FI_STAGE_ACTORS - 1)
      before = fi_test_heap_bytes ();
  }
  fail_unless (camera->visits->len > 100);
  /* The camera's own record takes a little; a track takes a hundred times this. */
  fail_unless (fi_test_heap_bytes () < before + camera->visits->len * 500);
}
GST_END_TEST;

static Suite *
analyzer_suite (void)
{
  Suite *suite = suite_create ("analyzer");
  TCase *tcase = scene_case_new (suite);

  tcase_add_test (tcase, test_bad_settings_are_named_and_change_nothing);
  tcase_add_test (tcase, test_photo_gets_the_same_answer_as_a_still_and_as_a_frame);
  tcase_add_test (tcase, test_aligned_still_is_one_face_and_leaves_tracks_alone);
  tcase_add_test (tcase, test_portrait_of_a_visit_can_be_enrolled);
  tcase_add_loop_test (tcase, test_faces_count_only_inside_the_zones, 0, 2);
  tcase_add_test (tcase, test_given_boxes_are_the_faces);
  tcase_add_loop_test (tcase, test_the_face_is_sought_in_a_box_around_more, 0, 3);
  tcase_add_test (tcase, test_faces_past_the_limit_are_reported_unmatched);
  tcase_add_loop_test (tcase, test_frames_of_any_size_are_taken_up_to_the_limit, 0, 3);
  tcase_add_test (tcase, test_track_survives_a_change_of_size);
  tcase_add_test (tcase, test_sideways_frames_get_boxes_and_parts_as_stored);
  tcase_add_loop_test (tcase, test_missing_stuck_and_slow_timestamps_still_give_visits, 0, 3);
  tcase_add_loop_test (tcase, test_jump_in_time_ends_the_visit_when_it_was_last_seen, 0, 2);
  tcase_add_loop_test (tcase, test_same_frames_give_same_faces_on_any_threads, 0, 2);
  tcase_add_test (tcase, test_memory_stays_flat_as_visits_pass);
  return suite;
}

GST_CHECK_MAIN (analyzer);
