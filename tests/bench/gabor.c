/* The Gabor bank on ORC, beside ORC's C fallback and OpenCV. */
#include <time.h>

#include "gabor/bank.h"

#define ROUNDS 5
#define FACES 2000

static gdouble
time_bank_us (void)
{
  g_autoptr (FiGaborBank) bank = fi_gabor_bank_new (G_PI);
  g_autofree gfloat *magnitudes = g_new (gfloat, FI_GABOR_VALUES);
  guint8 grey[FI_GABOR_SIDE * FI_GABOR_SIDE];
  gdouble best = G_MAXDOUBLE;

  for (gsize i = 0; i < sizeof grey; i++)
    grey[i] = g_random_int ();
  for (gint round = 0; round < ROUNDS; round++) {
    clock_t start = clock ();

    for (gint i = 0; i < FACES; i++)
      fi_gabor_bank_apply (bank, grey, magnitudes);

    gdouble us = 1e6 * (clock () - start) / CLOCKS_PER_SEC / FACES;
    best = MIN (best, us);
  }
  return best;
}

/* The program prints its microseconds a face. */
static void
compare_with (const gchar *name, const gchar *target, const gchar *const *words, gdouble own_us)
{
  g_autofree gchar *output = NULL;
  gint status;

  if (g_spawn_sync (NULL, (gchar **) words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL,
          &status, NULL) &&
      status == 0) {
    gdouble us = g_ascii_strtod (output, NULL);

    g_print ("Gabor bank: %.1f us, %s %.0f us: %.1fx (target %s)\n", own_us, name, us, us / own_us,
        target);
  } else {
    g_print ("SKIP %s: it is not installed\n", name);
  }
}

int
main (int argc, char **argv)
{
  gdouble us = time_bank_us ();

  if (argc > 1) {
    g_print ("%f\n", us);
    return 0;
  }

  g_autofree gchar *script =
      g_build_filename (g_getenv ("FACEIDENT_SOURCE_DIR"), "tests/bench/gabor_peer.py", NULL);
  compare_with ("ORC's C fallback", "6x",
      (const gchar *[]){ "env", "ORC_CODE=backup", argv[0], "--alone", NULL }, us);
  compare_with (
      "OpenCV's filter2D", "200x", (const gchar *[]){ "/usr/bin/python3", script, NULL }, us);
  return 0;
}
