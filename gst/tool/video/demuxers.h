/* Two ways in which a demuxer under decodebin would leave the command waiting for ever. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Has every demuxer that @source plugs come to an end, and its errors reach @pipeline. */
void video_mend_demuxers (GstElement *source, GstElement *pipeline);

G_END_DECLS
