#include "video/framing.h"

#include <stdio.h>
#include <string.h>

#define MAX_HEADER 282 /* An Ogg page's. */

/* Broadcasts repeat their tables at least twice a second. */
#define MAX_TABLE_OFFSET (4 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FILE, fclose)

/* Gives the size of the unit that starts with @header, or 0 if none does. Whatever follows the last
 * unit, such as a camera's own trailer, is no sign of a cut. */
typedef guint64 (*MeasureUnit) (const guint8 *header);

guint64
video_read_big_endian (const guint8 *bytes, gsize size)
{
  guint64 number = 0;

  for (gsize i = 0; i < size; i++)
    number = number << 8 | bytes[i];
  return number;
}

static guint64
read_little_endian (const guint8 *bytes, gsize size)
{
  return GUINT64_SWAP_LE_BE (video_read_big_endian (bytes, size) << 8 * (8 - size));
}

static guint64
measure_mp4_box (const guint8 *header)
{
  guint64 size = video_read_big_endian (header, 4);

  if (!g_regex_match_simple ("^(ftyp|styp|sidx|moov|moof|mdat|mfra|meta|free|skip|wide|uuid)",
          (gchar[]){ header[4], header[5], header[6], header[7], 0 }, G_REGEX_RAW, 0))
    return 0;
  return size == 1 ? video_read_big_endian (header + 8, 8) : size;
}

static guint64
measure_riff_chunk (const guint8 *header)
{
  guint64 size = read_little_endian (header + 4, 4);

  return memcmp (header, "RIFF", 4) == 0 && size != G_MAXUINT32 ? 8 + size : 0;
}

/* A segment or cluster that was written live has no size, so its contents are measured instead. */
static guint64
measure_ebml_element (const guint8 *header)
{
  guint id_bytes = 9 - g_bit_storage (header[0]);

  if (id_bytes > 4 || header[id_bytes] == 0)
    return 0;

  guint size_bytes = 9 - g_bit_storage (header[id_bytes]);
  guint64 unknown = (G_GUINT64_CONSTANT (1) << 7 * size_bytes) - 1;
  guint64 size = video_read_big_endian (header + id_bytes, size_bytes) & unknown;

  return id_bytes + size_bytes + (size == unknown ? 0 : size);
}

static guint64
measure_asf_object (const guint8 *header)
{
  gboolean is_header_or_data = memcmp (header + 1, "\x26\xb2\x75\x8e\x66\xcf\x11", 7) == 0;

  return is_header_or_data ? read_little_endian (header + 16, 8) : 0;
}

static guint64
measure_flv_tag (const guint8 *header)
{
  if (memcmp (header, "FLV", 3) == 0)
    return video_read_big_endian (header + 5, 4) + 4;
  return header[0] == 8 || header[0] == 9 || header[0] == 18
      ? video_read_big_endian (header + 1, 3) + 15
      : 0;
}

static guint64
measure_ogg_page (const guint8 *header)
{
  guint64 size = 27 + header[26];

  for (guint i = 0; i < header[26]; i++)
    size += header[27 + i];
  return memcmp (header, "OggS", 4) == 0 ? size : 0;
}

static guint64
measure_program_packet (const guint8 *header)
{
  if (video_read_big_endian (header, 3) != 1 || header[3] < 0xba)
    return 0;
  if (header[3] == 0xba)
    return header[4] >> 6 == 1 ? 14 + (header[13] & 7) : 12;
  return 6 + video_read_big_endian (header + 4, 2);
}

static gboolean
read_at (FILE *file, goffset offset, guint8 *bytes, gsize size)
{
  return offset >= 0 && fseeko (file, offset, SEEK_SET) == 0 && fread (bytes, 1, size, file) > 0;
}

