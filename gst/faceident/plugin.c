#include "config.h"
#include "elements.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean ok = GST_ELEMENT_REGISTER (faceident, plugin);

  ok &= GST_ELEMENT_REGISTER (faceidenthistory, plugin);
  ok &= GST_ELEMENT_REGISTER (faceidentlog, plugin);
  ok &= GST_ELEMENT_REGISTER (faceidentoverlay, plugin);
  ok &= GST_ELEMENT_REGISTER (faceidentredact, plugin);
  ok &= GST_ELEMENT_REGISTER (faceidentsrc, plugin);
#ifdef HAVE_MQTT
  ok &= GST_ELEMENT_REGISTER (faceidentmqtt, plugin);
#endif
  return ok;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, faceident,
    "Puts names to faces in video, even when they are partly covered", plugin_init, VERSION, "LGPL",
    PACKAGE, "Unknown package origin")
