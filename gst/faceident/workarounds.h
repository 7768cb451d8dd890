/* What the elements do to get round faults elsewhere in GStreamer, and why nothing else serves. */
#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

/* Whether an element upstream of @sink_pad has made the turn that a tag still asks for.
 *
 * videoflip passes the image-orientation tag on unchanged: with video-direction=auto in GStreamer
 * 1.22, and with a fixed direction in 1.26 too. A half turn or a mirror then shows in no caps,
 * event, query or meta, which leaves the GstVideoDirection interface. Where videoflip does rewrite
 * the tag, this is not called. */
gboolean gst_fi_is_turned_upstream (GstPad *sink_pad, GstVideoOrientationMethod tagged);

/* Posts @message as @parent_class does. In gst-launch alone, an error is followed by an EOS
 * message.
 *
 * gst-launch, from 1.22 to 1.26 at least, meets an error by quitting its main loop from the posting
 * thread. If the loop has yet to start, as at the first frame, that is lost and gst-launch waits
 * for ever. The EOS stays on the bus until the loop runs, and the exit status is still the error's.
 */
gboolean gst_fi_post_message (
    GstElement *element, GstMessage *message, GstElementClass *parent_class);

G_END_DECLS
