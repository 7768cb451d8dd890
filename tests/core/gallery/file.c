/* What a gallery's database promises, and a file besides: erasure, durability, and a format that
 * stays. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/wait.h>

#include "core/gallery/fixtures.h"
#include "gallery/database.h"
#include "gallery/entry.h"
#include "support/stores.h"

#define MARK_BYTES 12
#define NOBODY 65534

static FiScratch *scratch;
static const gchar *path;
static FiMatcher *matcher;

static void
set_up (void)
{
  scratch = fi_scratch_new ();

  g_autofree gchar *file = g_build_filename (scratch, "g.db", NULL);
  path = fi_test_new_location (file);
  matcher = fi_test_matcher (NULL);
}

static void
tear_down (void)
{
  fi_matcher_unref (matcher);
  fi_scratch_free (scratch);
}

GST_START_TEST (test_an_application_enrols_and_names)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) gallery = fi_test_gallery (path, FI_OPEN_CREATE);
  g_autoptr (FiPhoto) hopper = fi_test_photo (FI_TEST_HOPPER);
  g_autoptr (FiPhoto) group = fi_test_photo (FI_TEST_SOLVAY);
  FiEnrollParams params = { .name = "Somebody" };

  assert_equals_int64 (fi_test_enroll (gallery, "Grace"), 1);
  assert_equals_int64 (fi_test_enroll (gallery, " Grace "), 1);
  fail_if (fi_gallery_enroll_image (gallery, fi_photo_get_image (group), NULL, &params, &error));
  fi_assert_error (&error, FI_ERROR_AMBIGUOUS, "faces");
  fail_if (fi_gallery_enroll_image (gallery, &(FiImage){ 0 }, NULL, &params, &error));
  fi_assert_error (&error, FI_ERROR_PARAMS, "");

  g_autoptr (FiRoster) roster = fi_roster_new (path, NULL, NULL);
  g_autoptr (FiAnalyzer) analyzer =
      fi_analyzer_new (&(FiAnalyzerParams) FI_ANALYZER_PARAMS_INIT, NULL);
  fail_unless (fi_roster_wait (roster, NULL, NULL));
  fi_analyzer_set_roster (analyzer, roster);
  const FiResult *result =
      fi_analyzer_analyse_still (analyzer, fi_photo_get_image (hopper), FALSE, NULL);
  assert_equals_string (result->faces[0].name, "Grace");
}
GST_END_TEST;

/* Every run of MARK_BYTES in the file, but for those of zeros. */
static GHashTable *
read_marks (GMappedFile *file)
{
  static const guint8 zeros[MARK_BYTES];
  GHashTable *marks = g_hash_table_new (NULL, NULL);
  const gchar *bytes = g_mapped_file_get_contents (file);

  for (gsize i = 0; i + MARK_BYTES <= g_mapped_file_get_length (file); i++) {
    if (memcmp (bytes + i, zeros, MARK_BYTES) != 0)
      g_hash_table_add (marks, GSIZE_TO_POINTER (fi_fingerprint_add (0, bytes + i, MARK_BYTES)));
  }
  return marks;
}

static gboolean
is_left (GHashTable *marks, gconstpointer data, gsize size)
{
  for (gsize i = 0; i + MARK_BYTES <= size; i += MARK_BYTES) {
    guint64 mark = fi_fingerprint_add (0, (const guint8 *) data + i, MARK_BYTES);

    if (g_hash_table_contains (marks, GSIZE_TO_POINTER (mark)))
      return TRUE;
  }
  return FALSE;
}

