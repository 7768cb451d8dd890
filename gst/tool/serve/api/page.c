/* The page's files, and what it asks of the service as a whole. */
#include "config.h"
#include "serve/api.h"

#define RESOURCES "/org/faceident/serve/"

/* The system's table of types is not the web's. */
static const gchar *const types[][2] = {
  { ".html", "text/html; charset=utf-8" },
  { ".css", "text/css; charset=utf-8" },
  { ".js", "text/javascript; charset=utf-8" },
  { ".svg", "image/svg+xml" },
  { ".yaml", "application/yaml" },
};

gboolean
serve_reply_with_resource (ServeRequest *request, const gchar *name, GError **error)
{
  g_autofree gchar *path = g_strconcat (RESOURCES, name, NULL);
  g_autoptr (GBytes) bytes = g_resources_lookup_data (path, 0, NULL);

  for (gsize i = 0; bytes && i < G_N_ELEMENTS (types); i++) {
    if (g_str_has_suffix (name, types[i][0]))
      return serve_request_reply (request, types[i][1], g_steal_pointer (&bytes));
  }
  return serve_fail (error, SOUP_STATUS_NOT_FOUND, "there is no such file");
}

gboolean
serve_get_page_file (ServeRequest *request, GError **error)
{
  return serve_reply_with_resource (request, *request->item ? request->item : "index.html", error);
}

gboolean
serve_get_openapi (ServeRequest *request, GError **error)
{
  return serve_reply_with_resource (request, "openapi.yaml", error);
}

gboolean
serve_get_events (ServeRequest *request, GError **error)
{
  serve_feed_add (request->service->feed, request->message);
  return TRUE;
}

gboolean
serve_get_status (ServeRequest *request, GError **error)
{
  g_autoptr (FiSnapshot) people = fi_roster_get_snapshot (request->stores->roster);
  g_autoptr (JsonObject) status = json_object_new ();

  cli_json_set_text (status, "version", VERSION);
  cli_json_set_text (status, "configuration", request->service->config->path);
  json_object_set_boolean_member (status, "history", request->stores->history != NULL);
  json_object_set_boolean_member (status, "writable", request->stores->is_writable);
  json_object_set_int_member (status, "people", people->templates.n_people);
  json_object_set_int_member (status, "cameras", request->service->cameras->len);
  return serve_request_reply_json (request, status);
}
