/**
 * SECTION:element-faceidentmqtt
 *
 * Publishes faceident's events to TOPIC/SOURCE/event, and `online` or `offline` to
 * TOPIC/SOURCE/status. The video is passed on, and never waits for the broker.
 *
 * |[
 * gst-launch-1.0 v4l2src ! videoconvert ! faceident gallery=people/ source-id=door ! \
 *     faceidentmqtt uri=mqtt://broker ! fakesink
 * ]|
 */
#include "elements.h"
#include "listener.h"
#include "meta.h"
#include "publisher.h"

GST_DEBUG_CATEGORY_STATIC (mqtt_debug);
#define GST_CAT_DEFAULT mqtt_debug

#define DEFAULT_TOPIC "faceident"
#define DEFAULT_MAX_AGE_S 10.0

/* How long the end of the stream waits for events to leave, with a broker and without one. */
#define DRAIN_US (5 * G_USEC_PER_SEC)
#define DRAIN_UNCONNECTED_US (2 * G_USEC_PER_SEC)
#define DRAIN_STEP_US 10000

enum {
  PROP_URI = 1,
  PROP_TOPIC,
  PROP_USERNAME,
  PROP_PASSWORD_FILE,
  PROP_CA_FILE,
  PROP_MAX_AGE,
  PROP_PUBLISHED,
  PROP_DROPPED,
  N_PROPS
};

#define GST_TYPE_FACE_IDENT_MQTT (gst_face_ident_mqtt_get_type ())
G_DECLARE_FINAL_TYPE (
    GstFaceIdentMqtt, gst_face_ident_mqtt, GST, FACE_IDENT_MQTT, GstFaceIdentListener)

struct _GstFaceIdentMqtt {
  GstFaceIdentListener parent;

  gboolean started; /* Since it left NULL. Under the state lock. */

  /* The rest is under the object lock. */
  gchar *texts[PROP_CA_FILE + 1]; /* The string properties, by their ids. */
  gdouble max_age_s;

  GstFiBroker *broker; /* NULL while closed. */
  /* By source. A connection has one will, so each camera needs its own. */
  GHashTable *publishers;
  GstFiPublisherState closed; /* The counts of publishers that are gone. */
};

G_DEFINE_TYPE (GstFaceIdentMqtt, gst_face_ident_mqtt, GST_TYPE_FACE_IDENT_LISTENER)
GST_ELEMENT_REGISTER_DEFINE (
    faceidentmqtt, "faceidentmqtt", GST_RANK_NONE, GST_TYPE_FACE_IDENT_MQTT)

/* Of all the publishers together. Call with the lock held. */
static GstFiPublisherState
sum_states (GstFaceIdentMqtt *self)
{
  GstFiPublisherState sum = { TRUE, TRUE, self->closed.n_published, self->closed.n_dropped };
  g_autoptr (GList) publishers = g_hash_table_get_values (self->publishers);

  for (GList *each = publishers; each; each = each->next) {
    GstFiPublisherState state = gst_fi_publisher_get_state (each->data);

    sum.connected &= state.connected;
    sum.idle &= state.idle;
    sum.n_published += state.n_published;
    sum.n_dropped += state.n_dropped;
  }
  return sum;
}

static void
gst_face_ident_mqtt_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstFaceIdentMqtt *self = GST_FACE_IDENT_MQTT (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_MAX_AGE)
    self->max_age_s = g_value_get_double (value);
  else
    gst_fi_set_string (&self->texts[id], value);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_face_ident_mqtt_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstFaceIdentMqtt *self = GST_FACE_IDENT_MQTT (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_MAX_AGE)
    g_value_set_double (value, self->max_age_s);
  else if (id == PROP_PUBLISHED)
    g_value_set_uint64 (value, sum_states (self).n_published);
  else if (id == PROP_DROPPED)
    g_value_set_uint64 (value, sum_states (self).n_dropped);
  else
    g_value_set_string (value, self->texts[id]);
  GST_OBJECT_UNLOCK (self);
}

/* Makes it if need be. Returns NULL while closed. Call with the lock held. */
static GstFiPublisher *
get_publisher (GstFaceIdentMqtt *self, const gchar *source)
{
  GstFiPublisher *publisher = g_hash_table_lookup (self->publishers, source);

  if (!publisher && self->broker) {
    g_autofree gchar *prefix = gst_fi_make_topic_prefix (self->texts[PROP_TOPIC], source);

    GST_INFO ("publishing under %s", prefix);
    publisher = gst_fi_publisher_new (self->broker, prefix, self->max_age_s * G_USEC_PER_SEC);
    g_hash_table_insert (self->publishers, g_strdup (source), publisher);
  }
  return publisher;
}

