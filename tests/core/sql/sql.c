/* What sql.h promises, of both stores. */
#include <math.h>

#include "sql/copy.h"
#include "support/stores.h"
#include "support/support.h"

#define SCHEMA \
  "CREATE TABLE things (id " FI_SQL_ID ", n INTEGER, x REAL, word TEXT, " FI_SQL_PADDING \
  ", data BLOB); CREATE INDEX things_by_word ON things (word);" \
  "CREATE TABLE others (name TEXT PRIMARY KEY)"

static const FiSqlKind kind = { "store", "give another", FI_ERROR_GALLERY, 77, 1, SCHEMA };

static FiScratch *scratch;
static const gchar *location;
static FiSql *database;

static FiSql *
open_at (const gchar *where, FiOpenMode mode)
{
  g_autoptr (GError) error = NULL;
  FiSql *opened = fi_sql_open (&kind, where, mode, &error);

  fi_assert_ok (error);
  return opened;
}

static void
set_up (void)
{
  scratch = fi_scratch_new ();
  fail_unless (chdir (scratch) == 0);
  location = fi_test_new_location ("store.db");
  database = open_at (location, FI_OPEN_CREATE);
}

static void
tear_down (void)
{
  fi_sql_free (database);
  fi_scratch_free (scratch);
}

static void
end (FiSql *in)
{
  g_autoptr (GError) error = NULL;

  fi_sql_end (in, &error);
  fi_assert_ok (error);
}

static gint64
run (FiSql *in, FiAccess access, const gchar *sql)
{
  fi_sql_begin (in, access);
  gint64 value = fi_sql_run (in, sql, "");
  end (in);
  return value;
}

static gint64
add_thing (FiSql *in)
{
  return run (in, FI_ACCESS_WRITE, "INSERT INTO things (n) VALUES (0) RETURNING id");
}

static gint64
count_things (FiSql *in)
{
  return run (in, FI_ACCESS_READ, "SELECT count(*) FROM things");
}

/* Quotes, marks, broken UTF-8, and the characters that stand for it on a server. */
static gchar *
random_text (GRand *rand)
{
  static const gchar *const pieces[] = { "a", "B", " ", "'", "?", "$1", "\\", "é", "\xe9", "\xff",
    "\xf4", "\x8f", "\xbf", "\xed\xa0\x80", "\U0010ff80", "\U0010ffff", "\U0010ff7f" };
  GString *text = g_string_new (NULL);

  for (gint n = g_rand_int_range (rand, 0, 6); n > 0; n--)
    g_string_append (text, pieces[g_rand_int_range (rand, 0, G_N_ELEMENTS (pieces))]);
  return g_string_free (text, FALSE);
}

/* Writes rows or, given the same seed, checks that they are what @in holds. */
static void
play_rows (FiSql *in, guint32 seed, FiAccess access)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);

  fi_sql_begin (in, access);
  FiRows *rows = fi_sql_stream (in, "SELECT id, n, x, word, data FROM things ORDER BY id", "");
  for (gint64 id = 1; id <= 300; id++) {
    gboolean is_null = id % 7 == 1;
    gint64 n = is_null ? 0 : (gint64) ((guint64) g_rand_int (rand) << 32 | g_rand_int (rand) | 1);
    gdouble x = ldexp (g_rand_double_range (rand, -1, 1), g_rand_int_range (rand, -300, 300));
    g_autofree gchar *word = is_null ? NULL : random_text (rand);
    g_autoptr (GBytes) data = is_null ? NULL : g_bytes_new (&n, id % sizeof n);

    if (access == FI_ACCESS_WRITE) {
      fi_sql_run (in, "INSERT INTO things (n, x, word, data) VALUES (?, ?, ?, ?)", "ndsb", n, x,
          word, data);
      continue;
    }
    fail_unless (fi_rows_next (rows));
    fail_unless (fi_row_int (rows, 0) == id && fi_row_int (rows, 1) == n);
    fail_unless (fi_row_double (rows, 2) == x);
    assert_equals_string (fi_row_text (rows, 3), word ? word : "");

    g_autoptr (GBytes) read = fi_row_bytes (rows, 4);
    fail_unless (data ? g_bytes_equal (read, data) : g_bytes_get_size (read) == 0);
    for (gint column = 0; column < 5; column++)
      assert_equals_int (fi_row_is_null (rows, column), is_null && column != 0 && column != 2);
  }
  fail_if (access == FI_ACCESS_READ && fi_rows_next (rows));
  end (in);
}

