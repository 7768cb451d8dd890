/* Random state changes, seeks, caps and properties, while frames flow through every element. */
#include "trial.h"

#define N_STEPS trial_length ("FACEIDENT_CHAOS_STEPS", 40)
#define PATIENCE (120 * GST_SECOND)
#define PICK(rand, array) ((array)[g_rand_int_range (rand, 0, G_N_ELEMENTS (array))])

#define PIPELINE \
  "videotestsrc pattern=black ! capsfilter name=shape caps-change-mode=delayed " \
  "caps=video/x-raw,format=I420,width=96,height=96 ! faceident name=faces gallery=people.db ! " \
  "queue max-size-buffers=2 ! faceidentlog name=log location=/dev/null snapshot-dir=seen " \
  "max-snapshots=3 ! faceidentmqtt uri=%s max-age=0.1 ! %s faceidentoverlay name=overlay ! " \
  "fakesink name=sink sync=false"

typedef struct {
  GstElement *pipeline;
  GdkPixbuf *scenes[2];
  gint person, n_frames, finished; /* Atomic. */

  GMutex lock;
  GHashTable *visits; /* The open ones, with whether they have been named. */
  guint n_visits, n_named;
} Chaos;

static GstPadProbeReturn
show_person (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Chaos *self = data;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;

  /* The pad has none once it is being shut down. */
  if (!caps || !gst_video_info_from_caps (&info, caps))
    return GST_PAD_PROBE_DROP;

  g_autoptr (GstBuffer) blank = probe->data;
  probe->data = rig_render (self->scenes[g_atomic_int_get (&self->person)], &info);
  gst_buffer_copy_into (
      probe->data, blank, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  g_atomic_int_inc (&self->n_frames);
  return GST_PAD_PROBE_OK;
}

/* Whatever happens, a visit is `appeared`, any `stranger`, at most one `identified`, and `left`. */
static void
follow_visit (GstElement *element, const GstStructure *event, Chaos *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const gchar *kind = gst_structure_get_string (event, "event");
  const gchar *visit = gst_structure_get_string (event, "visit");

  if (g_str_equal (kind, "appeared")) {
    fail_unless (g_hash_table_insert (self->visits, g_strdup (visit), NULL));
    self->n_visits++;
  } else if (g_str_equal (kind, "identified")) {
    fail_if (g_hash_table_lookup (self->visits, visit));
    fail_if (g_hash_table_insert (self->visits, g_strdup (visit), self));
    self->n_named++;
  } else if (g_str_equal (kind, "stranger")) {
    fail_unless (g_hash_table_contains (self->visits, visit));
    fail_if (g_hash_table_lookup (self->visits, visit));
  } else {
    fail_unless (g_hash_table_remove (self->visits, visit));
  }
}

static GstBusSyncReply
refuse_errors (GstBus *bus, GstMessage *message, gpointer data)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    fail ("%s", gst_structure_to_string (gst_message_get_structure (message)));
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static void
set (Chaos *self, const gchar *name, const gchar *property, const gchar *value)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (self->pipeline), name);
  g_auto (GValue) read_back = G_VALUE_INIT;

  if (!element)
    return;
  if (value)
    gst_util_set_object_arg (G_OBJECT (element), property, value);
  else
    g_object_set (element, property, NULL, NULL);
  g_object_get_property (G_OBJECT (element), property, &read_back);
}

static void
change_property (Chaos *self, GRand *rand)
{
  static const struct {
    const gchar *element, *property, *values[4];
  } choices[] = {
    { "faces", "gallery", { "people.db", "people.db", "people", NULL } },
    { "faces", "matcher", { "fused", "fused", "parts", "union" } },
    { "faces", "false-alarm-rate", { "0.001", "0.01", "0.5", "1e-9" } },
    { "faces", "faces", { "detect", "detect", "detect", "upstream" } },
    { "faces", "min-face-size", { "48", "32", "24", "8192" } },
    { "faces", "every-frame", { "false", "false", "false", "true" } },
    { "faces", "top", { "0", "1", "3", "100" } },
    { "faces", "zones", { NULL, "", "0,0 1,0 1,1 0,1", "0,0 0.2,0 0,0.2" } },
    { "faces", "source-id", { NULL, "door", "a/+/#", "" } },
    { "faces", "n-threads", { "1", "2", "0", "7" } },
    { "log", "mode", { "events", "events", "frames", "frames" } },
    { "log", "max-snapshots", { "0", "1", "3", "1000" } },
    { "redact", "who", { "all", "all", "strangers", "strangers" } },
    { "overlay", "show-parts", { "true", "true", "false", "false" } },
  };
  guint i = g_rand_int_range (rand, 0, G_N_ELEMENTS (choices));

  set (self, choices[i].element, choices[i].property, PICK (rand, choices[i].values));
}

