/**
 * SECTION:element-faceident
 *
 * Finds, follows and names the faces in video. Every frame is passed on with its pixels untouched
 * and the faces attached as metadata. Each visit raises `appeared`, at most one `stranger`, at most
 * one `identified`, and `left`, as element messages and through #GstFaceIdent::face-event.
 *
 * |[
 * gst-launch-1.0 v4l2src ! videoconvert ! faceident gallery=people/ ! faceidentoverlay ! \
 *     videoconvert ! autovideosink
 * ]|
 */
#include "elements.h"
#include "events.h"
#include "filter.h"
#include "gallery.h"
#include "listener.h"
#include "meta.h"
#include "regions.h"

GST_DEBUG_CATEGORY (gst_face_ident_debug);
#define GST_CAT_DEFAULT gst_face_ident_debug

#define GST_TYPE_FACE_IDENT (gst_face_ident_get_type ())
G_DECLARE_FINAL_TYPE (GstFaceIdent, gst_face_ident, GST, FACE_IDENT, GstFaceIdentFilter)

struct _GstFaceIdent {
  GstFaceIdentFilter parent;

  /* Under the object lock. */
  GstFiSettings properties;
  gboolean properties_changed;
  GstClockTime pipeline_latency;
  gboolean latency_changed;

  GCancellable *interruption; /* Of the wait for the first gallery. */

  /* For the streaming thread. */
  GstFiSettings settings;
  gchar *source;
  FiAnalyzer *analyzer;
  GstFiGallery gallery;
  GstFiTiming timing;
  GstFiTracks *tracks;
  GstFiEvents *events;
};

G_DEFINE_TYPE (GstFaceIdent, gst_face_ident, GST_TYPE_FACE_IDENT_FILTER)
GST_ELEMENT_REGISTER_DEFINE (faceident, "faceident", GST_RANK_NONE, GST_TYPE_FACE_IDENT)

static guint face_event_signal;

static void
gst_face_ident_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstFaceIdent *self = GST_FACE_IDENT (object);

  GST_OBJECT_LOCK (self);
  gst_fi_settings_set (&self->properties, id, value);
  self->properties_changed = TRUE;
  GST_OBJECT_UNLOCK (self);
}

static void
gst_face_ident_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  gst_fi_settings_get (&GST_FACE_IDENT (object)->properties, id, value, GST_OBJECT_NAME (object));
  GST_OBJECT_UNLOCK (object);
}

static GstFlowReturn
fail (GstFaceIdent *self, const GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return GST_FLOW_FLUSHING;

  if (g_error_matches (error, FI_ERROR, FI_ERROR_PARAMS))
    GST_ELEMENT_ERROR (self, RESOURCE, SETTINGS, ("%s", error->message), (NULL));
  else if (g_error_matches (error, FI_ERROR, FI_ERROR_LIMIT))
    GST_ELEMENT_ERROR (self, STREAM, FORMAT, ("%s", error->message), (NULL));
  else if (g_error_matches (error, FI_ERROR, FI_ERROR_NOT_FOUND))
    GST_ELEMENT_ERROR (self, RESOURCE, NOT_FOUND, ("%s", error->message), (NULL));
  else
    GST_ELEMENT_ERROR (self, RESOURCE, OPEN_READ, ("%s", error->message), (NULL));
  return GST_FLOW_ERROR;
}

/* Brings the analyzer and the gallery into line with the properties, making them if need be. */
static gboolean
apply_properties (GstFaceIdent *self, gboolean thorough, GError **error)
{
  GstFiSettings *settings = &self->settings;

  GST_OBJECT_LOCK (self);
  gboolean changed =
      self->properties_changed || !self->analyzer || thorough != settings->params.thorough;
  if (changed)
    gst_fi_settings_assign (settings, &self->properties);
  self->properties_changed = FALSE;
  GST_OBJECT_UNLOCK (self);

  if (!changed)
    return TRUE;

  settings->params.thorough = thorough;
  if (self->analyzer ? !fi_analyzer_configure (self->analyzer, &settings->params, error)
                     : !(self->analyzer = fi_analyzer_new (&settings->params, error)))
    return FALSE;
  gst_fi_gallery_choose (&self->gallery, settings);
  return TRUE;
}

static void
end_visits (GstFaceIdent *self)
{
  if (!self->analyzer)
    return;

  const FiResult *result = fi_analyzer_end_tracks (self->analyzer);
  gst_fi_tracks_update (self->tracks, result, GST_CLOCK_TIME_NONE);
  gst_fi_events_announce (self->events, result, self->source, &self->timing);
}

