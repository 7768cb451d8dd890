/* The base of the elements that read or paint pixels: an in-place transform that knows how its
 * frames are laid out and which way up they are. GstVideoFilter will not do, as it maps every frame
 * for writing, which copies those that are shared. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "frame.h"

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

/* Maps @buffer into @frame, which must be zeroed. On failure, posts an error. */
gboolean gst_fi_frame_map (
    GstFiFrame *frame, GstFaceIdentFilter *filter, GstBuffer *buffer, GstMapFlags flags);

/* The size of the picture stored in @buffer, to which boxes refer. */
void gst_face_ident_filter_get_size (
    GstFaceIdentFilter *self, GstBuffer *buffer, gint *width, gint *height);

/* The time of @buffer in the stream that @transform is given, or GST_CLOCK_TIME_NONE. */
GstClockTime gst_fi_stream_time (GstBaseTransform *transform, GstBuffer *buffer);

G_END_DECLS
