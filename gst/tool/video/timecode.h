/* SMPTE timecodes. GstVideoTimeCode will not do, as it refuses the rates of phones and screens. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct {
  guint64 frame; /* From 00:00:00:00. */
  guint base;    /* The frames that a second is counted as: 30 at a rate of 30000/1001. */
  gboolean drops_frames;
} VideoTimecode;

/* @text is as 01:00:00:00, with ; before the frames if it drops some. */
gboolean video_timecode_parse (VideoTimecode *self, const gchar *text, guint base);

/* Hours count round the clock. */
gchar *video_timecode_format (const VideoTimecode *self);

/* That of the first frame of a QuickTime or MP4 file, from its timecode track, which qtdemux passes
 * over; or NULL. Any file is safe to give. */
gchar *video_timecode_read_track (const gchar *path);

G_END_DECLS
