#include "serve/discovery.h"

#include "cli/json.h"
#include "config.h"

#define DIGEST_CHARACTERS 12

static const gchar event_template[] =
    "{{ {'event_type': value_json.event, 'name': value_json.face.name, "
    "'visit': value_json.visit, 'time': value_json.time} | to_json }}";

/* Ids may hold only letters, digits, - and _. */
static gchar *
digest (const gchar *text)
{
  gchar *whole = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);

  whole[DIGEST_CHARACTERS] = '\0';
  return whole;
}

void
serve_discovery_init (ServeDiscovery *self, const ServeConfig *config)
{
  g_autofree gchar *place = g_strconcat (g_get_host_name (), ":", config->path, NULL);
  g_autofree gchar *service = digest (place);
  g_autofree gchar *site = digest (gst_structure_get_string (config->mqtt, "topic"));

  gst_structure_get (config->mqtt, "topic", G_TYPE_STRING, &self->topic, NULL);
  gst_structure_get (config->assistant, "discovery-prefix", G_TYPE_STRING, &self->prefix,
      "presence-seconds", G_TYPE_UINT, &self->presence_s, NULL);
  self->site = g_strconcat ("faceident_", site, NULL);
  self->people_devices = g_strdup_printf ("%s/device/%s_person_", self->prefix, self->site);
  self->camera_devices =
      g_strdup_printf ("%s/device/%s_camera_%s_", self->prefix, self->site, service);
}

void
serve_discovery_clear (ServeDiscovery *self)
{
  g_free (self->topic);
  g_free (self->prefix);
  g_free (self->site);
  g_free (self->people_devices);
  g_free (self->camera_devices);
}

gchar *
serve_person_key (gint64 id, const gchar *name)
{
  return id ? g_strdup_printf ("%" G_GINT64_FORMAT, id) : digest (name);
}

gchar *
serve_discovery_person_topic (const ServeDiscovery *self, const gchar *key, const gchar *leaf)
{
  return g_strjoin ("/", self->topic, "people", key, leaf, NULL);
}

gchar *
serve_discovery_camera_topic (const ServeDiscovery *self, const gchar *camera, const gchar *leaf)
{
  g_autofree gchar *prefix = gst_fi_make_topic_prefix (self->topic, camera);

  return g_strjoin ("/", prefix, leaf, NULL);
}

/* Adds to @parent, and returns, an object with the keys and texts in @pairs, which end with NULL.
 */
static JsonObject *
add_object (JsonObject *parent, const gchar *key, const gchar *const *pairs)
{
  JsonObject *object = json_object_new ();

  for (; *pairs; pairs += 2)
    cli_json_set_text (object, pairs[0], pairs[1]);
  json_object_set_object_member (parent, key, object);
  return object;
}

#define PAIRS(...) ((const gchar *[]){ __VA_ARGS__, NULL })

static JsonObject *
new_device (const gchar *id, const gchar *name, const gchar *model)
{
  JsonObject *message = json_object_new ();
  JsonArray *identifiers = json_array_new ();

  json_array_add_string_element (identifiers, id);
  json_object_set_array_member (
      add_object (message, "device", PAIRS ("name", name, "manufacturer", PACKAGE, "model", model)),
      "identifiers", identifiers);
  add_object (message, "origin", PAIRS ("name", PACKAGE, "sw_version", VERSION));
  json_object_set_object_member (message, "components", json_object_new ());
  return message;
}

static JsonObject *
add_entity (JsonObject *message, const gchar *device, const gchar *key, const gchar *const *pairs)
{
  JsonObject *entity =
      add_object (json_object_get_object_member (message, "components"), key, pairs);
  g_autofree gchar *id = g_strjoin ("_", device, key, NULL);

  cli_json_set_text (entity, "unique_id", id);
  return entity;
}

void
serve_discovery_add_person (
    const ServeDiscovery *self, const FiIdentity *person, GHashTable *messages)
{
  g_autofree gchar *key = serve_person_key (person->id, person->name);
  g_autofree gchar *id = g_strjoin ("_", self->site, "person", key, NULL);
  g_autofree gchar *seen = serve_discovery_person_topic (self, key, "seen");
  g_autofree gchar *presence = serve_discovery_person_topic (self, key, "presence");
  g_autoptr (JsonObject) message = new_device (id, person->name, "Person");

  add_entity (message, id, "last_seen",
      PAIRS ("platform", "sensor", "name", "Last seen", "device_class", "timestamp", "state_topic",
          seen, "value_template", "{{ value_json.time }}"));
  add_entity (message, id, "where",
      PAIRS ("platform", "sensor", "name", "Where", "icon", "mdi:cctv", "state_topic", seen,
          "value_template", "{{ value_json.source }}"));
  /* With the delay, it clears even if the service dies during a visit. */
  json_object_set_int_member (add_entity (message, id, "presence",
                                  PAIRS ("platform", "binary_sensor", "name", "Presence",
                                      "device_class", "occupancy", "state_topic", presence)),
      "off_delay", self->presence_s);
  g_hash_table_insert (messages, g_strconcat (self->people_devices, key, "/config", NULL),
      cli_json_format (message));
}

void
serve_discovery_add_camera (const ServeDiscovery *self, const gchar *camera, GHashTable *messages)
{
  static const FiEventType types[] = { FI_EVENT_APPEARED, FI_EVENT_IDENTIFIED, FI_EVENT_STRANGER,
    FI_EVENT_LEFT };
  g_autofree gchar *key = digest (camera);
  g_autofree gchar *id = g_strjoin ("_", self->site, "camera", key, NULL);
  g_autofree gchar *status = serve_discovery_camera_topic (self, camera, "status");
  g_autofree gchar *event = serve_discovery_camera_topic (self, camera, "event");
  g_autofree gchar *portrait = serve_discovery_camera_topic (self, camera, "portrait");
  g_autoptr (JsonObject) message = new_device (id, camera, "Camera");
  JsonArray *event_types = json_array_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    json_array_add_string_element (event_types, fi_event_type_name (types[i]));

  add_entity (message, id, "online",
      PAIRS ("platform", "binary_sensor", "name", "Online", "device_class", "connectivity",
          "entity_category", "diagnostic", "state_topic", status, "payload_on", "online",
          "payload_off", "offline"));
  json_object_set_array_member (
      add_entity (message, id, "face",
          PAIRS ("platform", "event", "name", "Face", "icon", "mdi:face-recognition", "state_topic",
              event, "availability_topic", status, "value_template", event_template)),
      "event_types", event_types);
  add_entity (message, id, "last_visitor",
      PAIRS ("platform", "image", "name", "Last visitor", "image_topic", portrait, "content_type",
          "image/jpeg", "availability_topic", status));
  g_hash_table_insert (messages, g_strconcat (self->camera_devices, key, "/config", NULL),
      cli_json_format (message));
}
