/* What a history keeps, gives back and erases, and the thread that writes it for cameras. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "core/history/cast.h"
#include "history/portraits.h"
#include "history/writer.h"

GST_START_TEST (test_pages_give_each_visit_once_newest_first)
{
  g_autoptr (FiSource) yard = fi_source_new (FI_SOURCE_CAMERA, NULL, "yard");
  g_autoptr (FiVisitRecord) model = cast_visit (ADA);
  g_autoptr (GPtrArray) records = fi_test_records_new ();
  g_autoptr (FiVisitQuery) query = fi_visit_query_new ();
  g_autofree gchar *cursor = NULL;
  g_autoptr (GError) error = NULL;
  gint64 last_us = G_MAXINT64, last_serial = 0, serial;
  guint n = 0;

  for (guint i = 0; i < 40; i++)
    g_ptr_array_add (records, fi_test_repeat_visit (model, i % 4 ? door : yard, 1 + i * 7 % 10));
  fi_test_add_visits (history, records);
  fi_test_add_visits (history, records);
  do {
    g_autofree gchar *place = g_steal_pointer (&cursor);
    g_autoptr (GPtrArray) page = fi_history_list_visits (history, NULL, place, 5, &cursor, NULL);

    fail_unless_equals_int (page->len, 5);
    for (guint i = 0; i < page->len; i++, n++) {
      const FiVisit *visit = page->pdata[i];

      fail_unless (
          visit->time_us < last_us || (visit->time_us == last_us && visit->serial < last_serial));
      last_us = visit->time_us;
      last_serial = visit->serial;
    }
  } while (cursor);
  fail_unless_equals_int (n, 40);
  fail_if (fi_history_list_visits (history, NULL, "1; DROP", 5, NULL, &error));
  fi_assert_error (&error, FI_ERROR_PARAMS, "cursor");

  fi_visit_query_set_since (query, 3);
  fi_visit_query_set_until (query, 6);
  fail_unless_equals_int (cast_count (query), 12);
  fi_visit_query_set_source (query, "yard");
  fail_unless_equals_int (cast_count (query), 4);

  g_autoptr (FiVisitQuery) news = fi_visit_query_new ();
  gint64 before, after;
  fail_unless (fi_history_get_revision (history, &before, &serial, NULL));
  cast_store (cast_visit (BOB));
  fi_visit_query_set_after (news, serial);
  fail_unless (fi_history_get_revision (history, &after, NULL, NULL) && after > before);
  fail_unless_equals_int (cast_count (news), 1);
}
GST_END_TEST;

GST_START_TEST (test_pages_give_each_group_once_largest_first)
{
  static const guint sizes[] = { 1, 3, 1, 2, 3, 1, 1 }, order[] = { 2, 5, 4, 1, 3, 6, 7 };
  g_autofree gchar *cursor = NULL;
  guint n = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autoptr (GBytes) person = cast_invent ();

    for (guint j = 0; j < sizes[i]; j++)
      cast_store (cast_visit_between (person, person, 0));
  }
  do {
    g_autofree gchar *place = g_steal_pointer (&cursor);
    g_autoptr (GPtrArray) page =
        fi_history_list_groups (history, FI_GROUPS_ALL, place, 2, &cursor, NULL);

    for (guint i = 0; i < page->len; i++)
      fail_unless_equals_int64 (((FiGroup *) page->pdata[i])->number, order[n++]);
  } while (cursor);
  fail_unless_equals_int (n, G_N_ELEMENTS (order));
}
GST_END_TEST;

/* One whose models give the same templates under another recipe. */
static FiHistory *
open_with_other_models (void)
{
  FiHistory *other = fi_test_history (location);

  fail_unless (fi_history_load_models (other, NULL));
  other->matcher->recipe[0] = 'X';
  return other;
}

