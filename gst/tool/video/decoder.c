#include "video/decoder.h"

#include <gio/gio.h>

#include "video/chain.h"
#include "video/extent.h"
#include "video/report.h"
#include "video/streams.h"
#include "video/workarounds.h"

#define TICK (100 * GST_MSECOND)
#define MAX_STALL (20 * GST_SECOND)
/* What had been read before an error or a stop is still on its way, but nothing more will be. */
#define MAX_STALL_AT_END GST_SECOND

struct _VideoDecoder {
  gchar *uri;
  gchar *shown; /* The location for messages, without a password. */
  gchar *path;  /* NULL unless it is a regular file. */
  GstElement *pipeline, *source;

  const VideoHooks *hooks;
  VideoStreams *streams;
  VideoExtent *extent;
  GHashTable *said; /* The notes that were passed on, and the elements whose warning was. */
  gboolean is_live, is_stopped;
  GstClockTime duration; /* As last heard; 0 if it never was. */
  GError *breakage;      /* Why reading ended early. */

  gint has_read;  /* Atomic. */
  gint has_moved; /* Atomic: something was read since the last tick. */
  GstClockTime stalled_for;
};

static gboolean
locate_file (VideoDecoder *self, const gchar *path, GError **error)
{
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_TYPE, 0, NULL, error);

  if (info && g_file_info_get_file_type (info) == G_FILE_TYPE_DIRECTORY)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY, "%s is a folder, not a video", path);
  self->uri = g_file_get_uri (file);
  self->shown = g_strdup (path);
  return info && g_file_info_get_file_type (info) != G_FILE_TYPE_DIRECTORY;
}

static gboolean
locate_uri (VideoDecoder *self, const gchar *text, GError **error)
{
  g_autoptr (GUri) uri = g_uri_parse (text, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED, error);

  if (!uri) {
    g_prefix_error (error, "the video's URI is malformed: ");
    return FALSE;
  }
  if (!gst_uri_protocol_is_supported (GST_URI_SRC, g_uri_get_scheme (uri))) {
    g_set_error (error, GST_URI_ERROR, GST_URI_ERROR_UNSUPPORTED_PROTOCOL,
        "no GStreamer element that is installed reads %s:// URIs", g_uri_get_scheme (uri));
    return FALSE;
  }
  self->uri = g_strdup (text);
  self->shown = g_uri_to_string_partial (uri, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY);
  return TRUE;
}

VideoDecoder *
video_decoder_new (const gchar *location, const gchar *subject, GError **error)
{
  g_autoptr (VideoDecoder) self = g_new0 (VideoDecoder, 1);
  gboolean is_uri = strstr (location, "://") && !g_file_test (location, G_FILE_TEST_EXISTS);

  if (!gst_init_check (NULL, NULL, error) ||
      !(is_uri ? locate_uri : locate_file) (self, location, error))
    return NULL;
  if (subject) {
    g_free (self->shown);
    self->shown = g_strdup (subject);
  }

  g_autofree gchar *path = g_filename_from_uri (self->uri, NULL, NULL);
  if (path && g_file_test (path, G_FILE_TEST_IS_REGULAR))
    self->path = g_steal_pointer (&path);
  self->said = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  self->source = video_make_element ("uridecodebin", error);
  if (!self->source)
    return NULL;
  g_object_set (self->source, "uri", self->uri, NULL);
  gst_bin_add (GST_BIN (self->pipeline), self->source);
  return g_steal_pointer (&self);
}

void
video_decoder_free (VideoDecoder *self)
{
  gst_clear_object (&self->pipeline);
  g_clear_pointer (&self->streams, video_streams_free);
  g_clear_pointer (&self->extent, video_extent_free);
  g_clear_pointer (&self->said, g_hash_table_unref);
  g_clear_error (&self->breakage);
  g_free (self->uri);
  g_free (self->shown);
  g_free (self->path);
  g_free (self);
}

GstElement *
video_decoder_get_pipeline (VideoDecoder *self)
{
  return self->pipeline;
}

const gchar *
video_decoder_get_uri (VideoDecoder *self)
{
  return self->uri;
}

const gchar *
video_decoder_get_path (VideoDecoder *self)
{
  return self->path;
}

static VideoTrackProgress
get_progress (VideoDecoder *self)
{
  return video_track_get_progress (video_streams_get_video (self->streams));
}

gboolean
video_decoder_get_position (VideoDecoder *self, GstClockTime *position, GstClockTime *duration)
{
  *position = get_progress (self).end;
  *duration = self->duration;
  return self->duration > 0;
}

void
video_decoder_stop (VideoDecoder *self)
{
  /* Ended at the source, sound and pictures stop at the same time. */
  if (!self->is_stopped)
    gst_element_send_event (self->pipeline, gst_event_new_eos ());
  self->is_stopped = TRUE;
}