GST_START_TEST (test_values_come_back_as_they_went_through_copies)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiSql) file = open_at ("copy.db", FI_OPEN_CREATE);
  g_autoptr (FiSql) back = open_at (fi_test_new_location ("back.db"), FI_OPEN_CREATE);
  g_autoptr (GError) error = NULL;
  guint32 seed = g_rand_int (rand);

  play_rows (database, seed, FI_ACCESS_WRITE);
  assert_equals_int64 (add_thing (database), 301);
  run (database, FI_ACCESS_WRITE, "DELETE FROM things WHERE id = 301");
  fail_unless (fi_sql_copy (database, file, NULL, NULL, NULL));
  fail_unless (fi_sql_copy (file, back, NULL, NULL, NULL));
  fail_if (fi_sql_copy (file, back, NULL, NULL, &error));
  fi_assert_error (&error, FI_ERROR_GALLERY, "already");

  FiSql *const all[] = { database, file, back };
  for (gsize i = 0; i < G_N_ELEMENTS (all); i++) {
    play_rows (all[i], seed, FI_ACCESS_READ);
    assert_equals_int64 (add_thing (all[i]), 302);
  }
  assert_equals_int64 (run (file, FI_ACCESS_READ, "SELECT min(length(padding)) FROM things"), 4096);
}
GST_END_TEST;

GST_START_TEST (test_the_common_sql_means_the_same)
{
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (gint64));
  const gchar *listed = "SELECT sum(n) FROM things WHERE id IN " FI_SQL_LIST (1);

  fi_sql_begin (database, FI_ACCESS_WRITE);
  fi_sql_run (database,
      "INSERT INTO things (n, word) VALUES (?2, 'a'), (?1, 'TEXT ?'), (?, 'Z'), (?2, 'é')", "iii",
      (gint64) -123456789, (gint64) 2, (gint64) 5);
  assert_equals_int64 (fi_sql_run (database, listed, "l", ids), 0);
  g_array_append_vals (ids, (gint64[]){ 3, 2, 2, 99 }, 4);
  assert_equals_int64 (fi_sql_run (database, listed, "l", ids), -123456784);

  FiRows *rows = fi_sql_query (database,
      "SELECT avg(n), max(n) > 4, max(length(word)), CAST(max(n) AS TEXT) || '!', -1 FROM things",
      "");
  fail_unless (fi_rows_next (rows) && fi_row_double (rows, 0) == -30864195);
  fail_unless (
      fi_row_int (rows, 1) == 1 && fi_row_int (rows, 2) == 6 && fi_row_int (rows, 4) == -1);
  assert_equals_string (fi_row_text (rows, 3), "5!");

  g_autoptr (GString) order = g_string_new (NULL);
  for (rows = fi_sql_query (database, "SELECT word FROM things ORDER BY word", "");
       fi_rows_next (rows);) {
    fi_sql_run (database, "INSERT INTO others (name) VALUES (?)", "s", fi_row_text (rows, 0));
    g_string_append (order, fi_row_text (rows, 0));
  }
  end (database);
  assert_equals_string (order->str, "TEXT ?Zaé");
}
GST_END_TEST;

GST_START_TEST (test_a_failure_undoes_the_transaction_and_no_more)
{
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 3; i++) {
    fi_sql_begin (database, FI_ACCESS_WRITE);
    fi_sql_run (database, "INSERT INTO things (n) VALUES (1), (2)", "");
    if (i == 0)
      fi_sql_run (database, "INSERT INTO others (name) VALUES ('a'), ('a')", "");
    else if (i == 1)
      fi_sql_run (database, "SELECT absent FROM things", "");
    else if (fi_rows_next (fi_sql_stream (database, "SELECT n FROM things", "")))
      fi_sql_fail (database, FI_ERROR_GALLERY, "%s, half read", location);
    fail_if (fi_rows_next (fi_sql_query (database, "SELECT 1", "")));
    fail_if (fi_sql_end (database, &error));
    fi_assert_error (&error, FI_ERROR_GALLERY, location);
    assert_equals_int64 (count_things (database), 0);
  }
}
GST_END_TEST;