static void
change_caps (Chaos *self, GRand *rand)
{
  static const gchar *const formats[] = { "I420", "YV12", "NV12", "NV21", "Y42B", "Y444", "YUY2",
    "UYVY", "GRAY8", "RGB", "BGR", "RGBA", "BGRx", "xRGB" };
  static const gchar *const sizes[] = { "96,height=96", "96,height=96", "128,height=120",
    "97,height=101", "160,height=90", "2,height=2", "33,height=17" };
  static const gchar *const rates[] = { "25/1", "5/1", "30/1", "120/1" };
  const gchar *format = PICK (rand, formats), *size = PICK (rand, sizes);
  g_autofree gchar *caps = g_strdup_printf (
      "video/x-raw,format=%s,width=%s,framerate=%s", format, size, PICK (rand, rates));

  set (self, "shape", "caps", caps);
  g_atomic_int_set (&self->person, g_rand_boolean (rand));
}

static void
change_state (Chaos *self, GRand *rand)
{
  static const GstState states[] = { GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED,
    GST_STATE_PAUSED, GST_STATE_PLAYING, GST_STATE_PLAYING, GST_STATE_PLAYING, GST_STATE_PLAYING };

  fail_if (gst_element_set_state (self->pipeline, PICK (rand, states)) == GST_STATE_CHANGE_FAILURE);
}

/* Only a seek that flushes can return while paused. It may be refused before there are caps. */
static void
seek (Chaos *self, GRand *rand)
{
  GstClockTime position = g_rand_int_range (rand, 0, 100000) * GST_MSECOND;

  if (GST_STATE_TARGET (self->pipeline) >= GST_STATE_PAUSED)
    gst_element_seek_simple (self->pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, position);
}

/* Fails if the pipeline has stalled. */
static void
let_frames_pass (Chaos *self, gint n_frames)
{
  gint goal = g_atomic_int_get (&self->n_frames) + n_frames;
  GstClockTime deadline = gst_util_get_timestamp () + PATIENCE;

  while (GST_STATE_TARGET (self->pipeline) == GST_STATE_PLAYING &&
      g_atomic_int_get (&self->n_frames) < goal && gst_util_get_timestamp () < deadline)
    g_usleep (G_TIME_SPAN_MILLISECOND);
  fail_unless (gst_util_get_timestamp () < deadline, "no frames flow");
}

/* Properties also change in the middle of the other steps. */
static gpointer
meddle (gpointer data)
{
  Chaos *self = data;
  g_autoptr (GRand) rand = fi_test_rand ();

  while (!g_atomic_int_get (&self->finished)) {
    change_property (self, rand);
    g_usleep (g_rand_int_range (rand, 0, 200) * G_TIME_SPAN_MILLISECOND);
  }
  return NULL;
}

static void
take_steps (Chaos *self, GRand *rand, guint n_steps)
{
  static void (*const steps[]) (
      Chaos *, GRand *) = { change_state, seek, change_caps, change_property };
  GThread *meddler = g_thread_new ("meddler", meddle, self);

  for (guint i = 0; i < n_steps; i++) {
    PICK (rand, steps) (self, rand);
    if (g_rand_boolean (rand))
      let_frames_pass (self, g_rand_int_range (rand, 1, 8));
  }
  g_atomic_int_set (&self->finished, TRUE);
  g_thread_join (meddler);
}

