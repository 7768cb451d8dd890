#include "study/scene.h"

#include "face/subject.h"

#define WORKING_SIDE 2400
#define SEARCH_FACES 3.0f    /* The width of the region searched around the subject. */
#define SMALLEST_SHARE 0.25f /* No smaller a face than this much of the subject could be it. */
#define MIN_OVERLAP 0.2f

static FiPortrait *
miss (GError **error)
{
  g_set_error_literal (error, FI_ERROR, FI_ERROR_NO_FACE, "no face was found");
  return NULL;
}

/* The face nearest to the middle of @place, among those that overlap it by @min_overlap. */
static FiPortrait *
find_nearest (FiEngine *engine, const FiImage *image, const FiSearch *search, FiRect place,
    gfloat min_overlap, GError **error)
{
  g_autoptr (GArray) faces = fi_detect_faces (engine, image, search, error);
  const FiDetection *nearest = NULL;
  gfloat least = G_MAXFLOAT;

  if (!faces)
    return NULL;
  for (guint i = 0; i < faces->len; i++) {
    const FiDetection *face = &g_array_index (faces, FiDetection, i);
    gfloat distance = fi_point_distance (fi_rect_centre (face->rect), fi_rect_centre (place));

    if (distance < least && fi_rect_overlap (face->rect, place) >= min_overlap) {
      nearest = face;
      least = distance;
    }
  }
  return nearest ? fi_portrait_new (engine, image, nearest, error) : miss (error);
}

static FiPortrait *
find_subject (const FiSceneParams *params, const FiImage *image, GError **error)
{
  if (params->aligned)
    return fi_subject_take_crop (params->engine, image, error);

  FiPortrait *subject = fi_subject_find (params->engine, image, 0, error);
  if (!g_error_matches (*error, FI_ERROR, FI_ERROR_AMBIGUOUS))
    return subject;
  g_clear_error (error);
  return find_nearest (params->engine, image, &(FiSearch){ .min_face_size = params->min_face_size },
      fi_view_bounds (image), 0, error);
}

FiScene *
fi_scene_load (const FiSceneParams *params, const gchar *path, GError **error)
{
  g_autoptr (FiPhoto) photo = fi_photo_load (path, WORKING_SIDE, error);
  g_autoptr (GError) failure = NULL;

  if (!photo)
    return NULL;

  FiPortrait *subject = find_subject (params, fi_photo_get_image (photo), &failure);
  if (!subject && (params->aligned || !g_error_matches (failure, FI_ERROR, FI_ERROR_NO_FACE))) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return NULL;
  }

  FiScene *self = g_new (FiScene, 1);
  *self = (FiScene){ *params, g_steal_pointer (&photo), subject };
  return self;
}

void
fi_scene_free (FiScene *self)
{
  g_clear_pointer (&self->subject, fi_portrait_free);
  fi_photo_free (self->photo);
  g_free (self);
}

FiPicture *
fi_scene_render (const FiScene *self, const FiCondition *condition, guint32 seed)
{
  FiAffine to_picture;

  return fi_condition_apply (
      condition, seed, fi_photo_get_image (self->photo), self->subject, &to_picture);
}

static FiPortrait *
find_again (const FiScene *self, const FiImage *image, const FiAffine *to_image, GError **error)
{
  if (self->params.aligned)
    return fi_subject_take_crop (self->params.engine, image, error);

  FiRect place = fi_affine_bounds (to_image, fi_portrait_locate (self->subject).rect);
  FiSearch search = {
    .min_face_size = MAX (self->params.min_face_size, SMALLEST_SHARE * place.w),
    .region =
        fi_rect_around (fi_rect_centre (place), SEARCH_FACES * place.w, SEARCH_FACES * place.h),
  };
  return find_nearest (self->params.engine, image, &search, place, MIN_OVERLAP, error);
}

FiPortrait *
fi_scene_look (const FiScene *self, const FiCondition *condition, guint32 seed,
    FiAffine *from_subject, GError **error)
{
  FiAffine to_picture = { .xx = 1, .yy = 1 };
  FiPortrait *found;

  if (!self->subject)
    return miss (error);
  if (fi_condition_is_plain (condition) &&
      (self->params.aligned ||
          fi_portrait_locate (self->subject).rect.w >= self->params.min_face_size)) {
    found = g_memdup2 (self->subject, sizeof *found);
    found->picture = fi_picture_copy (found->picture);
  } else {
    g_autoptr (FiPicture) picture = fi_condition_apply (
        condition, seed, fi_photo_get_image (self->photo), self->subject, &to_picture);
    FiImage image = fi_picture_as_image (picture);

    found = find_again (self, &image, &to_picture, error);
  }

  if (found && from_subject) {
    FiAffine to_found = fi_affine_invert (&found->to_view);

    to_picture = fi_affine_chain (&self->subject->to_view, &to_picture);
    *from_subject = fi_affine_chain (&to_picture, &to_found);
  }
  return found;
}