GST_START_TEST (test_writers_with_other_models_share_the_groups)
{
  g_autoptr (FiHistory) other = open_with_other_models ();
  const gchar *ours = cast_store (cast_visit (ADA));
  const gchar *theirs = cast_store_in (other, cast_visit (ADA));

  /* It is safe at once, and grouped once the visits before it can be compared. */
  fail_unless_equals_int64 (cast_group_of (theirs), 0);
  cast_enroll (ADA, "Ada");
  fail_unless_equals_int (cast_count_named ("Ada"), 2);
  fail_unless (fi_history_update (other, NULL, NULL, NULL, NULL));
  fail_unless_equals_int64 (cast_group_of (theirs), cast_group_of (ours));
  fail_unless_equals_int64 (cast_group_of (cast_store_in (other, cast_visit (BOB))), 2);

  const gchar *third = cast_store (cast_visit (BOB));
  fail_unless (fi_history_update (history, NULL, NULL, NULL, NULL));
  fail_unless_equals_int64 (cast_group_of (third), 2);
}
GST_END_TEST;

GST_START_TEST (test_damage_costs_only_its_own_visit)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiVisitRecord) model = cast_visit (ADA);
  const gchar *whole = cast_store (cast_visit (ADA)), *lost = cast_store (cast_visit (ADA));

  fi_sql_begin (history->sql, FI_ACCESS_WRITE);
  fi_sql_run (history->sql, "UPDATE templates SET crc = crc + 1", "");
  fi_sql_run (history->sql, "UPDATE portraits SET crc = crc + 1 WHERE visit_id = 2", "");
  fail_unless (fi_sql_end (history->sql, NULL));
  cast_enroll (ADA, "Ada");
  fail_unless_equals_string (cast_name_of (whole), "Ada");

  g_autoptr (GPtrArray) portraits = fi_history_get_portraits (history, lost, NULL);
  fail_unless_equals_int (portraits->len, 0);
  fail_unless_equals_int64 (cast_group_of (cast_store (cast_visit (ADA))), 1);

  for (guint i = 0; i < 200; i++) {
    gsize size =
        g_bytes_get_size (model->portraits) - (i % 2 ? g_rand_int_range (rand, 0, 4000) : 0);
    guint8 *bytes = g_memdup2 (g_bytes_get_data (model->portraits, NULL), size);

    bytes[g_rand_int_range (rand, 0, i % 3 ? 16 : 3200)] = g_rand_int (rand);

    g_autoptr (GBytes) damaged = g_bytes_new_take (bytes, size);
    g_autoptr (GPtrArray) unpacked = fi_portraits_unpack (damaged);
    fail_unless (unpacked->len <= model->n_portraits);
  }
}
GST_END_TEST;

static gboolean
file_holds (GBytes *file, gconstpointer piece, gsize size)
{
  return memmem (g_bytes_get_data (file, NULL), g_bytes_get_size (file), piece, size) != NULL;
}

/* Returns how many pieces of @record are in @file. */
static guint
count_traces (GBytes *file, const FiVisitRecord *record)
{
  gsize size;
  const guint8 *template = g_bytes_get_data (record->template, &size);

  return file_holds (file, record->uuid, strlen (record->uuid)) +
      file_holds (file, template + size - 32, 32) + file_holds (file, template + 400, 32);
}

static GBytes *
read_history (void)
{
  g_autoptr (GFile) file = g_file_new_for_path (location);

  return g_file_load_bytes (file, NULL, NULL, NULL);
}

GST_START_TEST (test_nothing_is_left_of_the_forgotten)
{
  g_autoptr (FiSource) secret = fi_source_new (FI_SOURCE_CAMERA, NULL, "the secret garden");
  g_autoptr (FiVisitRecord) bob = cast_visit (BOB);
  g_autoptr (GPtrArray) records = fi_test_records_new ();
  g_autoptr (FiVisitQuery) query = fi_visit_query_new ();
  const guint8 *portrait = g_bytes_get_data (bob->portraits, NULL);
  struct stat status;
  guint n_erased;

  for (guint i = 0; i < 200; i++) {
    g_autoptr (GBytes) person = cast_invent ();
    FiVisitRecord *record = i % 2 ? cast_visit (CY) : fi_test_repeat_visit (bob, secret, 1);

    g_bytes_unref (record->template);
    record->template = g_steal_pointer (&person);
    g_ptr_array_add (records, record);
  }
  fi_test_add_visits (history, records);

  g_autoptr (GBytes) before = read_history ();
  fail_unless (file_holds (before, portrait + 3600, 32));
  fi_visit_query_set_source (query, secret->name);
  fail_unless (fi_history_forget (history, query, &n_erased, NULL));
  fail_unless_equals_int (n_erased, 100);

  g_autoptr (GBytes) after = read_history ();
  for (guint i = 0; i < records->len; i++) {
    guint n_traces = count_traces (after, records->pdata[i]);

    fail_unless (i % 2 ? n_traces >= 2 : n_traces == 0, "visit %u has %u traces", i, n_traces);
  }
  fail_if (file_holds (after, portrait + 3600, 32) || file_holds (after, "secret", 6));
  fail_unless (stat (location, &status) == 0 && (status.st_mode & 0777) == 0600);
}
GST_END_TEST;

