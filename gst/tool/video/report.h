/* How the parts of a pipeline tell the user what they left out or changed. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Posts a note on @element's bus, from any thread. It follows the video's name in a sentence: "has
 * no pictures from ...". */
void video_post_note (GstElement *element, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

/* The text of @message if it is such a note, or else NULL. */
const gchar *video_parse_note (GstMessage *message);

/* @time as 0:01:02.5. */
gchar *video_format_time (GstClockTime time);

G_END_DECLS
