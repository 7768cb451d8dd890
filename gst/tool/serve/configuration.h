/* The service's configuration: a key file, read and checked whole before any of it is used. */
#pragma once

#include <gst/gst.h>

#include "faceident/broker.h"

G_BEGIN_DECLS

typedef struct {
  gchar *heading; /* Of its section. */
  gchar *name;
  gchar *uri; /* May hold a password. */
  guint timeout_s;
  GstStructure *analysis; /* Properties of faceident, with those that [faceident] gives to all. */
} ServeCameraConfig;

ServeCameraConfig *serve_camera_config_copy (const ServeCameraConfig *self);
void serve_camera_config_free (ServeCameraConfig *self);
gboolean serve_camera_config_equal (const ServeCameraConfig *a, const ServeCameraConfig *b);

/* Each structure holds keys by their names, with paths made absolute. Those of the service's own
 * keys that have a default are always there, and so are the topic and the gallery. */
typedef struct {
  gchar *path;
  GstStructure *service;   /* [faceident]: the service's own keys, */
  GstStructure *analysis;  /* and properties of faceident. */
  GstStructure *assistant; /* [mqtt]: the keys for Home Assistant, */
  GstStructure *mqtt;      /* and properties of faceidentmqtt. Both are NULL without the section. */
  GSocketAddress *address; /* What `listen` says. */
  GPtrArray *cameras;      /* Of ServeCameraConfig. */
} ServeConfig;

/* The elements must be registered. An error names the section and the key, and never quotes what
 * might be a password. */
ServeConfig *serve_config_load (const gchar *path, GError **error);
void serve_config_free (ServeConfig *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ServeConfig, serve_config_free)

/* The broker of [mqtt], which must be there. */
GstFiBroker *serve_config_open_broker (const ServeConfig *self, GError **error);

/* Returns a key that differs between the two and is only read at the start, or NULL. */
const gchar *serve_config_find_fixed_change (const ServeConfig *self, const ServeConfig *other);

/* Writes @zones into the section of @camera, in the file as it is now, keeping its comments. */
gboolean serve_config_save_zones (
    const ServeConfig *self, const ServeCameraConfig *camera, const gchar *zones, GError **error);

G_END_DECLS