static gchar *
dup_source_id (GstFaceIdent *self)
{
  g_autofree gchar *source = NULL;

  g_object_get (self, "source-id", &source, NULL);
  return g_utf8_make_valid (source, -1);
}

static gboolean
gst_face_ident_stop (GstBaseTransform *transform)
{
  GstFaceIdent *self = GST_FACE_IDENT (transform);

  end_visits (self);
  g_clear_pointer (&self->analyzer, fi_analyzer_free);
  g_clear_pointer (&self->source, g_free);
  gst_fi_gallery_clear (&self->gallery);
  gst_fi_settings_clear (&self->settings);
  return TRUE;
}

static gboolean
gst_face_ident_start (GstBaseTransform *transform)
{
  GstFaceIdent *self = GST_FACE_IDENT (transform);
  g_autoptr (GError) error = NULL;

  g_cancellable_reset (self->interruption);
  gst_fi_timing_reset (&self->timing);
  if (!apply_properties (self, FALSE, &error)) {
    fail (self, error);
    gst_face_ident_stop (transform);
    return FALSE;
  }
  self->source = dup_source_id (self);

  g_autofree gchar *notice = fi_model_dir_get_notice (self->settings.model_dir);
  if (notice)
    GST_ELEMENT_WARNING (self, LIBRARY, INIT, ("%s", notice), (NULL));
  return TRUE;
}

static GstStateChangeReturn
gst_face_ident_change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    g_cancellable_cancel (GST_FACE_IDENT (element)->interruption);
  return GST_ELEMENT_CLASS (gst_face_ident_parent_class)->change_state (element, transition);
}

static gboolean
gst_face_ident_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstFaceIdent *self = GST_FACE_IDENT (transform);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
      g_cancellable_cancel (self->interruption);
      break;
    case GST_EVENT_FLUSH_STOP:
      g_cancellable_reset (self->interruption);
      G_GNUC_FALLTHROUGH;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_EOS:
      end_visits (self);
      gst_fi_timing_reset (&self->timing);
      break;
    default:
      break;
  }
  return GST_BASE_TRANSFORM_CLASS (gst_face_ident_parent_class)->sink_event (transform, event);
}

static gboolean
gst_face_ident_src_event (GstBaseTransform *transform, GstEvent *event)
{
  GstFaceIdent *self = GST_FACE_IDENT (transform);

  if (GST_EVENT_TYPE (event) == GST_EVENT_LATENCY) {
    GST_OBJECT_LOCK (self);
    gst_event_parse_latency (event, &self->pipeline_latency);
    self->latency_changed = TRUE;
    GST_OBJECT_UNLOCK (self);
  }
  return GST_BASE_TRANSFORM_CLASS (gst_face_ident_parent_class)->src_event (transform, event);
}

static gboolean
gst_face_ident_query (GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  GPtrArray *sources = gst_fi_query_parse_sources (query);

  if (!sources)
    return GST_BASE_TRANSFORM_CLASS (gst_face_ident_parent_class)
        ->query (transform, direction, query);

  /* A funnel asks its branches only until one of them returns TRUE. */
  g_ptr_array_add (sources, dup_source_id (GST_FACE_IDENT (transform)));
  return FALSE;
}

/* Asked for each frame, so that a redactor is served from its first, whenever it is linked in. */
static gboolean
has_redactor (GstFaceIdent *self)
{
  g_autoptr (GstQuery) query =
      gst_query_new_custom (GST_QUERY_CUSTOM, gst_structure_new_empty (GST_FI_THOROUGH_QUERY));

  return gst_pad_peer_query (GST_BASE_TRANSFORM_SRC_PAD (self), query);
}

static void
advance_time (GstFaceIdent *self, GstBuffer *buffer)
{
  GST_OBJECT_LOCK (self);
  GstClockTime latency = self->pipeline_latency;
  if (self->latency_changed)
    gst_fi_timing_forget_latency (&self->timing);
  self->latency_changed = FALSE;
  GST_OBJECT_UNLOCK (self);

  gst_fi_timing_advance (&self->timing, GST_BASE_TRANSFORM (self), buffer, latency);
  if (self->timing.broken)
    end_visits (self);
}

