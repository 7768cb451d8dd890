/**
 * SECTION:element-faceidenthistory
 *
 * Keeps each visit that faceident sees in a history, with its best portraits, and groups the visits
 * of one person. It needs no gallery. The video is passed on, and never waits for the history.
 *
 * |[
 * gst-launch-1.0 -e v4l2src ! videoconvert ! faceident source-id=door ! \
 *     faceidenthistory location=history.db keep-days=7 ! fakesink
 * ]|
 */
#include <sys/stat.h>

#include "elements.h"
#include "listener.h"

enum {
  PROP_LOCATION = 1,
  PROP_KEEP_DAYS,
  PROP_MODEL_DIR,
  N_PROPS
};

#define GST_TYPE_FACE_IDENT_HISTORY (gst_face_ident_history_get_type ())
G_DECLARE_FINAL_TYPE (
    GstFaceIdentHistory, gst_face_ident_history, GST, FACE_IDENT_HISTORY, GstFaceIdentListener)

struct _GstFaceIdentHistory {
  GstFaceIdentListener parent;

  /* Under the object's lock. */
  gchar *location, *model_dir;
  gdouble keep_days;
  FiRecorder *recorder; /* NULL while closed. */

  gboolean has_frames; /* For the streaming thread. */
};

G_DEFINE_TYPE (GstFaceIdentHistory, gst_face_ident_history, GST_TYPE_FACE_IDENT_LISTENER)
GST_ELEMENT_REGISTER_DEFINE (
    faceidenthistory, "faceidenthistory", GST_RANK_NONE, GST_TYPE_FACE_IDENT_HISTORY)

#define LOCKED(self) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (GST_OBJECT_GET_LOCK (self))

static void
gst_face_ident_history_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstFaceIdentHistory *self = GST_FACE_IDENT_HISTORY (object);
  LOCKED (self);

  switch (id) {
    case PROP_LOCATION:
      gst_fi_set_string (&self->location, value);
      break;
    case PROP_KEEP_DAYS:
      self->keep_days = g_value_get_double (value);
      break;
    case PROP_MODEL_DIR:
      gst_fi_set_string (&self->model_dir, value);
      break;
  }
}

static void
gst_face_ident_history_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstFaceIdentHistory *self = GST_FACE_IDENT_HISTORY (object);
  LOCKED (self);

  switch (id) {
    case PROP_LOCATION:
      g_value_set_string (value, self->location);
      break;
    case PROP_KEEP_DAYS:
      g_value_set_double (value, self->keep_days);
      break;
    case PROP_MODEL_DIR:
      g_value_set_string (value, self->model_dir);
      break;
  }
}

static FiRecorder *
get_recorder (GstFaceIdentHistory *self)
{
  LOCKED (self);

  return self->recorder ? fi_recorder_ref (self->recorder) : NULL;
}

static void
pass_on_warning (GstFaceIdentHistory *self, FiRecorder *recorder)
{
  g_autoptr (GError) warning = fi_recorder_pop_warning (recorder);

  if (warning)
    GST_ELEMENT_WARNING (self, RESOURCE, WRITE, ("%s", warning->message), (NULL));
}

/* Whoever hears that the stream has ended may read its visits at once. */
static void
flush (GstFaceIdentHistory *self)
{
  g_autoptr (FiRecorder) recorder = get_recorder (self);
  g_autoptr (GError) error = NULL;

  if (!recorder)
    return;
  if (!fi_recorder_flush (recorder, &error))
    GST_ELEMENT_WARNING (self, RESOURCE, WRITE,
        ("Some visits are not stored, and will be lost if the program ends now: %s",
            error->message),
        (NULL));
  else
    pass_on_warning (self, recorder);
}

static void
gst_face_ident_history_close (GstFaceIdentListener *listener)
{
  GstFaceIdentHistory *self = GST_FACE_IDENT_HISTORY (listener);

  flush (self);
  GST_OBJECT_LOCK (self);
  G_GNUC_UNUSED g_autoptr (FiRecorder) recorder = g_steal_pointer (&self->recorder);
  GST_OBJECT_UNLOCK (self);
}

/* When the file that is being played was modified; or 0. */
static gint64
date_file (GstFaceIdentHistory *self)
{
  g_autoptr (GstQuery) query = gst_query_new_uri ();
  g_autofree gchar *uri = NULL;
  struct stat status;

  if (gst_pad_peer_query (GST_BASE_TRANSFORM_SINK_PAD (self), query))
    gst_query_parse_uri (query, &uri);

  g_autofree gchar *path = uri ? g_filename_from_uri (uri, NULL, NULL) : NULL;
  return path && stat (path, &status) == 0 ? status.st_mtim.tv_sec * G_USEC_PER_SEC : 0;
}

