/* The branch that encodes a copy's pictures. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef enum {
  VIDEO_CODEC_H264,
  VIDEO_CODEC_VP8,
} VideoCodec;

/* Adds it to @pipeline, after @upstream, and returns its elements as video_add_chain() does. The
 * copy is upright, and keeps the size and colorimetry of the first frame throughout. */
GPtrArray *video_add_picture_branch (
    GstElement *pipeline, GstElement *upstream, VideoCodec codec, GError **error);

/* Before the branch starts: has its @encoder hold a fifth of the memory, for a larger file. */
void video_picture_spare_memory (GstElement *encoder, VideoCodec codec);

G_END_DECLS
