/**
 * SECTION:element-faceidentlog
 *
 * Writes what faceident found as JSON Lines, a line for each event or for each frame, and can save
 * a portrait of each visit. The video is passed on.
 *
 * |[
 * gst-launch-1.0 -q v4l2src ! videoconvert ! faceident gallery=people/ ! \
 *     faceidentlog location=visits.jsonl snapshot-dir=seen ! fakesink
 * ]|
 */
#include "elements.h"
#include "filter.h"
#include "listener.h"
#include "logfile.h"
#include "meta.h"
#include "snapshots.h"

GST_DEBUG_CATEGORY_STATIC (log_debug);
#define GST_CAT_DEFAULT log_debug

#define DEFAULT_MAX_SNAPSHOTS 1000

typedef enum {
  MODE_EVENTS,
  MODE_FRAMES,
} Mode;

enum {
  PROP_LOCATION = 1,
  PROP_MODE,
  PROP_SNAPSHOT_DIR,
  PROP_MAX_SNAPSHOTS,
  N_PROPS
};

#define GST_TYPE_FACE_IDENT_LOG (gst_face_ident_log_get_type ())
G_DECLARE_FINAL_TYPE (
    GstFaceIdentLog, gst_face_ident_log, GST, FACE_IDENT_LOG, GstFaceIdentListener)

struct _GstFaceIdentLog {
  GstFaceIdentListener parent;

  /* Over all below. Recursive, since a message's handler may read properties. */
  GRecMutex lock;
  gchar *location, *snapshot_dir;
  Mode mode;
  guint max_snapshots;

  GstFiLogFile *file; /* NULL while closed, and after a failure. */
  GstFiSnapshots *snapshots;
  gboolean warned;
};

G_DEFINE_TYPE (GstFaceIdentLog, gst_face_ident_log, GST_TYPE_FACE_IDENT_LISTENER)
GST_ELEMENT_REGISTER_DEFINE (faceidentlog, "faceidentlog", GST_RANK_NONE, GST_TYPE_FACE_IDENT_LOG)

#define LOCKED(self) \
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&(self)->lock)

static void
gst_face_ident_log_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstFaceIdentLog *self = GST_FACE_IDENT_LOG (object);
  LOCKED (self);

  switch (id) {
    case PROP_LOCATION:
      gst_fi_set_string (&self->location, value);
      break;
    case PROP_MODE:
      self->mode = g_value_get_enum (value);
      break;
    case PROP_SNAPSHOT_DIR:
      gst_fi_set_string (&self->snapshot_dir, value);
      break;
    case PROP_MAX_SNAPSHOTS:
      self->max_snapshots = g_value_get_uint (value);
      break;
  }
}

static void
gst_face_ident_log_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstFaceIdentLog *self = GST_FACE_IDENT_LOG (object);
  LOCKED (self);

  switch (id) {
    case PROP_LOCATION:
      g_value_set_string (value, self->location);
      break;
    case PROP_MODE:
      g_value_set_enum (value, self->mode);
      break;
    case PROP_SNAPSHOT_DIR:
      g_value_set_string (value, self->snapshot_dir);
      break;
    case PROP_MAX_SNAPSHOTS:
      g_value_set_uint (value, self->max_snapshots);
      break;
  }
}

static void
gst_face_ident_log_close (GstFaceIdentListener *listener)
{
  GstFaceIdentLog *self = GST_FACE_IDENT_LOG (listener);
  LOCKED (self);

  g_clear_pointer (&self->file, gst_fi_log_file_free);
  g_clear_pointer (&self->snapshots, gst_fi_snapshots_free);
}

static void
fail_to_write (GstFaceIdentLog *self, const GError *error)
{
  gst_face_ident_log_close (&self->parent);
  GST_ELEMENT_ERROR (self, RESOURCE, WRITE, ("%s", error->message), (NULL));
}

static gboolean
gst_face_ident_log_start (GstBaseTransform *transform)
{
  GstFaceIdentLog *self = GST_FACE_IDENT_LOG (transform);
  g_autoptr (GError) error = NULL;
  LOCKED (self);

  self->warned = FALSE;
  if (self->snapshot_dir)
    self->snapshots = gst_fi_snapshots_open (self->snapshot_dir, self->max_snapshots, &error);
  if (error) {
    GST_ELEMENT_ERROR (self, RESOURCE, OPEN_WRITE, ("%s", error->message), (NULL));
    return FALSE;
  }

  self->file = gst_fi_log_file_open (self->location, &error);
  if (!self->file) {
    fail_to_write (self, error);
    return FALSE;
  }
  GST_INFO_OBJECT (self, "writing to %s", self->location ? self->location : "standard output");
  return TRUE;
}

