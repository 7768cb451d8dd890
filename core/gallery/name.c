#include "faceident/batch.h"

#define BYTE_ORDER_MARK 0xfeff
#define ZERO_WIDTH_SPACE 0x200b

/* Composing shortens no text to a quarter, and takes quadratic time over a long run of accents. */
#define MAX_COMPOSABLE_BYTES (4 * FI_MAX_NAME_BYTES)

/* The last two come along unseen when a name is copied from a document. */
static gboolean
is_blank (const gchar *character)
{
  gunichar code = g_utf8_get_char (character);

  return g_unichar_type (code) == G_UNICODE_SPACE_SEPARATOR || code == BYTE_ORDER_MARK ||
      code == ZERO_WIDTH_SPACE;
}

static gboolean
has_control_character (const gchar *text)
{
  for (; *text; text = g_utf8_next_char (text)) {
    GUnicodeType type = g_unichar_type (g_utf8_get_char (text));

    if (type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR ||
        type == G_UNICODE_PARAGRAPH_SEPARATOR)
      return TRUE;
  }
  return FALSE;
}

gchar *
fi_name_normalise (const gchar *text, GError **error)
{
  if (!g_utf8_validate (text, -1, NULL)) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_NAME, "the name is not UTF-8 text");
    return NULL;
  }

  const gchar *end = text + strlen (text);
  while (text < end && is_blank (text))
    text = g_utf8_next_char (text);
  while (text < end && is_blank (g_utf8_prev_char (end)))
    end = g_utf8_prev_char (end);

  g_autofree gchar *name = end - text > MAX_COMPOSABLE_BYTES
      ? g_strndup (text, end - text)
      : g_utf8_normalize (text, end - text, G_NORMALIZE_NFC);
  if (!*name)
    g_set_error_literal (error, FI_ERROR, FI_ERROR_NAME, "the name is empty");
  else if (strlen (name) > FI_MAX_NAME_BYTES)
    g_set_error (error, FI_ERROR, FI_ERROR_LIMIT,
        "the name is %zu bytes long, past the limit of %d", strlen (name), FI_MAX_NAME_BYTES);
  else if (has_control_character (name))
    g_set_error_literal (error, FI_ERROR, FI_ERROR_NAME, "the name holds a control character");
  else
    return g_steal_pointer (&name);
  return NULL;
}