/* Connects for each camera upstream, so that one that never sends a frame has a status too. */
static gboolean
open_publishers (GstFaceIdentMqtt *self, GError **error)
{
  g_autoptr (GPtrArray) sources = gst_face_ident_listener_find_sources (&self->parent);
  gchar **texts = self->texts;

  GST_OBJECT_LOCK (self);
  if (gst_fi_is_topic (texts[PROP_TOPIC]))
    self->broker = gst_fi_broker_new (texts[PROP_URI], texts[PROP_USERNAME],
        texts[PROP_PASSWORD_FILE], texts[PROP_CA_FILE], error);
  else
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "topic must be text, without + or #");
  for (guint i = 0; i < sources->len; i++)
    get_publisher (self, sources->pdata[i]);
  gboolean opened = self->broker != NULL;
  GST_OBJECT_UNLOCK (self);
  return opened;
}

static gboolean
gst_face_ident_mqtt_start (GstBaseTransform *transform)
{
  GstFaceIdentMqtt *self = GST_FACE_IDENT_MQTT (transform);
  g_autoptr (GError) error = NULL;

  self->started = TRUE;
  if (open_publishers (self, &error))
    return TRUE;
  GST_ELEMENT_ERROR (self, RESOURCE, SETTINGS, ("Cannot publish: %s", error->message), (NULL));
  return FALSE;
}

static GstStateChangeReturn
gst_face_ident_mqtt_change_state (GstElement *element, GstStateChange transition)
{
  GstFaceIdentMqtt *self = GST_FACE_IDENT_MQTT (element);

  /* A source that cannot open its device fails the pipeline before this element starts. The parent
   * class closes what is opened here, which leaves `offline`. */
  if (transition == GST_STATE_CHANGE_READY_TO_NULL && !self->started)
    open_publishers (self, NULL);
  else if (transition == GST_STATE_CHANGE_NULL_TO_READY)
    self->started = FALSE;
  return GST_ELEMENT_CLASS (gst_face_ident_mqtt_parent_class)->change_state (element, transition);
}

static void
gst_face_ident_mqtt_close (GstFaceIdentListener *listener)
{
  GstFaceIdentMqtt *self = GST_FACE_IDENT_MQTT (listener);

  GST_OBJECT_LOCK (self);
  g_autoptr (GList) publishers = g_hash_table_get_values (self->publishers);
  g_hash_table_remove_all (self->publishers);
  g_clear_pointer (&self->broker, gst_fi_broker_unref);
  GST_OBJECT_UNLOCK (self);

  for (GList *each = publishers; each; each = each->next) {
    GstFiPublisherState state = gst_fi_publisher_close (each->data);

    GST_OBJECT_LOCK (self);
    self->closed.n_published += state.n_published;
    self->closed.n_dropped += state.n_dropped;
    GST_OBJECT_UNLOCK (self);
  }
}

static void
gst_face_ident_mqtt_hear (GstFaceIdentListener *listener, const GstFiNews *news)
{
  GST_OBJECT_LOCK (listener);
  GstFiPublisher *publisher = get_publisher (GST_FACE_IDENT_MQTT (listener), news->source);
  if (publisher)
    gst_fi_publisher_send (publisher, news->json);
  GST_OBJECT_UNLOCK (listener);
}

static void
post_warning (GstFaceIdentMqtt *self)
{
  g_autofree gchar *warning = NULL;
  GHashTableIter iter;
  gpointer publisher;

  GST_OBJECT_LOCK (self);
  g_hash_table_iter_init (&iter, self->publishers);
  while (!warning && g_hash_table_iter_next (&iter, NULL, &publisher))
    warning = gst_fi_publisher_pop_warning (publisher);
  GST_OBJECT_UNLOCK (self);

  if (warning)
    GST_ELEMENT_WARNING (self, RESOURCE, WRITE, ("%s", warning), (NULL));
}

static void
drain (GstFaceIdentMqtt *self)
{
  GstPad *pad = GST_BASE_TRANSFORM_SINK_PAD (self);
  gint64 start = g_get_monotonic_time ();
  GstFiPublisherState state;

  for (;; g_usleep (DRAIN_STEP_US)) {
    GST_OBJECT_LOCK (self);
    state = sum_states (self);
    GST_OBJECT_UNLOCK (self);

    if (state.idle || GST_PAD_IS_FLUSHING (pad) ||
        g_get_monotonic_time () - start > (state.connected ? DRAIN_US : DRAIN_UNCONNECTED_US))
      break;
  }
  post_warning (self);
  if (!state.idle || state.n_dropped > 0)
    GST_ELEMENT_WARNING (self, RESOURCE, WRITE,
        ("Not every event reached the broker: %" G_GUINT64_FORMAT " did, and %" G_GUINT64_FORMAT
         " were dropped%s.",
            state.n_published, state.n_dropped, state.idle ? "" : ", with more still waiting"),
        (NULL));
}

