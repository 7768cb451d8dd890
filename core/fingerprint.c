#include "fingerprint.h"

#define GOLDEN_RATIO G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)

static guint64
mix (guint64 fingerprint, guint64 value)
{
  guint64 product = (fingerprint + 1) * GOLDEN_RATIO;

  return (product ^ product >> 32) + value;
}

guint64
fi_fingerprint_add (guint64 fingerprint, gconstpointer data, gsize size)
{
  for (const guint8 *byte = data; size > 0; size--)
    fingerprint = mix (fingerprint, *byte++);
  return fingerprint;
}

guint64
fi_fingerprint_add_text (guint64 fingerprint, const gchar *text)
{
  return fi_fingerprint_add (fingerprint, text, strlen (text) + 1);
}

guint64
fi_fingerprint_of_file (const struct stat *status)
{
  const guint64 facts[] = { status->st_dev, status->st_ino, status->st_size, status->st_mtim.tv_sec,
    status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec };
  guint64 fingerprint = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    fingerprint = mix (fingerprint, facts[i]);
  return fingerprint;
}
