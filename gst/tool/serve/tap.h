/* An element that hands the events of the faceident before it to a function, whole. */
#pragma once

#include "faceident/listener.h"

G_BEGIN_DECLS

typedef void (*ServeTapFunc) (const GstFiNews *news, gpointer data);

/* Returns a floating element. @hear is called as GstFaceIdentListenerClass.hear is. */
GstElement *serve_tap_new (ServeTapFunc hear, gpointer data);

G_END_DECLS
