/* Changes reach a roster by themselves: no test here runs a main loop. */
#include <glib/gstdio.h>

#include "core/gallery/fixtures.h"
#include "gallery/database.h"
#include "gallery/entry.h"
#include "support/held.h"
#include "support/stores.h"

#define DEADLINE_US (2 * G_USEC_PER_SEC)
#define STEP_US 5000

/* Counts only the time that the watcher lets pass. How long it works depends on the machine, and is
 * for the benchmark. Returns FALSE once the deadline is past. */
static gboolean
wait_a_little (gint64 *idle_us)
{
  g_usleep (STEP_US);
  *idle_us += fi_test_others_are_asleep () ? STEP_US : 0;
  return *idle_us <= DEADLINE_US;
}

static gchar *
join_names (FiRoster *roster)
{
  g_autoptr (FiSnapshot) snapshot = fi_roster_get_snapshot (roster);
  GString *names = g_string_new (NULL);

  for (guint i = 0; snapshot && i < snapshot->templates.n_people; i++)
    g_string_append_printf (names, i > 0 ? " %s" : "%s", snapshot->people[i].name);
  return g_string_free (names, FALSE);
}

static void
await_names (FiRoster *roster, const gchar *wanted)
{
  for (gint64 idle_us = 0;;) {
    g_autofree gchar *names = join_names (roster);

    if (g_str_equal (names, wanted))
      return;
    fail_unless (wait_a_little (&idle_us), "\"%s\" are named, not \"%s\"", names, wanted);
  }
}

static void
await_warning (FiRoster *roster, FiError code, const gchar *words)
{
  gint64 idle_us = 0;
  GError *warning;

  while (!(warning = fi_roster_pop_warning (roster)) && wait_a_little (&idle_us))
    continue;
  fi_assert_error (&warning, code, words);
}

static FiRoster *
ready_roster (const gchar *path)
{
  g_autoptr (GError) error = NULL;
  FiRoster *roster = fi_roster_new (path, NULL, NULL);

  fi_roster_wait (roster, NULL, &error);
  fi_assert_ok (error);
  return roster;
}

GST_START_TEST (test_a_database_is_followed)
{
  const gchar *location = fi_test_new_location ("g.db");
  g_autoptr (FiGallery) gallery = fi_test_gallery (location, FI_OPEN_CREATE);
  g_autoptr (FiRoster) roster = ready_roster (location);

  await_warning (roster, FI_ERROR_NOT_FOUND, "nobody in it");
  fi_test_enroll (gallery, "Ada");
  fi_test_enroll (gallery, "Bob");
  await_names (roster, "Ada Bob");
  fail_unless (fi_gallery_rename (gallery, "Ada", "Cy", NULL));
  await_names (roster, "Bob Cy");
  fail_unless (fi_gallery_remove (gallery, "Bob", 0, NULL, NULL));
  await_names (roster, "Cy");
}
GST_END_TEST;

static void
change_at_random (FiGallery *gallery, const FiMatcher *matcher, GPtrArray *entries, GRand *rand)
{
  const gchar *const names[] = { "ada", "Ada", "Bob", "Émile", "Zed" };
  const gchar *name = names[g_rand_int_range (rand, 0, G_N_ELEMENTS (names))];
  const gchar *other = names[g_rand_int_range (rand, 0, G_N_ELEMENTS (names))];
  gint choice = g_rand_int_range (rand, 0, 8);

  if (choice == 0) {
    fi_gallery_rename (gallery, name, other, NULL);
  } else if (choice == 1) {
    fi_gallery_merge (gallery, name, other, NULL);
  } else if (choice <= 3) {
    fi_gallery_remove (gallery, name, choice == 2 ? 0 : entries->len, NULL, NULL);
  } else {
    g_autoptr (GArray) records = fi_records_new ();
    /* One of the wrong size makes a photo that is skipped. */
    g_autoptr (GBytes) bytes = fi_test_random_bytes (rand, matcher->template_bytes + (choice == 4));

    fi_test_add_record (records, entries, name, bytes, bytes);
    fail_unless (fi_file_add (gallery, matcher, records, NULL));
  }
}

