#include "scene.h"

FiCamera *camera;
FiPicture *stage;
const FiPose middle = { .x = 200, .y = 120 };

static void
cast_actors (void)
{
  fi_stage_actor (0);
}

static void
set_up (void)
{
  camera = fi_camera_new (NULL);
  stage = fi_picture_new (400, 240);
  for (gint actor = ADA; actor <= BO; actor++) {
    FiImage photo = scene_set (actor, (FiPose){ .x = 200, .y = 120, .size = 90, .roll = 0.1f });

    fi_test_save_person (camera->people, actor == ADA ? "ada" : "bo", &photo);
  }
  fi_camera_use_gallery (camera, camera->people);
}

static void
tear_down (void)
{
  fi_camera_stop (camera);
  fi_camera_free (camera);
  g_free (stage);
}

TCase *
scene_case_new (Suite *suite)
{
  TCase *tcase = tcase_create ("scene");

  suite_add_tcase (suite, tcase);
  tcase_add_unchecked_fixture (tcase, cast_actors, NULL);
  tcase_add_checked_fixture (tcase, set_up, tear_down);
  return tcase;
}

void
scene_configure (void)
{
  fail_unless (fi_analyzer_configure (camera->analyzer, &camera->params, NULL));
}

FiImage
scene_set (gint actor, FiPose pose)
{
  fi_stage_clear (stage);
  if (actor != NOBODY)
    fi_stage_place (stage, fi_stage_actor (actor), pose);
  return fi_picture_as_image (stage);
}

const FiFace *
scene_hold (gint actor, FiPose pose, guint n_frames)
{
  FiImage image = scene_set (actor, pose);

  for (guint i = 0; i < n_frames; i++)
    fi_camera_show (camera, image);
  return fi_stage_find (camera->result, pose);
}

const gchar *
name_of (const FiFace *face)
{
  return face && face->name ? face->name : "";
}