/* Enough people, leaving in a random order, for SQLite to move rows between pages many times. */
GST_START_TEST (test_nothing_is_left_of_the_removed)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiGallery) gallery = fi_test_gallery (path, FI_OPEN_CREATE);
  g_autoptr (GPtrArray) entries = fi_entries_new ();
  g_autoptr (GArray) records = fi_records_new ();
  guint n_people = 1200, n_kept = n_people;

  for (guint i = 0; i < n_people; i++) {
    g_autofree gchar *name = g_strdup_printf ("%08x%08x", g_rand_int (rand), g_rand_int (rand));
    g_autoptr (GBytes) portrait = fi_test_random_bytes (rand, g_rand_int_range (rand, 500, 700));
    g_autoptr (GBytes) template = fi_test_random_bytes (rand, g_rand_int_range (rand, 300, 500));

    fi_test_add_record (records, entries, name, portrait, template);
  }
  fail_unless (fi_file_add (gallery, matcher, records, NULL));

  g_autofree gboolean *removed = g_new0 (gboolean, n_people);
  while (n_kept > n_people / 4) {
    guint i = g_rand_int_range (rand, 0, n_people);

    n_kept -= !removed[i];
    assert_equals_int (
        fi_gallery_remove (gallery, ((FiEntry *) entries->pdata[i])->name, 0, NULL, NULL),
        !removed[i]);
    removed[i] = TRUE;
  }

  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  g_autoptr (GHashTable) marks = read_marks (file);
  for (guint i = 0; i < n_people; i++) {
    const FiRecord *record = &g_array_index (records, FiRecord, i);
    GBytes *blobs[] = { record->digest, record->portrait, record->template };

    assert_equals_int (
        is_left (marks, record->entry->name, strlen (record->entry->name)), !removed[i]);
    for (gsize j = 0; j < G_N_ELEMENTS (blobs); j++)
      assert_equals_int (
          is_left (marks, g_bytes_get_data (blobs[j], NULL), g_bytes_get_size (blobs[j])),
          !removed[i]);
  }

  g_autoptr (GDir) folder = g_dir_open (scratch, 0, NULL);
  assert_equals_string (g_dir_read_name (folder), "g.db");
  fail_unless (g_dir_read_name (folder) == NULL);
}
GST_END_TEST;

static gboolean
has_model (FiGallery *gallery)
{
  g_autoptr (GBytes) trained = NULL;

  fail_unless (fi_gallery_read_model (gallery, NULL, &trained, NULL));
  return trained != NULL;
}

static gint64
count (FiGallery *gallery, const gchar *sql)
{
  fi_sql_begin (gallery->database, FI_ACCESS_READ);
  gint64 value = fi_sql_run (gallery->database, sql, "");
  fail_unless (fi_sql_end (gallery->database, NULL));
  return value;
}

