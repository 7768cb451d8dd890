#include "track/suspects.h"

#include "face/portrait.h"

#define FAINT_CONFIDENCE 0.35f
#define SURE_CONFIDENCE 0.6f
#define SURE_PRESENCE 0.5f

/* A body, in sizes of its face. */
#define BODY_WIDTH 5.0f
#define BODY_HEIGHT 7.0f
#define MOST_FACES_APART 2

#define SIDE_PER_HEIGHT (1 / 3.0f)
#define LEAST_HALVED_FACE 40

static gboolean
mesh_sees_face (const FiMoment *moment, const FiImage *image, const FiDetection *face)
{
  FiLookout *lookout = &moment->watch->lookout;
  g_autoptr (FiPortrait) portrait =
      fi_portrait_new (lookout->engine, image, face, fi_lookout_error (lookout));

  return portrait && portrait->presence >= SURE_PRESENCE;
}

/* Hands and prints on shirts are often a little like faces. So is a masked face, and in a crowd one
 * may well be in front of another's body, so there everything counts. */
static gboolean
is_on_a_body (const GArray *finds, FiRect rect)
{
  FiPoint centre = fi_rect_centre (rect);
  gboolean on_a_body = FALSE;
  guint n_sure = 0;

  for (guint i = 0; i < finds->len; i++) {
    const FiDetection *face = &g_array_index (finds, FiFind, i).face;
    gfloat size = face->rect.w, below = centre.y - face->rect.y - face->rect.h;

    if (face->confidence >= SURE_CONFIDENCE) {
      n_sure++;
      on_a_body |= below > 0 && below < BODY_HEIGHT * size &&
          ABS (centre.x - fi_rect_centre (face->rect).x) < BODY_WIDTH / 2 * size;
    }
  }
  return on_a_body && n_sure <= MOST_FACES_APART;
}

static gboolean
is_faint (const FiMoment *moment, const GArray *finds, const FiDetection *face)
{
  if (face->confidence < FAINT_CONFIDENCE)
    return TRUE;
  return face->confidence < SURE_CONFIDENCE && is_on_a_body (finds, face->rect) &&
      !mesh_sees_face (moment, moment->image, face);
}

/* Returns @half beside its mirror image, which goes on the right if @to_right. */
static FiPicture *
reflect (const FiPicture *half, gboolean to_right)
{
  gint width = half->width;
  FiPicture *whole = fi_picture_new (2 * width, half->height);

  for (gint y = 0; y < half->height; y++) {
    const guint8 *from = half->pixels + (gsize) y * width * 4;
    guint8 *to = whole->pixels + (gsize) y * width * 8;

    for (gint x = 0; x < width; x++) {
      gint column = to_right ? x : width + x;

      memcpy (to + 4 * column, from + 4 * x, 4);
      memcpy (to + 4 * (2 * width - 1 - column), from + 4 * x, 4);
    }
  }
  return whole;
}

/* The detector misses half a face, but not that half with its reflection. Much else is like a face
 * once it is symmetrical, so the mesh must agree. */
static void
add_halved_faces (const FiMoment *moment, gboolean right, GArray *suspects)
{
  FiLookout *lookout = &moment->watch->lookout;
  FiRect side = moment->view;
  FiAffine to_view;

  side.w = MIN (side.w / 2, side.h * SIDE_PER_HEIGHT);
  side.x = right ? moment->view.w - side.w : 0;

  g_autoptr (FiPicture) half = fi_view_extract (moment->image, side, 1, &to_view);
  g_autoptr (FiPicture) whole = reflect (half, right);
  FiImage image = fi_picture_as_image (whole);
  FiSearch search = { .min_face_size = LEAST_HALVED_FACE, .min_confidence = FAINT_CONFIDENCE };
  g_autoptr (GArray) faces =
      fi_detect_faces (lookout->engine, &image, &search, fi_lookout_error (lookout));

  for (guint i = 0; faces && i < faces->len; i++) {
    FiDetection face = g_array_index (faces, FiDetection, i);

    if (face.rect.x < half->width && face.rect.x + face.rect.w > half->width &&
        mesh_sees_face (moment, &image, &face)) {
      face.rect.x -= right ? 0 : half->width;
      face.rect = fi_affine_bounds (&to_view, face.rect);
      g_array_append_vals (suspects, &(FiSuspect){ .find = { face, -1 } }, 1);
    }
  }
}

GArray *
fi_suspects_list (const FiMoment *moment, const GArray *finds)
{
  GArray *suspects = g_array_new (FALSE, FALSE, sizeof (FiSuspect));

  for (guint i = 0; i < finds->len; i++) {
    const FiFind *find = &g_array_index (finds, FiFind, i);
    FiSuspect suspect = { *find, is_faint (moment, finds, &find->face) };

    g_array_append_val (suspects, suspect);
  }
  if (!moment->hurried && !moment->frame->has_boxes) {
    add_halved_faces (moment, FALSE, suspects);
    add_halved_faces (moment, TRUE, suspects);
  }
  return suspects;
}
