/* GStreamer's buffers as the core's images: the formats and kinds of memory that can be read. */
#pragma once

#include <gst/video/video.h>

#include "faceident.h"

G_BEGIN_DECLS

/* A mapped frame, as GStreamer and as the core see it. */
typedef struct {
  GstVideoFrame video;
  FiImage image; /* Its crop is never empty. */
} GstFiFrame;

/* Every format, in system memory and then in the other kinds that can be mapped. */
GstCaps *gst_fi_frame_make_caps (void);

/* How frames of @caps are laid out once mapped. Fails unless the format is one of ours. */
gboolean gst_fi_frame_info_from_caps (GstVideoInfo *info, const GstCaps *caps);

/* The size of the picture stored in @buffer, to which boxes refer. */
void gst_fi_frame_get_size (const GstVideoInfo *info, GstBuffer *buffer, gint *width, gint *height);

/* Maps @buffer, which must be writable and outlast the mapping, into @frame, which must be zeroed.
 * @info is from gst_fi_frame_info_from_caps(). */
gboolean gst_fi_frame_map_buffer (GstFiFrame *frame, const GstVideoInfo *info, GstBuffer *buffer,
    GstMapFlags flags, GError **error);
void gst_fi_frame_unmap (GstFiFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstFiFrame, gst_fi_frame_unmap)

/* The part of @box that lies in @bounds; its w and h are 0 if there is none. */
FiBox gst_fi_box_clip (FiBox box, FiBox bounds);

G_END_DECLS
