/* The branch that encodes one of a copy's sound tracks. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Adds it to @pipeline, for raw sound that starts with @caps, and returns its elements as
 * video_add_chain() does. It uses one of @encoders, which are factories' names and end with NULL:
 * the first, unless only another keeps the channels. The track keeps its first channels throughout.
 */
GPtrArray *video_add_sound_branch (
    GstElement *pipeline, const GstCaps *caps, const gchar *const *encoders, GError **error);

G_END_DECLS