GST_START_TEST (test_following_changes_equals_loading_anew)
{
  const gchar *location = fi_test_new_location ("g.db");
  g_autoptr (FiGallery) gallery = fi_test_gallery (location, FI_OPEN_CREATE);
  g_autoptr (FiRoster) roster = ready_roster (location);
  g_autoptr (FiSnapshot) empty = fi_roster_get_snapshot (roster);
  g_autoptr (GPtrArray) entries = fi_entries_new ();
  g_autoptr (GRand) rand = fi_test_rand ();

  for (guint round = 0; round < 30; round++) {
    for (gint n = g_rand_int_range (rand, 1, 4); n > 0; n--)
      change_at_random (gallery, empty->matcher, entries, rand);

    g_autoptr (FiSnapshot) anew = fi_test_snapshot (location, empty);
    for (gint64 idle_us = 0;; fail_unless (wait_a_little (&idle_us), "in round %u", round)) {
      g_autoptr (FiSnapshot) followed = fi_roster_get_snapshot (roster);
      gsize size = anew->templates.n_templates * anew->matcher->template_bytes;

      if (fi_snapshot_equal (followed, anew)) {
        fail_if (size > 0 && memcmp (followed->templates.data, anew->templates.data, size) != 0);
        break;
      }
    }
  }
}
GST_END_TEST;

/* A change that is not announced shows whether its rows were fetched. */
GST_START_TEST (test_only_what_changed_is_fetched_until_the_server_is_lost)
{
  const gchar *uri = fi_test_new_location (NULL);
  g_autoptr (FiGallery) gallery = fi_test_gallery (uri, FI_OPEN_CREATE);

  fi_test_enroll (gallery, "Ada");
  g_autoptr (FiRoster) roster = ready_roster (uri);
  fi_test_psql (uri, "UPDATE faceident_gallery.people SET name = 'Eve'");
  fi_test_enroll (gallery, "Bob");
  await_names (roster, "Ada Bob");
  await_warning (roster, FI_ERROR_DOUBTFUL, "look like one person");

  fi_test_take_away (uri);
  await_warning (roster, FI_ERROR_GALLERY, uri);
  await_names (roster, "Ada Bob");
  fi_test_give_back (uri);
  await_names (roster, "Bob Eve");
}
GST_END_TEST;

GST_START_TEST (test_a_file_may_be_replaced)
{
  g_autoptr (FiGallery) gallery = fi_test_gallery ("g.db", FI_OPEN_CREATE);
  g_autoptr (FiGallery) other = fi_test_gallery ("other.db", FI_OPEN_CREATE);

  fi_test_enroll (gallery, "Cy");
  g_autoptr (FiRoster) roster = ready_roster ("g.db");
  fi_test_enroll (other, "Dee");
  fi_test_copy (FI_TEST_HOPPER, ".", "junk");
  fail_unless (g_rename ("junk", "g.db") == 0);
  await_warning (roster, FI_ERROR_GALLERY, "not a gallery");
  await_names (roster, "Cy");
  fail_unless (g_rename ("other.db", "g.db") == 0);
  await_names (roster, "Dee");

  fail_unless (g_rename ("g.db", "away.db") == 0);
  await_warning (roster, FI_ERROR_NOT_FOUND, "no gallery at");
  await_names (roster, "");
  fail_unless (g_rename ("away.db", "g.db") == 0);
  await_names (roster, "Dee");
  fail_unless (truncate ("g.db", 0) == 0);
  await_warning (roster, FI_ERROR_NOT_FOUND, "nobody in it");
  await_names (roster, "");
  fail_if (fi_roster_pop_warning (roster));
}
GST_END_TEST;

/* Removing people can leave too little of a model, and they must not go on being named. */
GST_START_TEST (test_a_lost_model_names_nobody)
{
  const gchar *location = fi_test_new_location ("g.db");
  g_autoptr (FiGallery) gallery = fi_test_gallery (location, FI_OPEN_CREATE);

  fi_test_enroll (gallery, "Ada");
  g_autoptr (FiRoster) roster = ready_roster (location);
  fi_sql_begin (gallery->database, FI_ACCESS_WRITE);
  fi_sql_run (
      gallery->database, "INSERT INTO models VALUES (?, 0, NULL, 'x')", "s", FI_DEFAULT_MATCHER);
  fail_unless (fi_sql_end (gallery->database, NULL));
  await_warning (roster, FI_ERROR_UNTRAINED, "faceident train");
  await_names (roster, "");
}
GST_END_TEST;

