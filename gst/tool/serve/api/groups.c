#include "serve/api.h"

static JsonObject *
describe_group (const FiGroup *group)
{
  JsonObject *object = serve_json_take_line (fi_group_to_json (group));

  serve_json_set_time (object, "first", group->first_us);
  serve_json_set_time (object, "last", group->last_us);
  cli_json_set_text (object, "best", group->best_visit);
  json_object_set_boolean_member (object, "ignored", group->is_ignored);
  return object;
}

static gboolean
read_choice (const ServeRequest *request, FiGroupChoice *choice, GError **error)
{
  static const gchar *const names[] = {
    [FI_GROUPS_ALL] = "all",
    [FI_GROUPS_STRANGERS] = "strangers",
    [FI_GROUPS_IGNORED] = "ignored",
  };
  const gchar *which = serve_request_get_param (request, "which");

  for (*choice = FI_GROUPS_ALL; *choice < G_N_ELEMENTS (names); ++*choice) {
    if (!which || g_str_equal (which, names[*choice]))
      return TRUE;
  }
  return serve_fail (error, SOUP_STATUS_BAD_REQUEST, "which must be all, strangers or ignored");
}

gboolean
serve_list_groups (ServeRequest *request, GError **error)
{
  FiHistory *history = request->stores->history;
  guint limit = serve_request_get_limit (request, error);
  g_autofree gchar *next = NULL;
  FiGroupChoice choice;

  if (!limit || !read_choice (request, &choice, error))
    return FALSE;

  g_autoptr (GPtrArray) groups = history
      ? fi_history_list_groups (
            history, choice, serve_request_get_param (request, "cursor"), limit, &next, error)
      : g_ptr_array_new ();
  if (!groups)
    return FALSE;

  g_autoptr (JsonObject) reply = json_object_new ();
  JsonArray *list = serve_json_add_array (reply, "groups");
  for (guint i = 0; i < groups->len; i++)
    json_array_add_object_element (list, describe_group (groups->pdata[i]));
  cli_json_set_text (reply, "next", next);
  return serve_request_reply_json (request, reply);
}

FiGroup *
serve_need_group (const ServeRequest *request, GError **error)
{
  FiHistory *history = serve_need_history (request, error);
  gint64 number = history ? serve_request_get_id (request, error) : 0;

  return number ? fi_history_get_group (history, number, error) : NULL;
}

gboolean
serve_get_group (ServeRequest *request, GError **error)
{
  g_autoptr (FiGroup) group = serve_need_group (request, error);
  g_autoptr (JsonObject) reply = group ? describe_group (group) : NULL;

  return reply && serve_request_reply_json (request, reply);
}

gboolean
serve_forget_group (ServeRequest *request, GError **error)
{
  g_autoptr (FiGroup) group = serve_need_group (request, error);
  g_autoptr (FiVisitQuery) query = fi_visit_query_new ();

  if (!group)
    return FALSE;
  fi_visit_query_set_group (query, group->number);
  return serve_forget (request, query, error);
}
