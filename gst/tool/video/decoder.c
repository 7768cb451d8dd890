#include "video/decoder.h"

#include <gio/gio.h>
#include <gst/pbutils/pbutils.h>

#include "video/chain.h"
#include "video/demuxers.h"

#define TICK (100 * GST_MSECOND)
#define MAX_STALL_S 20

struct _VideoDecoder {
  gchar *uri;
  gchar *shown;     /* The location for messages, without a password. */
  gboolean is_file; /* And no pipe or device, which may rightly keep its reader waiting. */
  GstElement *pipeline, *source;

  GstElement *video;
  const VideoHooks *hooks;
  gint has_video;       /* Atomic. */
  gchar *lacking_video; /* The description of a video decoder that was missed. */
  gint has_frames;      /* Atomic. */
  gint has_moved;       /* Atomic: something was read or decoded since the last tick. */
  guint n_stalled_ticks;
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
  self->is_file = path && g_file_test (path, G_FILE_TEST_IS_REGULAR);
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
  g_free (self->uri);
  g_free (self->shown);
  g_free (self->lacking_video);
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

static gboolean
is_kind (const GstCaps *caps, const gchar *prefix)
{
  return gst_caps_get_size (caps) > 0 &&
      g_str_has_prefix (gst_structure_get_name (gst_caps_get_structure (caps, 0)), prefix);
}

static gboolean
should_decode (GstElement *source, GstPad *pad, GstCaps *caps, VideoDecoder *self)
{
  return self->hooks->take_sound || !is_kind (caps, "audio/");
}

static GstPadProbeReturn
note_movement (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  VideoDecoder *self = data;

  if (GST_PAD_PARENT (pad) == self->video)
    g_atomic_int_set (&self->has_frames, TRUE);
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

/* Called at each tick. A demuxer may stop on a damaged file with neither an error nor an end, so a
 * file has stalled once the caller's branch has long been ready for a frame, and nothing is read.
 */
static gboolean
has_stalled (VideoDecoder *self)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (self->video, "sink");
  gboolean waiting = FALSE;

  if (self->is_file && !g_atomic_int_compare_and_exchange (&self->has_moved, TRUE, FALSE) &&
      GST_PAD_STREAM_TRYLOCK (pad)) {
    waiting = !GST_PAD_IS_EOS (pad);
    GST_PAD_STREAM_UNLOCK (pad);
  }
  self->n_stalled_ticks = waiting ? self->n_stalled_ticks + 1 : 0;
  return self->n_stalled_ticks * TICK > MAX_STALL_S * GST_SECOND;
}

static void
on_pad_added (GstElement *source, GstPad *pad, VideoDecoder *self)
{
  g_autoptr (GstCaps) caps = gst_pad_query_caps (pad, NULL);
  g_autoptr (GError) error = NULL;
  GstElement *branch = NULL;

  if (is_kind (caps, "video/") && g_atomic_int_compare_and_exchange (&self->has_video, FALSE, TRUE))
    branch = self->video;
  else if (is_kind (caps, "audio/") && self->hooks->take_sound)
    branch = self->hooks->take_sound (self->hooks->data, &error);

  g_autoptr (GstPad) sink = branch ? gst_element_get_static_pad (branch, "sink") : NULL;
  if (sink)
    gst_pad_link (pad, sink);
  if (error)
    gst_element_post_message (source, gst_message_new_error (GST_OBJECT (source), error, NULL));
}

static void
on_no_more_pads (GstElement *source, VideoDecoder *self)
{
  if (!g_atomic_int_get (&self->has_video))
    GST_ELEMENT_ERROR (source, STREAM, WRONG_TYPE, (NULL), (NULL));
}

#define DECODER_ADVICE \
  "on Debian, most are in gstreamer1.0-libav, gstreamer1.0-plugins-good and " \
  "gstreamer1.0-plugins-bad"

/* A missing decoder matters at once for sound that was to be kept, and for video if none plays. */
static gboolean
note_missing_plugin (VideoDecoder *self, GstMessage *message, GError **error)
{
  g_autofree gchar *description = gst_missing_plugin_message_get_description (message);
  g_autoptr (GstCaps) caps = NULL;

  if (!gst_structure_get (
          gst_message_get_structure (message), "detail", GST_TYPE_CAPS, &caps, NULL))
    return TRUE;
  if (is_kind (caps, "audio/") && self->hooks->take_sound) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN,
        "the sound of %s needs GStreamer's %s; " DECODER_ADVICE, self->shown, description);
    return FALSE;
  }
  if (!self->lacking_video && (is_kind (caps, "video/") || is_kind (caps, "image/")))
    self->lacking_video = g_steal_pointer (&description);
  return TRUE;
}

