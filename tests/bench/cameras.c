/* The peak memory of a process with one 720p camera and the London set for a gallery, and of each
 * further camera. The process is gst-launch, so its decoder is counted too. */
#include <sys/resource.h>
#include <sys/wait.h>

#include "support/footage.h"

#define N_FURTHER 4

static gdouble
peak_megabytes (gchar **words)
{
  struct rusage usage;
  GPid child;
  gint status;

  g_assert_true (g_spawn_async (NULL, words, NULL,
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
      &child, NULL));
  g_assert_cmpint (wait4 (child, &status, 0, &usage), ==, child);
  g_assert_cmpint (status, ==, 0);
  return usage.ru_maxrss / 1024.0;
}

static gdouble
watch (const gchar *gallery, const gchar *clip, guint n_cameras)
{
  g_autofree gchar *quoted_clip = g_shell_quote (clip), *quoted_gallery = g_shell_quote (gallery);
  g_autoptr (GString) line = g_string_new (NULL);
  g_auto (GStrv) words = NULL;

  g_string_printf (line,
      "gst-launch-1.0 filesrc location=%s ! matroskademux ! h264parse ! openh264dec ! videoscale ! "
      "video/x-raw,width=1280,height=720,pixel-aspect-ratio=1/1 ! tee name=t",
      quoted_clip);
  for (guint i = 0; i < n_cameras; i++)
    g_string_append_printf (line,
        " t. ! queue max-size-buffers=1 ! faceident gallery=%s ! fakesink sync=true",
        quoted_gallery);
  g_assert_true (g_shell_parse_argv (line->str, NULL, &words, NULL));
  return peak_megabytes (words);
}

int
main (int argc, char **argv)
{
  if (!fi_test_has_data ("cameras", "video") || !fi_test_has_data ("cameras", "london"))
    return 77;

  g_autoptr (FiScratch) scratch = fi_scratch_new ();
  g_autofree gchar *gallery = g_build_filename (scratch, "people.db", NULL);
  g_autofree gchar *people = fi_test_data ("london");
  g_autofree gchar *clip = fi_test_data ("video/signers/c/book.mkv");

  peak_megabytes ((gchar *[]){ "faceident", "enroll", gallery, people, NULL });
  watch (gallery, clip, 1); /* May have to build GStreamer's registry. */

  gdouble one = watch (gallery, clip, 1), several = watch (gallery, clip, 1 + N_FURTHER);
  g_print ("one camera: %.0f MB (target 150); each further one: %.0f MB (target 30)\n", one,
      (several - one) / N_FURTHER);
  return 0;
}
