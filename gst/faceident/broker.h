/* Where an MQTT broker is, how to be let in, and what topics it takes. */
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

/* Sleeps until @client's socket is ready, @wake is cancelled, or a tick has passed; then resets
 * @wake and does what is due. Returns a MOSQ_ERR code. */
gint gst_fi_broker_exchange (struct mosquitto *client, GCancellable *wake);

/* The first line of @path, as any editor saves it. */
gchar *gst_fi_read_secret (const gchar *path, GError **error);

/* Whether one may publish to @text, which may be NULL. */
gboolean gst_fi_is_topic (const gchar *text);

/* TOPIC/SOURCE, where SOURCE is one level whatever its characters. */
gchar *gst_fi_make_topic_prefix (const gchar *topic, const gchar *source);

G_END_DECLS