static GstPadProbeReturn
note_movement (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  VideoDecoder *self = data;

  g_atomic_int_set (&self->has_read, TRUE);
  g_atomic_int_set (&self->has_moved, TRUE);
  return GST_PAD_PROBE_OK;
}

static gboolean
watch_pad (GstElement *element, GstPad *pad, gpointer self)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, note_movement, self, NULL);
  return TRUE;
}

static void
on_source_setup (GstElement *source, GstElement *reader, VideoDecoder *self)
{
  gst_element_foreach_src_pad (reader, watch_pad, self);
}

/* Passes on @words about the video, unless something was said under @key before. */
static void
warn_once (VideoDecoder *self, const gchar *key, const gchar *words)
{
  g_autofree gchar *text = g_strdup_printf ("%s %s", self->shown, words);

  if (g_hash_table_add (self->said, g_strdup (key)))
    self->hooks->warn (text, self->hooks->data);
}

static void
pass_on (VideoDecoder *self, GstMessage *message)
{
  const gchar *note = video_parse_note (message);
  g_autoptr (GError) warning = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING &&
      gst_object_has_as_ancestor (message->src, GST_OBJECT (self->source)))
    gst_message_parse_warning (message, &warning, NULL);

  if (note) {
    warn_once (self, note, note);
  } else if (warning && warning->domain == GST_STREAM_ERROR &&
      warning->code != GST_STREAM_ERROR_CODEC_NOT_FOUND) {
    g_autofree gchar *words = g_strdup_printf ("may be damaged: %s", warning->message);

    warn_once (self, G_OBJECT_TYPE_NAME (message->src), words);
  } else if (self->hooks->watch) {
    self->hooks->watch (message, self->hooks->data);
  }
}

/* Says why no picture came. */
static void
explain_refusal (VideoDecoder *self, const GError *cause, GError **error)
{
  g_autofree gchar *lack = video_streams_describe_lack (self->streams);
  gboolean unplayable = !video_streams_have_video (self->streams) &&
      (cause->domain == GST_STREAM_ERROR || cause->domain == GST_CORE_ERROR);

  if (unplayable && lack)
    g_set_error (error, cause->domain, cause->code, "%s %s", self->shown, lack);
  else if (unplayable)
    g_set_error (error, cause->domain, cause->code, "%s is no video, or is damaged: %s",
        self->shown,
        cause->domain == GST_STREAM_ERROR && cause->code != GST_STREAM_ERROR_WRONG_TYPE
            ? cause->message
            : "it holds no pictures");
  else
    g_set_error (
        error, cause->domain, cause->code, "cannot read %s: %s", self->shown, cause->message);
}

/* Returns whether the pipeline can still finish, which it can if it is only the reading of a video
 * with pictures that failed. */
static gboolean
take_error (VideoDecoder *self, GstMessage *message, GError **error)
{
  g_autoptr (GError) cause = NULL;

  gst_message_parse_error (message, &cause, NULL);
  if (VIDEO_IS_TRACK (message->src)) {
    g_set_error (
        error, cause->domain, cause->code, "cannot read %s: %s", self->shown, cause->message);
    return FALSE;
  }
  if (!gst_object_has_as_ancestor (message->src, GST_OBJECT (self->source))) {
    g_propagate_error (error, g_steal_pointer (&cause));
    return FALSE;
  }
  /* A download may break off while its start is still being looked into. */
  gboolean is_download = cause->domain == GST_RESOURCE_ERROR && g_atomic_int_get (&self->has_read);
  if (!video_streams_have_video (self->streams) && !is_download && !self->breakage) {
    explain_refusal (self, cause, error);
    return FALSE;
  }
  if (!self->breakage && !self->is_stopped)
    self->breakage = g_steal_pointer (&cause);
  return TRUE;
}

/* Called at each tick. A demuxer may stop on a damaged file, and a camera may vanish, with neither
 * an error nor an end. The video has stalled once the caller's branches have long been idle,
 * and nothing is read. A pipe or a device may rightly keep its reader waiting, and a network
 * source has its own limit on the time to connect. */
static gboolean
has_stalled (VideoDecoder *self)
{
  gboolean is_ending = self->breakage || self->is_stopped;
  gboolean is_due = self->path || is_ending ||
      (!gst_uri_has_protocol (self->uri, "file") && video_streams_have_video (self->streams));
  gboolean waiting = is_due && !g_atomic_int_compare_and_exchange (&self->has_moved, TRUE, FALSE) &&
      video_streams_are_idle (self->streams);

  self->stalled_for = waiting ? self->stalled_for + TICK : 0;
  return self->stalled_for > (is_ending ? MAX_STALL_AT_END : MAX_STALL);
}

