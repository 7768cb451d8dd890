/* Times the element on real footage, beside YuNet and SFace. Decoding and start-up are left out. It
 * fails if the timed run misses or misnames anybody, but not for being slow. */
#include <gst/check/gstharness.h>
#include <stdio.h>
#include <time.h>

#include "reel.h"

#define MAX_WAIT (300 * GST_MSECOND)
#define PEER_SPACING 53 /* The peer keeps nothing from frame to frame, so a sample serves. */
#define THREAD_FRAMES 200

typedef struct {
  const gchar *work, *properties;
  FiReel reel;
} Row;

static const Row rows[] = {
  { "720p, one moving person", "", fi_reel_signers },
  { "720p, movement and no face", "", fi_reel_room },
  { "720p, still and noisy", "", fi_reel_still },
  { "720p, every frame", "every-frame=true", fi_reel_signers },
  { "1080p, ten faces", "", fi_reel_mosaic },
};

/* One element, fed frames and timed. */
typedef struct {
  GstHarness *harness;
  clockid_t clock;
  gdouble total_ms;
  guint n_frames;
  GstClockTime now, cut; /* When the latest newcomers came. */
  GPtrArray *awaited;    /* Their names, until they are given. */
  guint n_faults;
  GPtrArray *samples; /* Frames for the peer, in BGR. */
} Run;

static gdouble
milliseconds (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void
on_event (GstElement *element, const GstStructure *event, Run *run)
{
  guint index;

  if (!g_str_equal (gst_structure_get_string (event, "event"), "identified"))
    return;

  const GstStructure *face = gst_value_get_structure (gst_structure_get_value (event, "face"));
  const gchar *name = gst_structure_get_string (face, "name");
  if (g_ptr_array_find_with_equal_func (run->awaited, name, g_str_equal, &index)) {
    g_ptr_array_remove_index (run->awaited, index);
  } else {
    g_printerr ("%s is named out of turn at frame %u\n", name, run->n_frames);
    run->n_faults++;
  }
}

static Run *
run_new (const gchar *element, clockid_t clock)
{
  Run *run = g_new0 (Run, 1);

  run->harness = gst_harness_new_parse (element);
  run->clock = clock;
  run->awaited = g_ptr_array_new_with_free_func (g_free);
  run->samples = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);
  gst_harness_set_live (run->harness, FALSE);
  gst_harness_set_drop_buffers (run->harness, TRUE);
  return run;
}

static void
run_free (Run *run)
{
  gst_harness_teardown (run->harness);
  g_ptr_array_unref (run->awaited);
  g_ptr_array_unref (run->samples);
  g_free (run);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Run, run_free)

/* The first frame pays for start-up, and is not counted. */
static gdouble
run_mean_ms (const Run *run)
{
  return run->total_ms / (run->n_frames - 1);
}

static void
push (Run *run, GstSample *frame)
{
  GstBuffer *buffer = gst_buffer_copy (gst_sample_get_buffer (frame));
  GstVideoInfo info;

  gst_video_info_from_caps (&info, gst_sample_get_caps (frame));
  if (run->n_frames == 0)
    gst_harness_set_src_caps (run->harness, gst_caps_ref (gst_sample_get_caps (frame)));
  GST_BUFFER_FLAG_UNSET (buffer, GST_BUFFER_FLAG_DISCONT);
  GST_BUFFER_PTS (buffer) = run->now;
  GST_BUFFER_DURATION (buffer) = gst_util_uint64_scale_int (GST_SECOND, info.fps_d, info.fps_n);
  run->now += GST_BUFFER_DURATION (buffer);

  gdouble start = milliseconds (run->clock);
  g_assert_cmpint (gst_harness_push (run->harness, buffer), ==, GST_FLOW_OK);
  if (run->n_frames++ > 0)
    run->total_ms += milliseconds (run->clock) - start;
}

static void
analyse (GstSample *frame, const gchar *const *newcomers, gpointer data)
{
  g_autoptr (GstCaps) bgr = gst_caps_from_string ("video/x-raw,format=BGR");
  Run *run = data;

  for (; newcomers && *newcomers; newcomers++) {
    if (!g_ptr_array_find_with_equal_func (run->awaited, *newcomers, g_str_equal, NULL))
      g_ptr_array_add (run->awaited, g_strdup (*newcomers));
    run->cut = run->now;
  }
  if (run->n_frames % PEER_SPACING == 0)
    g_ptr_array_add (
        run->samples, gst_video_convert_sample (frame, bgr, GST_CLOCK_TIME_NONE, NULL));
  push (run, frame);

  if (run->awaited->len > 0 && run->now - run->cut > MAX_WAIT) {
    g_printerr ("%s is not named by frame %u\n", (gchar *) run->awaited->pdata[0], run->n_frames);
    g_ptr_array_set_size (run->awaited, 0);
    run->n_faults++;
  }
}

