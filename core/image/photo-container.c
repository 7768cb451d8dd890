/* What gdk-pixbuf does not tell. It makes up the rest of a JPEG, PNG or WebP file that was cut
 * short, and passes over the Exif data in the last two, which is where a phone's photo keeps its
 * orientation once it has been converted. */
#include "image/photo.h"

#define MAX_EXIF_BYTES 4096 /* The first directory is at the start. */
#define CHUNK_BYTES 16384
#define START_OF_SCAN 0xda
#define ENTRY_BYTES 12
#define ORIENTATION_TAG 0x0112

static guint32
read_number (const guint8 *bytes, guint size, gboolean big_endian)
{
  guint32 value = 0;

  for (guint i = 0; i < size; i++)
    value = value << 8 | bytes[big_endian ? i : size - 1 - i];
  return value;
}

static guint
parse_exif (const guint8 *exif, gsize size)
{
  /* Some writers keep the prefix that it has in a JPEG. */
  if (size >= 6 && memcmp (exif, "Exif\0", 6) == 0) {
    exif += 6;
    size -= 6;
  }
  if (size < 8)
    return 0;

  gboolean big_endian = exif[0] == 'M';
  guint64 directory = read_number (exif + 4, 4, big_endian);
  guint n_entries = directory + 2 <= size ? read_number (exif + directory, 2, big_endian) : 0;
  for (guint64 at = directory + 2; n_entries-- > 0 && at + ENTRY_BYTES <= size; at += ENTRY_BYTES) {
    guint value = read_number (exif + at + 8, 2, big_endian);

    if (read_number (exif + at, 2, big_endian) == ORIENTATION_TAG && value <= 8)
      return value;
  }
  return 0;
}

static guint
read_exif (FiPhotoFile *file, gint64 length)
{
  guint8 exif[MAX_EXIF_BYTES];

  return parse_exif (exif, fread (exif, 1, MIN (length, MAX_EXIF_BYTES), file));
}

static gboolean
read_at (FiPhotoFile *file, gint64 offset, guint8 *bytes, gsize size)
{
  return fseeko (file, offset, SEEK_SET) == 0 && fread (bytes, size, 1, file) == 1;
}

/* A chunk is a length, a type, data and a checksum. */
static FiContainer
inspect_png (FiPhotoFile *file)
{
  FiContainer png = { .cut_short = TRUE };
  guint8 head[8];

  for (gint64 at = 8; png.cut_short && read_at (file, at, head, sizeof head);) {
    gint64 length = read_number (head, 4, TRUE);

    if (memcmp (head + 4, "eXIf", 4) == 0)
      png.orientation = read_exif (file, length);
    png.cut_short = memcmp (head + 4, "IEND", 4) != 0;
    at += sizeof head + length + 4;
  }
  return png;
}

/* A chunk is a type, a length and data, padded to an even length. */
static FiContainer
inspect_webp (FiPhotoFile *file, gint64 size)
{
  guint8 head[8];
  FiContainer webp = { .cut_short = !read_at (file, size - 1, head, 1) };

  for (gint64 at = 12; at < size && read_at (file, at, head, sizeof head);) {
    gint64 length = read_number (head + 4, 4, FALSE);

    if (memcmp (head, "EXIF", 4) == 0)
      webp.orientation = read_exif (file, length);
    at += sizeof head + length + length % 2;
  }
  return webp;
}

/* The end marker is sought after the first scan starts: a thumbnail before it has one of its own,
 * and phones put videos and depth maps after it. */
static FiContainer
inspect_jpeg (FiPhotoFile *file)
{
  guint8 bytes[CHUNK_BYTES];
  gint64 at = 2;

  while (read_at (file, at, bytes, 4) && bytes[0] == 0xff && bytes[1] != START_OF_SCAN)
    at += bytes[1] == 0xff ? 1 : 2 + read_number (bytes + 2, 2, TRUE);

  bytes[0] = 0;
  for (gsize size; (size = fread (bytes + 1, 1, sizeof bytes - 1, file)) > 0;) {
    if (memmem (bytes, size + 1, "\xff\xd9", 2))
      return (FiContainer){ 0 };
    bytes[0] = bytes[size];
  }
  return (FiContainer){ .cut_short = TRUE };
}

FiContainer
fi_photo_inspect (FiPhotoFile *file)
{
  guint8 start[12];

  if (!read_at (file, 0, start, sizeof start))
    return (FiContainer){ .cut_short = TRUE };
  if (memcmp (start, "\xff\xd8", 2) == 0)
    return inspect_jpeg (file);
  if (memcmp (start, "\x89PNG", 4) == 0)
    return inspect_png (file);
  if (memcmp (start + 8, "WEBP", 4) == 0)
    return inspect_webp (file, 8 + (gint64) read_number (start + 4, 4, FALSE));
  return (FiContainer){ 0 };
}
