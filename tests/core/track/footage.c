/* Tracks on real video. */
#include "support/footage.h"

#include "face/subject.h"
#include "support/camera.h"

#define FRAMES_TO_NAME 9 /* 0.3 s of a signer. */

/* From the very first frame of each, in which one of them looks down. */
static FiCamera *
camera_knowing_signers (const gchar *left_out)
{
  FiCamera *camera = fi_camera_new (NULL);

  fi_footage_enrol_signers (camera->people, left_out, 1);
  fi_camera_use_gallery (camera, camera->people);
  return camera;
}

static const FiResult *
show (FiCamera *camera, const FiFootage *footage)
{
  camera->step_ns = footage->step_ns;
  return fi_camera_show (camera, footage->image);
}

/* In some clips a bystander leans in at the edge. */
static const FiFace *
find_signer (const FiResult *result)
{
  for (guint i = 0; i < result->n_faces; i++) {
    if (result->faces[i].box.x > 100 && result->faces[i].box.x < 450)
      return &result->faces[i];
  }
  return NULL;
}

GST_START_TEST (test_each_clip_is_one_track_named_in_time)
{
  g_autoptr (FiCamera) camera = camera_knowing_signers (NULL);
  g_auto (GStrv) clips = fi_footage_list_signers ();

  for (guint i = 0; clips[i]; i++) {
    g_autoptr (FiFootage) footage = fi_footage_open (clips[i], NULL);
    g_autofree gchar *signer = fi_footage_owner (clips[i]);
    guint start = camera->n_frames;

    while (fi_footage_next (footage))
      fail_unless (
          show (camera, footage)->n_faces == 1, "%s at %u", clips[i], camera->n_frames - start);
    fi_camera_stop (camera);

    fail_unless (camera->visits->len == i + 1, "%s has more than one track", clips[i]);
    assert_equals_string (fi_camera_visit (camera, i)->name, signer);
    fail_unless (fi_camera_visit (camera, i)->identified - start < FRAMES_TO_NAME,
        "%s is named late", clips[i]);
  }
}
GST_END_TEST;

GST_START_TEST (test_no_name_crosses_a_cut_or_goes_to_someone_left_out)
{
  gchar left_out[] = { 'a' + __i__, '\0' };
  g_autoptr (FiCamera) camera = camera_knowing_signers (left_out);
  g_auto (GStrv) clips = fi_footage_list_signers ();
  guint64 former = 0, latest = 0;

  for (gchar **clip = clips; *clip; clip++) {
    g_autoptr (FiFootage) footage = fi_footage_open (*clip, NULL);
    g_autofree gchar *signer = fi_footage_owner (*clip);
    const gchar *name = g_str_equal (signer, left_out) ? NULL : signer;

    for (guint i = 0; (!name || i < FRAMES_TO_NAME) && fi_footage_next (footage); i++) {
      const FiFace *face = find_signer (show (camera, footage));

      latest = face ? face->track : latest;
      fail_if (face && latest == former, "%s takes over a track", *clip);
      if (i >= FRAMES_TO_NAME - 1 || (face && face->name))
        fail_unless (face && g_strcmp0 (face->name, name) == 0, "%s at %u", *clip, i);
    }
    former = latest;
  }
}
GST_END_TEST;

GST_START_TEST (test_backs_of_heads_are_not_named)
{
  g_autoptr (FiCamera) camera = camera_knowing_signers (NULL);
  g_autofree gchar *path = fi_test_data ("video/room.mp4");
  g_autoptr (FiFootage) footage = fi_footage_open (path, NULL);

  camera->params.min_face_size = 32;
  fail_unless (fi_analyzer_configure (camera->analyzer, &camera->params, NULL));
  while (fi_footage_next (footage))
    show (camera, footage);
  fail_unless (camera->n_frames > 1000);
  assert_equals_int (fi_camera_count_named (camera), 0);
}
GST_END_TEST;

/* One signer's shirt has a skull on it, twice the size of his face. */
GST_START_TEST (test_a_print_on_a_shirt_is_never_the_subject)
{
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, NULL);
  g_autofree gchar *path = fi_test_data ("video/signers/a/brother.mkv");
  g_autoptr (FiFootage) footage = fi_footage_open (path, NULL);

  for (guint frame = 0; fi_footage_next (footage); frame++) {
    g_autoptr (FiPortrait) subject = fi_subject_find (engine, &footage->image, 0, NULL);

    fail_unless (subject && fi_portrait_locate (subject).rect.w < 100, "frame %u", frame);
  }
}
GST_END_TEST;

/* Whether each face of @a has one of @b in its place. */
static gboolean
is_matched (const FiResult *a, const FiResult *b)
{
  guint n_matched = 0;

  for (guint i = 0; i < a->n_faces * b->n_faces; i++)
    n_matched +=
        fi_test_box_overlap (a->faces[i / b->n_faces].box, b->faces[i % b->n_faces].box) >= 0.6f;
  return n_matched == a->n_faces;
}

GST_START_TEST (test_default_boxes_agree_with_every_frame)
{
  g_auto (GStrv) clips = fi_footage_list (__i__ ? "video/scenes/*.gif" : "video/signers/*/*.mkv");
  g_autoptr (FiCamera) quick = fi_camera_new (NULL), full = fi_camera_new (NULL);
  guint n_with_faces = 0, n_agreed = 0, n_behind = 0;

  full->params.every_frame = TRUE;
  fail_unless (fi_analyzer_configure (full->analyzer, &full->params, NULL));
  for (gchar **clip = clips; *clip; clip++) {
    g_autoptr (FiFootage) footage = fi_footage_open (*clip, NULL);

    while (fi_footage_next (footage)) {
      const FiResult *got = show (quick, footage), *wanted = show (full, footage);

      n_behind = got->n_faces < wanted->n_faces ? n_behind + 1 : 0;
      fail_unless (n_behind * footage->step_ns <= 300 * GST_MSECOND, "%s: a face is missed", *clip);
      if (got->n_faces + wanted->n_faces > 0) {
        n_with_faces++;
        n_agreed += is_matched (wanted, got) && is_matched (got, wanted);
      }
    }
    fi_camera_stop (quick);
    fi_camera_stop (full);
  }
  g_print ("boxes agree in %u of %u frames with faces\n", n_agreed, n_with_faces);
  fail_unless (n_with_faces > 100 && n_agreed >= 0.95 * n_with_faces);
}
GST_END_TEST;

static Suite *
track_footage_suite (void)
{
  Suite *suite = suite_create ("track-footage");
  TCase *tcase = tcase_create ("footage");

  suite_add_tcase (suite, tcase);
  if (fi_test_has_data ("track-footage", "video")) {
    tcase_add_test (tcase, test_each_clip_is_one_track_named_in_time);
    tcase_add_loop_test (tcase, test_no_name_crosses_a_cut_or_goes_to_someone_left_out, 0, 5);
    tcase_add_test (tcase, test_backs_of_heads_are_not_named);
    tcase_add_test (tcase, test_a_print_on_a_shirt_is_never_the_subject);
    tcase_add_loop_test (tcase, test_default_boxes_agree_with_every_frame, 0, 2);
  }
  return suite;
}

GST_CHECK_MAIN (track_footage);
