#include "serve/pictures.h"

#include "image/view.h"

#define FRAME_SIDE 800
#define FACE_SIDE 256
#define FACE_MARGIN 1.7f

static GBytes *
shrink (const FiImage *image, FiRect rect, gfloat max_side, GError **error)
{
  g_autoptr (FiPicture) picture =
      fi_view_extract (image, rect, MIN (1, max_side / MAX (rect.w, rect.h)), NULL);
  FiImage shrunk = fi_picture_as_image (picture);

  return fi_image_to_jpeg (&shrunk, error);
}

GBytes *
serve_picture_of_frame (const FiImage *image, GError **error)
{
  return shrink (image, fi_view_bounds (image), FRAME_SIDE, error);
}

GBytes *
serve_picture_of_face (const FiImage *image, FiBox box, GError **error)
{
  FiRect face = fi_view_box_to_rect (image, box);
  gfloat side = MAX (face.w, face.h) * FACE_MARGIN;

  return shrink (image, fi_rect_around (fi_rect_centre (face), side, side), FACE_SIDE, error);
}

GBytes *
serve_picture_of_portrait (const FiPortrait *portrait, GError **error)
{
  FiImage image = fi_picture_as_image (portrait->picture);

  return shrink (&image, fi_view_bounds (&image), FACE_SIDE, error);
}

gchar *
serve_picture_to_url (GBytes *jpeg)
{
  g_autofree gchar *encoded =
      g_base64_encode (g_bytes_get_data (jpeg, NULL), g_bytes_get_size (jpeg));

  return g_strconcat ("data:image/jpeg;base64,", encoded, NULL);
}
