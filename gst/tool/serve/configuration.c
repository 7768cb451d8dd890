#include "serve/configuration.h"

#include "faceident/history.h"
#include "serve/keys.h"
#include "track/zones.h"

#define DEFAULT_PORT 8470
#define CAMERA_HEADING "camera "

static gboolean
refuse (GError **error, const gchar *message)
{
  g_set_error_literal (error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_INVALID_VALUE, message);
  return FALSE;
}

ServeCameraConfig *
serve_camera_config_copy (const ServeCameraConfig *self)
{
  return g_memdup2 (
      &(ServeCameraConfig){ g_strdup (self->heading), g_strdup (self->name), g_strdup (self->uri),
          self->timeout_s, gst_structure_copy (self->analysis) },
      sizeof *self);
}

void
serve_camera_config_free (ServeCameraConfig *self)
{
  g_free (self->heading);
  g_free (self->name);
  g_free (self->uri);
  gst_structure_free (self->analysis);
  g_free (self);
}

gboolean
serve_camera_config_equal (const ServeCameraConfig *a, const ServeCameraConfig *b)
{
  return g_str_equal (a->heading, b->heading) && g_str_equal (a->uri, b->uri) &&
      a->timeout_s == b->timeout_s && gst_structure_is_equal (a->analysis, b->analysis);
}

/* What faceident would otherwise refuse only as it starts. */
static gboolean
check_analysis (const GstStructure *analysis, GError **error)
{
  g_autoptr (FiZones) zones = fi_zones_parse (gst_structure_get_string (analysis, "zones"), error);
  const gchar *model_dir = gst_structure_get_string (analysis, "model-dir");
  gdouble rate;

  if (!zones)
    return FALSE;
  if (!fi_matcher_check_name (gst_structure_get_string (analysis, "matcher"), error)) {
    g_prefix_error (error, "matcher: ");
    return FALSE;
  }
  if (gst_structure_get_double (analysis, "false-alarm-rate", &rate) && !(rate > 0 && rate < 1))
    return refuse (error, "false-alarm-rate must be above 0 and below 1");
  if (model_dir && !g_file_test (model_dir, G_FILE_TEST_IS_DIR))
    return refuse (error, "model-dir is not a folder");
  return TRUE;
}

static GSocketAddress *
parse_address (const gchar *text)
{
  g_autofree gchar *as_uri = g_strconcat ("http://", text, NULL);
  g_autoptr (GUri) uri = g_uri_parse (as_uri, G_URI_FLAGS_NONE, NULL);

  if (!uri || g_uri_get_userinfo (uri) || *g_uri_get_path (uri))
    return NULL;

  const gchar *host = g_uri_get_host (uri);
  return g_inet_socket_address_new_from_string (
      g_str_equal (host, "localhost") ? "127.0.0.1" : host,
      g_uri_get_port (uri) < 0 ? DEFAULT_PORT : g_uri_get_port (uri));
}

static gboolean
read_service (ServeConfig *self, const ServeKeys *keys, GError **error)
{
  GParamSpec *own[] = {
    serve_key_text ("history", NULL),
    g_param_spec_double ("keep-days", NULL, NULL, 0, 36500, FI_DEFAULT_KEEP_DAYS, 0),
    serve_key_text ("listen", "127.0.0.1:" G_STRINGIFY (DEFAULT_PORT)),
    serve_key_text ("token-file", "token"),
    serve_key_text ("tls-certificate", NULL),
    serve_key_text ("tls-key", NULL),
    NULL,
  };
  g_autofree gchar *gallery = serve_keys_resolve (keys, "people.db");

  self->analysis = gst_structure_new ("faceident", "gallery", G_TYPE_STRING, gallery, NULL);
  self->service = serve_keys_read (keys, "faceident", own, self->analysis, error);
  if (!self->service)
    return FALSE;

  self->address = parse_address (gst_structure_get_string (self->service, "listen"));
  if (!self->address)
    return refuse (
        error, "listen must be an address and a port, such as 0.0.0.0:8470 or [::]:8470");
  if (gst_structure_get_string (self->service, "tls-key") &&
      !gst_structure_get_string (self->service, "tls-certificate"))
    return refuse (error, "tls-key needs a tls-certificate");
  if (gst_structure_has_field (self->analysis, "source-id"))
    return refuse (error, "source-id is for a camera's section");
  return check_analysis (self->analysis, error);
}