static void
write_line (GstFaceIdentLog *self, const gchar *json)
{
  g_autoptr (GError) error = NULL;

  if (self->file && !gst_fi_log_file_write_line (self->file, json, &error))
    fail_to_write (self, error);
}

static void
save_snapshot (GstFaceIdentLog *self, const FiEvent *event)
{
  g_autoptr (GError) error = NULL;

  if (!event->portrait)
    GST_ELEMENT_WARNING (self, RESOURCE, WRITE,
        ("Visit %s has no snapshot: more faces were in view than can be matched.", event->visit),
        (NULL));
  else if (!gst_fi_snapshots_save (self->snapshots, event->visit, event->portrait, &error))
    GST_ELEMENT_WARNING (self, RESOURCE, WRITE, ("A snapshot is lost: %s", error->message), (NULL));
}

static void
gst_face_ident_log_hear (GstFaceIdentListener *listener, const GstFiNews *news)
{
  GstFaceIdentLog *self = GST_FACE_IDENT_LOG (listener);
  LOCKED (self);

  /* The snapshot comes first, so that whoever reads the line finds it. */
  if (self->snapshots && news->event->type == FI_EVENT_LEFT)
    save_snapshot (self, news->event);
  if (self->mode == MODE_EVENTS)
    write_line (self, news->json);
}

static GstFlowReturn
gst_face_ident_log_transform_ip (GstBaseTransform *transform, GstBuffer *buffer)
{
  GstFaceIdentLog *self = GST_FACE_IDENT_LOG (transform);
  LOCKED (self);
  g_autoptr (GstFiFindings) findings = self->mode == MODE_FRAMES
      ? gst_fi_meta_read_or_warn (buffer, GST_ELEMENT (self), &self->warned)
      : NULL;

  if (findings) {
    g_autofree gchar *json =
        fi_json_frame (findings->source, gst_fi_stream_time (transform, buffer), findings->width,
            findings->height, &findings->result);

    write_line (self, json);
  }
  return self->file ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static void
gst_face_ident_log_init (GstFaceIdentLog *self)
{
  g_rec_mutex_init (&self->lock);
  self->max_snapshots = DEFAULT_MAX_SNAPSHOTS;
}

static void
gst_face_ident_log_finalize (GObject *object)
{
  GstFaceIdentLog *self = GST_FACE_IDENT_LOG (object);

  g_free (self->location);
  g_free (self->snapshot_dir);
  g_rec_mutex_clear (&self->lock);
  G_OBJECT_CLASS (gst_face_ident_log_parent_class)->finalize (object);
}

static void
gst_face_ident_log_class_init (GstFaceIdentLogClass *klass)
{
  static const GEnumValue modes[] = {
    { MODE_EVENTS, "A line for each event", "events" },
    { MODE_FRAMES, "A line for each frame", "frames" },
    { 0 },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GParamSpec *specs[N_PROPS] = {
    [PROP_LOCATION] = g_param_spec_string ("location", "Location",
        "The file to append to; by default, standard output", NULL, GST_FI_PARAM_READY),
    [PROP_MODE] = g_param_spec_enum ("mode", "Mode", "What a line stands for",
        g_enum_register_static ("GstFaceIdentLogMode", modes), MODE_EVENTS, GST_FI_PARAM_PLAYING),
    [PROP_SNAPSHOT_DIR] = g_param_spec_string ("snapshot-dir", "Snapshot folder",
        "Where to save each visit's best crop", NULL, GST_FI_PARAM_READY),
    [PROP_MAX_SNAPSHOTS] = g_param_spec_uint ("max-snapshots", "Most snapshots",
        "How many of the newest snapshots to keep; 0 keeps them all", 0, G_MAXUINT,
        DEFAULT_MAX_SNAPSHOTS, GST_FI_PARAM_READY),
  };

  object_class->set_property = gst_face_ident_log_set_property;
  object_class->get_property = gst_face_ident_log_get_property;
  object_class->finalize = gst_face_ident_log_finalize;
  g_object_class_install_properties (object_class, N_PROPS, specs);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Face log", "Filter/Video",
      "Writes faceident's events or frames as JSON Lines", GST_FI_AUTHOR);

  transform_class->start = gst_face_ident_log_start;
  transform_class->transform_ip = gst_face_ident_log_transform_ip;
  klass->parent_class.hear = gst_face_ident_log_hear;
  klass->parent_class.close = gst_face_ident_log_close;

  GST_DEBUG_CATEGORY_INIT (log_debug, "faceidentlog", 0, "Face log");
}