/* The default matcher cannot forget a face, so its model goes whole. */
GST_START_TEST (test_a_model_follows_renaming_and_removal)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) gallery = fi_test_gallery (path, FI_OPEN_CREATE);
  g_autoptr (GBytes) model = g_bytes_new_static ("model", 5);
  const FiReference faces[] = { { "Ada", fi_test_enroll (gallery, "Ada") }, { "Bob", 0 },
    { "Outsider", 0 }, { "Ada", 99 } };
  const gchar *const leavers[] = { "Outsider", "Robert", "Ada" };

  fail_if (fi_gallery_write_model (gallery, FI_DEFAULT_MATCHER, model, faces, 4, &error));
  fi_assert_error (&error, FI_ERROR_NOT_FOUND, "train again");
  fail_if (has_model (gallery));

  for (gsize i = 0; i < G_N_ELEMENTS (leavers); i++) {
    fail_unless (fi_gallery_write_model (gallery, FI_DEFAULT_MATCHER, model, faces, 3, NULL));
    fi_test_enroll (gallery, "Bob");
    fi_test_enroll (gallery, "Untrained");
    fail_unless (fi_gallery_remove (gallery, "Untrained", 0, NULL, NULL));
    fail_unless (fi_gallery_rename (gallery, "Bob",
        i == 0       ? "Bob"
            : i == 1 ? "Robert"
                     : "Rob",
        NULL));
    fail_unless (has_model (gallery));

    fail_unless (fi_gallery_remove (gallery, leavers[i], 0, NULL, NULL));
    fail_if (has_model (gallery));
    assert_equals_int64 (count (gallery, "SELECT count(*) FROM model_faces"), 0);
    assert_equals_int64 (count (gallery, "SELECT count(*) FROM templates"), 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_model_follows_a_merge)
{
  g_autoptr (FiGallery) gallery = fi_test_gallery (path, FI_OPEN_CREATE);
  g_autoptr (GBytes) model = g_bytes_new_static ("model", 5);
  const FiReference face = { "Bobby", fi_test_enroll (gallery, "Bobby") };
  gint64 same_photo = fi_test_enroll (gallery, "Bob");

  fail_unless (fi_gallery_write_model (gallery, FI_DEFAULT_MATCHER, model, &face, 1, NULL));
  fail_unless (fi_gallery_merge (gallery, "Bobby", "Bob", NULL));
  fail_unless (has_model (gallery));
  assert_equals_int64 (
      count (gallery, "SELECT photo FROM model_faces WHERE name = 'Bob'"), same_photo);
  assert_equals_int64 (count (gallery, "SELECT count(*) FROM portraits"), 1);
}
GST_END_TEST;

static void
note_damage (const FiFinding *finding, gpointer messages)
{
  if (finding->kind == FI_FINDING_DAMAGE)
    g_string_append (messages, finding->message);
}

GST_START_TEST (test_damage_is_found)
{
  static const gchar *const harms[][2] = {
    { "UPDATE templates SET crc = crc + 1", "template of photo 1 is damaged" },
    { "UPDATE portraits SET crc = crc + 1", "portrait is damaged" },
    { "UPDATE photos SET person = 7", "photo 1 has no person" },
    { "DELETE FROM photos", "person 1 has no photo" },
    { "DELETE FROM people", "data is left of photo 1" },
  };
  g_autoptr (FiGallery) gallery = fi_test_gallery (path, FI_OPEN_CREATE);

  fi_test_enroll (gallery, "Ada");
  for (gsize i = 0; i < G_N_ELEMENTS (harms); i++) {
    g_autoptr (GString) messages = g_string_new (NULL);

    fi_sql_begin (gallery->database, FI_ACCESS_WRITE);
    fi_sql_run (gallery->database, harms[i][0], "");
    fail_unless (fi_sql_end (gallery->database, NULL));
    fail_unless (fi_gallery_check (gallery,
        &(FiCheckParams){ NULL, FI_DEFAULT_FALSE_ALARM_RATE, note_damage, .data = messages },
        NULL));
    fail_unless (strstr (messages->str, harms[i][1]) != NULL, "found: %s", messages->str);
  }
}
GST_END_TEST;

/* Adds person n and removes person n - 2, for ever, and tells of each addition on @pipe. */
G_GNUC_NORETURN static void
churn (guint first, GBytes *portrait, GBytes *template, gint pipe)
{
  FiGallery *gallery = fi_gallery_open (path, FI_OPEN_CREATE, NULL, NULL);

  for (guint n = first; gallery; n++) {
    g_autoptr (GPtrArray) entries = fi_entries_new ();
    g_autoptr (GArray) records = fi_records_new ();
    g_autofree gchar *name = g_strdup_printf ("%06u", n);

    fi_test_add_record (records, entries, name, portrait, template);
    if (!fi_file_add (gallery, matcher, records, NULL) || write (pipe, &n, sizeof n) != sizeof n)
      break;

    g_autoptr (GPtrArray) all = fi_gallery_list (gallery, NULL);
    for (guint i = 0; i + 2 < all->len; i++)
      fi_gallery_remove (gallery, ((FiEntry *) all->pdata[i])->name, 0, NULL, NULL);
  }
  _exit (1);
}

static void
fail_on_damage (const FiFinding *finding, gpointer data)
{
  fail_if (finding->kind == FI_FINDING_DAMAGE, "%s", finding->message);
}

GST_START_TEST (test_a_hundred_kills_lose_nothing_that_was_reported)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (GBytes) portrait = fi_test_packed_portrait ();
  g_autoptr (GBytes) template =
      g_bytes_new_take (g_malloc0 (matcher->template_bytes), matcher->template_bytes);
  g_autoptr (FiEngine) keeps_the_weights = fi_engine_new (NULL, 1, NULL);
  g_autofree gchar *journal = g_strconcat (path, "-journal", NULL);
  guint reported = 0, n_mid_write = 0;

  fail_unless (keeps_the_weights && g_file_set_contents (path, "", 0, NULL));
  for (guint round = 0; round < 100; round++) {
    gint ends[2], status;

    fail_unless (pipe (ends) == 0);
    pid_t writer = fork ();
    if (writer == 0)
      churn (reported + 2, portrait, template, ends[1]);
    close (ends[1]);
    /* The first rounds die while the file is being made. */
    if (round >= 10)
      fail_unless (read (ends[0], &reported, sizeof reported) == sizeof reported);
    g_usleep (g_rand_int_range (rand, 0, round < 10 ? 500 * (round + 1) : 15000));
    fail_unless (kill (writer, SIGKILL) == 0 && waitpid (writer, &status, 0) == writer);
    fail_unless (WIFSIGNALED (status));
    while (read (ends[0], &reported, sizeof reported) > 0)
      continue;
    close (ends[0]);
    n_mid_write += g_file_test (journal, G_FILE_TEST_EXISTS);

    g_autoptr (FiGallery) gallery = fi_test_gallery (path, FI_OPEN_READ);
    g_autoptr (GPtrArray) entries = fi_gallery_list (gallery, NULL);
    gboolean kept = reported == 0;
    for (guint i = 0; i < entries->len; i++)
      kept |= g_ascii_strtoull (((FiEntry *) entries->pdata[i])->name, NULL, 10) == reported;
    fail_unless (kept, "person %u was lost in round %u", reported, round);
    fail_unless (fi_gallery_check (gallery,
        &(FiCheckParams){ NULL, FI_DEFAULT_FALSE_ALARM_RATE, .report = fail_on_damage }, NULL));
  }
  g_print ("%u of the kills came in the middle of a write\n", n_mid_write);
  fail_unless (n_mid_write > 0);
}
GST_END_TEST;

