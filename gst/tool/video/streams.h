/* Sends the streams that a uridecodebin finds to the caller's branches, and reports those that it
 * leaves out. A transport stream may replace its streams midway; the branches stay. */
#pragma once

#include "video/decoder.h"
#include "video/track.h"

G_BEGIN_DECLS

typedef struct _VideoStreams VideoStreams;

/* The first video goes to @video. Free it only once @source has stopped for good. */
VideoStreams *video_streams_new (GstElement *source, GstElement *video, const VideoHooks *hooks);
void video_streams_free (VideoStreams *self);

VideoTrack *video_streams_get_video (VideoStreams *self);

/* Whether a video stream has been found and could be decoded. */
gboolean video_streams_have_video (VideoStreams *self);

/* Says which decoder a video stream lacked, and where to get it; NULL if none did. */
gchar *video_streams_describe_lack (VideoStreams *self);

/* Whether the pictures' branch, or after its end a sound's, is ready for a buffer and has had none
 * since the last call. */
gboolean video_streams_are_idle (VideoStreams *self);

/* Ends every branch where it now is. */
void video_streams_end (VideoStreams *self);

G_END_DECLS
