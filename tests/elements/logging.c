/* faceidentlog's files, when they are rotated, deleted or damaged under it. */
#include <glib/gstdio.h>
#include <json-glib/json-glib.h>

#include "rig.h"

#define LOGGING "faceident every-frame=true min-face-size=16 ! faceidentlog snapshot-dir=@/seen"

/* Shows a face of @size pixels, and ends its visit: two events. */
static void
visit (Rig *rig, gint size)
{
  g_autoptr (GdkPixbuf) wall = rig_scene_new (160, 160), scene = rig_scene_new (160, 160);

  rig_scene_add (scene, RIG_GRACE, (FiBox){ 40, 50, size, size });
  gst_buffer_unref (rig_show (rig, scene, 5));
  rig->time += 3600 * GST_SECOND;
  gst_buffer_unref (rig_show (rig, wall, 1));
  rig_assert_events (rig, "appeared left");
}

static void
run_in_folder (Rig *rig, const gchar *command)
{
  const gchar *words[] = { "sh", "-c", command, NULL };
  gint status;

  fail_unless (g_spawn_sync (rig->folder, (gchar **) words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
      NULL, NULL, &status, NULL));
  fail_unless_equals_int (status, 0);
}

/* Fails the test unless the log is @start and then whole lines of JSON. */
static guint
count_lines (Rig *rig, const gchar *relative, const gchar *start)
{
  g_autofree gchar *path = rig_path (rig, relative), *text = NULL;
  guint n = 0;

  fail_unless (g_file_get_contents (path, &text, NULL, NULL));
  fail_unless (g_str_has_prefix (text, start) && g_str_has_suffix (text, "\n"));

  g_auto (GStrv) lines = g_strsplit (text + strlen (start), "\n", -1);
  for (; lines[n + 1]; n++) {
    g_autoptr (JsonNode) node = json_from_string (lines[n], NULL);

    fail_unless (node != NULL, "this is not JSON: %s", lines[n]);
  }
  return n;
}

/* Fails the test unless each is a picture. */
static guint
count_snapshots (Rig *rig)
{
  g_autofree gchar *folder = rig_path (rig, "seen");
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint n = 0;

  fail_unless (dir != NULL);
  for (const gchar *name; (name = g_dir_read_name (dir)); n++) {
    g_autofree gchar *path = g_build_filename (folder, name, NULL);

    fi_photo_free (fi_test_photo (path));
  }
  return n;
}

static const struct {
  const gchar *command;
  guint n_lines; /* In the log, after one more visit. */
} mishaps[] = {
  { "mv logs/log logs/log.1", 2 },
  { "mv logs/log logs/log.1 && touch logs/log", 2 },
  { "rm logs/log", 2 },
  { "rm -r logs", 2 },
  { ": >logs/log", 2 },
  { "cp logs/log copy && mv copy logs/log", 4 },
};

static Rig *
start_logging (const gchar *preparation)
{
  Rig *rig = rig_new (LOGGING);

  gst_element_set_state (rig->harness->element, GST_STATE_READY);
  run_in_folder (rig, preparation);
  rig_set (rig, "faceidentlog", "location", "@/logs/log");
  gst_element_set_state (rig->harness->element, GST_STATE_PLAYING);
  return rig;
}

GST_START_TEST (test_log_follows_its_path)
{
  g_autoptr (Rig) rig = start_logging ("mkdir logs");

  visit (rig, 80);
  run_in_folder (rig, mishaps[__i__].command);
  visit (rig, 80);
  fail_unless_equals_int (count_lines (rig, "logs/log", ""), mishaps[__i__].n_lines);
}
GST_END_TEST

GST_START_TEST (test_line_left_open_by_a_crash_is_closed)
{
  g_autoptr (Rig) rig = start_logging ("mkdir logs && printf '{\"event\":\"app' >logs/log");

  visit (rig, 80);
  fail_unless_equals_int (count_lines (rig, "logs/log", "{\"event\":\"app\n"), 2);
}
GST_END_TEST

GST_START_TEST (test_snapshot_folder_is_made_again)
{
  g_autoptr (Rig) rig = rig_new (LOGGING " location=@/log max-snapshots=2");
  g_autofree gchar *folder = rig_path (rig, "seen");
  GStatBuf status;

  visit (rig, 80);
  run_in_folder (rig, __i__ ? "mv seen kept" : "rm -r seen");
  visit (rig, 80);
  visit (rig, 80);
  fail_unless_equals_int (count_snapshots (rig), 2);
  fail_unless (g_stat (folder, &status) == 0 && (status.st_mode & 0777) == 0700);
}
GST_END_TEST

GST_START_TEST (test_face_too_small_to_name_has_a_snapshot)
{
  g_autoptr (Rig) rig = rig_new (LOGGING " location=@/log");

  visit (rig, 22);
  visit (rig, 28);
  fail_unless_equals_int (count_snapshots (rig), 2);
}
GST_END_TEST

static Suite *
logging_suite (void)
{
  Suite *suite = rig_suite_new ("logging");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (tcase, test_log_follows_its_path, 0, G_N_ELEMENTS (mishaps));
  tcase_add_test (tcase, test_line_left_open_by_a_crash_is_closed);
  tcase_add_loop_test (tcase, test_snapshot_folder_is_made_again, 0, 2);
  tcase_add_test (tcase, test_face_too_small_to_name_has_a_snapshot);
  return suite;
}

GST_CHECK_MAIN (logging)
