#include "footage.h"

#include <glob.h>
#include <gst/app/app.h>

#include "camera.h"
#include "face/subject.h"

/* GStreamer 1.22 spins for ever at the end of some GIFs. Returns the path of a plain copy. */
static gchar *
convert_gif (const gchar *path, const gchar *folder)
{
  gchar *copy = g_build_filename (folder, "copy.y4m", NULL);
  const gchar *words[] = { "ffmpeg", "-v", "error", "-i", path, "-pix_fmt", "yuv420p", copy, NULL };
  gint status = -1;

  g_spawn_sync (
      NULL, (gchar **) words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL);
  g_assert_cmpint (status, ==, 0);
  return copy;
}

FiFootage *
fi_footage_open (const gchar *path, const gchar *filters)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *line =
      g_strdup_printf ("filesrc name=file ! decodebin ! videoconvert ! %s ! "
                       "appsink name=sink caps=video/x-raw,format=I420 sync=false max-buffers=1",
          filters ? filters : "identity");
  FiFootage *self = g_new0 (FiFootage, 1);

  self->scratch = fi_scratch_new ();

  g_autofree gchar *copy =
      g_str_has_suffix (path, ".gif") ? convert_gif (path, self->scratch) : NULL;
  self->pipeline = gst_parse_launch (line, &error);
  g_assert_no_error (error);
  gst_child_proxy_set (
      GST_CHILD_PROXY (self->pipeline), "file::location", copy ? copy : path, NULL);
  self->sink = gst_bin_get_by_name (GST_BIN (self->pipeline), "sink");
  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
  return self;
}

static void
drop_frame (FiFootage *self)
{
  if (self->sample)
    gst_video_frame_unmap (&self->frame);
  g_clear_pointer (&self->sample, gst_sample_unref);
}

void
fi_footage_free (FiFootage *self)
{
  drop_frame (self);
  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  gst_object_unref (self->sink);
  gst_object_unref (self->pipeline);
  fi_scratch_free (self->scratch);
  g_free (self);
}

gboolean
fi_footage_next (FiFootage *self)
{
  GstVideoInfo info;

  drop_frame (self);
  self->sample = gst_app_sink_try_pull_sample (GST_APP_SINK (self->sink), 60 * GST_SECOND);
  if (!self->sample) {
    g_assert_true (gst_app_sink_is_eos (GST_APP_SINK (self->sink)));
    return FALSE;
  }

  GstBuffer *buffer = gst_sample_get_buffer (self->sample);
  g_assert_true (gst_video_info_from_caps (&info, gst_sample_get_caps (self->sample)));
  g_assert_true (gst_video_frame_map (&self->frame, &info, buffer, GST_MAP_READ));
  self->step_ns = gst_util_uint64_scale_int (GST_SECOND, info.fps_d, info.fps_n);
  self->image = (FiImage){ .format = FI_FORMAT_I420, .width = info.width, .height = info.height };
  for (gint i = 0; i < 3; i++) {
    self->image.planes[i] = GST_VIDEO_FRAME_PLANE_DATA (&self->frame, i);
    self->image.strides_bytes[i] = GST_VIDEO_FRAME_PLANE_STRIDE (&self->frame, i);
  }
  return TRUE;
}

GStrv
fi_footage_list (const gchar *pattern)
{
  g_autofree gchar *data = fi_test_data (".");
  g_autofree gchar *whole = g_build_filename (data, pattern, NULL);
  glob_t found;

  g_assert_cmpint (glob (whole, 0, NULL, &found), ==, 0);

  GStrv paths = g_strdupv (found.gl_pathv);
  globfree (&found);
  return paths;
}

GStrv
fi_footage_list_signers (void)
{
  g_auto (GStrv) sorted = fi_footage_list ("video/signers/*/*.mkv");
  guint n_clips = g_strv_length (sorted), half = (n_clips + 1) / 2;
  GStrv mixed = g_new0 (gchar *, n_clips + 1);

  /* Nobody has half of the clips. */
  for (guint i = 0; i < n_clips; i++)
    mixed[i] = g_strdup (sorted[i / 2 + i % 2 * half]);
  return mixed;
}

gchar *
fi_footage_owner (const gchar *path)
{
  g_autofree gchar *folder = g_path_get_dirname (path);

  return g_path_get_basename (folder);
}

static void
enrol_best_frame (const gchar *folder, const gchar *name, const gchar *clip, guint n_frames)
{
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, NULL);
  g_autoptr (FiFootage) footage = fi_footage_open (clip, NULL);
  gfloat best = 0;

  for (guint i = 0; i < n_frames && fi_footage_next (footage); i++) {
    g_autoptr (FiPortrait) face =
        i % 4 == 0 ? fi_subject_find (engine, &footage->image, 0, NULL) : NULL;
    gfloat merit = face ? fi_test_quality (face).usual : 0;

    if (merit > best) {
      best = merit;
      fi_test_save_person (folder, name, &footage->image);
    }
  }
  g_assert_cmpfloat (best, >, 0);
}

void
fi_footage_enrol_signers (const gchar *folder, const gchar *left_out, guint n_frames)
{
  g_auto (GStrv) clips = fi_footage_list ("video/signers/*/*.mkv");
  g_autofree gchar *last = NULL;

  for (gchar **clip = clips; *clip; clip++) {
    g_autofree gchar *signer = fi_footage_owner (*clip);

    if (g_strcmp0 (signer, last) == 0 || g_strcmp0 (signer, left_out) == 0)
      continue;

    enrol_best_frame (folder, signer, *clip, n_frames);
    g_free (last);
    last = g_steal_pointer (&signer);
  }
}