static gpointer
count_up (gpointer where)
{
  g_autoptr (FiSql) own = open_at (where, FI_OPEN_CREATE);

  for (guint i = 0; i < 10; i++) {
    fi_sql_begin (own, FI_ACCESS_WRITE);
    gint64 highest = fi_sql_run (own, "SELECT max(n) FROM things", "");
    g_thread_yield ();
    fi_sql_run (own, "INSERT INTO things (n) VALUES (?)", "i", highest + 1);
    end (own);
  }
  return NULL;
}

GST_START_TEST (test_writers_take_turns_from_the_making_on)
{
  const gchar *fresh = fi_test_new_location ("fresh.db");
  GThread *writers[4];

  for (gsize i = 0; i < G_N_ELEMENTS (writers); i++)
    writers[i] = g_thread_new (NULL, count_up, (gpointer) fresh);
  for (gsize i = 0; i < G_N_ELEMENTS (writers); i++)
    g_thread_join (writers[i]);

  g_autoptr (FiSql) result = open_at (fresh, FI_OPEN_READ);
  assert_equals_int64 (
      run (result, FI_ACCESS_READ, "SELECT count(*) FROM things WHERE n = id"), 40);
}
GST_END_TEST;

GST_START_TEST (test_what_is_not_ours_or_is_later_is_refused)
{
  FiSqlKind later = kind, other = kind;
  const gchar *newer = fi_test_new_location ("newer.db");
  const gchar *foreign = fi_test_new_location ("foreign.db");
  g_autoptr (GError) error = NULL;
  gboolean is_held;

  fail_if (fi_sql_open (&kind, newer, FI_OPEN_CHANGE, &error));
  fi_assert_error (&error, FI_ERROR_NOT_FOUND, "no store at");
  later.format = 2;
  fi_sql_free (fi_sql_open (&later, newer, FI_OPEN_CREATE, NULL));
  other.application_id = 78;
  if (fi_test_is_on_server ())
    fi_test_psql (foreign, "CREATE SCHEMA faceident_store CREATE TABLE things (n int)");
  else
    fi_sql_free (fi_sql_open (&other, foreign, FI_OPEN_CREATE, NULL));

  for (FiOpenMode mode = FI_OPEN_READ; mode <= FI_OPEN_CREATE; mode++) {
    fail_if (fi_sql_open (&kind, newer, mode, &error));
    fi_assert_error (&error, FI_ERROR_GALLERY, "format 2, and this release reads up to 1");
    fail_if (fi_sql_open (&kind, foreign, mode, &error));
    fi_assert_error (&error, FI_ERROR_GALLERY, "is not a store");
  }
  fail_unless (fi_sql_holds (&kind, newer, &is_held, NULL) && is_held);
  fail_unless (fi_sql_holds (&kind, foreign, &is_held, NULL) && !is_held);
}
GST_END_TEST;

/* Returns the keys, or NULL for anything. */
static GArray *
await_change (FiSqlWatch *watch)
{
  for (;; g_usleep (1000)) {
    g_autoptr (GArray) keys = NULL;

    if (fi_sql_watch_poll (watch, &keys))
      return g_steal_pointer (&keys);
  }
}

GST_START_TEST (test_a_watch_hears_of_changes)
{
  g_autoptr (FiSqlWatch) watch = fi_sql_watch_new (&kind, location);

  fail_if (await_change (watch));
  add_thing (database);
  fail_if (await_change (watch));
  if (!fi_test_is_on_server ())
    return;

  run (database, FI_ACCESS_CACHE, "DELETE FROM things");
  for (gint64 key = 1; key <= 2; key++) {
    fi_sql_begin (database, FI_ACCESS_WRITE);
    fi_sql_announce (database, key);
    if (key == 1)
      fi_sql_fail (database, FI_ERROR_GALLERY, "undone");
    fi_sql_end (database, NULL);
  }
  g_autoptr (GArray) keys = await_change (watch);
  fail_unless (keys && keys->len == 1 && g_array_index (keys, gint64, 0) == 2);
  fail_if (fi_sql_watch_poll (watch, NULL));
}
GST_END_TEST;

