/* The base of the elements that read or paint pixels: an in-place transform that knows how its
 * frames are laid out and which way up they are. GstVideoFilter will not do, as it maps every frame
 * for writing, which copies those that are shared. */
#pragma once

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#include "faceident.h"

G_BEGIN_DECLS

typedef struct {
  GstBaseTransform parent;

  /* For the streaming thread. */
  GstVideoInfo info;
  GstVideoOrientationMethod orientation;
} GstFaceIdentFilter;

typedef struct {
  GstBaseTransformClass parent;
} GstFaceIdentFilterClass;

#define GST_TYPE_FACE_IDENT_FILTER (gst_face_ident_filter_get_type ())
GType gst_face_ident_filter_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstFaceIdentFilter, gst_object_unref)

/* A mapped frame, as GStreamer and as the core see it. */
typedef struct {
  GstVideoFrame video;
  FiImage image; /* Its crop is never empty. */
} GstFiFrame;

/* Maps @buffer into @frame, which must be zeroed. On failure, posts an error. */
gboolean gst_fi_frame_map (
    GstFiFrame *frame, GstFaceIdentFilter *filter, GstBuffer *buffer, GstMapFlags flags);
void gst_fi_frame_unmap (GstFiFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstFiFrame, gst_fi_frame_unmap)

/* The size of the picture stored in @buffer, to which boxes refer. */
void gst_face_ident_filter_get_size (
    GstFaceIdentFilter *self, GstBuffer *buffer, gint *width, gint *height);

/* The part of @box that lies in @bounds; its w and h are 0 if there is none. */
FiBox gst_fi_box_clip (FiBox box, FiBox bounds);

/* The time of @buffer in the stream that @transform is given, or GST_CLOCK_TIME_NONE. */
GstClockTime gst_fi_stream_time (GstBaseTransform *transform, GstBuffer *buffer);

G_END_DECLS