static gboolean
read_mqtt (ServeConfig *self, const ServeKeys *keys, GError **error)
{
  GParamSpec *own[] = {
    g_param_spec_boolean ("home-assistant", NULL, NULL, FALSE, 0),
    serve_key_text ("discovery-prefix", "homeassistant"),
    g_param_spec_uint ("presence-seconds", NULL, NULL, 1, 86400, 30, 0),
    NULL,
  };

  self->mqtt = gst_structure_new ("faceidentmqtt", "topic", G_TYPE_STRING, "faceident", NULL);
  self->assistant = serve_keys_read (keys, "mqtt", own, self->mqtt, error);
  if (!self->assistant)
    return FALSE;
  if (!gst_fi_is_topic (gst_structure_get_string (self->mqtt, "topic")))
    return refuse (error, "topic must be text, without + or #");
  if (!gst_fi_is_topic (gst_structure_get_string (self->assistant, "discovery-prefix")))
    return refuse (error, "discovery-prefix must be text, without + or #");

  g_autoptr (GstFiBroker) broker = serve_config_open_broker (self, error);
  return broker != NULL;
}

GstFiBroker *
serve_config_open_broker (const ServeConfig *self, GError **error)
{
  GstFiBroker *broker = gst_fi_broker_new (gst_structure_get_string (self->mqtt, "uri"),
      gst_structure_get_string (self->mqtt, "username"),
      gst_structure_get_string (self->mqtt, "password-file"),
      gst_structure_get_string (self->mqtt, "ca-file"), error);

  if (error && *error && (*error)->domain == G_FILE_ERROR)
    g_prefix_error (error, "password-file or ca-file: ");
  return broker;
}

/* A password that breaks its URI would be taken for a host or a path, and quoted as one. */
static gboolean
check_uri (const gchar *text, GError **error)
{
  g_autoptr (GUri) uri = g_uri_parse (text, G_URI_FLAGS_ENCODED, NULL);

  if (!uri || !g_uri_get_host (uri) || strchr (g_uri_get_host (uri), '@'))
    return refuse (error,
        "uri is malformed; in a password, write @ as %40, / as %2F, # as %23, ? as %3F and % as "
        "%25");
  if (!gst_uri_protocol_is_supported (GST_URI_SRC, g_uri_get_scheme (uri)))
    return refuse (error, "uri is of a kind that no installed GStreamer element reads");
  return TRUE;
}

