#include "video/encoder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#include "faceident.h"
#include "video/chain.h"
#include "video/picture.h"
#include "video/report.h"
#include "video/sound.h"

/* The muxer waits for video that the encoder holds back, while sound keeps coming. */
#define DEEP_QUEUE "queue max-size-buffers=0 max-size-time=0 max-size-bytes=50000000"

/* x264 holds some twenty frames, of 10 bytes a pixel, to plan its bits. */
#define MAX_LOOKED_AHEAD_PIXELS 2100000

typedef struct {
  const gchar *ending, *muxer;
  VideoCodec video;
  const gchar *sound[3];
} Format;

static const Format formats[] = {
  { ".mp4", "mp4mux", VIDEO_CODEC_H264, { "avenc_aac" } },
  { ".m4v", "mp4mux", VIDEO_CODEC_H264, { "avenc_aac" } },
  { ".mov", "qtmux", VIDEO_CODEC_H264, { "avenc_aac" } },
  { ".mkv", "matroskamux", VIDEO_CODEC_H264, { "opusenc", "vorbisenc" } },
  { ".webm", "webmmux", VIDEO_CODEC_VP8, { "opusenc", "vorbisenc" } },
};

struct _VideoEncoder {
  const Format *format;
  GstElement *pipeline, *muxer, *picture_encoder;
  gchar *path, *draft;

  GMutex lock;
  gboolean has_begun; /* A frame has reached the muxer, whose tracks are then settled. */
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

static GstPadProbeReturn
note_beginning (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  VideoEncoder *self = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->has_begun = TRUE;
  return GST_PAD_PROBE_REMOVE;
}

/* Leads @branch into the muxer's pad @track. */
static gboolean
finish_branch (VideoEncoder *self, GPtrArray *branch, GstPad *track, GError **error)
{
  g_autoptr (GPtrArray) end = video_add_chain (
      self->pipeline, branch->pdata[branch->len - 1], (const gchar *[]){ DEEP_QUEUE, NULL }, error);

  if (!end)
    return FALSE;

  g_autoptr (GstPad) pad = gst_element_get_static_pad (end->pdata[0], "src");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drop_tags, NULL, NULL);
  gst_pad_link_full (pad, track, GST_PAD_LINK_CHECK_NOTHING);
  g_ptr_array_add (branch, end->pdata[0]);
  for (guint i = branch->len; i-- > 0;)
    gst_element_sync_state_with_parent (branch->pdata[i]);
  return TRUE;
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
  g_mutex_init (&self->lock);
  if (!self->format || !create_draft (self, error))
    return NULL;

  const gchar *const writing[] = { self->format->muxer, "filesink", NULL };
  g_autoptr (GPtrArray) end = video_add_chain (pipeline, NULL, writing, error);
  if (!end)
    return NULL;
  self->muxer = end->pdata[0];
  g_object_set (end->pdata[1], "location", self->draft, NULL);

  g_autoptr (GstPad) track = gst_element_request_pad_simple (self->muxer, "video_%u");
  g_autoptr (GPtrArray) branch =
      video_add_picture_branch (pipeline, upstream, self->format->video, error);

  self->picture_encoder = branch ? branch->pdata[branch->len - 1] : NULL;
  gst_pad_add_probe (track, GST_PAD_PROBE_TYPE_BUFFER, note_beginning, self, NULL);
  return branch && finish_branch (self, branch, track, error) ? g_steal_pointer (&self) : NULL;
}

void
video_encoder_free (VideoEncoder *self)
{
  if (self->draft)
    g_unlink (self->draft);
  g_free (self->draft);
  g_free (self->path);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
video_encoder_expect_size (VideoEncoder *self, gint64 n_pixels)
{
  if (n_pixels > MAX_LOOKED_AHEAD_PIXELS)
    video_picture_spare_memory (self->picture_encoder, self->format->video);
}

GstElement *
video_encoder_add_sound (VideoEncoder *self, const GstCaps *caps, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (GstPad) track =
      self->has_begun ? NULL : gst_element_request_pad_simple (self->muxer, "audio_%u");

  if (!track) {
    video_post_note (self->muxer, "gains a sound track midway, which the copy leaves out");
    return NULL;
  }

  g_autoptr (GPtrArray) branch =
      video_add_sound_branch (self->pipeline, caps, self->format->sound, error);
  return branch && finish_branch (self, branch, track, error) ? branch->pdata[0] : NULL;
}

gboolean
video_encoder_commit (VideoEncoder *self, GError **error)
{
  if (g_rename (self->draft, self->path) != 0)
    return fail_to_write (self->path, errno, error);
  g_clear_pointer (&self->draft, g_free);
  return TRUE;
}
