/* Who may use the service: whoever has the token, unless another site's page speaks for them. */
#pragma once

#include <libsoup/soup.h>

G_BEGIN_DECLS

typedef struct _ServeGuard ServeGuard;

/* Reads the token from @path. If that is missing, makes it and sets @new_token. */
ServeGuard *serve_guard_new (const gchar *path, gchar **new_token, GError **error);
void serve_guard_free (ServeGuard *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ServeGuard, serve_guard_free)

gboolean serve_guard_has_same_token (const ServeGuard *self, const ServeGuard *other);

/* Judges @message by its headers. Returns OK to go on; SEE_OTHER for the link that logs in, having
 * set the cookie; or else UNAUTHORIZED, FORBIDDEN or SERVE_STATUS_TOO_MANY_REQUESTS. */
guint serve_guard_judge (ServeGuard *self, SoupServerMessage *message, gboolean has_tls);

#define SERVE_STATUS_TOO_MANY_REQUESTS 429

G_END_DECLS
