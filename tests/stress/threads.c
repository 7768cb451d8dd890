/* Every thread of the core at once, for TSan: cameras with crews that share an engine and a roster,
 * while the gallery is enrolled into, checked and loaded by jobs. */
#include "trial.h"

#define N_ROUNDS trial_length ("FACEIDENT_THREAD_ROUNDS", 1)
#define N_CAMERAS 3

typedef struct {
  GdkPixbuf *scene;
  gint n_frames, n_named, finished; /* Atomic. */
} Site;

static void
watch_awhile (Site *site, const gchar *gallery, guint n_threads)
{
  FiAnalyzerParams params = FI_ANALYZER_PARAMS_INIT;
  g_autoptr (GError) error = NULL;

  params.n_threads = n_threads;
  params.every_frame = TRUE;

  g_autoptr (FiAnalyzer) analyzer = fi_analyzer_new (&params, &error);
  g_autoptr (FiRoster) roster = fi_roster_new (gallery, NULL, NULL);
  fi_assert_ok (error);
  fi_analyzer_set_roster (analyzer, roster);

  /* The first frames meet the load. */
  for (guint i = 0; i < 6; i++) {
    FiFrame frame = { .image = trial_image (site->scene), .time_ns = i * RIG_FRAME_TIME };

    if (i == 2)
      fail_unless (fi_roster_wait (roster, NULL, NULL));

    const FiResult *result = fi_analyzer_analyse_frame (analyzer, &frame, &error);
    fi_assert_ok (error);
    g_atomic_int_inc (&site->n_frames);
    if (result->n_faces == 2 && g_strcmp0 (result->faces[0].name, RIG_NAME) == 0)
      g_atomic_int_inc (&site->n_named);
    error = fi_roster_pop_warning (roster);
    g_clear_error (&error);
  }
}

static gpointer
run_camera (gpointer data)
{
  Site *site = data;
  guint round = 0;

  do {
    watch_awhile (site, round % 3 == 2 ? "guests" : "people.db", round % 2 ? 1 : 2);
    round++;
  } while (!g_atomic_int_get (&site->finished));
  return NULL;
}

static void
ignore_finding (const FiFinding *finding, gpointer data)
{
}

static void
change_gallery (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) gallery = fi_gallery_open ("people.db", FI_OPEN_CHANGE, NULL, &error);
  g_autoptr (GPtrArray) entries =
      fi_find_photos ((const gchar *[]){ "guests", NULL }, FI_FIND_NAMED);
  FiCheckParams check = { .false_alarm_rate = FI_DEFAULT_FALSE_ALARM_RATE,
    .report = ignore_finding };

  fi_assert_ok (error);
  if (fi_gallery_enroll_files (gallery, entries, &(FiEnrollParams){ 0 }, &error))
    fi_gallery_check (gallery, &check, &error);
  fi_assert_ok (error);

  /* A matcher without cached templates sets the roster's jobs to work; this one is abandoned. */
  fi_roster_unref (fi_roster_new ("people.db", "parts", NULL));
  g_autoptr (FiRoster) roster = fi_roster_new ("people.db", "union", NULL);
  fail_unless (fi_roster_wait (roster, NULL, NULL));
  trial_remove ("people.db", "Guest");
}

GST_START_TEST (test_cameras_and_gallery_changes_at_once)
{
  g_autoptr (FiScratch) scratch = fi_scratch_new ();
  g_autoptr (GdkPixbuf) grace = trial_scene_new (RIG_GRACE), guest = trial_scene_new (RIG_STRANGER);
  g_autoptr (GdkPixbuf) scene = rig_scene_of_two ();
  Site site = { .scene = scene };
  GThread *cameras[N_CAMERAS];

  fail_unless (chdir (scratch) == 0 && g_mkdir_with_parents ("guests/Guest", 0700) == 0);
  for (guint i = 0; i < 4; i++) {
    g_autofree gchar *path = g_strdup_printf ("guests/Guest/%u.jpg", i);
    g_autofree gchar *quality = g_strdup_printf ("%u", 90 + i);

    fail_unless (gdk_pixbuf_save (guest, path, "jpeg", NULL, "quality", quality, NULL));
  }
  trial_enroll ("people.db", RIG_NAME, grace);

  for (guint i = 0; i < N_CAMERAS; i++)
    cameras[i] = g_thread_new ("camera", run_camera, &site);
  for (guint i = 0; i < N_ROUNDS; i++)
    change_gallery ();
  g_atomic_int_set (&site.finished, TRUE);
  for (guint i = 0; i < N_CAMERAS; i++)
    g_thread_join (cameras[i]);

  g_print ("%u rounds, %d frames, %d named\n", N_ROUNDS, site.n_frames, site.n_named);
  fail_unless (site.n_named >= N_CAMERAS);
}
GST_END_TEST

static Suite *
threads_suite (void)
{
  Suite *suite = suite_create ("threads");

  tcase_add_test (
      trial_add_case (suite, 120.0 * N_ROUNDS), test_cameras_and_gallery_changes_at_once);
  return suite;
}

GST_CHECK_MAIN (threads)
