/* The frames of a video, one after another. */
#pragma once

#include "faceident.h"
#include "video/decoder.h"
#include "video/facts.h"

G_BEGIN_DECLS

/* @image says which way up it is, and is valid during the call. @duration_ns is the whole video's.
 * It may be FI_TIME_NONE. Returns FALSE to stop. */
typedef gboolean (*VideoFrameFunc) (
    const FiImage *image, guint64 time_ns, guint64 duration_ns, gpointer data);

/* Calls @func for each frame, from another thread, while the caller's waits. @warn is as in
 * VideoHooks, and speaks of the video as "it". */
VideoOutcome video_read (
    const gchar *path, VideoFrameFunc func, VideoWarnFunc warn, gpointer data, GError **error);

typedef struct {
  VideoFrameFunc func;
  VideoWarnFunc warn;
  gpointer data;
  /* Only one frame of each such span is given, and the last of all. 0 gives every frame. */
  guint64 spacing_ns;
  /* Filled in as far as can be before the first frame, and the rest by the end. May be NULL. */
  VideoFacts *facts;
} VideoReading;

/* Likewise, with more to ask for. */
VideoOutcome video_read_some (const gchar *path, const VideoReading *reading, GError **error);

G_END_DECLS
