#include "serve/api.h"
#include "visits/archive.h"

JsonObject *
serve_describe_visit (const FiVisit *visit)
{
  JsonObject *object = serve_json_take_line (fi_visit_to_json (visit));

  serve_json_set_time (object, "date", visit->time_us);
  json_object_set_boolean_member (object, "portrait", visit->n_portraits > 0);
  json_object_set_boolean_member (object, "video", visit->path != NULL);
  json_object_set_boolean_member (object, "corrected", visit->is_corrected);
  return object;
}

FiHistory *
serve_need_history (const ServeRequest *request, GError **error)
{
  if (!request->stores->history)
    serve_fail (error, SOUP_STATUS_NOT_FOUND, "no visits are kept, as no history is configured");
  return request->stores->history;
}

static gboolean
get_time (const ServeRequest *request, const gchar *key, gint64 *time_us, GError **error)
{
  const gchar *text = serve_request_get_param (request, key);

  if (!text || fi_parse_time (text, time_us, error))
    return TRUE;
  g_prefix_error (error, "%s: ", key);
  return FALSE;
}

static FiVisitQuery *
read_filters (const ServeRequest *request, GError **error)
{
  gint64 group = 0, since_us = 0, until_us = 0;

  if (!serve_request_get_number (request, "group", 1, G_MAXINT64, &group, error) ||
      !get_time (request, "since", &since_us, error) ||
      !get_time (request, "until", &until_us, error))
    return NULL;

  FiVisitQuery *query = fi_visit_query_new ();
  fi_visit_query_set_name (query, serve_request_get_param (request, "name"));
  fi_visit_query_set_source (query, serve_request_get_param (request, "source"));
  fi_visit_query_set_group (query, group);
  fi_visit_query_set_since (query, since_us);
  fi_visit_query_set_until (query, until_us);
  return query;
}

gboolean
serve_list_visits (ServeRequest *request, GError **error)
{
  FiHistory *history = request->stores->history;
  guint limit = serve_request_get_limit (request, error);
  g_autoptr (FiVisitQuery) query = limit ? read_filters (request, error) : NULL;
  g_autofree gchar *next = NULL;

  if (!query)
    return FALSE;

  g_autoptr (GPtrArray) visits = history
      ? fi_history_list_visits (
            history, query, serve_request_get_param (request, "cursor"), limit, &next, error)
      : g_ptr_array_new ();
  if (!visits)
    return FALSE;

  g_autoptr (JsonObject) reply = json_object_new ();
  JsonArray *list = serve_json_add_array (reply, "visits");
  for (guint i = 0; i < visits->len; i++)
    json_array_add_object_element (list, serve_describe_visit (visits->pdata[i]));
  cli_json_set_text (reply, "next", next);
  return serve_request_reply_json (request, reply);
}

static FiVisit *
need_visit (const ServeRequest *request, GError **error)
{
  FiHistory *history = serve_need_history (request, error);

  return history ? fi_history_get_visit (history, request->item, error) : NULL;
}

gboolean
serve_get_visit (ServeRequest *request, GError **error)
{
  g_autoptr (FiVisit) visit = need_visit (request, error);
  g_autoptr (JsonObject) reply = visit ? serve_describe_visit (visit) : NULL;

  return reply && serve_request_reply_json (request, reply);
}

gboolean
serve_forget (ServeRequest *request, const FiVisitQuery *query, GError **error)
{
  g_autoptr (JsonObject) reply = json_object_new ();
  guint n_erased = 0;

  if (request->stores->history &&
      !fi_history_forget (request->stores->history, query, &n_erased, error))
    return FALSE;
  json_object_set_int_member (reply, "visits", n_erased);
  return serve_request_reply_json (request, reply);
}

gboolean
serve_forget_visit (ServeRequest *request, GError **error)
{
  g_autoptr (FiVisit) visit = need_visit (request, error);
  g_autoptr (FiVisitQuery) query = fi_visit_query_new ();

  fi_visit_query_set_visit (query, request->item);
  return visit && serve_forget (request, query, error);
}

gboolean
serve_get_visit_portrait (ServeRequest *request, GError **error)
{
  FiHistory *history = serve_need_history (request, error);
  g_autoptr (GPtrArray) portraits =
      history ? fi_history_get_portraits (history, request->item, error) : NULL;

  if (!portraits)
    return FALSE;
  if (portraits->len == 0)
    return serve_fail (error, SOUP_STATUS_NOT_FOUND, "the visit has no portrait");
  return serve_request_reply (request, "image/jpeg", g_bytes_ref (portraits->pdata[0]));
}

/* The type follows the file's name, and is never one that a browser would run. */
static gchar *
guess_video_type (const gchar *path)
{
  g_autofree gchar *guess = g_content_type_guess (path, NULL, 0, NULL);

  return g_strdup (g_str_has_prefix (guess, "video/") ? guess : "application/octet-stream");
}

/* The path comes from the history alone, and only `faceident index` puts one there. */
gboolean
serve_get_video (ServeRequest *request, GError **error)
{
  g_autoptr (FiVisit) visit = need_visit (request, error);

  if (!visit)
    return FALSE;
  if (!visit->path)
    return serve_fail (error, SOUP_STATUS_NOT_FOUND, "the visit is not from an indexed video");

  request->reply_fd = archive_open (request->stores->history, visit->path, error);
  if (request->reply_fd < 0)
    return FALSE;
  request->reply_type = guess_video_type (visit->path);
  return TRUE;
}

gboolean
serve_list_sources (ServeRequest *request, GError **error)
{
  FiHistory *history = request->stores->history;
  g_autoptr (GPtrArray) sources =
      history ? fi_history_list_sources (history, error) : g_ptr_array_new ();
  g_autoptr (JsonObject) reply = json_object_new ();
  JsonArray *list = serve_json_add_array (reply, "sources");
  guint start, end;

  if (!sources || !serve_request_get_page (request, sources->len, &start, &end, reply, error))
    return FALSE;
  for (guint i = start; i < end; i++) {
    g_autofree gchar *source = g_utf8_make_valid (sources->pdata[i], -1);

    json_array_add_string_element (list, source);
  }
  return serve_request_reply_json (request, reply);
}
