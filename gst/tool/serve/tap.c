#include "serve/tap.h"

G_DECLARE_FINAL_TYPE (ServeTap, serve_tap, SERVE, TAP, GstFaceIdentListener)

struct _ServeTap {
  GstFaceIdentListener parent;

  ServeTapFunc hear;
  gpointer data;
};

G_DEFINE_TYPE (ServeTap, serve_tap, GST_TYPE_FACE_IDENT_LISTENER)

static void
serve_tap_hear (GstFaceIdentListener *listener, const GstFiNews *news)
{
  SERVE_TAP (listener)->hear (news, SERVE_TAP (listener)->data);
}

static void
serve_tap_close (GstFaceIdentListener *listener)
{
}

static void
serve_tap_init (ServeTap *self)
{
}

static void
serve_tap_class_init (ServeTapClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Face events for the service",
      "Filter/Video", "Hands faceident's events to a function", "The faceident authors");
  klass->parent_class.hear = serve_tap_hear;
  klass->parent_class.close = serve_tap_close;
}

GstElement *
serve_tap_new (ServeTapFunc hear, gpointer data)
{
  ServeTap *self = g_object_new (serve_tap_get_type (), NULL);

  self->hear = hear;
  self->data = data;
  return GST_ELEMENT (self);
}
