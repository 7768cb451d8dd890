#include "serve/json.h"

/* json-glib recurses without a limit. No request needs half as many, even within a name. */
#define MAX_BRACKETS 600

/* json-glib 1.6 aborts on half of a surrogate pair, and would end a string at \u0000. */
static gboolean
has_sound_escapes (const gchar *text)
{
  g_autoptr (GRegex) sound =
      g_regex_new ("\\\\([^u]|u(?i:d[89ab][0-9a-f]{2})\\\\u(?i:d[c-f][0-9a-f]{2})"
                   "|u(?!0000)(?i:(?!d[89a-f])[0-9a-f]{4}))",
          0, 0, NULL);
  g_autofree gchar *rest = g_regex_replace_literal (sound, text, -1, 0, "", 0, NULL);

  return rest && !strchr (rest, '\\');
}

static gboolean
is_safe_to_parse (const gchar *text)
{
  guint n_brackets = 0;

  for (const gchar *next = text; *next; next++)
    n_brackets += *next == '[' || *next == '{';
  return n_brackets <= MAX_BRACKETS && has_sound_escapes (text);
}

JsonObject *
serve_json_parse (const gchar *text, gsize size, GError **error)
{
  g_autofree gchar *ended =
      size > 0 && g_utf8_validate_len (text, size, NULL) ? g_strndup (text, size) : NULL;
  g_autoptr (JsonNode) root =
      ended && is_safe_to_parse (ended) ? json_from_string (ended, NULL) : NULL;

  if (root && JSON_NODE_HOLDS_OBJECT (root))
    return json_node_dup_object (root);
  g_set_error_literal (
      error, FI_ERROR, FI_ERROR_PARAMS, "the body must be a JSON object, in UTF-8");
  return NULL;
}

JsonObject *
serve_json_take_line (gchar *line)
{
  g_autoptr (JsonNode) root = json_from_string (line, NULL);

  g_free (line);
  return json_node_dup_object (root);
}

static JsonNode *
find_member (JsonObject *object, const gchar *key, GType type)
{
  JsonNode *node = json_object_get_member (object, key);

  return node && json_node_get_value_type (node) == type ? node : NULL;
}

const gchar *
serve_json_get_text (JsonObject *object, const gchar *key)
{
  JsonNode *node = find_member (object, key, G_TYPE_STRING);

  return node ? json_node_get_string (node) : NULL;
}

gint64
serve_json_get_id (JsonObject *object, const gchar *key)
{
  JsonNode *node = find_member (object, key, G_TYPE_INT64);

  return node ? MAX (json_node_get_int (node), 0) : 0;
}

JsonArray *
serve_json_get_array (JsonObject *object, const gchar *key)
{
  JsonNode *node = find_member (object, key, JSON_TYPE_ARRAY);

  return node ? json_node_get_array (node) : NULL;
}

void
serve_json_set_time (JsonObject *object, const gchar *key, gint64 time_us)
{
  g_autoptr (GDateTime) epoch = g_date_time_new_from_unix_utc (0);
  g_autoptr (GDateTime) time = g_date_time_add (epoch, time_us);
  g_autofree gchar *seconds = time ? g_date_time_format (time, "%Y-%m-%dT%H:%M:%S") : NULL;
  g_autofree gchar *text = time
      ? g_strdup_printf ("%s.%03dZ", seconds, g_date_time_get_microsecond (time) / 1000)
      : NULL;

  cli_json_set_text (object, key, text);
}

JsonArray *
serve_json_add_array (JsonObject *object, const gchar *key)
{
  JsonArray *array = json_array_new ();

  json_object_set_array_member (object, key, array);
  return array;
}
