/* Notices changes to the gallery and the history, whoever makes them, and passes them on to the
 * feed and to Home Assistant. Also has expired visits erased. For the main thread. */
#pragma once

#include "serve/assistant.h"
#include "serve/feed.h"
#include "serve/stores.h"

G_BEGIN_DECLS

typedef struct _ServeWatch ServeWatch;

/* @assistant may be NULL. */
ServeWatch *serve_watch_new (ServeStores *stores, ServeFeed *feed, ServeAssistant *assistant);

/* The stores must have stopped, and their last calls have been made. */
void serve_watch_free (ServeWatch *self);

/* Call a few times a second. */
void serve_watch_tick (ServeWatch *self);

G_END_DECLS
