#include "listener.h"

#include "meta.h"
#include "workarounds.h"

#define ROLL_CALL "GstFaceIdentRollCall"
#define SOURCES_QUERY "GstFaceIdentSources"
#define GET_CLASS(self) ((GstFaceIdentListenerClass *) G_OBJECT_GET_CLASS (self))

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

G_DEFINE_ABSTRACT_TYPE (GstFaceIdentListener, gst_face_ident_listener, GST_TYPE_BASE_TRANSFORM)

GPtrArray *
gst_fi_listeners_gather (GstPad *pad)
{
  GPtrArray *listeners = g_ptr_array_new_with_free_func (gst_object_unref);

  gst_pad_push_event (pad,
      gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_OOB,
          gst_structure_new (ROLL_CALL, "listeners", G_TYPE_PTR_ARRAY, listeners, NULL)));
  return listeners;
}

void
gst_fi_listeners_tell (GPtrArray *listeners, const GstFiNews *news)
{
  for (guint i = 0; i < listeners->len; i++)
    GET_CLASS (listeners->pdata[i])->hear (listeners->pdata[i], news);
}

GPtrArray *
gst_face_ident_listener_find_sources (GstFaceIdentListener *self)
{
  GPtrArray *sources = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GstQuery) query = gst_query_new_custom (GST_QUERY_CUSTOM,
      gst_structure_new (SOURCES_QUERY, "sources", G_TYPE_PTR_ARRAY, sources, NULL));

  gst_pad_peer_query (GST_BASE_TRANSFORM_SINK_PAD (self), query);
  return sources;
}

GPtrArray *
gst_fi_query_parse_sources (GstQuery *query)
{
  const GstStructure *structure = gst_query_get_structure (query);

  if (!structure || !gst_structure_has_name (structure, SOURCES_QUERY))
    return NULL;
  return g_value_get_boxed (gst_structure_get_value (structure, "sources"));
}

static gboolean
gst_face_ident_listener_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  g_autoptr (GPtrArray) listeners = NULL;

  /* Branches that part and meet again bring the same call twice. */
  if (gst_event_has_name (event, ROLL_CALL) &&
      gst_structure_get (
          gst_event_get_structure (event), "listeners", G_TYPE_PTR_ARRAY, &listeners, NULL) &&
      !g_ptr_array_find (listeners, transform, NULL))
    g_ptr_array_add (listeners, gst_object_ref (transform));

  return GST_BASE_TRANSFORM_CLASS (gst_face_ident_listener_parent_class)
      ->sink_event (transform, event);
}

static GstStateChangeReturn
gst_face_ident_listener_change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED ||
      transition == GST_STATE_CHANGE_READY_TO_NULL)
    GET_CLASS (element)->close ((GstFaceIdentListener *) element);

  return GST_ELEMENT_CLASS (gst_face_ident_listener_parent_class)
      ->change_state (element, transition);
}

static gboolean
gst_face_ident_listener_post_message (GstElement *element, GstMessage *message)
{
  return gst_fi_post_message (element, message, gst_face_ident_listener_parent_class);
}

static void
gst_face_ident_listener_init (GstFaceIdentListener *self)
{
  gst_base_transform_set_passthrough (GST_BASE_TRANSFORM (self), TRUE);
}

static void
gst_face_ident_listener_class_init (GstFaceIdentListenerClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  element_class->change_state = gst_face_ident_listener_change_state;
  element_class->post_message = gst_face_ident_listener_post_message;
  klass->parent.sink_event = gst_face_ident_listener_sink_event;
  gst_fi_meta_register ();
}
