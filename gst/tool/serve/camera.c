#include "serve/camera.h"

#include "cli/cli.h"
#include "serve/pictures.h"
#include "serve/pipeline.h"
#include "video/chain.h"

#define TICK (200 * GST_MSECOND)
#define FIRST_RETRY_US G_USEC_PER_SEC
#define LONGEST_RETRY_US (5 * G_USEC_PER_SEC)

struct _ServeCamera {
  const ServeConfig *shared;
  const ServeCameraHooks *hooks;
  ServeMonitor *monitor;
  GThread *thread;
  ServeCamera *earlier;

  GMutex lock;
  GCond stopping_cond;
  ServeCameraConfig *config; /* Only the main thread changes it, and only its zones. */
  GstElement *analyzer;      /* The faceident, while there is a pipeline. */
  ServeCameraState state;
  gchar *reason;
  GHashTable *in_view; /* The last event of each visit under way, as JSON, by its id. */
  gboolean stopping, stopped;

  FiBox visitor;  /* Whose picture to cut from the present frame. For the streaming thread. */
  gchar *warning; /* The last one printed. For the camera's thread. */
};

#define LOCKED(self) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(self)->lock)

const gchar *
serve_camera_state_name (ServeCameraState state)
{
  static const gchar *const names[] = {
    [SERVE_CAMERA_CONNECTING] = "connecting",
    [SERVE_CAMERA_ONLINE] = "online",
    [SERVE_CAMERA_OFFLINE] = "offline",
    [SERVE_CAMERA_ENDED] = "ended",
  };

  return names[state];
}

/* A camera that is away for days says so once. */
static void
set_state (ServeCamera *self, ServeCameraState state, const gchar *reason)
{
  g_mutex_lock (&self->lock);
  gboolean changed = state != self->state || g_strcmp0 (reason, self->reason) != 0;
  self->state = state;
  g_free (self->reason);
  self->reason = g_strdup (reason);
  g_mutex_unlock (&self->lock);

  if (!changed)
    return;
  cli_message ("camera %s: %s%s%s", self->config->name, serve_camera_state_name (state),
      reason ? ": " : "", reason ? reason : "");
  self->hooks->state_changed (self->hooks->data);
}

static void
hear (const GstFiNews *news, gpointer data)
{
  ServeCamera *self = data;

  g_mutex_lock (&self->lock);
  if (news->event->type == FI_EVENT_LEFT) {
    g_hash_table_remove (self->in_view, news->event->visit);
  } else {
    g_hash_table_insert (self->in_view, g_strdup (news->event->visit), g_strdup (news->json));
    self->visitor = news->event->face.box;
  }
  g_mutex_unlock (&self->lock);
  self->hooks->hear (news, self->hooks->data);
}

static void
show_visitor (ServeCamera *self, GstElement *analyzer, GstBuffer *buffer)
{
  g_auto (GstFiFrame) frame = { 0 };

  if (!gst_fi_frame_map (&frame, (GstFaceIdentFilter *) analyzer, buffer, GST_MAP_READ))
    return;

  g_autoptr (GBytes) jpeg = serve_picture_of_face (&frame.image, self->visitor, NULL);
  if (jpeg)
    self->hooks->show (self->config->name, jpeg, self->hooks->data);
}

/* A frame comes here just after its events. */
static GstPadProbeReturn
on_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  ServeCamera *self = data;

  serve_monitor_add_frame (self->monitor, GST_PAD_PARENT (pad), info->data);
  if (self->visitor.w > 0 && self->hooks->show)
    show_visitor (self, GST_PAD_PARENT (pad), info->data);
  self->visitor = (FiBox){ 0 };
  return GST_PAD_PROBE_OK;
}

/* The cause is often in the debug text, after a line that gives a place in the code, and a source's
 * own message then only says that some resource failed. faceidentsrc has hidden the URI in both. */
static gchar *
describe_error (GstMessage *message)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *debug = NULL;

  gst_message_parse_error (message, &error, &debug);

  const gchar *detail = debug ? strchr (debug, '\n') : NULL;
  g_autofree gchar *text = detail && error->domain == GST_RESOURCE_ERROR
      ? g_strdup (detail + 1)
      : g_strconcat (error->message, detail, NULL);
  return g_utf8_make_valid (g_strdelimit (text, "\n", ' '), -1);
}

static void
print_warning (ServeCamera *self, GstMessage *message)
{
  g_autoptr (GError) warning = NULL;

  gst_message_parse_warning (message, &warning, NULL);
  if (g_strcmp0 (warning->message, self->warning) == 0)
    return;
  cli_message ("camera %s: %s", self->config->name, warning->message);
  g_free (self->warning);
  self->warning = g_strdup (warning->message);
}

static gboolean
is_stopping (ServeCamera *self)
{
  LOCKED (self);

  return self->stopping;
}

