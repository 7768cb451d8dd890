/* The base of the elements that act on a faceident's events, and pass the video on.
 *
 * Events cannot ride on buffers, or in order with them: a visit also ends at a flush and as the
 * pipeline stops, when nothing flows, and a leaky queue drops events with its frames. So as each
 * visit begins, faceident sends a roll call downstream, out of band, and every listener that it
 * reaches is then told that whole visit directly. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "faceident.h"

G_BEGIN_DECLS

typedef struct {
  const FiEvent *event;
  const gchar *source;
  const gchar *json;
  const gchar *captured; /* The wall clock in ISO 8601; NULL unless the source is live. */
} GstFiNews;

typedef struct {
  GstBaseTransform parent;
} GstFaceIdentListener;

typedef struct {
  GstBaseTransformClass parent;

  /* Called from the thread of any faceident upstream, in any state. A pipeline stops from its sinks
   * to its sources, so the last events come when the listener is already in READY. */
  void (*hear) (GstFaceIdentListener *self, const GstFiNews *news);
  /* Called on the way to NULL, when there is no more to hear, and before each start. */
  void (*close) (GstFaceIdentListener *self);
} GstFaceIdentListenerClass;

#define GST_TYPE_FACE_IDENT_LISTENER (gst_face_ident_listener_get_type ())
GType gst_face_ident_listener_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstFaceIdentListener, gst_object_unref)

/* Returns the listeners downstream of the source pad @pad, with a reference to each. */
GPtrArray *gst_fi_listeners_gather (GstPad *pad);
void gst_fi_listeners_tell (GPtrArray *listeners, const GstFiNews *news);

/* Returns the source-id of the nearest faceident on each branch upstream, in any state. */
GPtrArray *gst_face_ident_listener_find_sources (GstFaceIdentListener *self);
/* If @query is the one that asks for that, returns the list for a faceident to add a string to. */
GPtrArray *gst_fi_query_parse_sources (GstQuery *query);

G_END_DECLS
