#include "serve/assistant.h"

#include "cli/json.h"
#include "serve/discovery.h"
#include "serve/json.h"
#include "serve/mirror.h"

/* During a visit, its person is sighted this many times within Home Assistant's off_delay. */
#define REPEATS 3

typedef struct {
  gchar *seen_topic, *presence_topic;
  gint64 seen_us; /* On the wall clock, by any service; 0 if never. */
  gboolean present;
} Person;

typedef struct {
  gchar *person_key, *camera;
  gint64 sighted_us; /* On the monotonic clock. */
} Visit;

struct _ServeAssistant {
  ServeDiscovery discovery;
  gchar *states; /* What the topics of people's states begin with. */

  GMutex lock;
  ServeMirror *mirror;
  GHashTable *people_devices, *camera_devices; /* Discovery messages, by topic. */
  GHashTable *people;                          /* Person, by key. */
  GHashTable *visits;                          /* The named ones under way, by their ids. */
};

#define LOCKED(self) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(self)->lock)

static void
free_person (gpointer data)
{
  Person *person = data;

  g_free (person->seen_topic);
  g_free (person->presence_topic);
  g_free (person);
}

static void
free_visit (gpointer data)
{
  Visit *visit = data;

  g_free (visit->person_key);
  g_free (visit->camera);
  g_free (visit);
}

static GHashTable *
new_table (GDestroyNotify free_value)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_value);
}

static void
replace_devices (ServeAssistant *self, GHashTable **devices, GHashTable *next)
{
  GHashTableIter iter;
  gpointer topic, payload;

  for (g_hash_table_iter_init (&iter, *devices); g_hash_table_iter_next (&iter, &topic, NULL);) {
    if (!g_hash_table_contains (next, topic))
      serve_mirror_set (self->mirror, topic, NULL);
  }
  for (g_hash_table_iter_init (&iter, next); g_hash_table_iter_next (&iter, &topic, &payload);)
    serve_mirror_set (self->mirror, topic, payload);
  g_hash_table_unref (*devices);
  *devices = next;
}

static Person *
new_person (ServeAssistant *self, const gchar *key)
{
  Person *person = g_new0 (Person, 1);

  person->seen_topic = serve_discovery_person_topic (&self->discovery, key, "seen");
  person->presence_topic = serve_discovery_person_topic (&self->discovery, key, "presence");
  serve_mirror_set (self->mirror, person->presence_topic, "OFF");
  return person;
}

static void
clear_states (gpointer key, gpointer value, gpointer mirror)
{
  const Person *person = value;

  serve_mirror_set (mirror, person->seen_topic, NULL);
  serve_mirror_set (mirror, person->presence_topic, NULL);
}

static void
set_people (ServeAssistant *self, const FiSnapshot *people)
{
  g_autoptr (GHashTable) gone = self->people;
  GHashTable *devices = new_table (g_free);

  self->people = new_table (free_person);
  for (guint i = 0; i < people->templates.n_people; i++) {
    gchar *key = serve_person_key (people->people[i].id, people->people[i].name);
    g_autofree gpointer earlier_key = NULL;
    gpointer person;

    if (!g_hash_table_steal_extended (gone, key, &earlier_key, &person))
      person = new_person (self, key);
    g_hash_table_insert (self->people, key, person);
    serve_discovery_add_person (&self->discovery, &people->people[i], devices);
  }
  g_hash_table_foreach (gone, clear_states, self->mirror);
  replace_devices (self, &self->people_devices, devices);
}

void
serve_assistant_set_people (ServeAssistant *self, const FiSnapshot *people)
{
  LOCKED (self);

  set_people (self, people);
}

static void
set_cameras (ServeAssistant *self, const GPtrArray *cameras)
{
  GHashTable *devices = new_table (g_free);

  for (guint i = 0; i < cameras->len; i++)
    serve_discovery_add_camera (
        &self->discovery, ((const ServeCameraConfig *) cameras->pdata[i])->name, devices);
  replace_devices (self, &self->camera_devices, devices);
}

void
serve_assistant_set_cameras (ServeAssistant *self, const GPtrArray *cameras)
{
  LOCKED (self);

  set_cameras (self, cameras);
}

static void
update_presence (gpointer key, gpointer value, gpointer data)
{
  const ServeAssistant *self = data;
  Person *person = value;
  gboolean present =
      g_get_real_time () - person->seen_us < (gint64) self->discovery.presence_s * G_USEC_PER_SEC;

  if (present != person->present)
    serve_mirror_set (self->mirror, person->presence_topic, present ? NULL : "OFF");
  person->present = present;
}

static void
set_seen (ServeAssistant *self, Person *person, gint64 seen_us, const gchar *camera)
{
  g_autoptr (JsonObject) seen = json_object_new ();

  serve_json_set_time (seen, "time", seen_us);
  cli_json_set_text (seen, "source", camera);

  g_autofree gchar *payload = cli_json_format (seen);
  serve_mirror_set (self->mirror, person->seen_topic, payload);
  person->seen_us = seen_us;
}