GST_START_TEST (test_a_read_only_gallery_works)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) maker = fi_test_gallery (path, FI_OPEN_CREATE);
  gboolean is_root = geteuid () == 0; /* Whom permissions do not bind. */

  fi_test_enroll (maker, "Grace");
  fi_sql_begin (maker->database, FI_ACCESS_WRITE);
  fi_sql_run (maker->database, "DELETE FROM templates", "");
  fail_unless (fi_sql_end (maker->database, NULL));

  fail_unless (g_chmod (path, 0444) == 0 && g_chmod (scratch, 0555) == 0);
  fail_unless (!is_root || seteuid (NOBODY) == 0);
  g_autoptr (FiSnapshot) snapshot = fi_test_snapshot (path, NULL);
  fail_if (fi_gallery_open (path, FI_OPEN_CREATE, NULL, &error));
  fail_unless ((!is_root || seteuid (0) == 0) && g_chmod (scratch, 0700) == 0);

  fi_assert_error (&error, FI_ERROR_READ_ONLY, "read-only");
  assert_equals_int (snapshot->templates.n_templates, 1);
  assert_equals_int64 (count (maker, "SELECT count(*) FROM templates"), 0);
}
GST_END_TEST;

/* Written out by hand, so that it stays what the first release wrote, whatever the code becomes. */
GST_START_TEST (test_format_1_opens)
{
  static const gchar format_1[] =
      "PRAGMA application_id = 1179207777; PRAGMA user_version = 1;"
      "CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name UNIQUE);"
      "CREATE TABLE photos (id INTEGER PRIMARY KEY AUTOINCREMENT, person, file, digest);"
      "CREATE TABLE portraits (photo INTEGER PRIMARY KEY, crc, padding, data);"
      "CREATE TABLE templates (photo, matcher, recipe, crc, padding, data);"
      "CREATE TABLE models (matcher, crc, padding, data);"
      "CREATE TABLE model_faces (matcher, position, name, photo);"
      "INSERT INTO people VALUES (3, 'Grace'); INSERT INTO photos VALUES (9, 3, 'a.jpg', x'01')";
  /* Aligned 1, presence 0.5, scale 2; and the first point is (3, 4), at a depth of -1. */
  static const guint8 numbers[4 * (3 + 3 * 468)] = { 0, 0, 0x80, 0x3f, 0, 0, 0, 0x3f, 0, 0, 0, 0x40,
    0, 0, 0x40, 0x40, 0, 0, 0x80, 0x40, 0, 0, 0x80, 0xbf };
  g_autoptr (GMappedFile) jpeg = g_mapped_file_new (FI_TEST_HOPPER, FALSE, NULL);
  GByteArray *joined = g_byte_array_append (g_byte_array_new (), numbers, sizeof numbers);
  g_autoptr (GBytes) packed = g_byte_array_free_to_bytes (g_byte_array_append (
      joined, (guint8 *) g_mapped_file_get_contents (jpeg), g_mapped_file_get_length (jpeg)));
  sqlite3 *handle;

  fail_if (sqlite3_open (path, &handle) || sqlite3_exec (handle, format_1, NULL, NULL, NULL));
  sqlite3_close (handle);
  g_autoptr (FiGallery) gallery = fi_test_gallery (path, FI_OPEN_CHANGE);
  fi_sql_begin (gallery->database, FI_ACCESS_WRITE);
  fi_sql_run (gallery->database, "INSERT INTO portraits VALUES (9, ?, NULL, ?)", "ib",
      fi_sql_crc (packed), packed);
  fail_unless (fi_sql_end (gallery->database, NULL));
  g_autoptr (GBytes) digits = g_bytes_new_static ("123456789", 9);
  assert_equals_int64 (fi_sql_crc (digits), 0xcbf43926);

  g_autoptr (GPtrArray) entries = fi_gallery_list (gallery, NULL);
  const FiEntry *entry = entries->pdata[0];
  g_autoptr (FiPortrait) portrait = fi_gallery_read_portrait (gallery, NULL, entry, NULL);
  fail_unless (entry->person_id == 3 && entry->photo_id == 9);
  assert_equals_string (entry->name, "Grace");
  fail_unless (portrait->aligned && portrait->presence == 0 && portrait->to_view.xx == 2);
  fail_unless (portrait->points[0].x == 3 && portrait->points[0].y == 4);
  fail_unless (portrait->depths[0] == -1 && portrait->picture->width == 512);
}
GST_END_TEST;

static Suite *
gallery_file_suite (void)
{
  Suite *suite = suite_create ("gallery-file");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (tcase, set_up, tear_down);
  tcase_add_test (tcase, test_an_application_enrols_and_names);
  tcase_add_test (tcase, test_a_model_follows_renaming_and_removal);
  tcase_add_test (tcase, test_a_model_follows_a_merge);
  tcase_add_test (tcase, test_damage_is_found);
  if (fi_test_is_on_server ())
    return suite;

  tcase_add_test (tcase, test_nothing_is_left_of_the_removed);
  tcase_add_test (tcase, test_a_hundred_kills_lose_nothing_that_was_reported);
  tcase_add_test (tcase, test_a_read_only_gallery_works);
  tcase_add_test (tcase, test_format_1_opens);
  return suite;
}

GST_CHECK_MAIN (gallery_file);
