/* The element at which a decoded stream enters the caller's branch, and gets its times.
 *
 * Whatever is linked to it, one stream after another, comes out as one stream with one segment from
 * zero. Its timestamps are a player's: they count from the start of the video, and always rise. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define VIDEO_TYPE_TRACK (video_track_get_type ())
G_DECLARE_FINAL_TYPE (VideoTrack, video_track, VIDEO, TRACK, GstElement)

/* A field that the caps of pictures gain if their colour matrix is a default, not the video's. */
#define VIDEO_MATRIX_IS_ASSUMED "matrix-is-assumed"

/* The longest pause in sound that is taken at its word, and filled with silence. Sound gets past a
 * longer one only by video_track_skip_to(), since a damaged timestamp may be days ahead. */
#define VIDEO_MAX_SILENCE (60 * GST_SECOND)

typedef struct {
  guint64 n_buffers;
  GstClockTime end; /* Of the last buffer. */

  /* The stretches from which frames are missing. */
  guint n_holes;
  GstClockTime first_hole_start, first_hole_end;
} VideoTrackProgress;

/* Adds a track to @branch's bin, ahead of @branch. The bin owns it. */
VideoTrack *video_track_add (GstElement *branch);

/* Links @pad to the track, unless that has a stream already. The stream belongs to a programme that
 * follows on at @start. */
gboolean video_track_link (VideoTrack *self, GstPad *pad, GstClockTime start);

/* The calls below may come from any thread. */
gboolean video_track_is_linked (VideoTrack *self);
VideoTrackProgress video_track_get_progress (VideoTrack *self);
gboolean video_track_has_ended (VideoTrack *self);

/* Whether it is neither at its end nor held up by its branch. */
gboolean video_track_is_waiting (VideoTrack *self);

/* Tells the branch that nothing more will come before @time. */
void video_track_skip_to (VideoTrack *self, GstClockTime time);

/* Ends the branch's stream, without waiting for the branch. */
void video_track_end (VideoTrack *self);

G_END_DECLS