static void
sight (ServeAssistant *self, Visit *visit)
{
  Person *person = g_hash_table_lookup (self->people, visit->person_key);

  /* They may have been erased, or be so new that the camera knew them first. */
  if (!person)
    return;

  g_autoptr (GBytes) on = g_bytes_new_static ("ON", strlen ("ON"));
  visit->sighted_us = g_get_monotonic_time ();
  set_seen (self, person, g_get_real_time (), visit->camera);
  update_presence (NULL, person, self);
  serve_mirror_send (self->mirror, person->presence_topic, on);
}

void
serve_assistant_hear (ServeAssistant *self, const gchar *camera, const FiEvent *event)
{
  LOCKED (self);
  Visit *visit = g_hash_table_lookup (self->visits, event->visit);

  if (event->type == FI_EVENT_IDENTIFIED) {
    visit = g_new (Visit, 1);
    *visit = (Visit){ serve_person_key (event->face.id, event->face.name), g_strdup (camera), 0 };
    g_hash_table_insert (self->visits, g_strdup (event->visit), visit);
    sight (self, visit);
  } else if (event->type == FI_EVENT_LEFT && visit) {
    sight (self, visit);
    g_hash_table_remove (self->visits, event->visit);
  }
}

void
serve_assistant_recall (ServeAssistant *self, const FiVisit *visit)
{
  LOCKED (self);
  g_autofree gchar *key = serve_person_key (visit->person_id, visit->name);
  Person *person = g_hash_table_lookup (self->people, key);

  if (person && visit->is_live && visit->time_us > person->seen_us)
    set_seen (self, person, visit->time_us, visit->source);
}

void
serve_assistant_show (ServeAssistant *self, const gchar *camera, GBytes *jpeg)
{
  g_autofree gchar *topic = serve_discovery_camera_topic (&self->discovery, camera, "portrait");

  serve_mirror_send (self->mirror, topic, jpeg);
}

static void
repeat_sighting (gpointer id, gpointer value, gpointer data)
{
  ServeAssistant *self = data;
  Visit *visit = value;

  if (g_get_monotonic_time () - visit->sighted_us >=
      (gint64) self->discovery.presence_s * G_USEC_PER_SEC / REPEATS)
    sight (self, visit);
}

void
serve_assistant_tick (ServeAssistant *self)
{
  LOCKED (self);

  g_hash_table_foreach (self->visits, repeat_sighting, self);
  g_hash_table_foreach (self->people, update_presence, self);
}

/* Takes up a later sighting, from another service or an earlier run. */
static void
hear_state (ServeAssistant *self, const gchar *topic, const gchar *payload)
{
  const gchar *rest = topic + strlen (self->states);
  g_autofree gchar *key = g_strndup (rest, strcspn (rest, "/"));
  Person *person = g_hash_table_lookup (self->people, key);
  g_autoptr (JsonObject) seen = serve_json_parse (payload, strlen (payload), NULL);
  const gchar *time = seen ? serve_json_get_text (seen, "time") : NULL;
  gint64 seen_us;

  if (person && time && g_str_equal (topic, person->seen_topic) &&
      fi_parse_time (time, &seen_us, NULL) && seen_us > person->seen_us) {
    person->seen_us = MIN (seen_us, g_get_real_time ());
    serve_mirror_adopt (self->mirror, topic, payload);
    update_presence (NULL, person, self);
  }
}

static gboolean
hear_message (const gchar *topic, const gchar *payload, gpointer data)
{
  ServeAssistant *self = data;
  LOCKED (self);

  if (!g_str_has_prefix (topic, self->states))
    return g_str_has_prefix (topic, self->discovery.people_devices) ||
        g_str_has_prefix (topic, self->discovery.camera_devices);
  hear_state (self, topic, payload);
  return TRUE;
}

ServeAssistant *
serve_assistant_new (const ServeConfig *config, const FiSnapshot *people, GError **error)
{
  g_autoptr (GstFiBroker) broker = serve_config_open_broker (config, error);

  if (!broker)
    return NULL;

  ServeAssistant *self = g_new0 (ServeAssistant, 1);
  serve_discovery_init (&self->discovery, config);
  self->states = serve_discovery_person_topic (&self->discovery, "", NULL);
  self->people_devices = new_table (g_free);
  self->camera_devices = new_table (g_free);
  self->people = new_table (free_person);
  self->visits = new_table (free_visit);
  g_mutex_init (&self->lock);

  g_autofree gchar *devices = g_strconcat (self->discovery.prefix, "/device/+/config", NULL);
  g_autofree gchar *states = g_strconcat (self->states, "+/+", NULL);
  LOCKED (self);
  self->mirror =
      serve_mirror_new (broker, (const gchar *[]){ devices, states, NULL }, hear_message, self);
  set_people (self, people);
  set_cameras (self, config->cameras);
  return self;
}

void
serve_assistant_free (ServeAssistant *self)
{
  serve_mirror_free (self->mirror);
  serve_discovery_clear (&self->discovery);
  g_free (self->states);
  g_mutex_clear (&self->lock);
  g_hash_table_unref (self->people_devices);
  g_hash_table_unref (self->camera_devices);
  g_hash_table_unref (self->people);
  g_hash_table_unref (self->visits);
  g_free (self);
}
