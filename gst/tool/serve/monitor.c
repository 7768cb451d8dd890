#include "serve/monitor.h"

#include "cli/json.h"
#include "faceident/meta.h"
#include "image/view.h"
#include "serve/backlog.h"
#include "serve/json.h"
#include "serve/pictures.h"

#define PACE_WINDOW_US (2 * G_USEC_PER_SEC)
#define WATCHED_FOR_US (5 * G_USEC_PER_SEC)
#define WATCHED_FRAME_US (G_USEC_PER_SEC / 2)
#define UNWATCHED_FRAME_US (10 * G_USEC_PER_SEC)

struct _ServeMonitor {
  GMutex lock;
  ServePace pace;
  gint64 window_start_us;
  guint n_frames;   /* Since then, */
  gdouble delays_s; /* and the sum of their delays. */

  gint64 watched_until_us, kept_us;
  GBytes *jpeg;
  gchar *about; /* As text, since threads cannot share json-glib's objects. */
};

#define LOCKED(self) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(self)->lock)

ServeMonitor *
serve_monitor_new (void)
{
  ServeMonitor *self = g_new0 (ServeMonitor, 1);

  g_mutex_init (&self->lock);
  return self;
}

void
serve_monitor_free (ServeMonitor *self)
{
  g_mutex_clear (&self->lock);
  g_clear_pointer (&self->jpeg, g_bytes_unref);
  g_free (self->about);
  g_free (self);
}

/* Returns whether to keep this frame. */
static gboolean
count_frame (ServeMonitor *self, gdouble delay_s)
{
  LOCKED (self);
  gint64 now_us = g_get_monotonic_time (), elapsed_us = now_us - self->window_start_us;
  gboolean is_first = self->pace.last_frame_us == 0;

  self->pace.last_frame_us = now_us;
  self->n_frames++;
  self->delays_s += delay_s;
  if (!is_first && elapsed_us >= PACE_WINDOW_US) {
    self->pace.fps = (gdouble) self->n_frames * G_USEC_PER_SEC / elapsed_us;
    self->pace.delay_s = self->delays_s / self->n_frames;
  }
  if (is_first || elapsed_us >= PACE_WINDOW_US) {
    self->window_start_us = now_us;
    self->n_frames = 0;
    self->delays_s = 0;
  }
  return is_first ||
      now_us - self->kept_us >=
      (now_us < self->watched_until_us ? WATCHED_FRAME_US : UNWATCHED_FRAME_US);
}

/* Boxes are given as zones are: in fractions of the upright picture. */
static JsonObject *
describe_face (const FiImage *image, const FiFace *face)
{
  FiRect view = fi_view_bounds (image), rect = fi_view_box_to_rect (image, face->box);
  const gdouble fractions[] = { rect.x / view.w, rect.y / view.h, rect.w / view.w,
    rect.h / view.h };
  JsonObject *object = json_object_new ();
  JsonArray *box = json_array_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (fractions); i++)
    json_array_add_double_element (box, fractions[i]);
  json_object_set_array_member (object, "box", box);
  cli_json_set_text (object, "status", fi_status_name (face->status));
  cli_json_set_text (object, "name", face->name);
  return object;
}

static gchar *
describe_frame (const FiImage *image, const FiResult *result)
{
  g_autoptr (JsonObject) about = json_object_new ();
  JsonArray *faces = json_array_new ();

  for (guint i = 0; i < result->n_faces; i++)
    json_array_add_object_element (faces, describe_face (image, &result->faces[i]));
  serve_json_set_time (about, "time", g_get_real_time ());
  json_object_set_array_member (about, "faces", faces);
  return cli_json_format (about);
}

void
serve_monitor_add_frame (ServeMonitor *self, GstElement *analyzer, GstBuffer *buffer)
{
  GstClockTime delay =
      serve_measure_delay (analyzer, &GST_BASE_TRANSFORM (analyzer)->segment, buffer);

  if (!count_frame (self, (gdouble) delay / GST_SECOND))
    return;

  g_autoptr (GstFiFindings) findings = gst_fi_meta_read (buffer);
  g_auto (GstFiFrame) frame = { 0 };
  if (!findings ||
      !gst_fi_frame_map (&frame, (GstFaceIdentFilter *) analyzer, buffer, GST_MAP_READ))
    return;

  GBytes *jpeg = serve_picture_of_frame (&frame.image, NULL);
  gchar *about = describe_frame (&frame.image, &findings->result);

  LOCKED (self);
  g_clear_pointer (&self->jpeg, g_bytes_unref);
  g_free (self->about);
  self->jpeg = jpeg;
  self->about = about;
  self->kept_us = self->pace.last_frame_us;
}

void
serve_monitor_reset (ServeMonitor *self)
{
  LOCKED (self);

  self->pace = (ServePace){ 0 };
}

ServePace
serve_monitor_get_pace (ServeMonitor *self)
{
  LOCKED (self);
  ServePace pace = self->pace;
  gint64 silent_us = g_get_monotonic_time () - pace.last_frame_us;

  if (silent_us > PACE_WINDOW_US)
    pace.fps = MIN (pace.fps, (gdouble) G_USEC_PER_SEC / silent_us);
  return pace;
}

GBytes *
serve_monitor_get_frame (ServeMonitor *self, JsonObject **about)
{
  LOCKED (self);

  self->watched_until_us = g_get_monotonic_time () + WATCHED_FOR_US;
  if (!self->jpeg)
    return NULL;
  if (about) {
    g_autoptr (JsonNode) root = json_from_string (self->about, NULL);

    *about = json_node_dup_object (root);
  }
  return g_bytes_ref (self->jpeg);
}
