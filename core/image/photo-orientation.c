/* gdk-pixbuf passes over the Exif data in PNG and WebP files, which is where a phone's photo keeps
 * its orientation once it has been converted. */
#include "image/photo.h"

#define MAX_EXIF_BYTES 4096 /* The first directory is at the start. */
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

guint
fi_photo_read_orientation (FiPhotoFile *file)
{
  guint8 bytes[MAX_EXIF_BYTES];

  if (fseeko (file, 0, SEEK_SET) != 0 || fread (bytes, 12, 1, file) != 1)
    return 0;

  gboolean png = memcmp (bytes, "\x89PNG", 4) == 0;
  if (png ? fseeko (file, 8, SEEK_SET) != 0 : memcmp (bytes + 8, "WEBP", 4) != 0)
    return 0;

  /* A PNG chunk is a length, a type, data and a checksum; a WebP chunk is a type, a length and
   * data, padded to an even length. */
  while (fread (bytes, 8, 1, file) == 1) {
    gint64 length = read_number (png ? bytes : bytes + 4, 4, png);

    if (memcmp (png ? bytes + 4 : bytes, png ? "eXIf" : "EXIF", 4) == 0)
      return parse_exif (bytes, fread (bytes, 1, MIN (length, MAX_EXIF_BYTES), file));
    if (fseeko (file, length + (png ? 4 : length % 2), SEEK_CUR) != 0)
      break;
  }
  return 0;
}
