/* Whether all of a recording was read, judged by what its demuxer said and did. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct _VideoExtent VideoExtent;

/* Watches the demuxers that the uridecodebin @source plugs. Free it only once that has stopped. */
VideoExtent *video_extent_new (GstElement *source);
void video_extent_free (VideoExtent *self);

/* Once the stream has ended, with its pictures at @end, says what is missing, in words that follow
 * the video's name; NULL if nothing is. @path is NULL unless the video is a regular file. */
gchar *video_extent_find_shortfall (VideoExtent *self, const gchar *path, GstClockTime end);

/* Whether the video is a camera's series of JPEGs, which has no end of its own. */
gboolean video_extent_is_endless (VideoExtent *self);

/* Whether the file at @path holds programmes besides the one that was read. */
gboolean video_extent_has_other_programmes (VideoExtent *self, const gchar *path);

G_END_DECLS
