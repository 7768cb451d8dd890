#include "study/record.h"

#include <errno.h>
#include <json-glib/json-glib.h>

#include "study/drawing.h"

/* Under a condition's folder. */
static gchar *
saved_path (const FiProtocol *protocol, guint photo, gboolean enrolled)
{
  const gchar *name = fi_protocol_name (protocol, photo);
  const gchar *role =
      fi_protocol_photo (protocol, photo)->roles & FI_ROLE_PROBE ? "probes" : "strangers";

  /* A name may be "..". */
  return g_strdup_printf (
      "%s/%s%s/%u.png", enrolled ? "gallery" : role, name[0] == '.' ? "_" : "", name, photo);
}

static gboolean
make_parent (const gchar *path, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (path);

  if (g_mkdir_with_parents (folder, 0777) == 0)
    return TRUE;

  gint code = errno;
  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (code), "cannot make the folder %s: %s",
      folder, g_strerror (code));
  return FALSE;
}

gboolean
fi_record_photo (const FiEvaluation *evaluation, guint photo, gboolean enrolled,
    const FiScene *scene, const FiCondition *condition, GError **error)
{
  g_autofree gchar *relative = saved_path (evaluation->protocol, photo, enrolled);
  g_autofree gchar *path =
      g_build_filename (evaluation->save_dir, condition->label, relative, NULL);
  g_autoptr (FiPicture) picture =
      fi_scene_render (scene, condition, fi_evaluation_seed (evaluation, photo));
  g_autoptr (cairo_surface_t) surface = fi_drawing_wrap (picture);

  return make_parent (path, error) && fi_drawing_save (surface, path, error);
}

static JsonObject *
describe_photo (const FiEvaluation *evaluation, guint index)
{
  const FiProtocolPhoto *photo = fi_protocol_photo (evaluation->protocol, index);
  g_autofree gchar *absolute = g_canonicalize_filename (photo->file, NULL);
  g_autofree gchar *file = g_utf8_make_valid (absolute, -1);
  g_autofree gchar *as_probe = saved_path (evaluation->protocol, index, FALSE);
  g_autofree gchar *as_enrolled = saved_path (evaluation->protocol, index, TRUE);
  JsonObject *object = json_object_new ();

  json_object_set_string_member (object, "name", fi_protocol_name (evaluation->protocol, index));
  json_object_set_string_member (object, "file", file);
  if (photo->roles & (FI_ROLE_PROBE | FI_ROLE_STRANGER))
    json_object_set_string_member (
        object, photo->roles & FI_ROLE_PROBE ? "probe" : "stranger", as_probe);
  if (evaluation->cover_enrolled && (photo->roles & (FI_ROLE_GALLERY | FI_ROLE_FILL)))
    json_object_set_string_member (object, "enrolled", as_enrolled);
  return object;
}

static JsonArray *
describe_draw (const GArray *draw)
{
  JsonArray *array = json_array_new ();

  for (guint i = 0; i < draw->len; i++)
    json_array_add_int_element (array, g_array_index (draw, guint, i));
  return array;
}

gboolean
fi_record_protocol (const FiEvaluation *evaluation, GError **error)
{
  const FiProtocol *protocol = evaluation->protocol;
  JsonArray *conditions = json_array_new (), *photos = json_array_new (),
            *draws = json_array_new ();
  g_autoptr (JsonObject) object = json_object_new ();

  for (guint i = 0; i < evaluation->conditions->len; i++)
    json_array_add_string_element (
        conditions, ((const FiCondition *) evaluation->conditions->pdata[i])->label);
  for (guint i = 0; i < protocol->photos->len; i++)
    json_array_add_object_element (photos, describe_photo (evaluation, i));
  for (guint i = 0; i < protocol->draws->len; i++)
    json_array_add_array_element (draws, describe_draw (protocol->draws->pdata[i]));
  json_object_set_array_member (object, "conditions", conditions);
  json_object_set_array_member (object, "photos", photos);
  json_object_set_array_member (object, "draws", draws);

  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), object);
  g_autofree gchar *text = json_to_string (root, FALSE);
  g_autofree gchar *path = g_build_filename (evaluation->save_dir, "trials.json", NULL);
  return make_parent (path, error) && g_file_set_contents (path, text, -1, error);
}
