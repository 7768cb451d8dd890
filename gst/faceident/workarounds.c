#include "workarounds.h"

#include <errno.h>

/* The sink pad from which the data on the sink pad @pad comes, or NULL at the source. */
static GstPad *
step_upstream (GstPad *pad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  return peer ? gst_pad_get_single_internal_link (peer) : NULL;
}

gboolean
gst_fi_is_turned_upstream (GstPad *sink_pad, GstVideoOrientationMethod tagged)
{
  for (g_autoptr (GstPad) pad = step_upstream (sink_pad); pad;) {
    g_autoptr (GstPad) passed = pad;
    g_autoptr (GstElement) element = gst_pad_get_parent_element (passed);
    GstVideoOrientationMethod turn = GST_VIDEO_ORIENTATION_IDENTITY;

    pad = step_upstream (passed);
    if (GST_IS_VIDEO_DIRECTION (element))
      g_object_get (element, "video-direction", &turn, NULL);
    if (turn == GST_VIDEO_ORIENTATION_AUTO || turn == tagged)
      return TRUE;
  }
  return FALSE;
}

static GstBus *
get_application_bus (GstElement *element)
{
  g_autoptr (GstObject) parent = gst_element_get_parent (element);

  return parent ? get_application_bus (GST_ELEMENT (parent)) : gst_element_get_bus (element);
}

gboolean
gst_fi_post_message (GstElement *element, GstMessage *message, GstElementClass *parent_class)
{
  gboolean is_error = GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR;
  gboolean posted = parent_class->post_message (element, message);

  if (is_error && g_str_has_prefix (program_invocation_short_name, "gst-launch")) {
    g_autoptr (GstBus) bus = get_application_bus (element);

    if (bus)
      gst_bus_post (bus, gst_message_new_eos (GST_OBJECT (element)));
  }
  return posted;
}
