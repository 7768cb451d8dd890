#include "events.h"

#include "listener.h"
#include "meta.h"

GST_DEBUG_CATEGORY_EXTERN (gst_face_ident_debug);
#define GST_CAT_DEFAULT gst_face_ident_debug

struct _GstFiEvents {
  GstBaseTransform *element;
  guint signal;
  GHashTable *listeners; /* For each visit under way, a GPtrArray of those who heard it begin. */
};

GstFiEvents *
gst_fi_events_new (GstBaseTransform *element, guint signal)
{
  GstFiEvents *self = g_new (GstFiEvents, 1);

  *self = (GstFiEvents){ element, signal,
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref) };
  return self;
}

void
gst_fi_events_free (GstFiEvents *self)
{
  g_hash_table_unref (self->listeners);
  g_free (self);
}

static GstStructure *
event_to_structure (const FiEvent *event, const gchar *source, const gchar *captured)
{
  g_autoptr (GstStructure) face = gst_fi_face_to_structure (&event->face);
  GstStructure *structure =
      gst_structure_new ("faceident", "event", G_TYPE_STRING, fi_event_type_name (event->type),
          "source", G_TYPE_STRING, source, "visit", G_TYPE_STRING, event->visit, NULL);

  if (event->time_ns != FI_TIME_NONE)
    gst_structure_set (
        structure, "pts", G_TYPE_DOUBLE, (gdouble) event->time_ns / GST_SECOND, NULL);
  if (captured)
    gst_structure_set (structure, "time", G_TYPE_STRING, captured, NULL);
  gst_structure_set (structure, "face", GST_TYPE_STRUCTURE, face, NULL);
  return structure;
}

static void
tell_listeners (GstFiEvents *self, const FiEvent *event, const gchar *source, const gchar *captured)
{
  if (event->type == FI_EVENT_APPEARED)
    g_hash_table_insert (
        self->listeners, g_strdup (event->visit), gst_fi_listeners_gather (self->element->srcpad));

  GPtrArray *listeners = g_hash_table_lookup (self->listeners, event->visit);
  if (listeners && listeners->len > 0) {
    g_autofree gchar *json = fi_json_event (source, event, captured);

    gst_fi_listeners_tell (listeners, &(GstFiNews){ event, source, json, captured });
  }
  if (event->type == FI_EVENT_LEFT)
    g_hash_table_remove (self->listeners, event->visit);
}

void
gst_fi_events_announce (
    GstFiEvents *self, const FiResult *result, const gchar *source, const GstFiTiming *timing)
{
  for (guint i = 0; i < result->n_events; i++) {
    const FiEvent *event = &result->events[i];
    g_autofree gchar *captured = gst_fi_timing_format_capture (timing, event->time_ns);
    GstStructure *structure = event_to_structure (event, source, captured);

    GST_DEBUG_OBJECT (self->element, "track %" G_GUINT64_FORMAT " %s", event->face.track,
        fi_event_type_name (event->type));
    tell_listeners (self, event, source, captured);
    g_signal_emit (self->element, self->signal, 0, structure);
    gst_element_post_message (GST_ELEMENT (self->element),
        gst_message_new_element (GST_OBJECT (self->element), structure));
  }
}
