/* A camera left running: a new visitor every second, a gallery that keeps changing, and a broker
 * that is down. */
#include <unistd.h>

#include "trial.h"

#define FRAMES_A_SECOND 100
#define BRIEF_FRAMES 3600
#define N_FRAMES trial_length ("FACEIDENT_SOAK_FRAMES", BRIEF_FRAMES)
#define SECONDS_A_CHANGE 3
#define SECONDS_A_ROUND (4 * SECONDS_A_CHANGE)
#define MAX_GROWTH 0.02

typedef struct {
  Rig *rig;
  gchar *file, *folder;
  GdkPixbuf *scenes[2];
  GstBuffer *frames[2];
  guint n_seconds, n_visits, n_named;
} Soak;

typedef struct {
  guint64 heap_bytes, resident_bytes;
  guint n_files, n_threads;
} Usage;

static guint
count_entries (const gchar *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  guint n = 0;

  while (g_dir_read_name (folder))
    n++;
  return n;
}

/* The fewest handles over a moment, since each try at the broker or the gallery holds some. */
static Usage
measure (const Soak *self)
{
  Usage usage = {
    .heap_bytes = fi_test_heap_bytes (), .n_files = G_MAXUINT, .n_threads = G_MAXUINT
  };
  g_autofree gchar *statm = NULL;

  for (guint i = 0; i < 20; i++) {
    guint n_files = count_entries ("/proc/self/fd"), n_threads = count_entries ("/proc/self/task");

    usage.n_files = MIN (usage.n_files, n_files);
    usage.n_threads = MIN (usage.n_threads, n_threads);
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  }
  fail_unless (g_file_get_contents ("/proc/self/statm", &statm, NULL, NULL));
  usage.resident_bytes = g_ascii_strtoull (strchr (statm, ' '), NULL, 10) * getpagesize ();
  g_print ("%8u frames, %5u visits, %5u named: %.2f MB, %.2f of heap, %u files, %u threads\n",
      self->n_seconds * FRAMES_A_SECOND, self->n_visits, self->n_named, usage.resident_bytes / 1e6,
      usage.heap_bytes / 1e6, usage.n_files, usage.n_threads);
  return usage;
}

/* The frames come far faster than a camera's, so they wait for the gallery to catch up. */
static FiRoster *
use_gallery (Soak *self, const gchar *path)
{
  FiRoster *roster = fi_roster_new (path, NULL, NULL);

  fail_unless (fi_roster_wait (roster, NULL, NULL));
  rig_set (self->rig, "faceident", "gallery", path);
  return roster;
}

static FiRoster *
change_gallery (Soak *self, guint step)
{
  if (step == 0)
    trial_enroll (self->file, "Guest", self->scenes[RIG_STRANGER]);
  else if (step == 1)
    trial_remove (self->file, "Guest");
  return use_gallery (self, step == 2 ? self->folder : self->file);
}

static void
play_second (Soak *self)
{
  GstHarness *harness = self->rig->harness;

  for (guint i = 0; i < FRAMES_A_SECOND; i++) {
    GstBuffer *frame = gst_buffer_copy (self->frames[self->n_seconds % 2]);

    GST_BUFFER_DURATION (frame) = GST_SECOND / FRAMES_A_SECOND;
    GST_BUFFER_PTS (frame) = self->n_seconds * GST_SECOND + i * GST_BUFFER_DURATION (frame);
    /* Not fail_unless(), which writes to a file each time that it passes. */
    g_assert_cmpint (gst_harness_push (harness, frame), ==, GST_FLOW_OK);
  }
  self->n_seconds++;

  /* The harness keeps every event that reaches it. */
  for (GstEvent *event; (event = gst_harness_try_pull_event (harness));)
    gst_event_unref (event);

  g_autofree gchar *events = rig_pop_events (self->rig);
  self->n_visits += strstr (events, "appeared") != NULL;
  self->n_named += strstr (events, "identified") != NULL;
}

static void
play_until (Soak *self, guint n_frames)
{
  do {
    for (guint step = 0; step < SECONDS_A_ROUND / SECONDS_A_CHANGE; step++) {
      G_GNUC_UNUSED g_autoptr (FiRoster) roster = change_gallery (self, step);

      for (guint i = 0; i < SECONDS_A_CHANGE; i++)
        play_second (self);
    }
  } while (self->n_seconds * FRAMES_A_SECOND < n_frames);
}

GST_START_TEST (test_memory_and_handles_stay_flat)
{
  g_autofree gchar *uri = NULL;
  G_GNUC_UNUSED g_autoptr (GSocket) port = rig_absent_broker (&uri);
  g_autofree gchar *description = g_strdup_printf (
      "faceident top=2 ! faceidentlog location=/dev/null mode=frames snapshot-dir=@/seen "
      "max-snapshots=5 ! faceidentmqtt uri=%s ! faceidentoverlay show-parts=true",
      uri);
  g_autoptr (Rig) rig = rig_new (description);
  g_autofree gchar *file = rig_path (rig, "people.db"), *folder = rig_path (rig, "people");
  g_autoptr (GdkPixbuf) grace = trial_scene_new (RIG_GRACE);
  g_autoptr (GdkPixbuf) stranger = trial_scene_new (RIG_STRANGER);
  GstVideoInfo info = rig_info (GST_VIDEO_FORMAT_I420, 96, 96);
  g_autoptr (GstBuffer) known = rig_render (grace, &info), unknown = rig_render (stranger, &info);
  Soak soak = { rig, file, folder, { grace, stranger }, .frames = { known, unknown } };

  info.fps_n = FRAMES_A_SECOND;
  rig_set_info (rig, info);
  gst_harness_set_drop_buffers (rig->harness, TRUE);
  trial_enroll (file, RIG_NAME, grace);

  play_until (&soak, MAX (N_FRAMES / 10, 2 * SECONDS_A_ROUND * FRAMES_A_SECOND));
  Usage warm = measure (&soak), now = warm;
  for (guint tenth = 2; soak.n_seconds * FRAMES_A_SECOND < N_FRAMES; tenth++) {
    play_until (&soak, (guint64) N_FRAMES * tenth / 10);
    now = measure (&soak);
  }

  fail_unless_equals_int (soak.n_visits, soak.n_seconds);
  fail_unless (soak.n_named >= soak.n_seconds / 2);
  fail_unless (now.n_files <= warm.n_files && now.n_threads <= warm.n_threads);
  /* ASan holds freed memory back, and judges leaks by itself. */
#ifndef __SANITIZE_ADDRESS__
  fail_unless (now.heap_bytes < warm.heap_bytes * (1 + MAX_GROWTH));
  /* Which of malloc's arenas a new thread touches is chance, until a long run has touched all. */
  fail_unless (
      N_FRAMES == BRIEF_FRAMES || now.resident_bytes < warm.resident_bytes * (1 + MAX_GROWTH));
#endif
}
GST_END_TEST

static Suite *
soak_suite (void)
{
  Suite *suite = rig_suite_new ("soak");

  tcase_add_test (trial_add_case (suite, N_FRAMES / 50.0), test_memory_and_handles_stay_flat);
  return suite;
}

GST_CHECK_MAIN (soak)
