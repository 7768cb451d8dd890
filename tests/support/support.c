#include "support.h"

#include <ftw.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

#define SKIPPED_STATUS 77

gchar *
fi_test_data (const gchar *relative)
{
  const gchar *data = g_getenv ("FACEIDENT_DATA");
  const gchar *sources = g_getenv ("FACEIDENT_SOURCE_DIR");
  g_autofree gchar *path = data
      ? g_build_filename (data, relative, NULL)
      : g_build_filename (sources ? sources : ".", "..", "shared", "data", relative, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS) ? g_steal_pointer (&path) : NULL;
}

gboolean
fi_test_has_data (const gchar *test, const gchar *relative)
{
  g_autofree gchar *path = fi_test_data (relative);

  if (!path)
    g_print ("SKIP %s: the face data has no %s (set FACEIDENT_DATA)\n", test, relative);
  return path != NULL;
}

gint
fi_test_run_suite (Suite *suite)
{
  SRunner *runner = srunner_create (suite);

  srunner_run_all (runner, CK_NORMAL);

  gint n_run = srunner_ntests_run (runner), n_failed = srunner_ntests_failed (runner);
  srunner_free (runner);
  g_thread_pool_stop_unused_threads ();
  if (n_run == 0)
    return SKIPPED_STATUS;
  return n_failed > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

void
fi_assert_error (GError **error, FiError code, const gchar *words)
{
  const gchar *message = *error ? (*error)->message : "no error";

  fail_unless (g_error_matches (*error, FI_ERROR, code), "wanted code %d, got: %s", code, message);
  fail_unless (strstr (message, words) != NULL, "\"%s\" is not in: %s", words, message);
  g_clear_error (error);
}

FiPhoto *
fi_test_photo (const gchar *path)
{
  g_autoptr (GError) error = NULL;
  FiPhoto *photo = fi_photo_load (path, 0, &error);

  g_assert_no_error (error);
  return photo;
}

FiEngine *
fi_test_engine (void)
{
  static FiEngine *engine;
  g_autoptr (GError) error = NULL;

  if (!engine)
    engine = fi_engine_new (NULL, 1, &error);
  g_assert_no_error (error);
  return engine;
}

FiMatcher *
fi_test_matcher (const gchar *name)
{
  g_autoptr (GError) error = NULL;
  FiMatcher *matcher = fi_matcher_open (name, fi_test_engine (), NULL, &error);

  g_assert_no_error (error);
  return matcher;
}

FiQuality
fi_test_quality (const FiPortrait *portrait)
{
  return fi_quality_assess (
      fi_parts_model_get (fi_engine_get_models (fi_test_engine ()), NULL), portrait);
}

GRand *
fi_test_rand (void)
{
  const gchar *text = g_getenv ("FACEIDENT_SEED");
  guint32 seed = text ? g_ascii_strtoull (text, NULL, 10) : 1;

  g_print ("FACEIDENT_SEED=%u\n", seed);
  return g_rand_new_with_seed (seed);
}

gboolean
fi_test_others_are_asleep (void)
{
  g_autoptr (GDir) threads = g_dir_open ("/proc/self/task", 0, NULL);

  for (const gchar *id; (id = g_dir_read_name (threads));) {
    g_autofree gchar *path = g_build_filename ("/proc/self/task", id, "status", NULL);
    g_autofree gchar *status = NULL;

    if (g_ascii_strtoll (id, NULL, 10) != gettid () &&
        !(g_file_get_contents (path, &status, NULL, NULL) && strstr (status, "State:\tS")))
      return FALSE;
  }
  return TRUE;
}

/* The threads are not read at one instant, and one may wake another; hence several times in a row.
 */
void
fi_test_let_others_settle (void)
{
  for (guint i = 0, n_quiet = 0; n_quiet < 3 && i < 30000; i++) {
    g_usleep (G_TIME_SPAN_MILLISECOND);
    n_quiet = fi_test_others_are_asleep () ? n_quiet + 1 : 0;
  }
}

gssize
fi_test_heap_bytes (void)
{
  gssize least = G_MAXSSIZE;

  for (guint i = 0; i < 10; i++) {
    fi_test_let_others_settle ();

    struct mallinfo2 heap = mallinfo2 ();
    least = MIN (least, (gssize) (heap.uordblks + heap.hblkhd));
  }
  return least;
}

FiScratch *
fi_scratch_new (void)
{
  g_autoptr (GError) error = NULL;
  gchar *path = g_dir_make_tmp ("faceident-test-XXXXXX", &error);

  g_assert_no_error (error);
  return path;
}

static int
remove_entry (const char *path, const struct stat *info, int type, struct FTW *position)
{
  return remove (path);
}

void
fi_scratch_free (FiScratch *self)
{
  nftw (self, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  g_free (self);
}