/* Returns why @pipeline failed; or NULL when a file has played, or the camera is to stop. */
static gchar *
follow (ServeCamera *self, GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  gint64 start_us = g_get_monotonic_time ();

  while (!is_stopping (self)) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop (bus, TICK);
    GstMessageType type = message ? GST_MESSAGE_TYPE (message) : GST_MESSAGE_UNKNOWN;
    gint64 frame_us = serve_monitor_get_pace (self->monitor).last_frame_us;

    if (frame_us)
      set_state (self, SERVE_CAMERA_ONLINE, NULL);
    if (type == GST_MESSAGE_ERROR)
      return describe_error (message);
    if (type == GST_MESSAGE_EOS)
      return gst_uri_has_protocol (self->config->uri, "file")
          ? NULL
          : g_strdup ("The camera closed its stream.");
    if (type == GST_MESSAGE_WARNING)
      print_warning (self, message);
    if (type == GST_MESSAGE_LATENCY)
      gst_bin_recalculate_latency (GST_BIN (pipeline));
    if (g_get_monotonic_time () - MAX (frame_us, start_us) >
        (gint64) self->config->timeout_s * G_USEC_PER_SEC)
      return g_strdup_printf ("No frame came for %u s.", self->config->timeout_s);
  }
  return NULL;
}

/* Returns FALSE if the camera is not to be started again. Sets @was_online if a frame came. */
static gboolean
play (ServeCamera *self, gboolean *was_online)
{
  g_autoptr (GError) error = NULL;
  GstElement *analyzer;

  g_mutex_lock (&self->lock);
  g_autoptr (GstElement) pipeline = serve_pipeline_new (
      self->config, self->shared, serve_tap_new (hear, self), &analyzer, &error);
  self->analyzer = pipeline ? analyzer : NULL;
  g_mutex_unlock (&self->lock);
  if (!pipeline) {
    set_state (self, SERVE_CAMERA_OFFLINE, error->message);
    return TRUE;
  }

  /* An element that cannot start says why on the bus. */
  video_add_probe (analyzer, "src", GST_PAD_PROBE_TYPE_BUFFER, on_frame, self);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autofree gchar *failure = follow (self, pipeline);
  *was_online = serve_monitor_get_pace (self->monitor).last_frame_us != 0;

  /* A file that broke off would only give the same visits again. */
  gboolean again = failure && !(*was_online && gst_uri_has_protocol (self->config->uri, "file"));
  if (again)
    set_state (self, SERVE_CAMERA_OFFLINE, failure);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (!again && !is_stopping (self))
    set_state (self, SERVE_CAMERA_ENDED, failure);
  serve_monitor_reset (self->monitor);

  LOCKED (self);
  self->analyzer = NULL;
  return again;
}

static void
pause_for (ServeCamera *self, gint64 pause_us)
{
  LOCKED (self);
  gint64 until_us = g_get_monotonic_time () + pause_us;

  while (!self->stopping && g_cond_wait_until (&self->stopping_cond, &self->lock, until_us))
    continue;
}

static gpointer
run (gpointer data)
{
  ServeCamera *self = data;
  gboolean was_online = FALSE;
  gint64 pause_us = 0;

  /* A device, and many a camera, takes one client at a time. */
  g_clear_pointer (&self->earlier, serve_camera_free);
  while (!is_stopping (self) && play (self, &was_online)) {
    pause_us = was_online ? FIRST_RETRY_US : CLAMP (2 * pause_us, FIRST_RETRY_US, LONGEST_RETRY_US);
    pause_for (self, pause_us);
  }

  LOCKED (self);
  self->stopped = TRUE;
  return NULL;
}

ServeCamera *
serve_camera_new (const ServeCameraConfig *config, const ServeConfig *shared,
    const ServeCameraHooks *hooks, ServeCamera *earlier)
{
  ServeCamera *self = g_new0 (ServeCamera, 1);

  self->config = serve_camera_config_copy (config);
  self->shared = shared;
  self->hooks = hooks;
  self->monitor = serve_monitor_new ();
  self->earlier = earlier;
  self->in_view = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_mutex_init (&self->lock);
  g_cond_init (&self->stopping_cond);
  self->thread = g_thread_new ("camera", run, self);
  return self;
}

void
serve_camera_stop (ServeCamera *self)
{
  LOCKED (self);

  self->stopping = TRUE;
  g_cond_signal (&self->stopping_cond);
}

gboolean
serve_camera_has_stopped (ServeCamera *self)
{
  LOCKED (self);

  return self->stopped;
}

void
serve_camera_free (ServeCamera *self)
{
  serve_camera_stop (self);
  g_thread_join (self->thread);
  serve_camera_config_free (self->config);
  serve_monitor_free (self->monitor);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->stopping_cond);
  g_free (self->reason);
  g_hash_table_unref (self->in_view);
  g_free (self->warning);
  g_free (self);
}

const ServeCameraConfig *
serve_camera_get_config (ServeCamera *self)
{
  return self->config;
}

ServeMonitor *
serve_camera_get_monitor (ServeCamera *self)
{
  return self->monitor;
}

ServeCameraState
serve_camera_get_state (ServeCamera *self, gchar **reason)
{
  LOCKED (self);

  *reason = g_strdup (self->reason);
  return self->state;
}

static void
add_event (gpointer visit, gpointer json, gpointer events)
{
  json_array_add_element (events, json_from_string (json, NULL));
}

void
serve_camera_list_in_view (ServeCamera *self, JsonArray *events)
{
  LOCKED (self);

  g_hash_table_foreach (self->in_view, add_event, events);
}

void
serve_camera_set_zones (ServeCamera *self, const gchar *zones)
{
  LOCKED (self);

  gst_structure_set (self->config->analysis, "zones", G_TYPE_STRING, zones, NULL);
  if (self->analyzer)
    g_object_set (self->analyzer, "zones", zones, NULL);
}
