/* What Home Assistant is told of: a device for each person and each camera, and their topics. */
#pragma once

#include "gallery/snapshot.h"
#include "serve/configuration.h"

G_BEGIN_DECLS

/* Never changes, so any thread may read it. */
typedef struct {
  gchar *topic;  /* What the service's own topics begin with. */
  gchar *prefix; /* And Home Assistant's. */
  gchar *site;   /* Begins every id. Services with one topic have the same people. */
  /* What the topics of the devices of those people, and of this service's cameras, begin with. */
  gchar *people_devices, *camera_devices;
  guint presence_s;
} ServeDiscovery;

void serve_discovery_init (ServeDiscovery *self, const ServeConfig *config);
void serve_discovery_clear (ServeDiscovery *self);

/* What stands for a person in topics and ids, where a name may not. */
gchar *serve_person_key (gint64 id, const gchar *name);

/* TOPIC/people/KEY/@leaf, and TOPIC/CAMERA/@leaf. */
gchar *serve_discovery_person_topic (
    const ServeDiscovery *self, const gchar *key, const gchar *leaf);
gchar *serve_discovery_camera_topic (
    const ServeDiscovery *self, const gchar *camera, const gchar *leaf);

/* These add a device's discovery message to @messages, a table from topics to payloads. */
void serve_discovery_add_person (
    const ServeDiscovery *self, const FiIdentity *person, GHashTable *messages);
void serve_discovery_add_camera (
    const ServeDiscovery *self, const gchar *camera, GHashTable *messages);

G_END_DECLS