static void
save_frames (const GPtrArray *samples, const gchar *path)
{
  FILE *file = fopen (path, "wb");

  g_assert_nonnull (file);
  for (guint i = 0; i < samples->len; i++) {
    GstBuffer *buffer = gst_sample_get_buffer (samples->pdata[i]);
    GstMapInfo map;

    g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ));
    g_assert_cmpuint (fwrite (map.data, map.size, 1, file), ==, 1);
    gst_buffer_unmap (buffer, &map);
  }
  g_assert_cmpint (fclose (file), ==, 0);
}

static gdouble
time_peer (const GPtrArray *samples)
{
  GstVideoInfo info;
  gst_video_info_from_caps (&info, gst_sample_get_caps (samples->pdata[0]));

  g_autoptr (FiScratch) scratch = fi_scratch_new ();
  g_autofree gchar *frames = g_build_filename (scratch, "frames", NULL);
  g_autofree gchar *script =
      g_build_filename (g_getenv ("FACEIDENT_SOURCE_DIR"), "tests", "bench", "speed_peer.py", NULL);
  g_autofree gchar *width = g_strdup_printf ("%d", info.width);
  g_autofree gchar *height = g_strdup_printf ("%d", info.height), *output = NULL;
  gint status;

  save_frames (samples, frames);
  g_assert_true (
      g_spawn_sync (NULL, (gchar *[]){ "/usr/bin/python3", script, frames, width, height, NULL },
          NULL, 0, NULL, NULL, &output, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  return g_ascii_strtod (output, NULL);
}

static Run *
run_faceident (const gchar *gallery, const gchar *properties, clockid_t clock)
{
  g_autofree gchar *element = g_strconcat ("faceident ", properties, NULL);
  Run *run = run_new (element, clock);

  gst_harness_set (run->harness, "faceident", "gallery", gallery, NULL);
  return run;
}

static guint
time_row (const Row *row, const gchar *gallery)
{
  g_autoptr (Run) run = run_faceident (gallery, row->properties, CLOCK_THREAD_CPUTIME_ID);
  g_autoptr (GstElement) faceident = gst_harness_find_element (run->harness, "faceident");

  g_signal_connect (faceident, "face-event", G_CALLBACK (on_event), run);
  row->reel (analyse, run);

  gdouble ms = run_mean_ms (run), peer = time_peer (run->samples);
  g_print ("%-28s %9.2f %7.2f %6.1fx\n", row->work, ms, peer, peer / ms);
  return run->n_faults;
}

static void
keep (GstSample *frame, const gchar *const *newcomers, gpointer data)
{
  GPtrArray *frames = data;

  if (frames->len < THREAD_FRAMES) {
    g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (gst_sample_get_buffer (frame));

    g_ptr_array_add (frames, gst_sample_new (copy, gst_sample_get_caps (frame), NULL, NULL));
  }
}

/* By the wall clock, so the frames are decoded beforehand, and the two take turns. */
static void
time_threads (const gchar *gallery)
{
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);
  g_autoptr (Run) one = run_faceident (gallery, "every-frame=true n-threads=1", CLOCK_MONOTONIC);
  g_autoptr (Run) two = run_faceident (gallery, "every-frame=true n-threads=2", CLOCK_MONOTONIC);

  fi_reel_signers (keep, frames);
  for (guint start = 0; start < frames->len; start += 20) {
    for (guint i = 0; i < 40; i++)
      push (i < 20 ? one : two, frames->pdata[start + i % 20]);
  }
  g_print ("720p, every frame: %.2f ms on one thread, %.2f ms on two: %.2fx\n", run_mean_ms (one),
      run_mean_ms (two), run_mean_ms (one) / run_mean_ms (two));
}

int
main (int argc, char **argv)
{
  guint n_faults = 0;

  gst_init (&argc, &argv);
  if (!fi_test_has_data ("streams", "video"))
    return 77;

  g_autoptr (FiScratch) gallery = fi_scratch_new ();
  fi_footage_enrol_signers (gallery, NULL, 1);
  g_print ("%-28s %9s %7s %7s\n", "CPU ms a frame", "faceident", "peer", "ratio");
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
    if (argc < 2 || strstr (rows[i].work, argv[1]))
      n_faults += time_row (&rows[i], gallery);
  }
  if (argc < 2 || g_str_equal (argv[1], "threads"))
    time_threads (gallery);
  return n_faults > 0;
}
