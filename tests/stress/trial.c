#include "trial.h"

guint
trial_length (const gchar *variable, guint brief)
{
  const gchar *text = g_getenv (variable);
  guint64 length = brief;

  if (text && !g_ascii_string_to_unsigned (text, 10, brief, G_MAXINT, &length, NULL))
    g_error ("%s must be a number from %u", variable, brief);
  return length;
}

TCase *
trial_add_case (Suite *suite, gdouble seconds)
{
  TCase *tcase = tcase_create ("general");

  tcase_set_timeout (tcase, 900 + seconds);
  suite_add_tcase (suite, tcase);
  return tcase;
}

GdkPixbuf *
trial_scene_new (RigPerson person)
{
  GdkPixbuf *scene = rig_scene_new (96, 96);

  rig_scene_add (scene, person, (FiBox){ 16, 20, 64, 64 });
  return scene;
}

FiImage
trial_image (GdkPixbuf *scene)
{
  return (FiImage){
    .format = FI_FORMAT_RGB,
    .width = gdk_pixbuf_get_width (scene),
    .height = gdk_pixbuf_get_height (scene),
    .planes = { gdk_pixbuf_read_pixels (scene) },
    .strides_bytes = { gdk_pixbuf_get_rowstride (scene) },
  };
}

void
trial_enroll (const gchar *path, const gchar *name, GdkPixbuf *scene)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) gallery = fi_gallery_open (path, FI_OPEN_CREATE, NULL, &error);
  FiImage image = trial_image (scene);

  if (gallery)
    fi_gallery_enroll_image (gallery, &image, "scene", &(FiEnrollParams){ .name = name }, &error);
  fi_assert_ok (error);
}

void
trial_remove (const gchar *path, const gchar *name)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) gallery = fi_gallery_open (path, FI_OPEN_CHANGE, NULL, &error);

  if (gallery)
    fi_gallery_remove (gallery, name, 0, NULL, &error);
  fi_assert_ok (error);
}
