#include "video/timecode.h"

#include <fcntl.h>
#include <gst/gst.h>
#include <unistd.h>

/* The numbers that are left out at the start of each minute but every tenth. */
static guint
count_dropped (const VideoTimecode *self)
{
  return self->drops_frames ? self->base / 15 : 0;
}

gboolean
video_timecode_parse (VideoTimecode *self, const gchar *text, guint base)
{
  g_auto (GStrv) fields = g_strsplit_set (text, ":;", -1);
  const guint limits[] = { 24, 60, 60, base };
  guint64 values[G_N_ELEMENTS (limits)];

  if (base == 0 || g_strv_length (fields) != G_N_ELEMENTS (limits))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++) {
    if (!g_ascii_string_to_unsigned (fields[i], 10, 0, limits[i] - 1, &values[i], NULL))
      return FALSE;
  }

  guint64 minutes = values[0] * 60 + values[1];
  *self = (VideoTimecode){ .base = base, .drops_frames = strchr (text, ';') && base % 30 == 0 };
  self->frame = (minutes * 60 + values[2]) * base + values[3] -
      count_dropped (self) * (minutes - minutes / 10);
  return TRUE;
}

gchar *
video_timecode_format (const VideoTimecode *self)
{
  guint64 dropped = count_dropped (self);
  guint64 minute = 60 * (guint64) self->base - dropped, ten_minutes = 10 * minute + dropped;
  guint64 rest = self->frame % ten_minutes;
  guint64 number = self->frame +
      dropped *
          (9 * (self->frame / ten_minutes) + (rest < dropped ? 0 : (rest - dropped) / minute));
  guint seconds = number / self->base % (24 * 3600UL);

  return g_strdup_printf ("%02u:%02u:%02u%c%02u", seconds / 3600, seconds / 60 % 60, seconds % 60,
      self->drops_frames ? ';' : ':', (guint) (number % self->base));
}

/* More than any real file has at one level, bar the fragments that follow its header. */
#define MAX_BOXES 1024

/* The contents of a box of the file. */
typedef struct {
  gint fd;
  guint64 start, end;
} Span;

static gboolean
read_at (Span span, guint64 offset, guint8 *bytes, gsize size)
{
  return span.start < span.end && offset + size <= span.end - span.start &&
      pread (span.fd, bytes, size, span.start + offset) == (gssize) size;
}

/* Returns the next box of this @type in @rest, which it moves past that; or an empty span. */
static Span
take_box (Span *rest, const gchar *type)
{
  guint8 head[16];

  for (guint i = 0; i < MAX_BOXES && read_at (*rest, 0, head, 8); i++) {
    guint64 size = GST_READ_UINT32_BE (head), head_size = size == 1 ? 16 : 8;

    if (size == 1 && read_at (*rest, 0, head, 16))
      size = GST_READ_UINT64_BE (head + 8);
    if (size == 0)
      size = rest->end - rest->start;
    if (size < head_size || size > rest->end - rest->start)
      break;

    Span box = { rest->fd, rest->start + head_size, rest->start + size };
    rest->start = box.end;
    if (memcmp (head + 4, type, 4) == 0)
      return box;
  }
  return (Span){ 0 };
}

static Span
find_box (Span within, const gchar *type)
{
  return take_box (&within, type);
}

/* The track's one sample is the number of the first frame. */
static gchar *
read_track (Span file, Span track)
{
  Span table = find_box (find_box (find_box (track, "mdia"), "minf"), "stbl");
  Span descriptions = find_box (table, "stsd");
  guint8 description[25], offset[8] = { 0 }, sample[4];

  descriptions.start += 8;
  if (!read_at (find_box (descriptions, "tmcd"), 0, description, sizeof description) ||
      !(read_at (find_box (table, "stco"), 8, offset + 4, 4) ||
          read_at (find_box (table, "co64"), 8, offset, 8)) ||
      GST_READ_UINT64_BE (offset) > G_MAXINT64 ||
      !read_at (file, GST_READ_UINT64_BE (offset), sample, sizeof sample))
    return NULL;

  guint base = description[24];
  VideoTimecode timecode = { GST_READ_UINT32_BE (sample), base,
    description[15] & 1 && base % 30 == 0 };
  return base > 0 ? video_timecode_format (&timecode) : NULL;
}

gchar *
video_timecode_read_track (const gchar *path)
{
  Span file = { open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), 0, G_MAXINT64 };
  gchar *timecode = NULL;

  if (file.fd < 0)
    return NULL;

  Span movie = find_box (file, "moov");
  for (guint i = 0; i < MAX_BOXES && !timecode; i++) {
    Span track = take_box (&movie, "trak");

    if (track.end == 0)
      break;
    timecode = read_track (file, track);
  }
  close (file.fd);
  return timecode;
}
