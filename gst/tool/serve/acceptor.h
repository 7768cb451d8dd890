/* Accepts connections for a SoupServer, whose own listener lets silent ones stay for ever, and
 * stops for good once they have taken every file descriptor. For the main thread. */
#pragma once

#include <libsoup/soup.h>

G_BEGIN_DECLS

typedef struct _ServeAcceptor ServeAcceptor;

/* @soup must outlive it. */
ServeAcceptor *serve_acceptor_new (SoupServer *soup, GSocketAddress *address, GError **error);
/* Ends its connections too. */
void serve_acceptor_free (ServeAcceptor *self);

/* The one that was asked for or, for 0, the one that the system chose. */
guint16 serve_acceptor_get_port (const ServeAcceptor *self);

/* Speaks TLS on the connections from now on. Takes a reference. */
void serve_acceptor_set_certificate (ServeAcceptor *self, GTlsCertificate *certificate);

G_END_DECLS
