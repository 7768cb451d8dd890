/* Saves decoding the frames that will not be looked at, where no other frame depends on them. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Has the H.264 decoders that @pipeline comes to hold pass over such frames, but for one in each
 * @spacing_ns. */
void video_thin_out (GstElement *pipeline, guint64 spacing_ns);

G_END_DECLS
