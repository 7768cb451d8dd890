#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#define BAR_COLUMNS 30
#define FIRST_DELAY_US 400000
#define REDRAW_US 100000

G_LOCK_DEFINE_STATIC (bar);
static gint64 next_draw_us;
static gboolean drawn;

void
cli_progress_show (const gchar *label, gdouble done, gdouble total)
{
  gint64 now_us = g_get_monotonic_time ();
  gdouble share = total > 0 ? CLAMP (done / total, 0, 1) : 0;

  G_LOCK (bar);
  if (next_draw_us == 0)
    next_draw_us = isatty (STDERR_FILENO) ? now_us + FIRST_DELAY_US : G_MAXINT64;
  if (now_us >= next_draw_us) {
    g_autofree gchar *filled = g_strnfill (share * BAR_COLUMNS, '#');

    fprintf (stderr, "\r%s [%-*s] %3.0f%%\033[K", label, BAR_COLUMNS, filled, 100 * share);
    next_draw_us = now_us + REDRAW_US;
    drawn = TRUE;
  }
  G_UNLOCK (bar);
}

void
cli_progress_hide (void)
{
  G_LOCK (bar);
  if (drawn)
    fputs ("\r\033[K", stderr);
  drawn = FALSE;
  G_UNLOCK (bar);
}
