/* Elements from descriptions. A description is a factory's name and perhaps properties,
 * "queue max-size-time=0", and never holds a user's text. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Returns a floating element, or NULL with the package to install. */
GstElement *video_make_element (const gchar *description, GError **error);

/* Adds to @pipeline an element for each of @descriptions, which end with NULL, and links them in
 * order, after @upstream unless that is NULL. Returns the elements without references of their own,
 * or NULL if one is not installed. */
GPtrArray *video_add_chain (
    GstElement *pipeline, GstElement *upstream, const gchar *const *descriptions, GError **error);

/* Adds a probe to the pad of @element that is called @pad_name. */
void video_add_probe (GstElement *element, const gchar *pad_name, GstPadProbeType type,
    GstPadProbeCallback callback, gpointer data);

G_END_DECLS
