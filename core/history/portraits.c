/* Each portrait is its size, as four little-endian bytes, and then what fi_portrait_pack_small()
 * gave. */
#include "history/portraits.h"

#include "gallery/packing.h"

/* With its template and its rows, a visit then takes under 40 kB. */
#define MAX_BYTES 22000

#define JPEG_QUALITY 85
#define JPEG_QUALITY_STEP 15

/* Grain is what makes a portrait large, and is the first thing to go. */
static GBytes *
pack_to_fit (const FiPortrait *portrait, GError **error)
{
  for (gint quality = JPEG_QUALITY;; quality -= JPEG_QUALITY_STEP) {
    g_autoptr (GBytes) packed = fi_portrait_pack_small (portrait, quality, error);

    if (!packed || g_bytes_get_size (packed) <= MAX_BYTES || quality <= JPEG_QUALITY_STEP)
      return g_steal_pointer (&packed);
  }
}

GBytes *
fi_portraits_pack (const FiPortrait *const *portraits, guint *n, GError **error)
{
  g_autoptr (GByteArray) all = g_byte_array_new ();
  guint n_packed = 0;

  for (; n_packed < *n; n_packed++) {
    g_autoptr (GBytes) packed = pack_to_fit (portraits[n_packed], error);

    if (!packed)
      return NULL;

    guint32 size = g_bytes_get_size (packed), stored_size = GUINT32_TO_LE (size);
    if (n_packed > 0 && all->len + size > MAX_BYTES)
      break;
    g_byte_array_append (all, (const guint8 *) &stored_size, sizeof stored_size);
    g_byte_array_append (all, g_bytes_get_data (packed, NULL), size);
  }
  *n = n_packed;
  return g_bytes_new (all->data, all->len);
}

static GPtrArray *
convert_each (GBytes *packed, gpointer (*convert) (GBytes *one), GDestroyNotify free_one)
{
  GPtrArray *results = g_ptr_array_new_with_free_func (free_one);
  gsize total, at = 0;
  const guint8 *data = g_bytes_get_data (packed, &total);

  for (guint32 size; results->len < FI_VISIT_PORTRAITS && total - at > sizeof size; at += size) {
    memcpy (&size, data + at, sizeof size);
    size = GUINT32_FROM_LE (size);
    at += sizeof size;
    if (size > total - at)
      break;

    g_autoptr (GBytes) one = g_bytes_new_from_bytes (packed, at, size);
    gpointer result = convert (one);
    if (result)
      g_ptr_array_add (results, result);
  }
  return results;
}

static gpointer
to_portrait (GBytes *one)
{
  return fi_portrait_unpack_small (one, NULL);
}

static gpointer
to_jpeg (GBytes *one)
{
  return fi_portrait_get_small_jpeg (one);
}

GPtrArray *
fi_portraits_unpack (GBytes *packed)
{
  return convert_each (packed, to_portrait, (GDestroyNotify) fi_portrait_free);
}

GPtrArray *
fi_portraits_get_jpegs (GBytes *packed)
{
  return convert_each (packed, to_jpeg, (GDestroyNotify) g_bytes_unref);
}