static gchar *
locate_camera (const ServeKeys *keys, const gchar *text, GError **error)
{
  if (text && strstr (text, "://"))
    return check_uri (text, error) ? g_strdup (text) : NULL;

  g_autofree gchar *path = text ? serve_keys_resolve (keys, text) : NULL;
  if (path && g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return g_filename_to_uri (path, NULL, error);
  refuse (error, "uri must be a file, or a URI such as rtsp://HOST/PATH");
  return NULL;
}

static gboolean
read_camera (ServeConfig *self, const ServeKeys *keys, const gchar *heading, GError **error)
{
  GParamSpec *own[] = {
    serve_key_text ("uri", NULL),
    g_param_spec_uint ("timeout", NULL, NULL, 1, 86400, 20, 0),
    NULL,
  };
  ServeCameraConfig *camera = g_new0 (ServeCameraConfig, 1);
  g_autofree gchar *name = g_strstrip (g_strdup (heading + strlen (CAMERA_HEADING)));

  g_ptr_array_add (self->cameras, camera);
  camera->heading = g_strdup (heading);
  camera->analysis = gst_structure_copy (self->analysis);
  gst_structure_set (camera->analysis, "source-id", G_TYPE_STRING, name, NULL);

  g_autoptr (GstStructure) values = serve_keys_read (keys, heading, own, camera->analysis, error);
  if (!values)
    return FALSE;

  camera->name = g_strdup (gst_structure_get_string (camera->analysis, "source-id"));
  if (!*camera->name || g_str_equal (camera->name, ".") || g_str_equal (camera->name, ".."))
    return refuse (error, "needs a name, as in [camera door]");
  for (guint i = 0; i + 1 < self->cameras->len; i++) {
    if (g_str_equal (((ServeCameraConfig *) self->cameras->pdata[i])->name, camera->name))
      return refuse (error, "has the name, or source-id, of another camera");
  }
  gst_structure_get_uint (values, "timeout", &camera->timeout_s);
  camera->uri = locate_camera (keys, gst_structure_get_string (values, "uri"), error);
  return camera->uri && check_analysis (camera->analysis, error);
}

static gboolean
read_sections (ServeConfig *self, const ServeKeys *keys, GError **error)
{
  g_auto (GStrv) headings = g_key_file_get_groups (keys->file, NULL);
  const gchar *heading = "faceident";
  gboolean sound = read_service (self, keys, error);

  for (gchar **next = headings; sound && *next; next++) {
    heading = *next;
    if (g_str_has_prefix (heading, CAMERA_HEADING))
      sound = read_camera (self, keys, heading, error);
    else if (g_str_equal (heading, "mqtt"))
      sound = read_mqtt (self, keys, error);
    else if (!g_str_equal (heading, "faceident"))
      sound = refuse (error, "is none of [faceident], [mqtt] and [camera NAME]");
  }
  if (!sound)
    g_prefix_error (error, "%s: [%s] ", self->path, heading);
  return sound;
}

ServeConfig *
serve_config_load (const gchar *path, GError **error)
{
  g_autoptr (ServeConfig) self = g_new0 (ServeConfig, 1);
  g_auto (ServeKeys) keys = { 0 };

  self->path = g_canonicalize_filename (path, NULL);
  self->cameras = g_ptr_array_new_with_free_func ((GDestroyNotify) serve_camera_config_free);
  if (!serve_keys_load (&keys, self->path, error) || !read_sections (self, &keys, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
serve_config_free (ServeConfig *self)
{
  g_free (self->path);
  gst_clear_structure (&self->service);
  gst_clear_structure (&self->analysis);
  gst_clear_structure (&self->assistant);
  gst_clear_structure (&self->mqtt);
  g_clear_object (&self->address);
  g_ptr_array_unref (self->cameras);
  g_free (self);
}

static gboolean
differ_in (const GstStructure *a, const GstStructure *b, const gchar *key)
{
  const GValue *first = gst_structure_get_value (a, key),
               *second = gst_structure_get_value (b, key);

  return first && second ? gst_value_compare (first, second) != GST_VALUE_EQUAL : first != second;
}

const gchar *
serve_config_find_fixed_change (const ServeConfig *self, const ServeConfig *other)
{
  static const gchar *const own[] = { "history", "keep-days", "listen", "token-file",
    "tls-certificate", "tls-key" };
  static const gchar *const shared[] = { "gallery", "matcher", "model-dir", "false-alarm-rate" };

  for (gsize i = 0; i < G_N_ELEMENTS (own); i++) {
    if (differ_in (self->service, other->service, own[i]))
      return own[i];
  }
  for (gsize i = 0; i < G_N_ELEMENTS (shared); i++) {
    if (differ_in (self->analysis, other->analysis, shared[i]))
      return shared[i];
  }
  if (!self->mqtt != !other->mqtt ||
      (self->mqtt &&
          !(gst_structure_is_equal (self->mqtt, other->mqtt) &&
              gst_structure_is_equal (self->assistant, other->assistant))))
    return "[mqtt]";
  return NULL;
}

gboolean
serve_config_save_zones (
    const ServeConfig *self, const ServeCameraConfig *camera, const gchar *zones, GError **error)
{
  g_auto (ServeKeys) keys = { 0 };

  if (!serve_keys_load (&keys, self->path, error))
    return FALSE;
  if (!g_key_file_has_group (keys.file, camera->heading))
    return refuse (error, "the camera is no longer in the configuration file");

  gsize size;
  g_key_file_set_value (keys.file, camera->heading, "zones", zones);
  g_autofree gchar *text = g_key_file_to_data (keys.file, &size, NULL);
  g_autoptr (GFile) file = g_file_new_for_path (self->path);

  /* Unlike g_key_file_save_to_file(), this keeps the owner and the mode that guard its passwords.
   */
  return g_file_replace_contents (
      file, text, size, NULL, FALSE, G_FILE_CREATE_NONE, NULL, NULL, error);
}
