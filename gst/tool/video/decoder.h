/* A pipeline that decodes a file or URI, and hands its streams to branches of the caller's. It is
 * built from elements, so that no name of a file is ever parsed as a description. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct _VideoDecoder VideoDecoder;

typedef struct {
  /* Called from a streaming thread for each sound track. Returns an element of the pipeline to feed
   * it to, or NULL with @error set. If this is NULL, sound is not decoded. */
  GstElement *(*take_sound) (gpointer data, GError **error);
  /* Called from video_decoder_run() with each message that does not end it, and with NULL several
   * times a second. May be NULL. */
  void (*watch) (GstMessage *message, gpointer data);
  gpointer data;
} VideoHooks;

/* Starts GStreamer if need be. Fails if @location is neither a file nor a URI that can be read.
 * Later messages speak of it as @subject, or by its location if that is NULL. */
VideoDecoder *video_decoder_new (const gchar *location, const gchar *subject, GError **error);
void video_decoder_free (VideoDecoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (VideoDecoder, video_decoder_free)

GstElement *video_decoder_get_pipeline (VideoDecoder *self);
const gchar *video_decoder_get_uri (VideoDecoder *self);

/* Feeds the first video stream to @video, an element of the pipeline, until the end or an error.
 * Then stops the pipeline. It is an error if there was no frame, or if a file stalls. */
gboolean video_decoder_run (
    VideoDecoder *self, GstElement *video, const VideoHooks *hooks, GError **error);

G_END_DECLS