GST_START_TEST (test_a_folder_is_followed)
{
  fi_test_copy (FI_TEST_HOPPER, "people", "Ada/1.jpg");
  fi_test_copy (FI_TEST_NO_FACE, "people", "Logo.jpg");

  g_autoptr (FiRoster) roster = ready_roster ("people");
  await_warning (roster, FI_ERROR_NO_FACE, "Logo.jpg is skipped");
  fail_unless (g_rename ("people/Ada", "people/Cy") == 0);
  await_names (roster, "Cy");
  fail_if (fi_roster_pop_warning (roster));

  fi_test_copy (FI_TEST_HOPPER, "people", "Bob/deep/1.jpg");
  await_names (roster, "Bob Cy");
  fi_test_copy (FI_TEST_HOPPER, "people", "Logo.jpg");
  await_names (roster, "Bob Cy Logo");
  fail_unless (g_remove ("people/Cy/1.jpg") == 0);
  await_names (roster, "Bob Logo");
  fail_unless (g_rename ("people", "away") == 0);
  await_names (roster, "");
}
GST_END_TEST;

/* The earlier snapshot's template is marked, so that making it again would show. */
GST_START_TEST (test_one_more_person_leaves_the_others_alone)
{
  g_autoptr (FiGallery) gallery = fi_test_gallery ("g.db", FI_OPEN_CREATE);

  fi_test_enroll (gallery, "Bob");
  fi_test_copy (FI_TEST_HOPPER, "people", "Bob.jpg");
  g_autoptr (FiSnapshot) file = fi_test_snapshot ("g.db", NULL);
  g_autoptr (FiSnapshot) folder = fi_test_snapshot ("people", NULL);
  FiSnapshot *const earlier[] = { file, folder };

  fi_test_enroll (gallery, "Ada");
  fi_test_copy (FI_TEST_HOPPER, "people", "Ada.jpg");
  for (guint i = 0; i < 2; i++) {
    gsize size = earlier[i]->matcher->template_bytes;

    memset ((guint8 *) earlier[i]->templates.data, 0x5a, size);
    g_autoptr (FiSnapshot) later = fi_test_snapshot (i == 0 ? "g.db" : "people", earlier[i]);
    assert_equals_int (later->templates.n_templates, 2);
    fail_if (memcmp (later->templates.data, earlier[i]->templates.data, size) == 0);
    fail_unless (memcmp (later->templates.data + size, earlier[i]->templates.data, size) == 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_rosters_share_a_snapshot_and_start_fresh)
{
  g_autoptr (GError) error = NULL;

  fi_test_copy (FI_TEST_HOPPER, "people", "Ada.jpg");
  g_autoptr (FiRoster) door = ready_roster ("people");
  fi_test_copy (FI_TEST_HOPPER, "people", "Bob.jpg");
  g_autoptr (FiRoster) hall = ready_roster ("./people/");
  g_autoptr (FiSnapshot) a = fi_roster_get_snapshot (door);
  g_autoptr (FiSnapshot) b = fi_roster_get_snapshot (hall);
  fail_unless (a == b);
  assert_equals_int (b->templates.n_people, 2);

  fail_unless (g_rename ("people", "away") == 0);
  g_autoptr (FiRoster) late = fi_roster_new ("people", NULL, NULL);
  fail_if (fi_roster_wait (late, NULL, &error));
  fi_assert_error (&error, FI_ERROR_NOT_FOUND, "people");
}
GST_END_TEST;

GST_START_TEST (test_the_first_load_fails_with_its_cause)
{
  const struct {
    const gchar *path, *matcher, *model_dir;
    FiError code;
    const gchar *words;
  } cases[] = {
    { "typo", NULL, NULL, FI_ERROR_NOT_FOUND, "typo" },
    { "", NULL, NULL, FI_ERROR_NOT_FOUND, "no gallery" },
    { "logos", NULL, NULL, FI_ERROR_NO_FACE, "none of the 1 photos" },
    { "people", "best", NULL, FI_ERROR_PARAMS, "best" },
    { "people", NULL, "no-weights", FI_ERROR_MODEL, "no-weights" },
    { "people/Ada.jpg", NULL, NULL, FI_ERROR_GALLERY, "not a gallery" },
  };

  fi_test_copy (FI_TEST_HOPPER, "people", "Ada.jpg");
  fi_test_copy (FI_TEST_NO_FACE, "logos", "Logo.jpg");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (FiRoster) roster =
        fi_roster_new (cases[i].path, cases[i].matcher, cases[i].model_dir);
    g_autoptr (GError) error = NULL;

    fail_if (fi_roster_wait (roster, NULL, &error));
    fail_unless (fi_roster_is_ready (roster));
    fi_assert_error (&error, cases[i].code, cases[i].words);
  }
}
GST_END_TEST;

static gpointer
cancel_once_awaited (gpointer cancellable)
{
  fi_test_let_others_settle ();
  g_cancellable_cancel (cancellable);
  return NULL;
}

GST_START_TEST (test_a_long_load_can_be_left)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  fi_test_copy (FI_TEST_HOPPER, "people", "Ada.jpg");
  fi_test_hold_galleries ();

  g_autoptr (FiRoster) roster = fi_roster_new ("people", NULL, NULL);
  GThread *canceller = g_thread_new (NULL, cancel_once_awaited, cancellable);
  fail_if (fi_roster_wait (roster, cancellable, &error));
  g_thread_join (canceller);
  fail_unless (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED));
  fail_if (fi_roster_is_ready (roster) || fi_roster_get_snapshot (roster));

  fi_test_release_galleries ();
  fail_unless (fi_roster_wait (roster, NULL, NULL));
}
GST_END_TEST;

