#include "video/streams.h"

#include <gst/pbutils/pbutils.h>

#include "video/chain.h"
#include "video/report.h"

#define DECODER_ADVICE \
  "on Debian, most are in gstreamer1.0-libav, gstreamer1.0-plugins-good and " \
  "gstreamer1.0-plugins-bad"

/* Sound that is this far behind its pictures has stopped: no container interleaves so loosely. */
#define MAX_SOUND_LAG (VIDEO_MAX_SILENCE / 2)

struct _VideoStreams {
  const VideoHooks *hooks;
  VideoTrack *video;
  gint has_video; /* Atomic. */

  GMutex lock;
  GPtrArray *sounds; /* VideoTracks, which the pipeline owns. */
  GstClockTime programme_start;
  gchar *lacking_video;
  guint64 n_buffers; /* When video_streams_are_idle() last counted. */
  gboolean ended;
};

typedef enum {
  KIND_OTHER,
  KIND_VIDEO,
  KIND_SOUND,
  KIND_SUBTITLES,
} Kind;

/* By name, so that it holds for a codec that GStreamer has never heard of. */
static Kind
kind_of (const GstCaps *caps)
{
  static const struct {
    const gchar *prefix;
    Kind kind;
  } kinds[] = { { "video/", KIND_VIDEO }, { "image/", KIND_VIDEO }, { "audio/", KIND_SOUND },
    { "text/x-raw", KIND_SUBTITLES }, { "subpicture/", KIND_SUBTITLES },
    { "closedcaption/", KIND_SUBTITLES }, { "application/x-ssa", KIND_SUBTITLES },
    { "application/x-ass", KIND_SUBTITLES }, { "application/x-subtitle", KIND_SUBTITLES },
    { "application/x-teletext", KIND_SUBTITLES } };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds) && gst_caps_get_size (caps) > 0; i++) {
    if (g_str_has_prefix (
            gst_structure_get_name (gst_caps_get_structure (caps, 0)), kinds[i].prefix))
      return kinds[i].kind;
  }
  return KIND_OTHER;
}

static gboolean
should_decode (GstElement *source, GstPad *pad, GstCaps *caps, VideoStreams *self)
{
  Kind kind = kind_of (caps);

  return kind == KIND_SOUND ? self->hooks->take_sound != NULL : kind != KIND_SUBTITLES;
}

static void
on_unknown_type (GstElement *source, GstPad *pad, GstCaps *caps, VideoStreams *self)
{
  Kind kind = kind_of (caps);

  if (kind == KIND_OTHER || !gst_caps_is_fixed (caps))
    return;

  g_autofree gchar *decoder = gst_pb_utils_get_decoder_description (caps);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (kind == KIND_SOUND)
    video_post_note (source,
        "has a sound track that the copy leaves out: it needs GStreamer's %s; " DECODER_ADVICE,
        decoder);
  else if (!self->lacking_video)
    self->lacking_video = g_steal_pointer (&decoder);
}

static void
link_video (VideoStreams *self, GstElement *source, GstPad *pad)
{
  if (video_track_link (self->video, pad, self->programme_start))
    g_atomic_int_set (&self->has_video, TRUE);
  else
    video_post_note (source, "has more than one video stream; only the first is read");
}

static void
link_sound (VideoStreams *self, GstElement *source, GstPad *pad, GstCaps *caps)
{
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < self->sounds->len; i++) {
    if (video_track_link (self->sounds->pdata[i], pad, self->programme_start))
      return;
  }

  GstElement *branch = self->hooks->take_sound (caps, self->hooks->data, &error);
  if (branch) {
    g_ptr_array_add (self->sounds, video_track_add (branch));
    video_track_link (self->sounds->pdata[self->sounds->len - 1], pad, self->programme_start);
  } else if (error) {
    gst_element_post_message (source, gst_message_new_error (GST_OBJECT (source), error, NULL));
  }
}