static gboolean
gst_face_ident_mqtt_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    drain (GST_FACE_IDENT_MQTT (transform));
  return GST_BASE_TRANSFORM_CLASS (gst_face_ident_mqtt_parent_class)->sink_event (transform, event);
}

static void
set_online (gpointer source, gpointer publisher, gpointer unused)
{
  gst_fi_publisher_set_online (publisher);
}

static GstFlowReturn
gst_face_ident_mqtt_transform_ip (GstBaseTransform *transform, GstBuffer *buffer)
{
  GstFaceIdentMqtt *self = GST_FACE_IDENT_MQTT (transform);
  g_autoptr (GstFiFindings) findings = gst_fi_meta_read (buffer);

  /* A camera is online from its first frame, whether or not anyone comes. A frame that has lost its
   * metadata on the way may be any camera's. */
  GST_OBJECT_LOCK (self);
  GstFiPublisher *publisher =
      findings && findings->source ? get_publisher (self, findings->source) : NULL;
  if (publisher)
    gst_fi_publisher_set_online (publisher);
  else
    g_hash_table_foreach (self->publishers, set_online, NULL);
  GST_OBJECT_UNLOCK (self);

  post_warning (self);
  return GST_FLOW_OK;
}

static void
gst_face_ident_mqtt_init (GstFaceIdentMqtt *self)
{
  self->texts[PROP_TOPIC] = g_strdup (DEFAULT_TOPIC);
  self->max_age_s = DEFAULT_MAX_AGE_S;
  self->publishers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static void
gst_face_ident_mqtt_finalize (GObject *object)
{
  GstFaceIdentMqtt *self = GST_FACE_IDENT_MQTT (object);

  for (gsize i = 0; i < G_N_ELEMENTS (self->texts); i++)
    g_free (self->texts[i]);
  g_hash_table_unref (self->publishers);
  G_OBJECT_CLASS (gst_face_ident_mqtt_parent_class)->finalize (object);
}

static void
gst_face_ident_mqtt_class_init (GstFaceIdentMqttClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GParamSpec *specs[N_PROPS] = {
    [PROP_URI] = g_param_spec_string ("uri", "URI",
        "The broker: mqtt://HOST[:PORT], or mqtts://HOST[:PORT] for TLS", NULL, GST_FI_PARAM_READY),
    [PROP_TOPIC] = g_param_spec_string (
        "topic", "Topic", "What every topic begins with", DEFAULT_TOPIC, GST_FI_PARAM_READY),
    [PROP_USERNAME] = g_param_spec_string (
        "username", "User name", "The name to log in with", NULL, GST_FI_PARAM_READY),
    [PROP_PASSWORD_FILE] = g_param_spec_string ("password-file", "Password file",
        "A file whose first line is the password", NULL, GST_FI_PARAM_READY),
    [PROP_CA_FILE] = g_param_spec_string ("ca-file", "CA file",
        "A PEM file of the authorities to trust; by default, the system's", NULL,
        GST_FI_PARAM_READY),
    [PROP_MAX_AGE] = g_param_spec_double ("max-age", "Greatest age",
        "Seconds that an event may wait for the broker before it is dropped", 0.1, 86400,
        DEFAULT_MAX_AGE_S, GST_FI_PARAM_READY),
    [PROP_PUBLISHED] =
        g_param_spec_uint64 ("published", "Published", "Events that the broker has acknowledged", 0,
            G_MAXUINT64, 0, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS),
    [PROP_DROPPED] = g_param_spec_uint64 ("dropped", "Dropped",
        "Events that went stale, or found no room, while waiting for the broker", 0, G_MAXUINT64, 0,
        G_PARAM_READABLE | G_PARAM_STATIC_STRINGS),
  };

  object_class->set_property = gst_face_ident_mqtt_set_property;
  object_class->get_property = gst_face_ident_mqtt_get_property;
  object_class->finalize = gst_face_ident_mqtt_finalize;
  g_object_class_install_properties (object_class, N_PROPS, specs);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Face events over MQTT",
      "Filter/Video/Network", "Publishes faceident's events to an MQTT broker", GST_FI_AUTHOR);

  GST_ELEMENT_CLASS (klass)->change_state = gst_face_ident_mqtt_change_state;
  transform_class->start = gst_face_ident_mqtt_start;
  transform_class->sink_event = gst_face_ident_mqtt_sink_event;
  transform_class->transform_ip = gst_face_ident_mqtt_transform_ip;
  klass->parent_class.hear = gst_face_ident_mqtt_hear;
  klass->parent_class.close = gst_face_ident_mqtt_close;

  GST_DEBUG_CATEGORY_INIT (mqtt_debug, "faceidentmqtt", 0, "Face events over MQTT");
}