GST_START_TEST (test_forgetting_a_person)
{
  g_autoptr (FiVisitQuery) query = fi_visit_query_new ();
  g_autoptr (GError) error = NULL;
  const gchar *bob = cast_store (cast_visit (BOB)), *alike = cast_store (cast_visit (ADA));
  guint n_erased;

  cast_enroll (ADA, "Ada Lovelace");
  fail_unless (fi_history_name_visit (history, bob, "Ada Lovelace", NULL));
  fail_unless (fi_history_reject_visit (history, bob, NULL));
  cast_store (cast_visit (ADA));
  fail_unless (fi_history_ignore_group (history, cast_group_of (alike), TRUE, NULL));
  fail_if (fi_history_forget (history, query, NULL, &error));
  fi_assert_error (&error, FI_ERROR_PARAMS, "which");

  fi_visit_query_set_name (query, "Ada Lovelace");
  fail_unless (fi_history_forget (history, query, &n_erased, NULL));
  fail_unless_equals_int (n_erased, 2);
  fail_unless_equals_int (cast_count (NULL), 1);
  if (!fi_test_is_on_server ()) {
    g_autoptr (GBytes) file = read_history ();

    fail_if (file_holds (file, "Lovelace", 8));
  }
  /* Nor is her number given to anyone else. */
  fail_unless_equals_int64 (cast_group_of (cast_store (cast_visit (ADA))), 3);
}
GST_END_TEST;

GST_START_TEST (test_each_camera_keeps_its_visits_as_long_as_it_says)
{
  g_autoptr (FiSource) yard = fi_source_new (FI_SOURCE_CAMERA, NULL, "yard");
  g_autoptr (FiSource) film = fi_source_new (FI_SOURCE_STREAM, NULL, "door");
  g_autoptr (FiVisitRecord) model = cast_visit (ADA);
  FiSource *const sources[] = { door, yard, film };

  door->keep_us = 2 * G_TIME_SPAN_DAY;
  yard->keep_us = 20 * G_TIME_SPAN_DAY;
  for (guint days = 1; days < 100; days *= 3) {
    for (gsize i = 0; i < G_N_ELEMENTS (sources); i++)
      cast_store (
          fi_test_repeat_visit (model, sources[i], g_get_real_time () - days * G_TIME_SPAN_DAY));
  }

  /* The door now keeps them for longer, which counts before anything is erased. */
  g_autoptr (FiRecorder) recorder = fi_recorder_new (location, NULL, 5, NULL);
  fi_recorder_add_source (recorder, "door", 0);
  fail_unless (fi_recorder_flush (recorder, NULL));
  fail_unless_equals_int (cast_count (NULL), 2 + 3 + 5);

  g_autoptr (FiGroup) group = fi_history_get_group (history, 1, NULL);
  fail_unless_equals_int (group->n_visits, 10);
}
GST_END_TEST;

/* The server goes away, or the disk is full. */
static void
set_writable (gboolean writable)
{
  struct rlimit limit;

  if (fi_test_is_on_server ()) {
    (writable ? fi_test_give_back : fi_test_take_away) (location);
    return;
  }
  signal (SIGXFSZ, SIG_IGN);
  getrlimit (RLIMIT_FSIZE, &limit);
  limit.rlim_cur = writable ? limit.rlim_max : 100000;
  setrlimit (RLIMIT_FSIZE, &limit);
}

