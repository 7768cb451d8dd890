/* One camera: a pipeline, and a thread that starts it again whenever it fails or falls silent. */
#pragma once

#include "serve/configuration.h"
#include "serve/monitor.h"
#include "serve/tap.h"

G_BEGIN_DECLS

typedef struct _ServeCamera ServeCamera; /* For the main thread. */

typedef enum {
  SERVE_CAMERA_CONNECTING, /* For the first time. */
  SERVE_CAMERA_ONLINE,
  SERVE_CAMERA_OFFLINE, /* And being tried again. */
  SERVE_CAMERA_ENDED,   /* A file has played. */
} ServeCameraState;

const gchar *serve_camera_state_name (ServeCameraState state);

/* Called from the cameras' threads. */
typedef struct {
  ServeTapFunc hear;
  /* With a JPEG of a visitor's face, at each event but `left`. May be NULL. */
  void (*show) (const gchar *camera, GBytes *jpeg, gpointer data);
  void (*state_changed) (gpointer data);
  gpointer data;
} ServeCameraHooks;

/* Starts at once or, if it replaces the stopped camera @earlier, when that has finished; it then
 * frees @earlier. Copies @config. @shared and @hooks must outlive it. */
ServeCamera *serve_camera_new (const ServeCameraConfig *config, const ServeConfig *shared,
    const ServeCameraHooks *hooks, ServeCamera *earlier);

/* Tells it to end its visits and stop, which may take seconds. Does not wait. */
void serve_camera_stop (ServeCamera *self);
gboolean serve_camera_has_stopped (ServeCamera *self);

/* Stops it, and waits. Any thread may call. */
void serve_camera_free (ServeCamera *self);

const ServeCameraConfig *serve_camera_get_config (ServeCamera *self);
ServeMonitor *serve_camera_get_monitor (ServeCamera *self);

/* Sets @reason to why it is offline or ended early, or to NULL. It holds no password. */
ServeCameraState serve_camera_get_state (ServeCamera *self, gchar **reason);

/* Appends to @events the last event of each visit that is under way. */
void serve_camera_list_in_view (ServeCamera *self, JsonArray *events);

/* Applies sound @zones without a restart. */
void serve_camera_set_zones (ServeCamera *self, const gchar *zones);

G_END_DECLS
