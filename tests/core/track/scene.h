/* A stage in front of a camera that knows its first two actors, as "ada" and "bo". */
#pragma once

#include "support/camera.h"
#include "support/stage.h"

enum {
  ADA,
  BO,
  STRANGER,
  NOBODY = -1
};

extern FiCamera *camera;
extern FiPicture *stage;
extern const FiPose middle;

/* A case whose tests each get a new scene. */
TCase *scene_case_new (Suite *suite);

/* Applies camera->params. */
void scene_configure (void);

/* Clears the stage, and puts @actor on it, who may be NOBODY. */
FiImage scene_set (gint actor, FiPose pose);

/* Shows that for @n_frames. Returns the face at @pose in the last of them, or NULL. */
const FiFace *scene_hold (gint actor, FiPose pose, guint n_frames);

/* The name of a face that may be NULL; "" if it has none. */
const gchar *name_of (const FiFace *face);