static void
explain_error (VideoDecoder *self, GstMessage *message, GError **error)
{
  g_autoptr (GError) cause = NULL;

  gst_message_parse_error (message, &cause, NULL);
  gboolean from_source = gst_object_has_as_ancestor (message->src, GST_OBJECT (self->source));
  gboolean unplayable = from_source && !g_atomic_int_get (&self->has_video) &&
      (cause->domain == GST_STREAM_ERROR || cause->domain == GST_CORE_ERROR);

  if (unplayable && self->lacking_video)
    g_set_error (error, cause->domain, cause->code, "%s needs GStreamer's %s; " DECODER_ADVICE,
        self->shown, self->lacking_video);
  else if (unplayable)
    g_set_error (error, cause->domain, cause->code, "%s is no video, or is damaged: %s",
        self->shown,
        cause->domain == GST_STREAM_ERROR && cause->code != GST_STREAM_ERROR_WRONG_TYPE
            ? cause->message
            : "it holds no pictures");
  else if (from_source)
    g_set_error (
        error, cause->domain, cause->code, "cannot read %s: %s", self->shown, cause->message);
  else
    g_propagate_error (error, g_steal_pointer (&cause));
}

static gboolean
follow_messages (VideoDecoder *self, GstBus *bus, GError **error)
{
  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop (bus, TICK);
    GstMessageType type = message ? GST_MESSAGE_TYPE (message) : GST_MESSAGE_UNKNOWN;

    if (type == GST_MESSAGE_EOS && !g_atomic_int_get (&self->has_frames)) {
      g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
          "%s is no video, or is damaged: it ends before its first picture", self->shown);
      return FALSE;
    }
    if (type == GST_MESSAGE_EOS)
      return TRUE;
    if (type == GST_MESSAGE_ERROR) {
      explain_error (self, message, error);
      return FALSE;
    }
    if (!message && has_stalled (self)) {
      g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DEMUX,
          "%s is damaged: GStreamer stopped reading it before its end", self->shown);
      return FALSE;
    }
    if (message && gst_is_missing_plugin_message (message) &&
        !note_missing_plugin (self, message, error))
      return FALSE;
    if (self->hooks->watch)
      self->hooks->watch (message, self->hooks->data);
  }
}

gboolean
video_decoder_run (VideoDecoder *self, GstElement *video, const VideoHooks *hooks, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (self->pipeline);

  self->video = video;
  self->hooks = hooks;
  gst_element_foreach_sink_pad (video, watch_pad, self);
  g_signal_connect (self->source, "autoplug-continue", G_CALLBACK (should_decode), self);
  video_mend_demuxers (self->source, self->pipeline);
  g_signal_connect (self->source, "source-setup", G_CALLBACK (on_source_setup), self);
  g_signal_connect (self->source, "pad-added", G_CALLBACK (on_pad_added), self);
  g_signal_connect (self->source, "no-more-pads", G_CALLBACK (on_no_more_pads), self);

  /* An element that cannot start says why on the bus. */
  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
  gboolean ended_well = follow_messages (self, bus, error);

  /* Elements have their last say as they stop. */
  gst_element_set_state (self->pipeline, GST_STATE_READY);
  for (GstMessage *last; hooks->watch && (last = gst_bus_pop_filtered (bus, GST_MESSAGE_ELEMENT));
       gst_message_unref (last))
    hooks->watch (last, hooks->data);
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  return ended_well;
}
