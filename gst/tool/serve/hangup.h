/* Refuses a request without taking its body. libsoup would read all of it before it answered. */
#pragma once

#include <libsoup/soup.h>

G_BEGIN_DECLS

/* Call as @message is being read. Sends the response that has been set, and ends the connection. */
void serve_hang_up (SoupServerMessage *message);

G_END_DECLS
