#include "video/chain.h"

/* Where Debian keeps the elements that a plain GStreamer may lack. */
static const gchar *
package_of (const gchar *factory)
{
  if (g_str_equal (factory, "x264enc"))
    return "gstreamer1.0-plugins-ugly";
  if (g_str_has_prefix (factory, "avenc_"))
    return "gstreamer1.0-libav";
  if (g_str_has_suffix (factory, "mux") || g_str_equal (factory, "vp8enc") ||
      g_str_equal (factory, "videoflip"))
    return "gstreamer1.0-plugins-good";
  return "gstreamer1.0-plugins-base";
}

GstElement *
video_make_element (const gchar *description, GError **error)
{
  g_auto (GStrv) words = g_strsplit (description, " ", -1);
  GstElement *element = gst_element_factory_make (words[0], NULL);

  if (!element) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN,
        "GStreamer's element %s is not installed; on Debian it is in the package %s", words[0],
        package_of (words[0]));
    return NULL;
  }
  for (gchar **word = words + 1; *word; word++) {
    g_auto (GStrv) property = g_strsplit (*word, "=", 2);

    gst_util_set_object_arg (G_OBJECT (element), property[0], property[1]);
  }
  return element;
}

GPtrArray *
video_add_chain (
    GstElement *pipeline, GstElement *upstream, const gchar *const *descriptions, GError **error)
{
  g_autoptr (GPtrArray) chain = g_ptr_array_new ();

  for (; *descriptions; descriptions++) {
    GstElement *element = video_make_element (*descriptions, error);

    if (!element)
      return NULL;
    gst_bin_add (GST_BIN (pipeline), element);
    if (upstream && !gst_element_link (upstream, element)) {
      g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION, "%s cannot feed %s",
          GST_ELEMENT_NAME (upstream), GST_ELEMENT_NAME (element));
      return NULL;
    }
    g_ptr_array_add (chain, upstream = element);
  }
  return g_steal_pointer (&chain);
}

void
video_add_probe (GstElement *element, const gchar *pad_name, GstPadProbeType type,
    GstPadProbeCallback callback, gpointer data)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);

  gst_pad_add_probe (pad, type, callback, data, NULL);
}
