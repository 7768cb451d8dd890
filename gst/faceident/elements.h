/* The elements, for the plugin and for programs that link them in. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_FI_AUTHOR "The faceident authors"

/* For a property that is read as the element starts, and for one that may change at any time. */
#define GST_FI_PARAM_READY (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)
#define GST_FI_PARAM_PLAYING \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)

GST_ELEMENT_REGISTER_DECLARE (faceident)
GST_ELEMENT_REGISTER_DECLARE (faceidenthistory)
GST_ELEMENT_REGISTER_DECLARE (faceidentlog)
GST_ELEMENT_REGISTER_DECLARE (faceidentmqtt)
GST_ELEMENT_REGISTER_DECLARE (faceidentoverlay)
GST_ELEMENT_REGISTER_DECLARE (faceidentredact)
GST_ELEMENT_REGISTER_DECLARE (faceidentsrc)

/* Replaces the string in @field with a copy of @value's. An empty string becomes NULL, since that
 * is how a launch line says "none". */
static inline void
gst_fi_set_string (gchar **field, const GValue *value)
{
  const gchar *text = g_value_get_string (value);

  g_free (*field);
  *field = text && *text ? g_strdup (text) : NULL;
}

G_END_DECLS
