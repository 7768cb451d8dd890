/* The service apart from HTTP: its stores, its cameras, and those who hear of them. */
#pragma once

#include "serve/camera.h"
#include "serve/watch.h"

G_BEGIN_DECLS

typedef struct {
  /* These never change, so any thread may read them. */
  ServeConfig *config; /* As it was at the start. */
  ServeStores *stores;
  ServeAssistant *assistant; /* NULL unless Home Assistant was asked for. */
  ServeCameraHooks hooks;

  /* For the main thread. */
  GPtrArray *cameras;  /* In the configuration's order. */
  GPtrArray *stopping; /* Those that it no longer has. */
  ServeFeed *feed;
  ServeWatch *watch;
  guint timer;
} ServeService;

/* Takes @config, and opens the stores. No camera runs yet. */
ServeService *serve_service_new (ServeConfig *config, GError **error);

/* Ends the visits under way, and waits for them to be stored and published. */
void serve_service_free (ServeService *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ServeService, serve_service_free)

/* Runs the cameras of @config, and no others. Those that run already as it says are left alone. */
void serve_service_set_cameras (ServeService *self, const ServeConfig *config);

/* Returns NULL if there is none of that name. */
ServeCamera *serve_service_find_camera (ServeService *self, const gchar *name);

G_END_DECLS