GST_START_TEST (test_visits_wait_while_the_history_cannot_be_written)
{
  g_autoptr (GError) error = NULL;
  FiWriter *writer = fi_writer_acquire (location, NULL, &error);
  guint n_seen = 0;

  fi_assert_ok (error);
  fi_writer_add (writer, cast_visit (ADA));
  fail_unless (fi_writer_flush (writer, NULL) && !fi_writer_pop_warning (writer, &n_seen));

  set_writable (FALSE);
  fi_writer_add (writer, cast_visit (BOB));
  gboolean is_stored = fi_writer_flush (writer, NULL);
  g_autoptr (GError) waiting = fi_writer_pop_warning (writer, &n_seen);
  for (guint i = 1; i < FI_MAX_WAITING_VISITS + 5; i++) {
    FiVisitRecord *record = cast_visit (CY);

    g_clear_pointer (&record->portraits, g_bytes_unref);
    record->n_portraits = 0;
    fi_writer_add (writer, record);
  }
  is_stored |= fi_writer_flush (writer, NULL);

  /* They outlast the camera, which may be started again. */
  fi_writer_release (writer);
  writer = fi_writer_acquire (location, NULL, NULL);
  set_writable (TRUE);
  fail_if (is_stored);
  fail_unless (waiting && strstr (waiting->message, "will wait"));
  if (!fi_writer_flush (writer, NULL))
    fail_unless (fi_writer_flush (writer, NULL));
  error = fi_writer_pop_warning (writer, &n_seen);
  fi_assert_error (&error, FI_ERROR_LIMIT, "5 visits were lost");
  fi_writer_release (writer);

  g_clear_pointer (&history, fi_history_unref);
  history = fi_test_history (location);
  fail_unless_equals_int (cast_count (NULL), 1 + FI_MAX_WAITING_VISITS);
}
GST_END_TEST;

GST_START_TEST (test_times)
{
  static const gchar *const noon[] = { "2026-05-31T12:00:00Z", "2026-05-31T14:00+02:00",
    "2026-05-31 12:00Z", "20260531T120000Z", "2026-05-31T12:00:00.000Z" };
  static const gchar *const wrong[] = { "", "today", "2026-13-01", "2026-05-31T25:00", "31/05/2026",
    "2026-05-31T", "\xff" };
  g_autoptr (GDateTime) midnight = g_date_time_new_local (2026, 5, 31, 0, 0, 0);
  g_autoptr (GError) error = NULL;
  gint64 time_us;

  for (gsize i = 0; i < G_N_ELEMENTS (noon); i++) {
    fail_unless (fi_parse_time (noon[i], &time_us, NULL), "%s", noon[i]);

    g_autofree gchar *text = fi_format_time (time_us);
    fail_unless_equals_string (text, "2026-05-31T12:00:00.000Z");
  }
  fail_unless (fi_parse_time ("2026-05-31", &time_us, NULL));
  fail_unless_equals_int64 (time_us, g_date_time_to_unix (midnight) * G_USEC_PER_SEC);
  for (gsize i = 0; i < G_N_ELEMENTS (wrong); i++) {
    fail_if (fi_parse_time (wrong[i], &time_us, &error), "%s", wrong[i]);
    fi_assert_error (&error, FI_ERROR_PARAMS, "ISO 8601");
  }
}
GST_END_TEST;

static Suite *
history_store_suite (void)
{
  Suite *suite = suite_create ("history-store");
  TCase *tcase = cast_case_new (suite);

  tcase_add_test (tcase, test_pages_give_each_visit_once_newest_first);
  tcase_add_test (tcase, test_pages_give_each_group_once_largest_first);
  tcase_add_test (tcase, test_writers_with_other_models_share_the_groups);
  tcase_add_test (tcase, test_damage_costs_only_its_own_visit);
  tcase_add_test (tcase, test_forgetting_a_person);
  tcase_add_test (tcase, test_each_camera_keeps_its_visits_as_long_as_it_says);
  tcase_add_test (tcase, test_visits_wait_while_the_history_cannot_be_written);
  if (fi_test_is_on_server ())
    return suite;

  tcase_add_test (tcase, test_nothing_is_left_of_the_forgotten);
  tcase_add_test (tcase, test_times);
  return suite;
}

GST_CHECK_MAIN (history_store);
