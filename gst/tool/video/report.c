#include "video/report.h"

#define NOTE "faceident-note"

void
video_post_note (GstElement *element, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  gst_element_post_message (element,
      gst_message_new_application (
          GST_OBJECT (element), gst_structure_new (NOTE, "text", G_TYPE_STRING, text, NULL)));
}

const gchar *
video_parse_note (GstMessage *message)
{
  return gst_message_has_name (message, NOTE)
      ? gst_structure_get_string (gst_message_get_structure (message), "text")
      : NULL;
}

gchar *
video_format_time (GstClockTime time)
{
  guint tenths = gst_util_uint64_scale_round (time, 10, GST_SECOND);

  return g_strdup_printf (
      "%u:%02u:%02u.%u", tenths / 36000, tenths / 600 % 60, tenths / 10 % 60, tenths % 10);
}