static void
tick (VideoDecoder *self)
{
  gint64 duration;

  /* A decoder that is asked before its segment complains. */
  if (get_progress (self).n_buffers > 0 &&
      gst_element_query_duration (self->source, GST_FORMAT_TIME, &duration) && duration > 0)
    self->duration = duration;

  if (has_stalled (self)) {
    if (!self->breakage && !self->is_stopped)
      g_set_error (&self->breakage, GST_STREAM_ERROR, GST_STREAM_ERROR_DEMUX, "%s",
          self->path ? "it is damaged, and GStreamer stopped reading it" : "nothing more came");
    self->is_stopped = TRUE;
    video_streams_end (self->streams);
  }
  if (self->hooks->watch)
    self->hooks->watch (NULL, self->hooks->data);
}

/* Returns whether the pipeline reached its end with at least one picture. */
static gboolean
follow_messages (VideoDecoder *self, GstBus *bus, GError **error)
{
  for (gint64 next_tick_us = 0;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop (bus, TICK);
    GstMessageType type = message ? GST_MESSAGE_TYPE (message) : GST_MESSAGE_UNKNOWN;

    if (type == GST_MESSAGE_ERROR && !take_error (self, message, error))
      return FALSE;
    if (message)
      pass_on (self, message);
    if (g_get_monotonic_time () >= next_tick_us) {
      next_tick_us = g_get_monotonic_time () + GST_TIME_AS_USECONDS (TICK);
      tick (self);
    }

    gboolean has_pictures = get_progress (self).n_buffers > 0;
    if (type == GST_MESSAGE_EOS && has_pictures)
      return TRUE;
    if (type == GST_MESSAGE_EOS || (self->is_stopped && !has_pictures)) {
      if (self->breakage)
        explain_refusal (self, self->breakage, error);
      else
        g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
            "%s is no video, or is damaged: it ends before its first picture", self->shown);
      return FALSE;
    }
  }
}

static void
warn_of_omissions (VideoDecoder *self)
{
  VideoTrackProgress progress = get_progress (self);
  g_autofree gchar *from = video_format_time (progress.first_hole_start);
  g_autofree gchar *to = video_format_time (progress.first_hole_end);
  g_autofree gchar *holes = g_strdup_printf ("has no pictures from %s to %s%s", from, to,
      progress.n_holes > 1 ? ", and has more such gaps" : "");

  if (video_extent_has_other_programmes (self->extent, self->path))
    warn_once (self, "programmes", "holds several programmes; only the first is read");
  if (progress.n_buffers == 1 && !self->is_stopped)
    warn_once (self, "still", "was read as a single picture");
  else if (progress.n_holes > 0)
    warn_once (self, "holes", holes);
}

/* Says what is missing from a video whose pipeline has finished, or returns NULL. */
static gchar *
find_shortfall (VideoDecoder *self)
{
  VideoTrackProgress progress = get_progress (self);
  g_autofree gchar *reached = video_format_time (progress.end);
  gboolean is_camera = self->is_live || video_extent_is_endless (self->extent);

  if (self->is_stopped && !self->breakage)
    return NULL;

  gchar *shortfall = video_extent_find_shortfall (self->extent, self->path, progress.end);
  if (shortfall)
    return shortfall;
  if (self->breakage)
    return g_strdup_printf ("broke off at %s: %s", reached, self->breakage->message);
  /* A live stream is whole only if it had a length, and came to it. */
  if (is_camera && (self->duration == 0 || self->duration > progress.end + GST_SECOND))
    return g_strdup_printf ("stopped sending at %s", reached);
  return NULL;
}

VideoOutcome
video_decoder_run (VideoDecoder *self, GstElement *video, const VideoHooks *hooks, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (self->pipeline);

  self->hooks = hooks;
  self->streams = video_streams_new (self->source, video, hooks);
  self->extent = video_extent_new (self->source);
  video_apply_workarounds (self->source, self->pipeline);
  g_signal_connect (self->source, "source-setup", G_CALLBACK (on_source_setup), self);

  /* An element that cannot start says why on the bus. */
  self->is_live =
      gst_element_set_state (self->pipeline, GST_STATE_PAUSED) == GST_STATE_CHANGE_NO_PREROLL;
  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
  gboolean finished = follow_messages (self, bus, error);

  /* Elements have their last say as they stop. */
  gst_element_set_state (self->pipeline, GST_STATE_READY);
  for (GstMessage *last; (last = gst_bus_pop_filtered (bus, GST_MESSAGE_ELEMENT));
       gst_message_unref (last))
    pass_on (self, last);
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  if (!finished)
    return VIDEO_FAILED;

  g_autofree gchar *shortfall = find_shortfall (self);
  warn_of_omissions (self);
  if (!shortfall)
    return VIDEO_DONE;
  warn_once (self, shortfall, shortfall);
  return VIDEO_PARTIAL;
}
