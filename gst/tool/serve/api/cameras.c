#include <math.h>

#include "serve/api.h"
#include "serve/pictures.h"
#include "track/zones.h"

static JsonObject *
describe_camera (ServeCamera *camera)
{
  const ServeCameraConfig *config = serve_camera_get_config (camera);
  const gchar *zones = gst_structure_get_string (config->analysis, "zones");
  ServePace pace = serve_monitor_get_pace (serve_camera_get_monitor (camera));
  g_autofree gchar *reason = NULL;
  ServeCameraState state = serve_camera_get_state (camera, &reason);
  JsonObject *object = json_object_new ();

  cli_json_set_text (object, "name", config->name);
  cli_json_set_text (object, "state", serve_camera_state_name (state));
  cli_json_set_text (object, "reason", reason);
  json_object_set_double_member (object, "fps", round (pace.fps * 10) / 10);
  json_object_set_double_member (object, "delay", round (pace.delay_s * 1000) / 1000);
  cli_json_set_text (object, "zones", zones ? zones : "");
  serve_camera_list_in_view (camera, serve_json_add_array (object, "in_view"));
  return object;
}

gboolean
serve_list_cameras (ServeRequest *request, GError **error)
{
  const GPtrArray *cameras = request->service->cameras;
  g_autoptr (JsonObject) reply = json_object_new ();
  JsonArray *list = serve_json_add_array (reply, "cameras");
  guint start, end;

  if (!serve_request_get_page (request, cameras->len, &start, &end, reply, error))
    return FALSE;
  for (guint i = start; i < end; i++)
    json_array_add_object_element (list, describe_camera (cameras->pdata[i]));
  return serve_request_reply_json (request, reply);
}

static ServeCamera *
need_camera (const ServeRequest *request, GError **error)
{
  ServeCamera *camera = serve_service_find_camera (request->service, request->item);

  if (!camera)
    serve_fail (error, SOUP_STATUS_NOT_FOUND, "there is no camera \"%s\"", request->item);
  return camera;
}

static GBytes *
need_frame (const ServeRequest *request, JsonObject **about, GError **error)
{
  ServeCamera *camera = need_camera (request, error);
  GBytes *jpeg = camera ? serve_monitor_get_frame (serve_camera_get_monitor (camera), about) : NULL;

  if (camera && !jpeg)
    serve_fail (error, SOUP_STATUS_NOT_FOUND, "the camera has sent no frame yet");
  return jpeg;
}

gboolean
serve_get_frame (ServeRequest *request, GError **error)
{
  g_autoptr (JsonObject) about = NULL;
  g_autoptr (GBytes) jpeg = need_frame (request, &about, error);

  if (!jpeg)
    return FALSE;

  g_autofree gchar *url = serve_picture_to_url (jpeg);
  cli_json_set_text (about, "picture", url);
  return serve_request_reply_json (request, about);
}

gboolean
serve_get_frame_jpeg (ServeRequest *request, GError **error)
{
  return serve_request_reply (request, "image/jpeg", need_frame (request, NULL, error));
}

gboolean
serve_set_zones (ServeRequest *request, GError **error)
{
  ServeCamera *camera = need_camera (request, error);
  const gchar *text = camera ? serve_request_need_text (request, "zones", error) : NULL;

  if (!text)
    return FALSE;

  /* It is to be one line of the configuration. */
  g_autofree gchar *line = g_strstrip (g_strdelimit (g_strdup (text), "\t\n\v\f\r", ' '));
  const gchar *wanted = *line ? line : NULL;
  g_autoptr (FiZones) zones = fi_zones_parse (wanted, error);
  g_autoptr (GError) failure = NULL;
  if (!zones)
    return FALSE;
  if (!serve_config_save_zones (
          request->service->config, serve_camera_get_config (camera), line, &failure))
    return serve_fail (error, SOUP_STATUS_CONFLICT,
        "the zones cannot be saved (%s); add the line zones=%s to the camera's section yourself",
        failure->message, line);

  serve_camera_set_zones (camera, wanted);
  serve_feed_send (request->service->feed, "cameras", "{}");

  g_autoptr (JsonObject) reply = describe_camera (camera);
  return serve_request_reply_json (request, reply);
}
