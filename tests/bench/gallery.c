/* Times galleries through the command and the roster: enrolling, opening, following, identifying,
 * and how managing one grows with its size. */
#include <fcntl.h>
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <glib/gstdio.h>
#include <libyuv.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "core/gallery/fixtures.h"
#include "gallery/entry.h"

#define N_IDENTIFIED 500
#define LFW_SIDE 250

typedef struct {
  gdouble wall_s, cpu_s;
  gdouble peak_mb; /* Never less than this program's own peak so far. */
} Cost;

static gdouble
seconds_since (gint64 start_us)
{
  return (g_get_monotonic_time () - start_us) / 1e6;
}

/* Runs `faceident` on the @words, which may refuse some input, with its results into "out". */
static Cost
measure (const gchar *const *words)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  gint out = g_creat ("out", 0600), status;
  gint64 start_us = g_get_monotonic_time ();
  struct rusage usage;
  GPid child;

  g_strv_builder_add (builder, "faceident");
  g_strv_builder_addv (builder, (const gchar **) words);
  g_auto (GStrv) argv = g_strv_builder_end (builder);
  fail_unless (g_spawn_async_with_fds (NULL, argv, NULL,
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
      &child, -1, out, -1, NULL));
  fail_unless (wait4 (child, &status, 0, &usage) == child);
  fail_unless (WIFEXITED (status) && WEXITSTATUS (status) <= 1 && lseek (out, 0, SEEK_END) > 0);
  close (out);
  return (Cost){ seconds_since (start_us),
    usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
        (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
    usage.ru_maxrss / 1024.0 };
}
#define MEASURE(...) measure ((const gchar *const[]){ __VA_ARGS__, NULL })

static guint
count_in_results (const gchar *text)
{
  g_autofree gchar *results = NULL;
  guint count = 0;

  fail_unless (g_file_get_contents ("out", &results, NULL, NULL));
  for (const gchar *at = results; (at = strstr (at, text)); at++)
    count++;
  return count;
}

static void
print_cost (const gchar *work, Cost cost)
{
  g_print ("%-52s %7.2f s, %7.2f s of CPU\n", work, cost.wall_s, cost.cpu_s);
}

/* Links the first @n_photos of @entries into @folder, each as a person. */
static void
link_photos (const GPtrArray *entries, guint n_photos, const gchar *folder)
{
  g_mkdir (folder, 0700);
  for (guint i = 0; i < n_photos; i++) {
    g_autofree gchar *link = g_strdup_printf ("%s/%u.jpg", folder, i);
    g_autofree gchar *target = realpath (((FiEntry *) entries->pdata[i])->file, NULL);

    fail_unless (symlink (target, link) == 0);
  }
}

static guint
count_people (FiRoster *roster)
{
  g_autoptr (FiSnapshot) snapshot = fi_roster_get_snapshot (roster);

  return snapshot->templates.n_people;
}

static void
time_roster (const gchar *path, const gchar *what)
{
  gint64 start_us = g_get_monotonic_time ();
  g_autoptr (FiRoster) roster = fi_roster_new (path, NULL, NULL);

  fail_unless (fi_roster_wait (roster, NULL, NULL));
  g_print ("open %-47s %7.2f s\n", what, seconds_since (start_us));

  guint n_people = count_people (roster);
  clock_t start_cpu = clock ();
  start_us = g_get_monotonic_time ();
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    fi_test_copy (FI_TEST_HOPPER, path, "Grace.jpg");
  else
    MEASURE ("enroll", path, FI_TEST_HOPPER);
  while (count_people (roster) == n_people)
    g_usleep (10000);
  g_print ("%-52s %7.2f s, %7.2f s of CPU\n", "  add a person, until the roster has them",
      seconds_since (start_us), (gdouble) (clock () - start_cpu) / CLOCKS_PER_SEC);
}

static void
time_enrolment (const gchar *fit, const gchar *test)
{
  Cost cost = MEASURE ("enroll", "--json", "lfw.db", fit, test);
  guint n_photos = count_in_results ("\n"), n_refused = count_in_results ("\"error\"");

  print_cost ("enroll LFW", cost);
  g_print ("  %u photos, %.1f%% taken, %.0f a second, %.0f a second of CPU, in %.0f MB\n", n_photos,
      100 - 100.0 * n_refused / n_photos, n_photos / cost.wall_s, n_photos / cost.cpu_s,
      cost.peak_mb);
  print_cost ("  again, with nothing new", MEASURE ("enroll", "lfw.db", fit, test));
  print_cost ("check that gallery", MEASURE ("check", "lfw.db"));
}

