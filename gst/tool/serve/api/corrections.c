/* What a user says of visits and groups. Each reply is all that serve_undo() needs to take it back,
 * so the service remembers nothing. */
#include "serve/api.h"

/* @photos holds the ids of those that were enrolled; it may be NULL. */
static gboolean
reply_with_change (ServeRequest *request, gint64 correction, const GArray *photos)
{
  g_autoptr (JsonObject) reply = json_object_new ();
  JsonArray *list = serve_json_add_array (reply, "photos");

  if (!correction)
    return FALSE;
  cli_json_set_id (reply, "correction", correction);
  for (guint i = 0; photos && i < photos->len; i++)
    json_array_add_int_element (list, g_array_index (photos, gint64, i));
  return serve_request_reply_json (request, reply);
}

/* Passes over those that have gone already. */
static gboolean
remove_photos (const ServeStores *stores, const GArray *photos, GError **error)
{
  if (photos->len == 0)
    return TRUE;

  g_autoptr (FiGallery) gallery = serve_stores_open_gallery (stores, FI_OPEN_CHANGE, error);
  g_autoptr (FiSnapshot) people = fi_roster_get_snapshot (stores->roster);
  gboolean removed = gallery != NULL;
  for (guint i = 0; removed && i < photos->len; i++) {
    const FiEntry *entry = serve_find_photo (people, g_array_index (photos, gint64, i), NULL);

    removed = !entry || fi_gallery_remove (gallery, entry->name, entry->photo_id, NULL, error);
  }
  serve_stores_catch_up (stores);
  return removed;
}

static gboolean
has_person (const FiSnapshot *people, const gchar *name)
{
  for (guint i = 0; i < people->templates.n_people; i++) {
    if (g_str_equal (people->people[i].name, name))
      return TRUE;
  }
  return FALSE;
}

/* Enrols the visits of @query, so that cameras know @name by them, and adds the photos that are new
 * to @photos. Someone whom the gallery has can be named without that. */
static gboolean
teach (const ServeStores *stores, const FiVisitQuery *query, const gchar *name, GArray *photos,
    GError **error)
{
  g_autoptr (FiSnapshot) before = fi_roster_get_snapshot (stores->roster);
  g_autoptr (GError) failure = NULL;
  g_autoptr (FiGallery) gallery = serve_stores_open_gallery (stores, FI_OPEN_CHANGE, &failure);
  g_autoptr (GPtrArray) entries =
      gallery ? fi_history_enroll (stores->history, query, gallery, name, &failure) : NULL;

  if (!entries) {
    if (has_person (before, name) &&
        (g_error_matches (failure, FI_ERROR, FI_ERROR_NO_FACE) ||
            g_error_matches (failure, FI_ERROR, FI_ERROR_READ_ONLY)))
      return TRUE;
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  for (guint i = 0; i < entries->len; i++) {
    gint64 id = ((const FiEntry *) entries->pdata[i])->photo_id;

    if (!serve_find_photo (before, id, NULL))
      g_array_append_val (photos, id);
  }
  serve_stores_catch_up (stores);
  return TRUE;
}

/* Says that @visit, which is one of those of @query, is the person whom the body names. */
static gboolean
give_name (ServeRequest *request, const FiVisitQuery *query, const gchar *visit, GError **error)
{
  const gchar *text = serve_request_need_text (request, "name", error);
  g_autofree gchar *name = text ? fi_name_normalise (text, error) : NULL;
  g_autoptr (GArray) photos = g_array_new (FALSE, FALSE, sizeof (gint64));

  if (!name || !teach (request->stores, query, name, photos, error))
    return FALSE;

  gint64 correction = fi_history_name_visit (request->stores->history, visit, name, error);
  if (!correction)
    remove_photos (request->stores, photos, NULL);
  return reply_with_change (request, correction, photos);
}

gboolean
serve_name_visit (ServeRequest *request, GError **error)
{
  g_autoptr (FiVisitQuery) query = fi_visit_query_new ();

  fi_visit_query_set_visit (query, request->item);
  return serve_need_history (request, error) && give_name (request, query, request->item, error);
}

gboolean
serve_name_group (ServeRequest *request, GError **error)
{
  g_autoptr (FiGroup) group = serve_need_group (request, error);
  g_autoptr (FiVisitQuery) query = fi_visit_query_new ();

  if (!group)
    return FALSE;
  fi_visit_query_set_group (query, group->number);
  return give_name (request, query, group->best_visit, error);
}

gboolean
serve_reject_visit (ServeRequest *request, GError **error)
{
  FiHistory *history = serve_need_history (request, error);

  return history &&
      reply_with_change (request, fi_history_reject_visit (history, request->item, error), NULL);
}

gboolean
serve_merge_groups (ServeRequest *request, GError **error)
{
  g_autoptr (FiGroup) group = serve_need_group (request, error);
  gint64 into = group ? serve_request_need_id (request, "into", error) : 0;

  return into &&
      reply_with_change (request,
          fi_history_merge_groups (request->stores->history, group->number, into, error), NULL);
}

/* Returns the array at @key of the body, unless it has an element of another @type. */
static JsonArray *
need_array (const ServeRequest *request, const gchar *key, GType type, GError **error)
{
  JsonArray *array = serve_json_get_array (request->json, key);

  for (guint i = 0; array && i < json_array_get_length (array); i++) {
    if (json_node_get_value_type (json_array_get_element (array, i)) != type)
      array = NULL;
  }
  if (!array)
    serve_fail (error, SOUP_STATUS_BAD_REQUEST, "the body needs \"%s\", an array of ids", key);
  return array;
}

gboolean
serve_split_group (ServeRequest *request, GError **error)
{
  g_autoptr (FiGroup) group = serve_need_group (request, error);
  JsonArray *visits = group ? need_array (request, "visits", G_TYPE_STRING, error) : NULL;

  if (!visits)
    return FALSE;

  g_autofree const gchar **uuids = g_new0 (const gchar *, json_array_get_length (visits) + 1);
  for (guint i = 0; i < json_array_get_length (visits); i++)
    uuids[i] = json_array_get_string_element (visits, i);
  return reply_with_change (request,
      fi_history_split_group (request->stores->history, group->number, uuids, error), NULL);
}

static gboolean
set_ignored (ServeRequest *request, gboolean ignored, GError **error)
{
  g_autoptr (FiGroup) group = serve_need_group (request, error);

  return group &&
      reply_with_change (request,
          fi_history_ignore_group (request->stores->history, group->number, ignored, error), NULL);
}

gboolean
serve_ignore_group (ServeRequest *request, GError **error)
{
  return set_ignored (request, TRUE, error);
}

gboolean
serve_unignore_group (ServeRequest *request, GError **error)
{
  return set_ignored (request, FALSE, error);
}

gboolean
serve_undo (ServeRequest *request, GError **error)
{
  FiHistory *history = serve_need_history (request, error);
  gint64 correction = history ? serve_request_need_id (request, "correction", error) : 0;
  JsonArray *list = correction ? need_array (request, "photos", G_TYPE_INT64, error) : NULL;
  g_autoptr (GArray) photos = g_array_new (FALSE, FALSE, sizeof (gint64));

  if (!list)
    return FALSE;
  for (guint i = 0; i < json_array_get_length (list); i++)
    g_array_append_vals (photos, &(gint64){ json_array_get_int_element (list, i) }, 1);
  return fi_history_undo (history, correction, error) &&
      remove_photos (request->stores, photos, error);
}
