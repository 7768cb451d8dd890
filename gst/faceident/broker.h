/* Where an MQTT broker is, and how to be let in. */
#pragma once

#include <gio/gio.h>
#include <mosquitto.h>

G_BEGIN_DECLS

/* Never changes, so any thread may read it. */
typedef struct {
  gchar *host;
  gint port;
  gboolean tls;
  gchar *ca_file; /* NULL for the system's authorities. */
  gchar *username, *password;
} GstFiBroker;

/* Checks the settings and reads the password, but does not connect. All but @uri may be NULL.
 * No message repeats @uri, which might hold a password. */
GstFiBroker *gst_fi_broker_new (const gchar *uri, const gchar *username, const gchar *password_file,
    const gchar *ca_file, GError **error);
GstFiBroker *gst_fi_broker_ref (GstFiBroker *self);
void gst_fi_broker_unref (GstFiBroker *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstFiBroker, gst_fi_broker_unref)

/* Starts @client's connection, which may block for long. Returns a MOSQ_ERR code. */
gint gst_fi_broker_connect (const GstFiBroker *self, struct mosquitto *client);

G_END_DECLS