static gboolean
last_unit_is_cut (FILE *file, goffset file_size, MeasureUnit measure)
{
  for (goffset offset = 0; offset < file_size;) {
    guint8 header[MAX_HEADER] = { 0 };
    guint64 size = read_at (file, offset, header, sizeof header) ? measure (header) : 0;

    if (size == 0 || size > (guint64) (file_size - offset))
      return size > 0;
    offset += size;
  }
  return FALSE;
}

static gboolean
has_byte (FILE *file, goffset offset, guint8 wanted)
{
  guint8 byte;

  return read_at (file, offset, &byte, 1) && byte == wanted;
}

/* A transport stream may start anywhere, so its packets are sought from the end. Of their 188
 * bytes, Blu-ray puts 4 more in front, and error correction 16 or 20 behind. */
static gboolean
transport_stream_is_cut (FILE *file, goffset size)
{
  static const gint layouts[][2] = { { 188, 188 }, { 188, 192 }, { 204, 204 }, { 208, 208 } };

  for (gsize i = 0; i < G_N_ELEMENTS (layouts); i++) {
    goffset last = size - layouts[i][0];

    if (has_byte (file, last, 0x47) && has_byte (file, last - layouts[i][1], 0x47))
      return FALSE;
  }
  return TRUE;
}

static gboolean
gif_is_cut (FILE *file, goffset size)
{
  return !has_byte (file, size - 2, 0) || !has_byte (file, size - 1, ';');
}

typedef struct {
  const gchar *demuxer;
  gboolean states_duration;
  MeasureUnit measure;
  gboolean (*is_cut) (FILE *file, goffset size);
} Container;

static Container
find_container (const gchar *demuxer)
{
  static const Container containers[] = {
    { "qtdemux", TRUE, .measure = measure_mp4_box },
    { "matroskademux", TRUE, .measure = measure_ebml_element },
    { "avidemux", TRUE, .measure = measure_riff_chunk },
    { "asfdemux", TRUE, .measure = measure_asf_object },
    { "flvdemux", TRUE, .measure = measure_flv_tag },
    { "mxfdemux", TRUE, .measure = NULL },
    { "oggdemux", FALSE, .measure = measure_ogg_page },
    { "mpegpsdemux", FALSE, .measure = measure_program_packet },
    { "tsdemux", FALSE, .is_cut = transport_stream_is_cut },
    { "avdemux_gif", FALSE, .is_cut = gif_is_cut },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (containers); i++) {
    if (g_strcmp0 (containers[i].demuxer, demuxer) == 0)
      return containers[i];
  }
  return (Container){ 0 };
}

gboolean
video_file_is_cut (const gchar *path, const gchar *demuxer)
{
  Container container = find_container (demuxer);
  g_autoptr (FILE) file = fopen (path, "rbe");

  if (!file || fseeko (file, 0, SEEK_END) != 0)
    return FALSE;
  if (container.measure)
    return last_unit_is_cut (file, ftello (file), container.measure);
  return container.is_cut && container.is_cut (file, ftello (file));
}

gboolean
video_duration_is_stated (const gchar *demuxer)
{
  return find_container (demuxer).states_duration;
}

guint
video_file_count_programmes (const gchar *path, const gchar *demuxer)
{
  g_autoptr (FILE) file = g_strcmp0 (demuxer, "tsdemux") == 0 ? fopen (path, "rbe") : NULL;
  g_autofree guint8 *start = g_malloc (MAX_TABLE_OFFSET);
  gsize size = file ? fread (start, 1, MAX_TABLE_OFFSET, file) : 0;

  /* The association table is in a packet of PID 0, with 9 bytes and then 4 for each programme. */
  for (const guint8 *packet = start; packet + 188 <= start + size; packet++) {
    if ((video_read_big_endian (packet, 8) & 0xfffffff0ffffff00) == 0x474000100000b000) {
      gboolean lists_network = video_read_big_endian (packet + 13, 2) == 0;

      return MAX ((packet[7] - 9) / 4 - lists_network, 1);
    }
  }
  return 1;
}
