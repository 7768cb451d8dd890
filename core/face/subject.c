#include "face/subject.h"

#include <math.h>

#include "image/photo.h"

/* How many times as prominent as the next face the subject must be. The first refuses one news
 * photo in a hundred. The second is for a face that is further from the middle than its rival, as
 * somebody passing in front would be. */
#define DOMINANCE 1.7f
#define DOMINANCE_FROM_ASIDE 3.0f
/* Up to here, which is a whole face of about 40% of its width, the rival may be who was meant. */
#define PLAIN_DOMINANCE 7.0f

/* The face is at least this share of a crop's side, and under it in nearly all whole photos. */
#define CROP_SHARE 0.5f
/* The mesh doubts a face in a mask, and then makes it too small. */
#define DOUBTFUL_PRESENCE 11.0f
#define DOUBTFUL_CROP_SHARE 0.33f
#define PLAIN_CROP_SHARE 0.65f /* From here on, a sure mesh needs no second opinion. */
/* Up to this side, a crop may hide its face from both the detector and the mesh. */
#define SMALL_CROP_SIDE 256

#define WORKING_SIDE 2400
#define FULL_DETAIL_PIXELS 128 /* A portrait keeps no more of a face. */

static gfloat
offset (const FiDetection *face, FiRect view)
{
  return fi_point_distance (fi_rect_centre (face->rect), fi_rect_centre (view)) /
      hypotf (view.w, view.h);
}

/* Photographers show their subject large, whole and near the middle. The middle counts for little,
 * since somebody stands there in every group. */
static gfloat
prominence (const FiDetection *face, FiRect view)
{
  FiRect shown = fi_rect_intersect (face->rect, view);
  gfloat area = face->rect.w * face->rect.h;

  return area * powf (shown.w * shown.h / area, 3) * expf (-2 * powf (offset (face, view), 2));
}

static const FiDetection *
most_prominent (const GArray *faces, FiRect view, const FiDetection *except)
{
  const FiDetection *best = NULL;

  for (guint i = 0; i < faces->len; i++) {
    const FiDetection *face = &g_array_index (faces, FiDetection, i);

    if (face != except && (!best || prominence (face, view) > prominence (best, view)))
      best = face;
  }
  return best;
}

static gboolean
dominates (const FiDetection *face, const FiDetection *rival, FiRect view)
{
  gfloat needed = offset (face, view) <= offset (rival, view) ? DOMINANCE : DOMINANCE_FROM_ASIDE;

  return prominence (face, view) >= needed * prominence (rival, view);
}

/* Most subjects are large, so the search starts coarse. It goes finer until it would have seen a
 * rival of half the subject's size. */
static GArray *
find_contenders (FiEngine *engine, const FiImage *image, GError **error)
{
  FiRect view = fi_view_bounds (image);
  gfloat side = MAX (view.w, view.h), finest = MAX (FI_DEFAULT_MIN_FACE_SIZE / 2.0f, side / 90);
  FiSearch search = { .min_face_size = MAX (FI_DEFAULT_MIN_FACE_SIZE, side / 10),
    .any_way_up = TRUE };

  for (;;) {
    g_autoptr (GArray) faces = fi_detect_faces (engine, image, &search, error);
    const FiDetection *best = faces ? most_prominent (faces, view, NULL) : NULL;

    if (!faces || search.min_face_size < 1.01f * finest ||
        (best && best->rect.w >= 1.7f * search.min_face_size))
      return g_steal_pointer (&faces);
    search.min_face_size = MAX (search.min_face_size / 3, finest);
  }
}

/* A print on a shirt can be larger than the face above it. */
static gboolean
remove_patterns (FiEngine *engine, const FiImage *image, GArray *faces, GError **error)
{
  for (guint i = faces->len; i-- > 0 && faces->len > 1;) {
    const FiDetection *face = &g_array_index (faces, FiDetection, i);
    g_autoptr (FiPortrait) portrait = fi_portrait_new (engine, image, face, error);

    if (!portrait)
      return FALSE;
    if (!fi_portrait_shows_face (portrait, face))
      g_array_remove_index (faces, i);
  }
  return TRUE;
}

typedef struct {
  FiDetection face;
  gboolean has_rival;
} Subject;

static gboolean
find_dominant (FiEngine *engine, const FiImage *image, Subject *subject, GError **error)
{
  g_autoptr (GArray) faces = find_contenders (engine, image, error);
  FiRect view = fi_view_bounds (image);

  if (!faces || !remove_patterns (engine, image, faces, error))
    return FALSE;

  const FiDetection *best = most_prominent (faces, view, NULL);
  const FiDetection *rival = most_prominent (faces, view, best);
  if (!best) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_NO_FACE, "no face was found");
    return FALSE;
  }
  if (rival && !dominates (best, rival, view)) {
    g_set_error (error, FI_ERROR, FI_ERROR_AMBIGUOUS,
        "it has %u faces, and none is plainly the subject", faces->len);
    return FALSE;
  }
  *subject = (Subject){ *best,
    rival && prominence (best, view) < PLAIN_DOMINANCE * prominence (rival, view) };
  return TRUE;
}

