#include "serve/request.h"

#define DEFAULT_LIMIT 100
#define MAX_LIMIT 1000

G_DEFINE_QUARK (serve_http_error, serve_http_error)

gboolean
serve_fail (GError **error, guint status, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (SERVE_HTTP_ERROR, status, format, arguments));
  va_end (arguments);
  return FALSE;
}

const gchar *
serve_request_get_param (const ServeRequest *self, const gchar *key)
{
  const gchar *text = g_hash_table_lookup (self->query, key);

  return text && *text ? text : NULL;
}

gboolean
serve_request_get_number (const ServeRequest *self, const gchar *key, gint64 least, gint64 most,
    gint64 *number, GError **error)
{
  const gchar *text = serve_request_get_param (self, key);

  return !text || g_ascii_string_to_signed (text, 10, least, most, number, NULL) ||
      serve_fail (error, SOUP_STATUS_BAD_REQUEST,
          "%s must be a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, key, least,
          most);
}

guint
serve_request_get_limit (const ServeRequest *self, GError **error)
{
  gint64 limit = DEFAULT_LIMIT;

  return serve_request_get_number (self, "limit", 1, MAX_LIMIT, &limit, error) ? limit : 0;
}

gboolean
serve_request_get_page (const ServeRequest *self, guint n_items, guint *start, guint *end,
    JsonObject *reply, GError **error)
{
  guint limit = serve_request_get_limit (self, error);
  gint64 cursor = 0;

  if (!limit || !serve_request_get_number (self, "cursor", 0, G_MAXINT, &cursor, error))
    return FALSE;
  *start = MIN (cursor, n_items);
  *end = MIN (*start + limit, n_items);

  g_autofree gchar *next = *end < n_items ? g_strdup_printf ("%u", *end) : NULL;
  cli_json_set_text (reply, "next", next);
  return TRUE;
}

gint64
serve_request_get_id (const ServeRequest *self, GError **error)
{
  gint64 id;

  if (g_ascii_string_to_signed (self->item, 10, 1, G_MAXINT64, &id, NULL))
    return id;
  return serve_fail (error, SOUP_STATUS_NOT_FOUND, "\"%s\" is not an id", self->item);
}

const gchar *
serve_request_need_text (const ServeRequest *self, const gchar *key, GError **error)
{
  const gchar *text = serve_json_get_text (self->json, key);

  if (!text)
    serve_fail (error, SOUP_STATUS_BAD_REQUEST, "the body needs \"%s\", a string", key);
  return text;
}

gint64
serve_request_need_id (const ServeRequest *self, const gchar *key, GError **error)
{
  gint64 id = serve_json_get_id (self->json, key);

  if (!id)
    serve_fail (error, SOUP_STATUS_BAD_REQUEST, "the body needs \"%s\", a number from 1", key);
  return id;
}

gboolean
serve_request_reply (ServeRequest *self, const gchar *type, GBytes *bytes)
{
  g_free (self->reply_type);
  g_clear_pointer (&self->reply, g_bytes_unref);
  self->reply_type = g_strdup (type);
  self->reply = bytes;
  return bytes != NULL;
}

gboolean
serve_request_reply_json (ServeRequest *self, JsonObject *object)
{
  gchar *text = cli_json_format (object);

  return serve_request_reply (self, "application/json", g_bytes_new_take (text, strlen (text)));
}
