/* Faults of GStreamer's demuxers and decoders that would hang, mistime or shorten a video. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Mends each element that the uridecodebin @source plugs. Their errors go to @pipeline. */
void video_apply_workarounds (GstElement *source, GstElement *pipeline);

G_END_DECLS