typedef struct {
  gint n_alive; /* Results. */
  guint n_delivered, last;
} Tally;

static gpointer
work (guint job, guint thread, gpointer data, GError **error)
{
  Tally *tally = data;

  fail_unless (thread < g_get_num_processors ());
  fail_unless (g_atomic_int_add (&tally->n_alive, 1) < 32 * (gint) g_get_num_processors ());
  if (job % 500 == 0)
    g_usleep (20000);
  if (job % 7 == 0)
    g_set_error (error, FI_ERROR, FI_ERROR_PHOTO, "%u", job);
  return &tally->n_alive;
}

static gboolean
deliver (guint job, gpointer result, const GError *error, gpointer data)
{
  Tally *tally = data;

  assert_equals_int (job, tally->n_delivered++);
  fail_unless (error ? g_ascii_strtoull (error->message, NULL, 10) == job : job % 7 != 0);
  return job != tally->last;
}

static void
free_result (gpointer n_alive)
{
  g_atomic_int_add ((gint *) n_alive, -1);
}

GST_START_TEST (test_jobs_are_delivered_in_order_with_few_in_hand)
{
  const guint counts[] = { 0, 1, 700, 3000 };

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++) {
    Tally tally = { .last = 1000 };

    assert_equals_int (fi_jobs_run (&(FiJobs){ .n_jobs = counts[i],
                           .work = work,
                           .deliver = deliver,
                           .free_result = free_result,
                           .data = &tally }),
        i < 3);
    assert_equals_int (tally.n_delivered, MIN (counts[i], tally.last + 1));
    assert_equals_int (tally.n_alive, 0);
  }
}
GST_END_TEST;

static Suite *
gallery_roster_suite (void)
{
  Suite *suite = suite_create ("gallery-roster");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (tcase, fi_test_enter_scratch, fi_test_leave_scratch);
  tcase_add_test (tcase, test_a_database_is_followed);
  tcase_add_test (tcase, test_following_changes_equals_loading_anew);
  tcase_add_test (tcase, test_a_lost_model_names_nobody);
  if (fi_test_is_on_server ()) {
    tcase_add_test (tcase, test_only_what_changed_is_fetched_until_the_server_is_lost);
    return suite;
  }

  tcase_add_test (tcase, test_a_file_may_be_replaced);
  tcase_add_test (tcase, test_a_folder_is_followed);
  tcase_add_test (tcase, test_one_more_person_leaves_the_others_alone);
  tcase_add_test (tcase, test_rosters_share_a_snapshot_and_start_fresh);
  tcase_add_test (tcase, test_the_first_load_fails_with_its_cause);
  tcase_add_test (tcase, test_a_long_load_can_be_left);
  tcase_add_test (tcase, test_jobs_are_delivered_in_order_with_few_in_hand);
  return suite;
}

GST_CHECK_MAIN (gallery_roster);