GST_START_TEST (test_a_lost_server_is_found_again)
{
  g_autoptr (FiSqlWatch) watch = fi_sql_watch_new (&kind, location);
  g_autoptr (FiSql) idle = open_at (location, FI_OPEN_READ);
  g_autoptr (GError) error = NULL;

  fail_if (await_change (watch));
  assert_equals_int64 (count_things (idle), 0);
  fi_sql_begin (database, FI_ACCESS_WRITE);
  fi_sql_run (database, "INSERT INTO things (n) VALUES (0) RETURNING id", "");
  fi_test_take_away (location);
  fail_if (fi_sql_end (database, &error));
  fi_assert_error (&error, FI_ERROR_UNAVAILABLE, location);
  fi_sql_begin (database, FI_ACCESS_READ);
  fail_if (fi_sql_end (database, &error));
  fi_assert_error (&error, FI_ERROR_UNAVAILABLE, location);
  fail_if (await_change (watch));

  fi_test_give_back (location);
  add_thing (database);
  assert_equals_int64 (count_things (idle), 1);
  fail_if (await_change (watch));
}
GST_END_TEST;

GST_START_TEST (test_a_format_that_rises_meanwhile_is_refused)
{
  g_autoptr (GError) error = NULL;

  fi_test_psql (location, "UPDATE faceident_store.faceident SET format = 2");
  fi_sql_begin (database, FI_ACCESS_WRITE);
  fail_if (fi_sql_end (database, &error));
  fi_assert_error (&error, FI_ERROR_GALLERY, "format 2");
}
GST_END_TEST;

GST_START_TEST (test_a_description_has_no_password)
{
  static const gchar *const cases[][2] = {
    { "a:b@c/password=d.db", "a:b@c/password=d.db" },
    { "postgresql://u@h:5/d?sslmode=require", "postgresql://u@h:5/d?sslmode=require" },
    { "postgresql://[::1]:5/d", "postgresql://[::1]:5/d" },
    { "postgresql://u:secret@h:5/d", "postgresql://u@h:5/d" },
    { "postgres://u:s@e/c:r?e#t@h/d", "postgres://u@h/d" },
    { "postgresql://u:secretpassword=secret@h/d", "postgresql://u" },
    { "postgresql://h/d?password=se@cr&et", "postgresql://h/d" },
    { "postgresql://u:secret@h/d?port=5&sslpassword=secret", "postgresql://u@h/d?port=5" },
    { "postgersql://u:secret@h/d", "postgersql://u@h/d" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *name = fi_location_describe (cases[i][0]);

    assert_equals_string (name, cases[i][1]);
  }
}
GST_END_TEST;

static Suite *
sql_suite (void)
{
  Suite *suite = suite_create ("sql");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (tcase, set_up, tear_down);
  tcase_add_test (tcase, test_values_come_back_as_they_went_through_copies);
  tcase_add_test (tcase, test_the_common_sql_means_the_same);
  tcase_add_test (tcase, test_a_failure_undoes_the_transaction_and_no_more);
  tcase_add_test (tcase, test_writers_take_turns_from_the_making_on);
  tcase_add_test (tcase, test_what_is_not_ours_or_is_later_is_refused);
  tcase_add_test (tcase, test_a_watch_hears_of_changes);
  if (fi_test_is_on_server ()) {
    tcase_add_test (tcase, test_a_lost_server_is_found_again);
    tcase_add_test (tcase, test_a_format_that_rises_meanwhile_is_refused);
  } else {
    tcase_add_test (tcase, test_a_description_has_no_password);
  }
  return suite;
}

GST_CHECK_MAIN (sql);