/* Returns the CPU seconds of YuNet and SFace for the same photos, less their decoding. */
static gdouble
time_peer (const GPtrArray *entries)
{
  FILE *frames = fopen ("frames.bgr", "wb");
  g_autofree gchar *printed = NULL;
  g_autofree gchar *peer =
      g_build_filename (g_getenv ("FACEIDENT_SOURCE_DIR"), "tests/bench/speed_peer.py", NULL);

  for (guint i = 0; i < N_IDENTIFIED; i += N_IDENTIFIED / 50) {
    g_autoptr (FiPhoto) photo = fi_test_photo (((FiEntry *) entries->pdata[i])->file);
    const FiImage *image = fi_photo_get_image (photo);
    guint8 bgr[3 * LFW_SIDE * LFW_SIDE];

    RAWToRGB24 (image->planes[0], image->strides_bytes[0], bgr, 3 * LFW_SIDE, LFW_SIDE, LFW_SIDE);
    fwrite (bgr, sizeof bgr, 1, frames);
  }
  fclose (frames);

  const gchar *argv[] = { "/usr/bin/python3", peer, "frames.bgr", G_STRINGIFY (LFW_SIDE),
    G_STRINGIFY (LFW_SIDE), NULL };
  g_assert_true (
      g_spawn_sync (NULL, (gchar **) argv, NULL, 0, NULL, NULL, &printed, NULL, NULL, NULL));
  return g_ascii_strtod (printed, NULL) * N_IDENTIFIED / 1000;
}

static void
time_identify (const GPtrArray *entries)
{
  link_photos (entries, 1000, "1000");
  link_photos (entries, N_IDENTIFIED, "probes");
  MEASURE ("enroll", "1000.db", "1000");
  print_cost ("identify one photo, with a gallery file of 1,000",
      MEASURE ("identify", "1000.db", "probes/0.jpg"));

  Cost cost = MEASURE ("identify", "1000.db", "probes");
  gdouble peer_s = time_peer (entries);
  print_cost ("identify 500 LFW photos, with that gallery", cost);
  g_print (
      "  %.2f times as fast as YuNet and SFace, at %.1f s of CPU\n", peer_s / cost.cpu_s, peer_s);
}

/* With noise, so that the file is as large as a camera's. */
static void
time_large_photo (void)
{
  g_autoptr (GdkPixbuf) large =
      gdk_pixbuf_new_from_file_at_scale (FI_TEST_HOPPER, 6528, 7660, FALSE, NULL);
  g_autoptr (GRand) rand = fi_test_rand ();
  guint8 *pixels = gdk_pixbuf_get_pixels (large);
  GStatBuf status;

  for (gsize i = 0, size = gdk_pixbuf_get_byte_length (large); i < size; i++)
    pixels[i] ^= g_rand_int (rand) & 7;
  fail_unless (gdk_pixbuf_save (large, "large.jpg", "jpeg", NULL, "quality", "95", NULL));
  fail_unless (g_stat ("large.jpg", &status) == 0);
  g_clear_object (&large);

  g_autofree gchar *work =
      g_strdup_printf ("enroll a 50-megapixel JPEG of %.0f MB", status.st_size / 1e6);
  print_cost (work, MEASURE ("enroll", "large.db", "large.jpg"));
  fail_unless (count_in_results ("enrolled") == 1);
}

/* The faces are stubs, which these subcommands do not read. */
static void
make_crowd (const gchar *path, guint n_photos, guint n_people)
{
  g_autoptr (FiGallery) gallery = fi_test_gallery (path, FI_OPEN_CREATE);
  g_autoptr (FiMatcher) matcher = fi_test_matcher (NULL);
  g_autoptr (GBytes) stub = g_bytes_new_static ("stub", 4);
  g_autoptr (GPtrArray) entries = fi_entries_new ();
  g_autoptr (GArray) records = fi_records_new ();

  for (guint i = 0; i < n_photos; i++) {
    g_autofree gchar *name = g_strdup_printf ("Person %u", i % n_people);

    fi_test_add_record (records, entries, name, stub, stub);
  }
  fail_unless (fi_file_add (gallery, matcher, records, NULL));
}

static void
time_crowd (guint n_photos, guint n_people)
{
  make_crowd ("crowd.db", n_photos, n_people);
  g_print ("%u photos of %u:\n", n_photos, n_people);
  print_cost ("  list", MEASURE ("list", "crowd.db"));
  print_cost ("  list --json", MEASURE ("list", "crowd.db", "--json"));
  print_cost ("  rename a person", MEASURE ("rename", "crowd.db", "Person 0", "Ada"));
  print_cost ("  remove a person", MEASURE ("remove", "crowd.db", "Ada"));
  g_remove ("crowd.db");
}

GST_START_TEST (bench_real_photos)
{
  g_autofree gchar *fit = fi_test_data ("lfw/fit"), *test = fi_test_data ("lfw/test");
  g_autoptr (GPtrArray) entries = fi_find_photos ((const gchar *[]){ test, NULL }, FI_FIND_UNNAMED);

  time_enrolment (fit, test);
  time_identify (entries);
  time_roster ("lfw.db", "the gallery file of LFW");
  link_photos (entries, 200, "200");
  time_roster ("200", "a folder of 200");
}
GST_END_TEST;

GST_START_TEST (bench_large_inputs)
{
  time_large_photo ();
  time_crowd (10000, 10000);
  time_crowd (100000, 100000);
  time_crowd (10000, 1);
  time_crowd (100000, 1);
}
GST_END_TEST;

static Suite *
gallery_suite (void)
{
  Suite *suite = suite_create ("gallery");
  TCase *tcase = tcase_create ("bench");

  suite_add_tcase (suite, tcase);
  tcase_set_timeout (tcase, 0);
  tcase_add_checked_fixture (tcase, fi_test_enter_scratch, fi_test_leave_scratch);
  fi_test_add_with_data (tcase, bench_real_photos, "lfw");
  tcase_add_test (tcase, bench_large_inputs);
  return suite;
}

GST_CHECK_MAIN (gallery);
