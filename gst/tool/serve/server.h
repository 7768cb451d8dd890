/* The HTTP server: it lets requests in, and takes each to its handler's lane and back. */
#pragma once

#include "serve/service.h"

G_BEGIN_DECLS

typedef struct _ServeServer ServeServer;

/* Listens as the configuration says, and prints where. Requests wait until the main loop runs. */
ServeServer *serve_server_new (ServeService *service, GError **error);
void serve_server_free (ServeServer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ServeServer, serve_server_free)

/* Reads the token and the certificate again. On failure, nothing changes. */
gboolean serve_server_reload (ServeServer *self, GError **error);

G_END_DECLS
