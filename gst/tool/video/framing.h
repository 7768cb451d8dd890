/* What a file's container shows and its demuxer does not tell: above all, that it stops in the
 * middle of a frame, which demuxers take for an ordinary end. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Whether the file at @path, which the element @demuxer reads, stops inside one of its container's
 * units. FALSE if that cannot be told. */
gboolean video_file_is_cut (const gchar *path, const gchar *demuxer);

/* Whether @demuxer's duration is one that the file states, rather than an estimate. */
gboolean video_duration_is_stated (const gchar *demuxer);

/* A broadcast may hold several, of which tsdemux plays the first. */
guint video_file_count_programmes (const gchar *path, const gchar *demuxer);

/* The number in up to 8 @bytes. GStreamer's own macros for this are undefined at odd addresses. */
guint64 video_read_big_endian (const guint8 *bytes, gsize size);

G_END_DECLS
