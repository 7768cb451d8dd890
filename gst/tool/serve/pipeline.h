/* A camera's pipeline, for one connection:
 *
 *   faceidentsrc ! clocksync ! videoconvert ! faceident ! [faceidenthistory] ! [faceidentmqtt] !
 * ...
 */
#pragma once

#include "serve/configuration.h"

G_BEGIN_DECLS

/* Returns it in NULL, or fails if an element is not installed. It takes the floating @tap, which
 * ends the chain. Sets @analyzer to its faceident, without a reference. */
GstElement *serve_pipeline_new (const ServeCameraConfig *camera, const ServeConfig *shared,
    GstElement *tap, GstElement **analyzer, GError **error);

G_END_DECLS