/* With @given, faces are sought in those regions alone. */
static const FiResult *
analyse (GstFaceIdent *self, const FiImage *image, GArray *given, GError **error)
{
  guint n_boxes = given ? given->len : 0;
  g_autofree FiBox *boxes = g_new (FiBox, n_boxes);
  FiFrame frame = {
    .image = *image,
    .time_ns = self->timing.frame.time,
    .late = self->timing.late,
    .has_boxes = given != NULL,
    .boxes = boxes,
    .n_boxes = n_boxes,
  };

  for (guint i = 0; i < n_boxes; i++) {
    boxes[i] = g_array_index (given, GstFiRegion, i).box;
    frame.n_people += g_array_index (given, GstFiRegion, i).is_person;
  }
  return fi_analyzer_analyse_frame (self->analyzer, &frame, error);
}

static GstFlowReturn
gst_face_ident_transform_ip (GstBaseTransform *transform, GstBuffer *buffer)
{
  GstFaceIdent *self = GST_FACE_IDENT (transform);
  gboolean thorough = has_redactor (self);
  g_auto (GstFiFrame) frame = { 0 };
  g_autoptr (GError) error = NULL;

  if (!apply_properties (self, thorough, &error) ||
      !gst_fi_gallery_update (
          &self->gallery, self->analyzer, GST_ELEMENT (self), self->interruption, &error))
    return fail (self, error);
  advance_time (self, buffer);
  if (!gst_fi_frame_map (&frame, &self->parent, buffer, GST_MAP_READ))
    return GST_FLOW_ERROR;

  /* Redaction cannot rest on another detector's word that nobody is there. */
  g_autoptr (GArray) given = self->settings.faces == GST_FI_FACES_UPSTREAM && !thorough
      ? gst_fi_regions_read (buffer)
      : NULL;
  const FiResult *result = analyse (self, &frame.image, given, &error);
  if (!result)
    return fail (self, error);
  GST_LOG_OBJECT (self, "%u faces at %" GST_TIME_FORMAT "%s", result->n_faces,
      GST_TIME_ARGS (self->timing.frame.time), self->timing.late ? ", late" : "");

  gst_fi_tracks_update (self->tracks, result, self->timing.frame.time);

  g_autofree gint *roi_ids =
      gst_fi_regions_write (buffer, result, given, self->tracks, self->timing.frame.time);
  GstFiFindings findings = {
    .result = *result,
    .source = self->source,
    .width = frame.image.width,
    .height = frame.image.height,
    .thorough = thorough,
  };
  gst_fi_meta_write (buffer, &findings, roi_ids);
  gst_fi_events_announce (self->events, result, self->source, &self->timing);
  return GST_FLOW_OK;
}

static void
gst_face_ident_init (GstFaceIdent *self)
{
  gst_fi_settings_init (&self->properties);
  self->interruption = g_cancellable_new ();
  self->tracks = gst_fi_tracks_new ();
  self->events = gst_fi_events_new (GST_BASE_TRANSFORM (self), face_event_signal);
}

static void
gst_face_ident_finalize (GObject *object)
{
  GstFaceIdent *self = GST_FACE_IDENT (object);

  gst_fi_settings_clear (&self->properties);
  g_object_unref (self->interruption);
  gst_fi_tracks_free (self->tracks);
  gst_fi_events_free (self->events);
  G_OBJECT_CLASS (gst_face_ident_parent_class)->finalize (object);
}

static void
gst_face_ident_class_init (GstFaceIdentClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_face_ident_set_property;
  object_class->get_property = gst_face_ident_get_property;
  object_class->finalize = gst_face_ident_finalize;
  gst_fi_settings_install (object_class);

  /**
   * GstFaceIdent::face-event:
   * @event: the structure that is also posted on the bus; copy it to keep it
   *
   * Emitted from the streaming thread, or from the one that flushes or stops the element.
   */
  face_event_signal = g_signal_new ("face-event", GST_TYPE_FACE_IDENT, G_SIGNAL_RUN_LAST, 0, NULL,
      NULL, NULL, G_TYPE_NONE, 1, GST_TYPE_STRUCTURE);

  gst_element_class_set_static_metadata (element_class, "Face identification",
      "Filter/Analyzer/Video", "Finds, follows and names faces, even partly covered ones",
      GST_FI_AUTHOR);
  element_class->change_state = gst_face_ident_change_state;

  transform_class->start = gst_face_ident_start;
  transform_class->stop = gst_face_ident_stop;
  transform_class->sink_event = gst_face_ident_sink_event;
  transform_class->src_event = gst_face_ident_src_event;
  transform_class->query = gst_face_ident_query;
  transform_class->transform_ip = gst_face_ident_transform_ip;

  GST_DEBUG_CATEGORY_INIT (gst_face_ident_debug, "faceident", 0, "Face identification");
}
