#include "face/subject.h"

#include <math.h>

#define DOMINANCE 1.5f

/* Photographers put their subject large and near the middle. */
static gfloat
prominence (const FiDetection *face, FiRect view)
{
  gfloat offset = fi_point_distance (fi_rect_centre (face->rect), fi_rect_centre (view)) /
      hypotf (view.w, view.h);

  return face->rect.w * face->rect.h * expf (-12 * offset * offset);
}

FiPortrait *
fi_subject_find (FiEngine *engine, const FiImage *image, guint face_number, GError **error)
{
  FiRect view = fi_view_bounds (image);
  FiSearch search = { .min_face_size = MAX (FI_DEFAULT_MIN_FACE_SIZE, MAX (view.w, view.h) / 40) };
  g_autoptr (GArray) faces = fi_detect_faces (engine, image, &search, error);

  if (!faces)
    return NULL;
  if (faces->len < MAX (face_number, 1)) {
    g_set_error (error, FI_ERROR, FI_ERROR_NO_FACE, "no face was found");
    return NULL;
  }

  const FiDetection *all = &g_array_index (faces, FiDetection, 0), *subject = all;
  if (face_number > 0)
    return fi_portrait_new (engine, image, &all[face_number - 1], error);

  for (guint i = 1; i < faces->len; i++) {
    if (prominence (&all[i], view) > prominence (subject, view))
      subject = &all[i];
  }
  for (guint i = 0; i < faces->len; i++) {
    if (&all[i] != subject && prominence (&all[i], view) * DOMINANCE > prominence (subject, view)) {
      g_set_error (error, FI_ERROR, FI_ERROR_AMBIGUOUS,
          "it has %u faces, and none is plainly the subject", faces->len);
      return NULL;
    }
  }
  return fi_portrait_new (engine, image, subject, error);
}
