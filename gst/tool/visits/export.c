#include "visits/export.h"

#include <math.h>
#include <stdio.h>

#include "visits/reading.h"

/* A player leaves out a cue that ends as it begins, as a visit of one frame does. */
#define INSTANT_CUE_MS 40

/* Spreadsheets run a cell that starts as a formula does, whether or not it is quoted. */
static void
print_csv_text (const gchar *text)
{
  g_autoptr (GString) cell = g_string_new (text);
  gboolean needs_quotes = strpbrk (cell->str, ",;\"\t\r\n") != NULL;

  if (cell->len > 0 && strchr ("=+-@\t\r", cell->str[0]))
    g_string_prepend_c (cell, '\'');
  g_string_replace (cell, "\"", "\"\"", 0);
  printf (needs_quotes ? "\"%s\"," : "%s,", cell->str);
}

static void
print_csv_real (gdouble value)
{
  if (isfinite (value))
    printf ("%.15g", round (value * 1000) / 1000);
  putchar (',');
}

void
export_csv (const GPtrArray *visits)
{
  puts ("visit,source,start,end,time,status,name,score,group");
  for (guint i = 0; i < visits->len; i++) {
    const FiVisit *visit = visits->pdata[i];
    g_autofree gchar *time = visit->is_live ? fi_format_time (visit->time_us) : NULL;

    print_csv_text (visit->uuid);
    print_csv_text (visit->source);
    print_csv_real (visit->start_ns == FI_TIME_NONE ? NAN : visit->start_ns / 1e9);
    print_csv_real (visit->end_ns == FI_TIME_NONE ? NAN : visit->end_ns / 1e9);
    print_csv_text (time);
    print_csv_text (fi_status_name (visit->status));
    print_csv_text (visit->name);
    print_csv_real (visit->score);
    if (visit->group != 0)
      printf ("%" G_GINT64_FORMAT, visit->group);
    putchar ('\n');
  }
}

static void
print_cue_time (guint64 ms, gchar point, const gchar *after)
{
  printf ("%02" G_GUINT64_FORMAT ":%02u:%02u%c%03u%s", ms / 3600000, (guint) (ms / 60000 % 60),
      (guint) (ms / 1000 % 60), point, (guint) (ms % 1000), after);
}

/* @escapes holds pairs of what to replace and with what, and ends with NULL. */
static void
print_cue (const FiVisit *visit, gchar point, const gchar *const *escapes)
{
  guint64 start_ms = llround (visit->start_ns / 1e6), end_ms = llround (visit->end_ns / 1e6);
  g_autofree gchar *label = history_label_visit (visit);
  g_autoptr (GString) text = g_string_new (label);

  for (; *escapes; escapes += 2)
    g_string_replace (text, escapes[0], escapes[1], 0);
  print_cue_time (start_ms, point, " --> ");
  print_cue_time (end_ms > start_ms ? end_ms : start_ms + INSTANT_CUE_MS, point, "\n");
  printf ("%s\n\n", text->str);
}

/* SubRip has no escapes, so what players take for markup is broken up by an unseen word joiner. */
void
export_srt (const GPtrArray *visits)
{
  static const gchar *const escapes[] = { "<", "<\u2060", "{", "{\u2060", "\\", "\\\u2060", "-->",
    "--\u2060>", NULL };

  for (guint i = 0; i < visits->len; i++) {
    printf ("%u\n", i + 1);
    print_cue (visits->pdata[i], ',', escapes);
  }
}

/* FFmpeg and the players on it take a backslash for markup here too. */
void
export_vtt (const GPtrArray *visits)
{
  static const gchar *const escapes[] = { "&", "&amp;", "<", "&lt;", ">", "&gt;", "\\", "\\\u2060",
    NULL };

  puts ("WEBVTT\n");
  for (guint i = 0; i < visits->len; i++)
    print_cue (visits->pdata[i], '.', escapes);
}
