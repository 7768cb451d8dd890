/* What a video says of itself. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Starts as zeros, which mean that it does not say. */
typedef struct {
  gint rate_n, rate_d; /* Frames a second. */
  gint64 recorded_us;  /* Unix time. */
  gchar *timecode;     /* Of its first frame; see video/timecode.h. */
} VideoFacts;

void video_facts_clear (VideoFacts *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (VideoFacts, video_facts_clear)

/* Each of these adds what is not known yet. */
void video_facts_read_file (VideoFacts *self, const gchar *path);
void video_facts_read_event (VideoFacts *self, GstEvent *event);
void video_facts_read_first_frame (VideoFacts *self, GstBuffer *frame);

G_END_DECLS
