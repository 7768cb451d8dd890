/* The way of one request, from its headers to its response. For the main thread. */
#pragma once

#include "serve/service.h"

G_BEGIN_DECLS

/* Call once the headers of @message have come, with the guard's @verdict on them. Whatever can be
 * refused by then is, so that its body is never taken. */
void serve_exchange_begin (ServeService *service, SoupServerMessage *message, guint verdict);

/* Call once the body has come, unless a status was set. */
void serve_exchange_answer (SoupServerMessage *message);

G_END_DECLS
