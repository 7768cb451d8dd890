/* libfaceident-gst: GStreamer's pictures and the element's metadata, as libfaceident's types. It is
 * a library of its own so that libfaceident needs no GStreamer. */
#pragma once

#include <faceident.h>
#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * fi_image_new_from_sample:
 * @sample: raw video, in any format and memory that the element takes
 *
 * Copies the picture, so @sample may go back to its decoder. A sample does not say which way up it
 * is: set the image's orientation if it is not upright. Fails with %FI_ERROR_PARAMS.
 *
 * Returns: for fi_image_free()
 */
FI_API FiImage *fi_image_new_from_sample (GstSample *sample, GError **error);

/**
 * fi_result_from_buffer:
 *
 * Copies the faces that the element attached to @buffer. The result has no events.
 *
 * Returns: (nullable): for fi_result_free(); %NULL if @buffer has no such metadata
 */
FI_API FiResult *fi_result_from_buffer (GstBuffer *buffer);

G_END_DECLS
