/* What the overlay, the redactor and the log each add to a 1080p frame with ten faces, beside the
 * time to copy that frame once. */
#include <gst/check/gstharness.h>
#include <gst/video/video.h>
#include <time.h>

#include "faceident/elements.h"
#include "faceident/meta.h"
#include "faceident/regions.h"

#define N_FRAMES 200
#define FACE_SIZE 160
#define TARGET_MS 1.0

static gdouble
cpu_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

/* Rows of ten named faces, each with its lower half covered. */
static GstBuffer *
make_frame (const GstVideoInfo *info, guint n_faces)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, info->size, NULL);
  g_autofree FiFace *faces = g_new (FiFace, n_faces);
  g_autoptr (GStringChunk) names = g_string_chunk_new (1024);
  GstFiFindings findings = { .result = { .analysed = TRUE, .faces = faces, .n_faces = n_faces },
    .source = "door",
    .width = info->width,
    .height = info->height,
    .thorough = TRUE };

  for (guint i = 0; i < n_faces; i++) {
    g_autofree gchar *name = g_strdup_printf ("Ada Lovelace %u", i);

    faces[i] = (FiFace){
      .box = { 40 + i % 10 * (info->width - 100) / 10, 150 + i / 10 * 190 + i % 2 * 100, FACE_SIZE,
          FACE_SIZE },
      .track = i + 1,
      .status = FI_STATUS_KNOWN,
      .name = g_string_chunk_insert (names, name),
      .score = 4.25,
      .visible = 0.5,
      .parts = { .per_side = FI_MAX_PARTS_PER_SIDE,
          .corners = { { 0, 0 }, { 1, 0.05f }, { -0.05f, 1 } } },
      .given = -1,
    };
    memset (faces[i].parts.covered + sizeof faces[i].parts.covered / 2, 1,
        sizeof faces[i].parts.covered / 2);
  }

  g_autoptr (GstFiTracks) tracks = gst_fi_tracks_new ();
  gst_fi_tracks_update (tracks, &findings.result, 0);
  g_autofree gint *roi_ids = gst_fi_regions_write (buffer, &findings.result, NULL, tracks, 0);
  gst_fi_meta_write (buffer, &findings, roi_ids);
  gst_buffer_memset (buffer, 0, 128, info->size);
  return buffer;
}

static void
time_element (const gchar *description, GstVideoFormat format, gint height, guint n_faces)
{
  GstHarness *harness = gst_harness_new_parse (description);
  GstVideoInfo info;
  gdouble copying = 0, working = 0;

  gst_video_info_set_format (&info, format, height * 16 / 9, height);
  gst_harness_set_src_caps (harness, gst_video_info_to_caps (&info));

  g_autoptr (GstBuffer) frame = make_frame (&info, n_faces);
  /* The first frame also finds the fonts. */
  gst_buffer_unref (gst_harness_push_and_pull (harness, gst_buffer_copy_deep (frame)));
  for (guint i = 0; i < N_FRAMES; i++) {
    gdouble start = cpu_ms ();
    GstBuffer *copy = gst_buffer_copy_deep (frame);
    gdouble copied = cpu_ms ();
    g_autoptr (GstBuffer) out = gst_harness_push_and_pull (harness, copy);

    g_assert_nonnull (out);
    working += cpu_ms () - copied;
    copying += copied - start;
  }
  gst_harness_teardown (harness);

  g_print ("%-46s %-5s %5dp %4u faces %7.3f ms  %5.2f copies%s\n", description,
      gst_video_format_to_string (format), height, n_faces, working / N_FRAMES, working / copying,
      height == 1080 && working / N_FRAMES > TARGET_MS ? "  OVER 1 ms" : "");
}

int
main (int argc, char **argv)
{
  static const gchar *const descriptions[] = { "faceidentoverlay",
    "faceidentoverlay show-parts=true", "faceidentredact",
    "faceidentlog mode=frames location=/dev/null" };
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_NV12,
    GST_VIDEO_FORMAT_YUY2, GST_VIDEO_FORMAT_RGB, GST_VIDEO_FORMAT_BGRx };

  gst_init (&argc, &argv);
  GST_ELEMENT_REGISTER (faceidentlog, NULL);
  GST_ELEMENT_REGISTER (faceidentoverlay, NULL);
  GST_ELEMENT_REGISTER (faceidentredact, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (descriptions); i++) {
    for (gsize j = 0; j < G_N_ELEMENTS (formats); j++)
      time_element (descriptions[i], formats[j], 1080, 10);
    time_element (descriptions[i], GST_VIDEO_FORMAT_I420, 2160, 100);
  }
  return 0;
}
