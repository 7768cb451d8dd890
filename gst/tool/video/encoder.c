#include "video/encoder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#include "faceident.h"
#include "video/chain.h"

/* Both aim at a steady quality, whatever the size of the picture. */
#define H264 "x264enc speed-preset=veryfast pass=qual quantizer=21 bitrate=100000"
#define VP8 \
  "vp8enc deadline=1 cpu-used=4 end-usage=cq cq-level=10 target-bitrate=50000000 min-quantizer=8"

/* What every player takes: 4:2:0, at an even size. */
#define PLAYABLE "capsfilter caps=video/x-raw,format=I420,width=[2,16384,2],height=[2,16384,2]"

/* The muxer waits for video that the encoder holds back, while sound keeps coming. */
#define DEEP_QUEUE "queue max-size-buffers=0 max-size-time=0 max-size-bytes=50000000"

typedef struct {
  const gchar *ending, *muxer, *video, *sound;
} Format;

static const Format formats[] = {
  { ".mp4", "mp4mux", H264, "avenc_aac bitrate=160000" },
  { ".m4v", "mp4mux", H264, "avenc_aac bitrate=160000" },
  { ".mov", "qtmux", H264, "avenc_aac bitrate=160000" },
  { ".mkv", "matroskamux", H264, "opusenc bitrate=128000" },
  { ".webm", "webmmux", VP8, "opusenc bitrate=128000" },
};

struct _VideoEncoder {
  const Format *format;
  GstElement *pipeline, *muxer;
  gchar *path, *draft;
};

static const Format *
find_format (const gchar *path, GError **error)
{
  g_autofree gchar *lower = g_ascii_strdown (path, -1);

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (g_str_has_suffix (lower, formats[i].ending))
      return &formats[i];
  }
  g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
      "cannot tell what kind of video %s should be; end its name in .mp4, .mov, .mkv or .webm",
      path);
  return NULL;
}

gboolean
video_encoder_check_path (const gchar *path, GError **error)
{
  return find_format (path, error) != NULL;
}

/* The orientation would turn the upright copy again, and a place or a cover picture would give away
 * what a redacted copy hides. */
static GstPadProbeReturn
drop_tags (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (info)) == GST_EVENT_TAG ? GST_PAD_PROBE_DROP
                                                                           : GST_PAD_PROBE_OK;
}

/* Adds a chain that ends in the muxer, and returns its first element. */
static GstElement *
add_track (
    VideoEncoder *self, GstElement *upstream, const gchar *const *descriptions, GError **error)
{
  g_autoptr (GPtrArray) chain = video_add_chain (self->pipeline, upstream, descriptions, error);

  if (!chain)
    return NULL;

  GstElement *last = chain->pdata[chain->len - 1];
  g_autoptr (GstPad) pad = gst_element_get_static_pad (last, "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drop_tags, NULL, NULL);
  if (!gst_element_link (last, self->muxer)) {
    g_set_error (
        error, GST_STREAM_ERROR, GST_STREAM_ERROR_MUX, "%s cannot take another track", self->path);
    return NULL;
  }
  for (guint i = chain->len; !upstream && i-- > 0;)
    gst_element_sync_state_with_parent (chain->pdata[i]);
  return chain->pdata[0];
}

static gboolean
fail_to_write (const gchar *path, gint cause, GError **error)
{
  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (cause), "cannot write %s: %s", path,
      g_strerror (cause));
  return FALSE;
}

static gboolean
create_draft (VideoEncoder *self, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (self->path);
  g_autofree gchar *draft = g_build_filename (folder, "faceident-XXXXXX.part", NULL);

  if (g_file_test (self->path, G_FILE_TEST_IS_DIR))
    return fail_to_write (self->path, EISDIR, error);

  gint fd = g_mkstemp_full (draft, O_WRONLY, 0666);
  if (fd < 0)
    return fail_to_write (self->path, errno, error);
  self->draft = g_steal_pointer (&draft);
  return g_close (fd, error);
}

VideoEncoder *
video_encoder_new (GstElement *pipeline, GstElement *upstream, const gchar *path, GError **error)
{
  g_autoptr (VideoEncoder) self = g_new0 (VideoEncoder, 1);

  *self = (VideoEncoder){ find_format (path, error), pipeline, .path = g_strdup (path) };
  if (!self->format || !create_draft (self, error))
    return NULL;

  const gchar *const writing[] = { self->format->muxer, "filesink", NULL };
  g_autoptr (GPtrArray) end = video_add_chain (pipeline, NULL, writing, error);
  if (!end)
    return NULL;
  self->muxer = end->pdata[0];
  g_object_set (end->pdata[1], "location", self->draft, NULL);

  const gchar *const encoding[] = { "queue", "videoflip video-direction=auto", "videoconvert",
    "videoscale add-borders=false", PLAYABLE, self->format->video, DEEP_QUEUE, NULL };
  return add_track (self, upstream, encoding, error) ? g_steal_pointer (&self) : NULL;
}

void
video_encoder_free (VideoEncoder *self)
{
  if (self->draft)
    g_unlink (self->draft);
  g_free (self->draft);
  g_free (self->path);
  g_free (self);
}

GstElement *
video_encoder_add_sound (VideoEncoder *self, GError **error)
{
  const gchar *const encoding[] = { "queue", "audioconvert", "audioresample", self->format->sound,
    DEEP_QUEUE, NULL };

  return add_track (self, NULL, encoding, error);
}

gboolean
video_encoder_commit (VideoEncoder *self, GError **error)
{
  if (g_rename (self->draft, self->path) != 0)
    return fail_to_write (self->path, errno, error);
  g_clear_pointer (&self->draft, g_free);
  return TRUE;
}