/* With the first settings back, it must still do its job. */
static void
assert_recovers (Chaos *self)
{
  static const gchar *const settings[][2] = { { "gallery", "people.db" }, { "matcher", "fused" },
    { "false-alarm-rate", "0.001" }, { "faces", "detect" }, { "min-face-size", "48" },
    { "zones", NULL } };
  GstClockTime deadline = gst_util_get_timestamp () + PATIENCE;

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    set (self, "faces", settings[i][0], settings[i][1]);
  set (self, "shape", "caps", "video/x-raw,format=I420,width=96,height=96,framerate=25/1");
  g_atomic_int_set (&self->person, RIG_GRACE);
  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);

  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (self->pipeline), "sink");
  for (gboolean named = FALSE; !named;) {
    g_autoptr (GstSample) sample = NULL;

    let_frames_pass (self, 4);
    g_object_get (sink, "last-sample", &sample, NULL);
    GstBuffer *frame = sample ? gst_sample_get_buffer (sample) : NULL;
    named = frame && rig_count_faces (frame) > 0 && g_strcmp0 (rig_name (frame, 0), RIG_NAME) == 0;
    fail_unless (gst_util_get_timestamp () < deadline, "nobody is named any more");
  }
}

static void
run_pipeline (const gchar *description, GRand *rand, guint n_steps)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, &error);

  fi_assert_ok (error);

  g_autoptr (GstElement) faces = gst_bin_get_by_name (GST_BIN (pipeline), "faces");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (faces, "sink");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GdkPixbuf) grace = trial_scene_new (RIG_GRACE);
  g_autoptr (GdkPixbuf) stranger = trial_scene_new (RIG_STRANGER);
  g_autoptr (GHashTable) visits = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Chaos chaos = { pipeline, { grace, stranger }, .visits = visits };

  trial_enroll ("people.db", RIG_NAME, grace);
  gst_bus_set_sync_handler (bus, refuse_errors, NULL, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, show_person, &chaos, NULL);
  g_signal_connect (faces, "face-event", G_CALLBACK (follow_visit), &chaos);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  take_steps (&chaos, rand, n_steps);
  assert_recovers (&chaos);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  g_print ("%u steps, %d frames, %u visits, %u named\n", n_steps, chaos.n_frames, chaos.n_visits,
      chaos.n_named);
  fail_unless_equals_int (g_hash_table_size (visits), 0);
}

/* As the test exits, the tracer warns of any object that is left, and a warning fails it. */
static void
assert_leaks_are_traced (void)
{
  GList *tracers = gst_tracing_get_active_tracers ();

  fail_unless (tracers != NULL, "the leaks tracer is missing");
  g_list_free_full (tracers, gst_object_unref);
}

/* A redactor changes how the analysis is done, so half of the steps go without one. */
GST_START_TEST (test_random_changes_break_and_leak_nothing)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiScratch) scratch = fi_scratch_new ();
  g_autofree gchar *uri = NULL;
  G_GNUC_UNUSED g_autoptr (GSocket) port = rig_absent_broker (&uri);
  g_autofree gchar *description =
      g_strdup_printf (PIPELINE, uri, __i__ ? "faceidentredact name=redact !" : "");

  fail_unless (chdir (scratch) == 0 && g_mkdir_with_parents ("people", 0700) == 0);
  fail_unless (symlink (FI_TEST_HOPPER, "people/" RIG_NAME ".jpg") == 0);
  g_rand_set_seed (rand, g_rand_int (rand) + __i__);
  run_pipeline (description, rand, N_STEPS / 2);
  assert_leaks_are_traced ();
}
GST_END_TEST

int
main (int argc, char **argv)
{
  g_setenv ("GST_TRACERS", "leaks", TRUE);
  gst_check_init (&argc, &argv);

  /* GStreamer 1.22 never lets go of a tracer's factory. While this points to it, LSan is content.
   */
  static GstPluginFeature *volatile factory;
  factory = gst_registry_lookup_feature (gst_registry_get (), "leaks");
  gst_object_unref (factory);

  Suite *suite = rig_suite_new ("chaos");
  tcase_add_loop_test (
      trial_add_case (suite, 2.0 * N_STEPS), test_random_changes_break_and_leak_nothing, 0, 2);
  return gst_check_run_suite (suite, "chaos", __FILE__);
}
