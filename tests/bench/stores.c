/* Times what depends on the store, on a file and on a server. */
#include "support/stores.h"
#include "core/gallery/fixtures.h"
#include "gallery/entry.h"

#define N_PEOPLE 100000
#define BATCH 1000

static gdouble
seconds_since (gint64 start_us)
{
  return (g_get_monotonic_time () - start_us) / 1e6;
}

/* The templates are of their true size. The portraits, which opening does not read, are stubs. */
static void
add_crowd (FiGallery *gallery)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiMatcher) matcher = fi_test_matcher (NULL);
  g_autoptr (GBytes) stub = g_bytes_new_static ("stub", 4);
  g_autoptr (GBytes) template = fi_test_random_bytes (rand, matcher->template_bytes);

  for (guint first = 0; first < N_PEOPLE; first += BATCH) {
    g_autoptr (GPtrArray) entries = fi_entries_new ();
    g_autoptr (GArray) records = fi_records_new ();

    for (guint i = first; i < first + BATCH; i++) {
      g_autofree gchar *name = g_strdup_printf ("Person %u", i);

      fi_test_add_record (records, entries, name, stub, template);
    }
    fail_unless (fi_file_add (gallery, matcher, records, NULL));
  }
  g_print ("%u people, with templates of %zu bytes\n", N_PEOPLE, matcher->template_bytes);
}

static void
time_until (FiRoster *roster, guint n_people, const gchar *work, gint64 start_us)
{
  for (;; g_usleep (5000)) {
    g_autoptr (FiSnapshot) snapshot = fi_roster_get_snapshot (roster);

    if (snapshot->templates.n_people == n_people)
      break;
  }
  g_print ("  %-44s %6.2f s\n", work, seconds_since (start_us));
}

GST_START_TEST (bench_large_gallery)
{
  const gchar *location = fi_test_new_location ("crowd.db");
  g_autoptr (FiGallery) gallery = fi_test_gallery (location, FI_OPEN_CREATE);

  add_crowd (gallery);

  gint64 start_us = g_get_monotonic_time ();
  g_autoptr (FiRoster) roster = fi_roster_new (location, NULL, NULL);
  fail_unless (fi_roster_wait (roster, NULL, NULL));
  time_until (roster, N_PEOPLE, "open", start_us);

  fi_test_enroll (gallery, "Grace");
  time_until (
      roster, N_PEOPLE + 1, "from enrolling one until a roster has them", g_get_monotonic_time ());
  fail_unless (fi_gallery_remove (gallery, "Grace", 0, NULL, NULL));
  time_until (roster, N_PEOPLE, "from erasing one until it has not", g_get_monotonic_time ());
}
GST_END_TEST;

static Suite *
stores_suite (void)
{
  Suite *suite = suite_create ("stores");
  TCase *tcase = tcase_create ("bench");

  suite_add_tcase (suite, tcase);
  tcase_set_timeout (tcase, 0);
  tcase_add_checked_fixture (tcase, fi_test_enter_scratch, fi_test_leave_scratch);
  tcase_add_test (tcase, bench_large_gallery);
  return suite;
}

GST_CHECK_MAIN (stores);
