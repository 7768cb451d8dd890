/* A photo of one person, and how its face is found again under a condition. */
#pragma once

#include "study/condition.h"

G_BEGIN_DECLS

typedef struct {
  FiEngine *engine;
  gboolean aligned; /* Each photo is a face crop, and is not searched. */
  guint min_face_size;
} FiSceneParams;

typedef struct {
  FiSceneParams params;
  FiPhoto *photo;
  FiPortrait *subject; /* NULL if no face was found. Of rival faces, the nearest to the middle. */
} FiScene;

/* Fails as fi_photo_load() does, and as fi_subject_take_crop() if it is to be a crop. */
FiScene *fi_scene_load (const FiSceneParams *params, const gchar *path, GError **error);
void fi_scene_free (FiScene *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiScene, fi_scene_free)

/* The whole photo under @condition. */
FiPicture *fi_scene_render (const FiScene *self, const FiCondition *condition, guint32 seed);

/* Seeks the subject afresh in that picture, and fails with FI_ERROR_NO_FACE if it is missed.
 * @from_subject, if not NULL, is set to the map from the subject's picture into the result's. */
FiPortrait *fi_scene_look (const FiScene *self, const FiCondition *condition, guint32 seed,
    FiAffine *from_subject, GError **error);

G_END_DECLS
