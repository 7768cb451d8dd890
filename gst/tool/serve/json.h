/* JSON as the service reads and writes it, beside cli/json.h. */
#pragma once

#include "cli/json.h"

G_BEGIN_DECLS

/* Reads one object from any bytes. Fails with FI_ERROR_PARAMS. */
JsonObject *serve_json_parse (const gchar *text, gsize size, GError **error);

/* Likewise for a line that the library wrote. */
JsonObject *serve_json_take_line (gchar *line);

/* These return NULL, or 0, unless @key is there and of that type. */
const gchar *serve_json_get_text (JsonObject *object, const gchar *key);
gint64 serve_json_get_id (JsonObject *object, const gchar *key);
JsonArray *serve_json_get_array (JsonObject *object, const gchar *key);

/* Sets @key to a Unix time, as ISO 8601 in UTC. */
void serve_json_set_time (JsonObject *object, const gchar *key, gint64 time_us);

/* Sets @key to a new array, and returns that without a reference. */
JsonArray *serve_json_add_array (JsonObject *object, const gchar *key);

G_END_DECLS
