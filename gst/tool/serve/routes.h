/* Which handler answers a request. openapi.yaml describes the same routes. */
#pragma once

#include "serve/request.h"

G_BEGIN_DECLS

typedef enum {
  SERVE_BODY_NONE,
  SERVE_BODY_JSON,
  SERVE_BODY_PHOTO,
} ServeBody;

typedef struct {
  const gchar *method;
  const gchar *path; /* At most one of its segments is {…}. */
  ServeHandler handler;
  ServeLane lane;
  ServeBody body;
  const gchar *params; /* The query's keys, between spaces; or NULL. */
} ServeRoute;

/* @path is still percent-encoded. Sets @item to what stands at {…}. Fails with 404; or with 405,
 * having added the methods that @path has to @allowed. */
const ServeRoute *serve_route_find (
    const gchar *method, const gchar *path, gchar **item, GString *allowed, GError **error);

/* Decodes @query, which may be NULL. A key that @self does not take fails with 400, as a slip in a
 * filter would otherwise choose everything. */
GHashTable *serve_route_parse_query (const ServeRoute *self, const gchar *query, GError **error);

G_END_DECLS
