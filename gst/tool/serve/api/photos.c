#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gallery/store.h"
#include "serve/api.h"
#include "serve/pictures.h"

/* An upload is shrunk to fit this. Finding and enrolling read it alike, so they number it alike. */
#define UPLOAD_SIDE 3000
#define MAX_JAVASCRIPT_INTEGER ((G_GINT64_CONSTANT (1) << 53) - 1)

gint64
serve_identify_photo (const FiEntry *entry)
{
  return entry->photo_id
      ? entry->photo_id
      : (gint64) ((entry->fingerprint + g_str_hash (entry->file)) % MAX_JAVASCRIPT_INTEGER) + 1;
}

const FiEntry *
serve_find_photo (const FiSnapshot *people, gint64 id, GError **error)
{
  for (guint i = 0; i < people->entries->len; i++) {
    if (serve_identify_photo (people->entries->pdata[i]) == id)
      return people->entries->pdata[i];
  }
  serve_fail (error, SOUP_STATUS_NOT_FOUND, "there is no photo %" G_GINT64_FORMAT, id);
  return NULL;
}

/* The photo never reaches a disk. */
static FiPhoto *
load_upload (const ServeRequest *request, GError **error)
{
  gint fd = memfd_create ("photo", MFD_CLOEXEC);
  gsize size;
  gconstpointer data = g_bytes_get_data (request->body, &size);
  g_autofree gchar *path = g_strdup_printf ("/proc/self/fd/%d", fd);
  FiPhoto *photo = NULL;

  if (fd >= 0 && write (fd, data, size) == (gssize) size)
    photo = fi_photo_load (path, UPLOAD_SIDE, error);
  else
    serve_fail (
        error, SOUP_STATUS_INTERNAL_SERVER_ERROR, "no room for the photo: %s", g_strerror (errno));
  if (fd >= 0)
    close (fd);
  return photo;
}

static JsonObject *
describe_face (const FiImage *image, const FiFace *face, guint number, GError **error)
{
  g_autoptr (GBytes) jpeg = serve_picture_of_face (image, face->box, error);

  if (!jpeg)
    return NULL;

  g_autofree gchar *url = serve_picture_to_url (jpeg);
  JsonObject *object = json_object_new ();
  json_object_set_int_member (object, "face", number);
  cli_json_set_text (object, "status", fi_status_name (face->status));
  cli_json_set_text (object, "name", face->name);
  cli_json_set_text (object, "picture", url);
  return object;
}

gboolean
serve_find_faces (ServeRequest *request, GError **error)
{
  g_autoptr (FiPhoto) photo = load_upload (request, error);
  FiAnalyzerParams params = FI_ANALYZER_PARAMS_INIT;

  params.model_dir = request->stores->model_dir;
  params.false_alarm_rate = request->stores->false_alarm_rate;

  g_autoptr (FiAnalyzer) analyzer = photo ? fi_analyzer_new (&params, error) : NULL;
  if (!analyzer)
    return FALSE;
  fi_analyzer_set_roster (analyzer, request->stores->roster);

  const FiImage *image = fi_photo_get_image (photo);
  const FiResult *result = fi_analyzer_analyse_still (analyzer, image, FALSE, error);
  if (!result)
    return FALSE;

  g_autoptr (JsonObject) reply = json_object_new ();
  JsonArray *faces = serve_json_add_array (reply, "faces");
  for (guint i = 0; i < MIN (result->n_faces, FI_MAX_MATCHED_FACES); i++) {
    JsonObject *face = describe_face (image, &result->faces[i], i + 1, error);

    if (!face)
      return FALSE;
    json_array_add_object_element (faces, face);
  }
  return serve_request_reply_json (request, reply);
}

static void
describe_entry (const FiEntry *entry, gboolean repeated, gpointer object)
{
  cli_json_set_entry (object, entry);
}

gboolean
serve_add_photo (ServeRequest *request, GError **error)
{
  g_autoptr (JsonObject) reply = json_object_new ();
  FiEnrollParams params = {
    .name = serve_request_get_param (request, "name"), .report = describe_entry, .data = reply
  };
  gint64 face = 0;

  if (!params.name)
    return serve_fail (error, SOUP_STATUS_BAD_REQUEST, "the query needs a name");
  if (!serve_request_get_number (request, "face", 1, FI_MAX_MATCHED_FACES, &face, error))
    return FALSE;
  params.face = face;

  g_autoptr (FiGallery) gallery =
      serve_stores_open_gallery (request->stores, FI_OPEN_CHANGE, error);
  g_autoptr (FiPhoto) photo = gallery ? load_upload (request, error) : NULL;
  if (!photo ||
      !fi_gallery_enroll_image (gallery, fi_photo_get_image (photo), "upload", &params, error))
    return FALSE;
  serve_stores_catch_up (request->stores);
  return serve_request_reply_json (request, reply);
}

static const FiEntry *
need_photo (const ServeRequest *request, const FiSnapshot *people, GError **error)
{
  gint64 id = serve_request_get_id (request, error);

  return id ? serve_find_photo (people, id, error) : NULL;
}

gboolean
serve_get_photo_portrait (ServeRequest *request, GError **error)
{
  g_autoptr (FiSnapshot) people = fi_roster_get_snapshot (request->stores->roster);
  const FiEntry *entry = need_photo (request, people, error);
  g_autoptr (FiGallery) gallery =
      entry ? serve_stores_open_gallery (request->stores, FI_OPEN_READ, error) : NULL;
  FiEngine *engine = gallery ? fi_gallery_get_engine (gallery, error) : NULL;
  g_autoptr (FiPortrait) portrait =
      engine ? fi_gallery_read_portrait (gallery, engine, entry, error) : NULL;

  return portrait &&
      serve_request_reply (request, "image/jpeg", serve_picture_of_portrait (portrait, error));
}

gboolean
serve_drop_photo (ServeRequest *request, GError **error)
{
  g_autoptr (FiSnapshot) people = fi_roster_get_snapshot (request->stores->roster);
  const FiEntry *entry = need_photo (request, people, error);
  g_autoptr (FiGallery) gallery =
      entry ? serve_stores_open_gallery (request->stores, FI_OPEN_CHANGE, error) : NULL;
  guint n_photos = 0;

  if (!gallery)
    return FALSE;
  for (guint i = 0; i < people->entries->len; i++)
    n_photos += ((const FiEntry *) people->entries->pdata[i])->person_id == entry->person_id;

  /* The person would go with it, and their visits could then no longer be found to be erased. */
  if (n_photos == 1)
    return serve_fail (error, SOUP_STATUS_CONFLICT,
        "that is the only photo of %s; add another first, or erase the person", entry->name);
  if (!fi_gallery_remove (gallery, entry->name, entry->photo_id, NULL, error))
    return FALSE;
  serve_stores_catch_up (request->stores);
  return TRUE;
}

static void
add_finding (const FiFinding *finding, gpointer list)
{
  json_array_add_object_element (list, cli_json_describe_finding (finding));
}

gboolean
serve_list_findings (ServeRequest *request, GError **error)
{
  const ServeStores *stores = request->stores;
  g_autoptr (FiGallery) gallery = serve_stores_open_gallery (stores, FI_OPEN_READ, error);
  g_autoptr (JsonObject) reply = json_object_new ();
  FiCheckParams params = { .matcher = stores->matcher,
    .false_alarm_rate = stores->false_alarm_rate,
    .report = add_finding,
    .data = serve_json_add_array (reply, "findings") };

  return gallery && fi_gallery_check (gallery, &params, error) &&
      serve_request_reply_json (request, reply);
}
