/* One request, as its handler sees it. A handler sets a reply, or returns FALSE with an error, from
 * which the status follows. With neither, the status is 204. */
#pragma once

#include "serve/json.h"
#include "serve/service.h"

G_BEGIN_DECLS

/* Its codes are HTTP's. */
#define SERVE_HTTP_ERROR (serve_http_error_quark ())
GQuark serve_http_error_quark (void);

typedef struct {
  ServeService *service;
  const ServeStores *stores;
  SoupServerMessage *message; /* For the main lane alone. */
  gchar *item;                /* What stands at the route's {…}, in UTF-8; or NULL. */
  GHashTable *query;          /* In UTF-8 too. */
  GBytes *body;
  JsonObject *json; /* The body, if the route takes JSON. */

  gchar *reply_type;
  GBytes *reply;
  gint reply_fd; /* A file to send instead, or -1. */
} ServeRequest;

typedef gboolean (*ServeHandler) (ServeRequest *request, GError **error);

/* Sets @error, and returns FALSE. */
gboolean serve_fail (GError **error, guint status, const gchar *format, ...) G_GNUC_PRINTF (3, 4);

/* Returns NULL if the parameter is missing or empty. */
const gchar *serve_request_get_param (const ServeRequest *self, const gchar *key);

/* Leaves @number as it is if the parameter is missing. */
gboolean serve_request_get_number (const ServeRequest *self, const gchar *key, gint64 least,
    gint64 most, gint64 *number, GError **error);

/* The parameter `limit`, or 0 if it is wrong. */
guint serve_request_get_limit (const ServeRequest *self, GError **error);

/* For a list of @n_items that is paged by position: sets the page that `cursor` and `limit` ask
 * for, and the "next" of @reply. */
gboolean serve_request_get_page (const ServeRequest *self, guint n_items, guint *start, guint *end,
    JsonObject *reply, GError **error);

/* The item as a number from 1, or 0 if it is none, which is 404. */
gint64 serve_request_get_id (const ServeRequest *self, GError **error);

/* Members of the body, which must be there. */
const gchar *serve_request_need_text (const ServeRequest *self, const gchar *key, GError **error);
gint64 serve_request_need_id (const ServeRequest *self, const gchar *key, GError **error);

/* These return TRUE, unless @bytes is NULL. The first takes no reference; the second takes @bytes.
 */
gboolean serve_request_reply_json (ServeRequest *self, JsonObject *object);
gboolean serve_request_reply (ServeRequest *self, const gchar *type, GBytes *bytes);

G_END_DECLS
