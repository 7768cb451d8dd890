/* Redaction in two passes: the first notes the faces of every frame, and the second paints covers
 * that were decided with all of them known. Its calls are for one thread at a time. */
#pragma once

#include "faceident/covering.h"

G_BEGIN_DECLS

typedef struct _VideoHindsight VideoHindsight;

/* @covering must outlast it, and it must outlast the pipelines' running. */
VideoHindsight *video_hindsight_new (const GstFiCovering *covering);
void video_hindsight_free (VideoHindsight *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (VideoHindsight, video_hindsight_free)

/* Notes the faces that leave @analyzer, a faceident with a redactor after it. Where that one does
 * the painting, frames are only counted, after its @lookahead. GST_CLOCK_TIME_NONE keeps them all
 * for a second pass. */
void video_hindsight_watch (VideoHindsight *self, GstElement *analyzer, GstClockTime lookahead);

/* Returns a floating element for the second pass. It covers whole any frame that the first did not
 * see, and drops those that come after the last one that it did. */
GstElement *video_hindsight_make_painter (VideoHindsight *self);

/* The time at which the first pass ended. */
GstClockTime video_hindsight_get_end (const VideoHindsight *self);

/* The area of the largest frame that it saw. */
gint64 video_hindsight_get_frame_pixels (const VideoHindsight *self);

/* Whether the painter has begun to drop frames. Any thread may call. */
gboolean video_hindsight_is_exhausted (VideoHindsight *self);

/* Says how many faces were covered, and which moments to check. Call it last. */
void video_hindsight_print_summary (VideoHindsight *self);

G_END_DECLS