static void
on_pad_added (GstElement *source, GstPad *pad, VideoStreams *self)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);
  g_autoptr (GstCaps) caps = current ? gst_caps_ref (current) : gst_pad_query_caps (pad, NULL);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Kind kind = kind_of (caps);

  if (self->ended)
    return;
  if (kind == KIND_VIDEO)
    link_video (self, source, pad);
  else if (kind == KIND_SOUND && self->hooks->take_sound)
    link_sound (self, source, pad, caps);
  else if (kind == KIND_SUBTITLES && self->hooks->take_sound)
    video_post_note (source, "has subtitles, which the copy leaves out");
}

/* decodebin plays a programme to its end and removes its pads before it adds the next one's. */
static void
on_pad_removed (GstElement *source, GstPad *pad, VideoStreams *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->programme_start = video_track_get_progress (self->video).end;
}

static void
on_no_more_pads (GstElement *source, VideoStreams *self)
{
  g_autofree gchar *lack = video_streams_describe_lack (self);

  if (!video_streams_have_video (self))
    GST_ELEMENT_ERROR (source, STREAM, WRONG_TYPE, (NULL), (NULL));
  else if (lack)
    video_post_note (source, "has a video stream that is not read: it %s", lack);
}

/* A muxer waits for every track, so one whose sound has gone keeps pace with the pictures. */
static GstPadProbeReturn
pace_idle_sounds (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  VideoStreams *self = data;
  gboolean is_frame = (info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (guint i = 0; i < self->sounds->len; i++) {
    VideoTrack *sound = self->sounds->pdata[i];
    GstClockTime lag = video_track_is_linked (sound) ? MAX_SOUND_LAG : 0;

    if (is_frame && GST_BUFFER_PTS (info->data) > lag)
      video_track_skip_to (sound, GST_BUFFER_PTS (info->data) - lag);
    else if (!is_frame && GST_EVENT_TYPE (info->data) == GST_EVENT_EOS && lag == 0)
      video_track_end (sound);
  }
  return GST_PAD_PROBE_OK;
}

VideoStreams *
video_streams_new (GstElement *source, GstElement *video, const VideoHooks *hooks)
{
  VideoStreams *self = g_new (VideoStreams, 1);

  *self = (VideoStreams){ hooks, video_track_add (video), .sounds = g_ptr_array_new () };
  g_mutex_init (&self->lock);
  gst_pb_utils_init ();

  video_add_probe (GST_ELEMENT (self->video), "src",
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, pace_idle_sounds, self);
  g_signal_connect (source, "autoplug-continue", G_CALLBACK (should_decode), self);
  g_signal_connect (source, "unknown-type", G_CALLBACK (on_unknown_type), self);
  g_signal_connect (source, "pad-added", G_CALLBACK (on_pad_added), self);
  g_signal_connect (source, "pad-removed", G_CALLBACK (on_pad_removed), self);
  g_signal_connect (source, "no-more-pads", G_CALLBACK (on_no_more_pads), self);
  return self;
}

void
video_streams_free (VideoStreams *self)
{
  g_mutex_clear (&self->lock);
  g_ptr_array_unref (self->sounds);
  g_free (self->lacking_video);
  g_free (self);
}

VideoTrack *
video_streams_get_video (VideoStreams *self)
{
  return self->video;
}

gboolean
video_streams_have_video (VideoStreams *self)
{
  return g_atomic_int_get (&self->has_video);
}

gchar *
video_streams_describe_lack (VideoStreams *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->lacking_video
      ? g_strdup_printf ("needs GStreamer's %s; " DECODER_ADVICE, self->lacking_video)
      : NULL;
}

gboolean
video_streams_are_idle (VideoStreams *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint64 before = self->n_buffers;
  gboolean waiting = video_track_is_waiting (self->video);

  self->n_buffers = video_track_get_progress (self->video).n_buffers;
  for (guint i = 0; i < self->sounds->len && video_track_has_ended (self->video); i++) {
    self->n_buffers += video_track_get_progress (self->sounds->pdata[i]).n_buffers;
    waiting |= video_track_is_waiting (self->sounds->pdata[i]);
  }
  return waiting && self->n_buffers == before;
}

void
video_streams_end (VideoStreams *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->ended = TRUE;
  video_track_end (self->video);
  for (guint i = 0; i < self->sounds->len; i++)
    video_track_end (self->sounds->pdata[i]);
}
