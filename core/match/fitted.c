#include "match/fitted.h"

#include <stdio.h>

#include "net/half.h"

#define MAX_LINE_BYTES 256

gpointer
fi_fitted_refuse (GError **error)
{
  g_set_error_literal (error, FI_ERROR, FI_ERROR_MODEL,
      "it is damaged, or is for another release: reinstall faceident or, if `faceident calibrate` "
      "made it, run that again");
  return NULL;
}

gboolean
fi_fitted_open (FiFitted *self, GBytes *file, const gchar *kind, GError **error)
{
  gsize size;
  const gchar *data = g_bytes_get_data (file, &size);
  const gchar *end = size > 0 ? memchr (data, '\n', MIN (size, MAX_LINE_BYTES)) : NULL;
  g_autofree gchar *line = end ? g_strndup (data, end - data) : NULL;
  gchar found_kind[32];

  if (line &&
      sscanf (line, "faceident %31s %64s %64s", found_kind, self->depends_on, self->checksum) ==
          3 &&
      g_str_equal (found_kind, kind)) {
    self->halves = (const guint8 *) end + 1;
    self->n_values = (data + size - end - 1) / 2;

    g_autofree gchar *checksum =
        g_compute_checksum_for_data (G_CHECKSUM_SHA256, self->halves, data + size - end - 1);
    if (g_str_equal (checksum, self->checksum))
      return TRUE;
  }
  fi_fitted_refuse (error);
  return FALSE;
}

void
fi_fitted_take (FiFitted *self, gfloat *values, gsize n)
{
  for (gsize i = 0; i < n; i++)
    values[i] = fi_half_read (self->halves + 2 * i);
  self->halves += 2 * n;
  self->n_values -= n;
}

GBytes *
fi_fitted_write (const gchar *kind, const gchar *depends_on, const gfloat *values, gsize n)
{
  g_autofree guint8 *halves = g_malloc_n (n, 2);

  for (gsize i = 0; i < n; i++)
    fi_half_write (values[i], halves + 2 * i);

  g_autofree gchar *checksum = g_compute_checksum_for_data (G_CHECKSUM_SHA256, halves, 2 * n);
  GString *file = g_string_new (NULL);
  g_string_printf (file, "faceident %s %s %s\n", kind, depends_on ? depends_on : "-", checksum);
  return g_string_free_to_bytes (g_string_append_len (file, (const gchar *) halves, 2 * n));
}