static void
add_sources (GstFaceIdentHistory *self, gint64 date_us)
{
  g_autoptr (FiRecorder) recorder = get_recorder (self);
  g_autoptr (GPtrArray) sources = gst_face_ident_listener_find_sources (&self->parent);

  for (guint i = 0; recorder && i < sources->len; i++)
    fi_recorder_add_source (recorder, sources->pdata[i], date_us);
}

/* A file may be played as if it were a camera. */
static gboolean
is_live (GstFaceIdentHistory *self)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if (gst_pad_peer_query (GST_BASE_TRANSFORM_SINK_PAD (self), query))
    gst_query_parse_latency (query, &live, NULL, NULL);
  return live;
}

static gboolean
gst_face_ident_history_start (GstBaseTransform *transform)
{
  GstFaceIdentHistory *self = GST_FACE_IDENT_HISTORY (transform);
  g_autofree gchar *location = NULL, *model_dir = NULL;
  g_autoptr (GError) error = NULL;
  gdouble keep_days;

  g_object_get (
      self, "location", &location, "model-dir", &model_dir, "keep-days", &keep_days, NULL);
  if (!location) {
    GST_ELEMENT_ERROR (
        self, RESOURCE, SETTINGS, ("Set location to the history's file or URI."), (NULL));
    return FALSE;
  }

  FiRecorder *recorder = fi_recorder_new (location, model_dir, keep_days, &error);
  if (!recorder) {
    GST_ELEMENT_ERROR (self, RESOURCE, OPEN_READ_WRITE, ("%s", error->message), (NULL));
    return FALSE;
  }
  GST_OBJECT_LOCK (self);
  self->recorder = recorder;
  GST_OBJECT_UNLOCK (self);
  self->has_frames = FALSE;
  return TRUE;
}

static void
gst_face_ident_history_hear (GstFaceIdentListener *listener, const GstFiNews *news)
{
  g_autoptr (FiRecorder) recorder = get_recorder (GST_FACE_IDENT_HISTORY (listener));
  gint64 captured_us = 0;

  if (news->captured)
    fi_parse_time (news->captured, &captured_us, NULL);
  if (recorder)
    fi_recorder_add_event (recorder, news->source, news->event, captured_us);
}

static gboolean
gst_face_ident_history_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstFaceIdentHistory *self = GST_FACE_IDENT_HISTORY (transform);

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    add_sources (self, date_file (self));
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    flush (self);
  return GST_BASE_TRANSFORM_CLASS (gst_face_ident_history_parent_class)
      ->sink_event (transform, event);
}

static GstFlowReturn
gst_face_ident_history_transform_ip (GstBaseTransform *transform, GstBuffer *buffer)
{
  GstFaceIdentHistory *self = GST_FACE_IDENT_HISTORY (transform);
  g_autoptr (FiRecorder) recorder = get_recorder (self);

  if (!self->has_frames && is_live (self))
    add_sources (self, 0);
  self->has_frames = TRUE;
  if (recorder)
    pass_on_warning (self, recorder);
  return GST_FLOW_OK;
}

static void
gst_face_ident_history_init (GstFaceIdentHistory *self)
{
  self->keep_days = FI_DEFAULT_KEEP_DAYS;
}

static void
gst_face_ident_history_finalize (GObject *object)
{
  GstFaceIdentHistory *self = GST_FACE_IDENT_HISTORY (object);

  g_free (self->location);
  g_free (self->model_dir);
  G_OBJECT_CLASS (gst_face_ident_history_parent_class)->finalize (object);
}

static void
gst_face_ident_history_class_init (GstFaceIdentHistoryClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GParamSpec *specs[N_PROPS] = {
    [PROP_LOCATION] = g_param_spec_string ("location", "Location",
        "The history: a file, which is made if need be, or a postgresql:// URI", NULL,
        GST_FI_PARAM_READY),
    [PROP_KEEP_DAYS] = g_param_spec_double ("keep-days", "Days to keep",
        "How long the visits of a live source stay; 0 keeps them for ever", 0, G_MAXDOUBLE,
        FI_DEFAULT_KEEP_DAYS, GST_FI_PARAM_READY),
    [PROP_MODEL_DIR] = g_param_spec_string ("model-dir", "Model directory",
        "The models that visits are grouped with; best the same as faceident's", NULL,
        GST_FI_PARAM_READY),
  };

  object_class->set_property = gst_face_ident_history_set_property;
  object_class->get_property = gst_face_ident_history_get_property;
  object_class->finalize = gst_face_ident_history_finalize;
  g_object_class_install_properties (object_class, N_PROPS, specs);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Face history", "Filter/Video",
      "Keeps faceident's visits in a history, grouped by person", GST_FI_AUTHOR);

  transform_class->start = gst_face_ident_history_start;
  transform_class->sink_event = gst_face_ident_history_sink_event;
  transform_class->transform_ip = gst_face_ident_history_transform_ip;
  klass->parent_class.hear = gst_face_ident_history_hear;
  klass->parent_class.close = gst_face_ident_history_close;
}
