/* Keeps a live source's delay and memory bounded when its frames cannot all be decoded in time.
 * faceident passes over late frames, but an RTSP source queues whatever the decoder has not taken.
 */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Call for each element that is added, at any depth, to a camera's source. */
void serve_backlog_watch (GstElement *element);

/* How long ago @buffer, of @segment, was due by the clock of @element; 0 if that cannot be told. */
GstClockTime serve_measure_delay (
    GstElement *element, const GstSegment *segment, const GstBuffer *buffer);

/* Whether @pad, a source pad, gives a live stream. */
gboolean serve_is_live (GstPad *pad);

G_END_DECLS
