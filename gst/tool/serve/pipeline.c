#include "serve/pipeline.h"

#include "serve/backlog.h"
#include "video/chain.h"

/* Frames later than this are not analysed. rtspsrc's own is 2 s. */
#define RTSP_LATENCY_MS 500

static gboolean
set_property (GQuark name, const GValue *value, gpointer element)
{
  g_object_set_property (element, g_quark_to_string (name), value);
  return TRUE;
}

static void
on_element_added (GstBin *source, GstBin *parent, GstElement *element, gpointer unused)
{
  g_autofree gchar *uri = NULL;

  serve_backlog_watch (element);
  if (!g_str_equal (G_OBJECT_TYPE_NAME (element), "GstRTSPSrc"))
    return;

  /* A busy machine drops UDP packets, which smears faces, and UDP does not tell of a camera that
   * has gone. rtspu:// still asks for it. */
  g_object_get (element, "location", &uri, NULL);
  if (gst_uri_has_protocol (uri, "rtsp"))
    gst_util_set_object_arg (G_OBJECT (element), "protocols", "tcp");
  g_object_set (element, "latency", RTSP_LATENCY_MS, NULL);
}

/* Links the first stream of pictures. One that is not live, as a file is not, is made so. */
static void
on_pad_added (GstElement *source, GstPad *pad, GstElement *pacer)
{
  g_autoptr (GstCaps) caps = gst_pad_query_caps (pad, NULL);
  g_autoptr (GstPad) sink = gst_element_get_static_pad (pacer, "sink");

  if (gst_caps_get_size (caps) == 0 || gst_pad_is_linked (sink) ||
      !gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw"))
    return;
  g_object_set (pacer, "sync", !serve_is_live (pad), NULL);
  gst_pad_link (pad, sink);
}

static GstElement *
make_recorder (const ServeConfig *shared)
{
  GObject *recorder = G_OBJECT (gst_element_factory_make ("faceidenthistory", NULL));

  g_object_set (recorder, "location", gst_structure_get_string (shared->service, "history"),
      "model-dir", gst_structure_get_string (shared->analysis, "model-dir"), NULL);
  g_object_set_property (
      recorder, "keep-days", gst_structure_get_value (shared->service, "keep-days"));
  return GST_ELEMENT (recorder);
}

/* Adds @element after @last, and returns it. */
static GstElement *
append (GstElement *pipeline, GstElement *last, GstElement *element)
{
  gst_bin_add (GST_BIN (pipeline), element);
  gst_element_link (last, element);
  return element;
}

GstElement *
serve_pipeline_new (const ServeCameraConfig *camera, const ServeConfig *shared, GstElement *tap,
    GstElement **analyzer, GError **error)
{
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  g_autoptr (GPtrArray) chain = video_add_chain (pipeline, NULL,
      (const gchar *[]){ "clocksync sync=false", "videoconvert", "faceident", NULL }, error);

  gst_bin_add (GST_BIN (pipeline), tap);
  if (!chain)
    return NULL;

  GstElement *source = gst_element_factory_make_full ("faceidentsrc", "uri", camera->uri, NULL);
  g_signal_connect (source, "deep-element-added", G_CALLBACK (on_element_added), NULL);
  g_signal_connect (source, "pad-added", G_CALLBACK (on_pad_added), chain->pdata[0]);
  gst_bin_add (GST_BIN (pipeline), source);

  GstElement *last = *analyzer = chain->pdata[chain->len - 1];
  gst_structure_foreach (camera->analysis, set_property, last);
  if (gst_structure_has_field (shared->service, "history"))
    last = append (pipeline, last, make_recorder (shared));
  if (shared->mqtt) {
    last = append (pipeline, last, gst_element_factory_make ("faceidentmqtt", NULL));
    gst_structure_foreach (shared->mqtt, set_property, last);
  }
  gst_element_link (last, tap);

  g_autoptr (GPtrArray) end = video_add_chain (pipeline, tap,
      (const gchar *[]){ "fakesink async=false enable-last-sample=false", NULL }, error);
  return end ? g_steal_pointer (&pipeline) : NULL;
}
