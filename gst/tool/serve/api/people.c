#include "serve/api.h"

/* The photos of one person, among a snapshot's entries. */
typedef struct {
  FiEntry *const *photos;
  guint n_photos;
} Person;

static gboolean
is_wanted (const ServeRequest *request, const gchar *name)
{
  const gchar *exact = serve_request_get_param (request, "name");
  const gchar *search = serve_request_get_param (request, "search");

  return (!exact || g_str_equal (name, exact)) &&
      (!search || strstr (name, search) || g_str_match_string (search, name, TRUE));
}

static GArray *
find_people (const ServeRequest *request, const FiSnapshot *snapshot)
{
  FiEntry *const *entries = (FiEntry *const *) snapshot->entries->pdata;
  GArray *people = g_array_new (FALSE, FALSE, sizeof (Person));

  for (guint start = 0, end = 1; end <= snapshot->entries->len; end++) {
    const gchar *name = entries[start]->name;

    if (end < snapshot->entries->len && g_str_equal (entries[end]->name, name))
      continue;
    if (is_wanted (request, name))
      g_array_append_vals (people, &(Person){ entries + start, end - start }, 1);
    start = end;
  }
  return people;
}

static JsonObject *
describe_person (const Person *person)
{
  JsonObject *object = json_object_new ();

  cli_json_set_id (object, "id", person->photos[0]->person_id);
  cli_json_set_text (object, "name", person->photos[0]->name);

  JsonArray *photos = serve_json_add_array (object, "photos");
  for (guint i = 0; i < person->n_photos; i++) {
    JsonObject *photo = json_object_new ();

    cli_json_set_id (photo, "id", serve_identify_photo (person->photos[i]));
    cli_json_set_text (photo, "file", person->photos[i]->file);
    json_array_add_object_element (photos, photo);
  }
  return object;
}

gboolean
serve_list_people (ServeRequest *request, GError **error)
{
  g_autoptr (FiSnapshot) snapshot = fi_roster_get_snapshot (request->stores->roster);
  g_autoptr (GArray) people = find_people (request, snapshot);
  g_autoptr (JsonObject) reply = json_object_new ();
  JsonArray *list = serve_json_add_array (reply, "people");
  guint start, end;

  if (!serve_request_get_page (request, people->len, &start, &end, reply, error))
    return FALSE;
  for (guint i = start; i < end; i++)
    json_array_add_object_element (list, describe_person (&g_array_index (people, Person, i)));
  return serve_request_reply_json (request, reply);
}

gboolean
serve_list_last_seen (ServeRequest *request, GError **error)
{
  g_autoptr (GPtrArray) visits = serve_stores_list_last_seen (request->stores, error);
  g_autoptr (JsonObject) reply = json_object_new ();
  JsonArray *list = serve_json_add_array (reply, "visits");
  guint start, end;

  if (!visits || !serve_request_get_page (request, visits->len, &start, &end, reply, error))
    return FALSE;
  for (guint i = start; i < end; i++)
    json_array_add_object_element (list, serve_describe_visit (visits->pdata[i]));
  return serve_request_reply_json (request, reply);
}

/* Returns the name of the person with @id; or NULL, which for an @id of 0 sets no error. */
static gchar *
find_name (const ServeRequest *request, gint64 id, GError **error)
{
  if (!id)
    return NULL;

  /* A name that has just passed to someone else must not be erased or renamed. */
  serve_stores_catch_up (request->stores);

  g_autoptr (FiSnapshot) people = fi_roster_get_snapshot (request->stores->roster);
  for (guint i = 0; i < people->templates.n_people; i++) {
    if (people->people[i].id == id)
      return g_strdup (people->people[i].name);
  }
  serve_fail (error, SOUP_STATUS_NOT_FOUND, "there is no person %" G_GINT64_FORMAT, id);
  return NULL;
}

/* Opens the gallery to change the person whom the path names, and sets @name to theirs. */
static FiGallery *
open_person (const ServeRequest *request, gchar **name, GError **error)
{
  *name = find_name (request, serve_request_get_id (request, error), error);
  return *name ? serve_stores_open_gallery (request->stores, FI_OPEN_CHANGE, error) : NULL;
}

gboolean
serve_rename_person (ServeRequest *request, GError **error)
{
  g_autofree gchar *name = NULL;
  const gchar *new_name = serve_request_need_text (request, "name", error);
  g_autoptr (FiGallery) gallery = new_name ? open_person (request, &name, error) : NULL;

  if (!gallery || !fi_gallery_rename (gallery, name, new_name, error))
    return FALSE;
  serve_stores_catch_up (request->stores);
  return TRUE;
}

gboolean
serve_merge_people (ServeRequest *request, GError **error)
{
  g_autofree gchar *name = NULL;
  g_autofree gchar *into =
      find_name (request, serve_request_need_id (request, "into", error), error);
  g_autoptr (FiGallery) gallery = into ? open_person (request, &name, error) : NULL;

  if (!gallery || !fi_gallery_merge (gallery, name, into, error))
    return FALSE;
  serve_stores_catch_up (request->stores);
  return TRUE;
}

gboolean
serve_erase_person (ServeRequest *request, GError **error)
{
  g_autofree gchar *name = NULL;
  g_autoptr (FiGallery) gallery = open_person (request, &name, error);
  g_autoptr (FiVisitQuery) query = fi_visit_query_new ();

  if (!gallery)
    return FALSE;

  /* The visits go first, as only the gallery can say which are theirs. */
  fi_visit_query_set_name (query, name);
  if (!serve_forget (request, query, error) || !fi_gallery_remove (gallery, name, 0, NULL, error))
    return FALSE;
  serve_stores_catch_up (request->stores);
  return TRUE;
}
