/* A marker EDL, as DaVinci Resolve writes one: a CMX 3600 event of one frame for each marker, and
 * under it a line with its name and its length. Other programs take the name from the comments. */
#include <math.h>
#include <stdio.h>

#include "video/timecode.h"
#include "visits/export.h"
#include "visits/reading.h"

#define USUAL_RATE 25
#define MAX_BASE 1000

typedef struct {
  gdouble rate;
  VideoTimecode start;
} Timeline;

/* A timeline's rate is whole, or NTSC's 1000/1001 of that, though a phone's video may have any. */
static gdouble
choose_rate (const ExportTimeline *timeline)
{
  gdouble rate = timeline->rate_n > 0 && timeline->rate_d > 0
      ? (gdouble) timeline->rate_n / timeline->rate_d
      : USUAL_RATE;
  gdouble whole = CLAMP (round (rate), 1, MAX_BASE), ntsc = whole * 1000 / 1001;

  return fmod (whole, 6) == 0 && whole >= 24 && fabs (rate - ntsc) < (whole - ntsc) / 2 ? ntsc
                                                                                        : whole;
}

static guint64
to_frame (const Timeline *timeline, guint64 time_ns)
{
  return llround (time_ns / 1e9 * timeline->rate);
}

static gchar *
format_frame (const Timeline *timeline, guint64 frame)
{
  VideoTimecode timecode = timeline->start;

  timecode.frame += frame;
  return video_timecode_format (&timecode);
}

static void
print_marker (const Timeline *timeline, guint number, guint64 first, guint64 last, GString *names)
{
  g_autofree gchar *in = format_frame (timeline, first), *out = format_frame (timeline, first + 1);

  /* A bar would begin the next field. */
  g_string_replace (names, "|", "\u00a6", 0);
  printf ("%03u  001      V     C        %s %s %s %s  \n", number, in, out, in, out);
  printf (
      " |C:ResolveColorBlue |M:%s |D:%" G_GUINT64_FORMAT "\n", names->str, MAX (last - first, 1));
  printf ("* FROM CLIP NAME: %s\n", names->str);
  printf ("* LOC: %s BLUE    %s\n\n", in, names->str);
}

gboolean
export_edl (const GPtrArray *visits, const ExportTimeline *source, GError **error)
{
  Timeline timeline = { .rate = choose_rate (source) };
  const gchar *start = source->timecode ? source->timecode : "00:00:00:00";
  g_autofree gchar *title = cli_printable (source->title);

  if (!video_timecode_parse (&timeline.start, start, lround (timeline.rate))) {
    g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
        "%s is no timecode at %.5g frames a second; give --timecode one such as 01:00:00:00", start,
        timeline.rate);
    return FALSE;
  }
  printf ("TITLE: %s\nFCM: %sDROP FRAME\n\n", title, timeline.start.drops_frames ? "" : "NON-");

  /* A frame holds only one marker. */
  for (guint i = 0, number = 1; i < visits->len; number++) {
    guint64 first = to_frame (&timeline, ((FiVisit *) visits->pdata[i])->start_ns), last = first;
    g_autoptr (GString) names = g_string_new (NULL);

    for (; i < visits->len; i++) {
      const FiVisit *visit = visits->pdata[i];
      g_autofree gchar *label = history_label_visit (visit);

      if (to_frame (&timeline, visit->start_ns) != first)
        break;
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", label);
      last = MAX (last, to_frame (&timeline, visit->end_ns));
    }
    print_marker (&timeline, number, first, last, names);
  }
  return TRUE;
}
