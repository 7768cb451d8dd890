/* The end of a pipeline that writes a video file, upright and with its sound. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct _VideoEncoder VideoEncoder;

/* Fails with FI_ERROR_PARAMS unless the ending of @path names a kind of file that can be written.
 */
gboolean video_encoder_check_path (const gchar *path, GError **error);

/* Adds to @pipeline what encodes the frames from @upstream. They go to a new file beside @path, and
 * any file at @path stays as it is until video_encoder_commit(). */
VideoEncoder *video_encoder_new (
    GstElement *pipeline, GstElement *upstream, const gchar *path, GError **error);
/* Removes the new file, unless it was committed. */
void video_encoder_free (VideoEncoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (VideoEncoder, video_encoder_free)

/* Adds a track for raw sound that starts with @caps, and returns the element that takes it. Once
 * the file has begun it is too late: then it posts a note, and returns NULL with no error. */
GstElement *video_encoder_add_sound (VideoEncoder *self, const GstCaps *caps, GError **error);

/* Moves the new file to its path, once the pipeline has reached its end and stopped. */
gboolean video_encoder_commit (VideoEncoder *self, GError **error);

/* Before the pipeline starts: tells the size of a frame, where that is known, to bound the memory.
 */
void video_encoder_expect_size (VideoEncoder *self, gint64 n_pixels);

G_END_DECLS
