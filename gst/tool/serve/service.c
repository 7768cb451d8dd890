#include "serve/service.h"

#define TICK_MS 250

typedef struct {
  ServeFeed *feed;
  const gchar *kind;
  gchar json[];
} Notice;

static gboolean
send_notice (gpointer data)
{
  const Notice *notice = data;

  serve_feed_send (notice->feed, notice->kind, notice->json);
  return G_SOURCE_REMOVE;
}

/* From any thread. */
static void
notify (ServeService *self, const gchar *kind, const gchar *json)
{
  Notice *notice = g_malloc (sizeof (Notice) + strlen (json) + 1);

  notice->feed = self->feed;
  notice->kind = kind;
  strcpy (notice->json, json);
  g_idle_add_full (G_PRIORITY_DEFAULT, send_notice, notice, g_free);
}

static void
hear (const GstFiNews *news, gpointer data)
{
  ServeService *self = data;

  if (self->assistant)
    serve_assistant_hear (self->assistant, news->source, news->event);
  notify (self, "face", news->json);
}

static void
show (const gchar *camera, GBytes *jpeg, gpointer data)
{
  serve_assistant_show (((ServeService *) data)->assistant, camera, jpeg);
}

static void
tell_of_cameras (gpointer data)
{
  notify (data, "cameras", "{}");
}

static gboolean
tick (gpointer data)
{
  ServeService *self = data;

  serve_watch_tick (self->watch);
  if (self->assistant)
    serve_assistant_tick (self->assistant);
  for (guint i = self->stopping->len; i-- > 0;) {
    if (serve_camera_has_stopped (self->stopping->pdata[i]))
      g_ptr_array_remove_index (self->stopping, i);
  }
  return G_SOURCE_CONTINUE;
}

static gboolean
start_assistant (ServeService *self, GError **error)
{
  g_autoptr (FiSnapshot) people = fi_roster_get_snapshot (self->stores->roster);
  gboolean wanted = FALSE;

  if (self->config->assistant)
    gst_structure_get_boolean (self->config->assistant, "home-assistant", &wanted);
  if (wanted)
    self->assistant = serve_assistant_new (self->config, people, error);
  return !wanted || self->assistant;
}

static GPtrArray *
new_cameras (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) serve_camera_free);
}

ServeService *
serve_service_new (ServeConfig *config, GError **error)
{
  g_autoptr (ServeService) self = g_new0 (ServeService, 1);

  self->config = config;
  self->cameras = new_cameras ();
  self->stopping = new_cameras ();
  self->feed = serve_feed_new ();
  self->stores = serve_stores_open (config, error);
  if (!self->stores || !start_assistant (self, error))
    return NULL;

  self->hooks = (ServeCameraHooks){ hear, self->assistant ? show : NULL, tell_of_cameras, self };
  self->watch = serve_watch_new (self->stores, self->feed, self->assistant);
  self->timer = g_timeout_add (TICK_MS, tick, self);
  serve_watch_tick (self->watch);
  return g_steal_pointer (&self);
}

static void
stop_camera (gpointer camera, gpointer unused)
{
  serve_camera_stop (camera);
}

void
serve_service_free (ServeService *self)
{
  g_clear_handle_id (&self->timer, g_source_remove);
  g_ptr_array_foreach (self->cameras, stop_camera, NULL);
  g_ptr_array_set_size (self->cameras, 0);
  g_ptr_array_unref (self->stopping);
  if (self->stores)
    serve_stores_stop (self->stores);

  /* The threads have left their last words with the main loop. */
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  g_ptr_array_unref (self->cameras);
  g_clear_pointer (&self->watch, serve_watch_free);
  g_clear_pointer (&self->assistant, serve_assistant_free);
  g_clear_pointer (&self->stores, serve_stores_free);
  serve_feed_free (self->feed);
  serve_config_free (self->config);
  g_free (self);
}

static gboolean
is_named (gconstpointer camera, gconstpointer name)
{
  return g_str_equal (serve_camera_get_config ((ServeCamera *) camera)->name, name);
}

ServeCamera *
serve_service_find_camera (ServeService *self, const gchar *name)
{
  guint index;

  return g_ptr_array_find_with_equal_func (self->cameras, name, is_named, &index)
      ? self->cameras->pdata[index]
      : NULL;
}

/* Returns the camera that is to run as @config says: one of @running, which loses it, or a new one.
 */
static ServeCamera *
renew_camera (ServeService *self, GPtrArray *running, const ServeCameraConfig *config)
{
  guint index;
  ServeCamera *camera = g_ptr_array_find_with_equal_func (running, config->name, is_named, &index)
      ? g_ptr_array_steal_index (running, index)
      : NULL;

  if (camera && serve_camera_config_equal (serve_camera_get_config (camera), config))
    return camera;
  if (camera)
    serve_camera_stop (camera);
  return serve_camera_new (config, self->config, &self->hooks, camera);
}

void
serve_service_set_cameras (ServeService *self, const ServeConfig *config)
{
  GPtrArray *running = self->cameras;

  self->cameras = new_cameras ();
  for (guint i = 0; i < config->cameras->len; i++)
    g_ptr_array_add (self->cameras, renew_camera (self, running, config->cameras->pdata[i]));
  g_ptr_array_foreach (running, stop_camera, NULL);
  g_ptr_array_extend_and_steal (self->stopping, running);

  if (self->assistant)
    serve_assistant_set_cameras (self->assistant, config->cameras);
  tell_of_cameras (self);
}
