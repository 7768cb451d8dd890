#include "serve/routes.h"

#include "serve/api.h"

#define MAIN SERVE_LANE_MAIN
#define HISTORY SERVE_LANE_HISTORY
#define SLOW SERVE_LANE_SLOW
#define NONE SERVE_BODY_NONE
#define JSON SERVE_BODY_JSON
#define PHOTO SERVE_BODY_PHOTO

static const ServeRoute routes[] = {
  { "GET", "/api/status", serve_get_status, MAIN, NONE, NULL },
  { "GET", "/api/events", serve_get_events, MAIN, NONE, NULL },
  { "GET", "/api/openapi.yaml", serve_get_openapi, MAIN, NONE, NULL },

  { "GET", "/api/visits", serve_list_visits, HISTORY, NONE,
      "name group source since until cursor limit" },
  { "GET", "/api/visits/{visit}", serve_get_visit, HISTORY, NONE, NULL },
  { "DELETE", "/api/visits/{visit}", serve_forget_visit, HISTORY, NONE, NULL },
  { "GET", "/api/visits/{visit}/portrait", serve_get_visit_portrait, HISTORY, NONE, NULL },
  { "GET", "/api/visits/{visit}/video", serve_get_video, HISTORY, NONE, NULL },
  { "POST", "/api/visits/{visit}/name", serve_name_visit, HISTORY, JSON, NULL },
  { "POST", "/api/visits/{visit}/reject", serve_reject_visit, HISTORY, NONE, NULL },
  { "GET", "/api/sources", serve_list_sources, HISTORY, NONE, "cursor limit" },

  { "GET", "/api/groups", serve_list_groups, HISTORY, NONE, "which cursor limit" },
  { "GET", "/api/groups/{group}", serve_get_group, HISTORY, NONE, NULL },
  { "DELETE", "/api/groups/{group}", serve_forget_group, HISTORY, NONE, NULL },
  { "POST", "/api/groups/{group}/name", serve_name_group, HISTORY, JSON, NULL },
  { "POST", "/api/groups/{group}/merge", serve_merge_groups, HISTORY, JSON, NULL },
  { "POST", "/api/groups/{group}/split", serve_split_group, HISTORY, JSON, NULL },
  { "POST", "/api/groups/{group}/ignore", serve_ignore_group, HISTORY, NONE, NULL },
  { "POST", "/api/groups/{group}/unignore", serve_unignore_group, HISTORY, NONE, NULL },
  { "POST", "/api/undo", serve_undo, HISTORY, JSON, NULL },

  { "GET", "/api/people", serve_list_people, HISTORY, NONE, "name search cursor limit" },
  { "POST", "/api/people", serve_add_photo, SLOW, PHOTO, "name face" },
  { "PATCH", "/api/people/{person}", serve_rename_person, HISTORY, JSON, NULL },
  { "DELETE", "/api/people/{person}", serve_erase_person, HISTORY, NONE, NULL },
  { "POST", "/api/people/{person}/merge", serve_merge_people, HISTORY, JSON, NULL },
  { "GET", "/api/last-seen", serve_list_last_seen, SLOW, NONE, "cursor limit" },
  { "DELETE", "/api/photos/{photo}", serve_drop_photo, HISTORY, NONE, NULL },
  { "GET", "/api/photos/{photo}/portrait", serve_get_photo_portrait, SLOW, NONE, NULL },
  { "POST", "/api/faces", serve_find_faces, SLOW, PHOTO, NULL },
  { "GET", "/api/findings", serve_list_findings, SLOW, NONE, NULL },

  { "GET", "/api/cameras", serve_list_cameras, MAIN, NONE, "cursor limit" },
  { "GET", "/api/cameras/{camera}/frame", serve_get_frame, MAIN, NONE, NULL },
  { "GET", "/api/cameras/{camera}/frame.jpg", serve_get_frame_jpeg, MAIN, NONE, NULL },
  { "PUT", "/api/cameras/{camera}/zones", serve_set_zones, MAIN, JSON, NULL },

  { "GET", "/{file}", serve_get_page_file, MAIN, NONE, NULL },
};

static gboolean
match_path (const gchar *pattern, const gchar *path, gchar **item)
{
  const gchar *open = strchr (pattern, '{');

  if (!open)
    return g_str_equal (pattern, path);
  if (strncmp (pattern, path, open - pattern) != 0)
    return FALSE;

  const gchar *start = path + (open - pattern), *end = start + strcspn (start, "/");
  if (!g_str_equal (strchr (open, '}') + 1, end))
    return FALSE;
  *item = g_uri_unescape_segment (start, end, NULL);
  return *item && g_utf8_validate (*item, -1, NULL);
}

const ServeRoute *
serve_route_find (
    const gchar *method, const gchar *path, gchar **item, GString *allowed, GError **error)
{
  for (const ServeRoute *route = routes; route < routes + G_N_ELEMENTS (routes); route++) {
    g_autofree gchar *found = NULL;

    if (!match_path (route->path, path, &found))
      continue;
    if (g_str_equal (route->method, method)) {
      *item = g_steal_pointer (&found);
      return route;
    }
    g_string_append_printf (allowed, "%s%s", allowed->len ? ", " : "", route->method);
  }
  if (allowed->len)
    serve_fail (error, SOUP_STATUS_METHOD_NOT_ALLOWED, "this path takes only %s", allowed->str);
  else
    serve_fail (error, SOUP_STATUS_NOT_FOUND, "there is no such path; see /api/openapi.yaml");
  return NULL;
}

GHashTable *
serve_route_parse_query (const ServeRoute *self, const gchar *query, GError **error)
{
  g_autoptr (GHashTable) params =
      g_uri_parse_params (query ? query : "", -1, "&", G_URI_PARAMS_WWW_FORM, NULL);
  g_auto (GStrv) known = g_strsplit (self->params ? self->params : "", " ", -1);
  g_autoptr (GList) keys = params ? g_hash_table_get_keys (params) : NULL;

  if (!params) {
    serve_fail (error, SOUP_STATUS_BAD_REQUEST, "the query must be key=value pairs, in UTF-8");
    return NULL;
  }
  /* Links to the page come with all sorts. */
  for (GList *key = keys; key && self->handler != serve_get_page_file; key = key->next) {
    if (!g_strv_contains ((const gchar *const *) known, key->data)) {
      serve_fail (
          error, SOUP_STATUS_BAD_REQUEST, "there is no parameter \"%s\"", (gchar *) key->data);
      return NULL;
    }
  }
  return g_steal_pointer (&params);
}
