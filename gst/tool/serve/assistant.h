/* Tells Home Assistant who is where, over MQTT. Any thread may call.
 *
 * Only what stays true is retained: the devices, when a person was last seen, and that they are
 * absent. That they are present, and a visitor's picture, are sent once and never replayed. */
#pragma once

#include "faceident/history.h"
#include "gallery/snapshot.h"
#include "serve/configuration.h"

G_BEGIN_DECLS

typedef struct _ServeAssistant ServeAssistant;

/* Anyone who is not in @people, and any camera of this service's that is not in @config, is taken
 * off the broker. */
ServeAssistant *serve_assistant_new (
    const ServeConfig *config, const FiSnapshot *people, GError **error);
void serve_assistant_free (ServeAssistant *self);

void serve_assistant_set_people (ServeAssistant *self, const FiSnapshot *people);
/* @cameras holds ServeCameraConfig. */
void serve_assistant_set_cameras (ServeAssistant *self, const GPtrArray *cameras);

void serve_assistant_hear (ServeAssistant *self, const gchar *camera, const FiEvent *event);
void serve_assistant_show (ServeAssistant *self, const gchar *camera, GBytes *jpeg);

/* Takes a named @visit from the history for its person's last, if it is. That is no sighting. */
void serve_assistant_recall (ServeAssistant *self, const FiVisit *visit);

/* Call a few times a second. */
void serve_assistant_tick (ServeAssistant *self);

G_END_DECLS
