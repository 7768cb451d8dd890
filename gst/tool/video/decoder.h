/* A pipeline that decodes a file or URI, and hands its streams to branches of the caller's. It is
 * built from elements, so that no name of a file is ever parsed as a description. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct _VideoDecoder VideoDecoder;

typedef enum {
  VIDEO_FAILED,  /* An error is set, and the branches did not finish. */
  VIDEO_PARTIAL, /* The video is cut short or broke off. The branches finished with what there was.
                  */
  VIDEO_DONE,
} VideoOutcome;

typedef void (*VideoWarnFunc) (const gchar *text, gpointer data);

typedef struct {
  /* Called from a streaming thread for each sound track. Returns an element of the pipeline to feed
   * it to; or NULL, to fail if @error is set and to go on without it if not. If this is NULL, sound
   * is not decoded. */
  GstElement *(*take_sound) (const GstCaps *caps, gpointer data, GError **error);
  /* Called from video_decoder_run() with the branches' messages, and with NULL several times a
   * second. May be NULL. */
  void (*watch) (GstMessage *message, gpointer data);
  /* Called from video_decoder_run() with a sentence on each thing that was left out, changed or
   * unreadable, and on why an outcome is partial. */
  VideoWarnFunc warn;
  gpointer data;
} VideoHooks;

/* Starts GStreamer if need be. Fails if @location is neither a file nor a URI that can be read.
 * Later messages speak of it as @subject, or by its location if that is NULL. */
VideoDecoder *video_decoder_new (const gchar *location, const gchar *subject, GError **error);
void video_decoder_free (VideoDecoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (VideoDecoder, video_decoder_free)

GstElement *video_decoder_get_pipeline (VideoDecoder *self);
const gchar *video_decoder_get_uri (VideoDecoder *self);
/* NULL unless it is a regular file, which can be read again. */
const gchar *video_decoder_get_path (VideoDecoder *self);

/* Feeds the first video stream to @video, an element of the pipeline, until the end or an error.
 * Then stops the pipeline. Each branch gets one stream, timed as video/track.h says. It is an error
 * if there was no frame. A decoder runs once; several may run at a time, each in its own thread. */
VideoOutcome video_decoder_run (
    VideoDecoder *self, GstElement *video, const VideoHooks *hooks, GError **error);

/* These two are for the watch hook. The first has the branches finish with what has been read,
 * which is no fault of the video's. The second returns FALSE if the duration is unknown. */
void video_decoder_stop (VideoDecoder *self);
gboolean video_decoder_get_position (
    VideoDecoder *self, GstClockTime *position, GstClockTime *duration);

G_END_DECLS