static gboolean
find_numbered (
    FiEngine *engine, const FiImage *image, guint number, Subject *subject, GError **error)
{
  FiSearch search = { .min_face_size = FI_DEFAULT_MIN_FACE_SIZE, .any_way_up = TRUE };
  g_autoptr (GArray) faces = fi_detect_faces (engine, image, &search, error);

  if (!faces)
    return FALSE;
  if (number > faces->len) {
    g_set_error (
        error, FI_ERROR, FI_ERROR_NO_FACE, "there is no face %u: it has %u", number, faces->len);
    return FALSE;
  }
  *subject = (Subject){ .face = g_array_index (faces, FiDetection, number - 1) };
  return TRUE;
}

static FiPortrait *
cut (FiEngine *engine, const FiImage *image, const Subject *subject, GError **error)
{
  FiPortrait *portrait = fi_portrait_new (engine, image, &subject->face, error);

  if (portrait)
    portrait->has_rival = subject->has_rival;
  return portrait;
}

FiPortrait *
fi_subject_find (FiEngine *engine, const FiImage *image, guint face_number, GError **error)
{
  Subject subject;
  gboolean found = face_number > 0 ? find_numbered (engine, image, face_number, &subject, error)
                                   : find_dominant (engine, image, &subject, error);

  return found ? cut (engine, image, &subject, error) : NULL;
}

static gfloat
share_filled (const FiPortrait *portrait, FiRect view)
{
  return fi_portrait_locate (portrait).rect.w / sqrtf (view.w * view.h);
}

/* Both portraits are of one view. */
static void
copy_mesh (FiPortrait *to, const FiPortrait *from)
{
  FiAffine from_view = fi_affine_invert (&to->to_view);
  FiAffine map = fi_affine_chain (&from->to_view, &from_view);

  for (guint i = 0; i < FI_MESH_POINTS; i++) {
    to->points[i] = fi_affine_apply (&map, from->points[i]);
    to->depths[i] = from->depths[i] * fi_affine_scale (&map);
  }
  to->presence = from->presence;
}

/* The mesh finds some face that fills whatever it is given, so the detector gives a second opinion.
 */
FiPortrait *
fi_subject_take_crop (FiEngine *engine, const FiImage *image, GError **error)
{
  g_autoptr (FiPortrait) crop = fi_portrait_new_aligned (engine, image, error);
  FiRect view = fi_view_bounds (image);

  if (!crop || (crop->presence >= FI_MAX_PRESENCE && share_filled (crop, view) >= PLAIN_CROP_SHARE))
    return g_steal_pointer (&crop);

  FiSearch search = { .min_face_size = MAX (MAX (view.w, view.h) / 10, FI_SMALLEST_FACE_SIZE),
    .any_way_up = TRUE };
  g_autoptr (GArray) faces = fi_detect_faces (engine, image, &search, error);
  const FiDetection *best = faces ? most_prominent (faces, view, NULL) : NULL;
  g_autoptr (FiPortrait) found = best ? fi_portrait_new (engine, image, best, error) : NULL;
  if (!faces || (best && !found))
    return NULL;
  if (found && found->presence >= crop->presence)
    copy_mesh (crop, found);

  if (share_filled (crop, view) <
      (crop->presence < DOUBTFUL_PRESENCE ? DOUBTFUL_CROP_SHARE : CROP_SHARE))
    g_set_error (error, FI_ERROR, FI_ERROR_NO_FACE,
        "it is no face crop, since the face is only %.0f%% of its width: leave out --aligned",
        100 * fi_portrait_locate (crop).rect.w / view.w);
  else if (!found && crop->presence < FI_MIN_PRESENCE && MAX (view.w, view.h) > SMALL_CROP_SIDE)
    g_set_error_literal (error, FI_ERROR, FI_ERROR_NO_FACE,
        "it is no face crop, since no face fills it: leave out --aligned");
  else
    return g_steal_pointer (&crop);
  return NULL;
}

static gfloat
longer_side (const FiPhoto *photo)
{
  const FiImage *image = fi_photo_get_image (photo);

  return MAX (image->width, image->height);
}

/* Reads the photo again, larger, if shrinking it cost the subject detail. */
static FiPortrait *
cut_in_detail (
    FiEngine *engine, const gchar *path, const FiPhoto *photo, Subject subject, GError **error)
{
  gfloat wanted_side = longer_side (photo) * FULL_DETAIL_PIXELS / subject.face.rect.w;

  if (longer_side (photo) >= MIN (wanted_side, fi_photo_get_full_side (photo)))
    return cut (engine, fi_photo_get_image (photo), &subject, error);

  g_autoptr (FiPhoto) larger = fi_photo_load (path, 2 * wanted_side, error);
  if (!larger)
    return NULL;

  gfloat scale = longer_side (larger) / longer_side (photo);
  subject.face = fi_detection_transform (subject.face, &(FiAffine){ .xx = scale, .yy = scale });
  return cut (engine, fi_photo_get_image (larger), &subject, error);
}

FiPortrait *
fi_subject_load (
    FiEngine *engine, const gchar *path, guint face_number, gboolean aligned, GError **error)
{
  /* Faces are numbered at full size, where the analyzer sees them. */
  g_autoptr (FiPhoto) photo = fi_photo_load (path, face_number > 0 ? 0 : WORKING_SIDE, error);
  Subject subject;

  if (!photo)
    return NULL;

  const FiImage *image = fi_photo_get_image (photo);
  if (aligned)
    return fi_subject_take_crop (engine, image, error);
  if (face_number > 0)
    return fi_subject_find (engine, image, face_number, error);
  return find_dominant (engine, image, &subject, error)
      ? cut_in_detail (engine, path, photo, subject, error)
      : NULL;
}
