#include "broker.h"

#include <gst/gst.h>

#define MQTT_PORT 1883
#define MQTTS_PORT 8883
#define KEEPALIVE_S 10
#define TICK_MS 250

static const gchar *
find_fault (GUri *uri, const gchar *username, const gchar *password_file, const gchar *ca_file)
{
  const gchar *scheme = uri ? g_uri_get_scheme (uri) : "";

  if ((!g_str_equal (scheme, "mqtt") && !g_str_equal (scheme, "mqtts")) || !g_uri_get_host (uri) ||
      !*g_uri_get_host (uri) || g_uri_get_port (uri) == 0)
    return "uri must be mqtt://HOST[:PORT] or mqtts://HOST[:PORT]";
  if (g_uri_get_userinfo (uri))
    return "uri must not hold credentials, which others could read; set username and password-file";
  if (strlen (g_uri_get_path (uri)) > 1 || g_uri_get_query (uri) || g_uri_get_fragment (uri))
    return "uri must end after the port; the topic has a property of its own";
  if (ca_file && g_str_equal (scheme, "mqtt"))
    return "ca-file is set, but mqtt:// is not encrypted; begin the uri with mqtts://";
  if (password_file && !username)
    return "password-file needs a username";
  return NULL;
}

gchar *
gst_fi_read_secret (const gchar *path, GError **error)
{
  const gchar *byte_order_mark = "\xef\xbb\xbf";
  g_autofree gchar *text = NULL;

  if (!g_file_get_contents (path, &text, NULL, error))
    return NULL;

  const gchar *line =
      text + (g_str_has_prefix (text, byte_order_mark) ? strlen (byte_order_mark) : 0);
  return g_strndup (line, strcspn (line, "\r\n"));
}

GstFiBroker *
gst_fi_broker_new (const gchar *uri, const gchar *username, const gchar *password_file,
    const gchar *ca_file, GError **error)
{
  g_autoptr (GUri) parts = uri ? g_uri_parse (uri, G_URI_FLAGS_NONE, NULL) : NULL;
  const gchar *fault = find_fault (parts, username, password_file, ca_file);
  g_autofree gchar *password = NULL;
  g_autofree gchar *authorities = NULL;

  if (fault) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, fault);
    return NULL;
  }
  if (ca_file && !g_file_get_contents (ca_file, &authorities, NULL, error))
    return NULL;
  if (password_file)
    password = gst_fi_read_secret (password_file, error);
  if (password_file && !password)
    return NULL;

  GstFiBroker *self = g_atomic_rc_box_new (GstFiBroker);
  gboolean tls = g_str_equal (g_uri_get_scheme (parts), "mqtts");
  gint usual_port = tls ? MQTTS_PORT : MQTT_PORT;

  *self = (GstFiBroker){
    .host = g_strdup (g_uri_get_host (parts)),
    .port = g_uri_get_port (parts) > 0 ? g_uri_get_port (parts) : usual_port,
    .tls = tls,
    .ca_file = g_strdup (ca_file),
    .username = g_strdup (username),
    .password = g_steal_pointer (&password),
  };
  return self;
}

GstFiBroker *
gst_fi_broker_ref (GstFiBroker *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_broker (gpointer data)
{
  GstFiBroker *self = data;

  g_free (self->host);
  g_free (self->ca_file);
  g_free (self->username);
  g_free (self->password);
}

void
gst_fi_broker_unref (GstFiBroker *self)
{
  g_atomic_rc_box_release_full (self, clear_broker);
}

gint
gst_fi_broker_connect (const GstFiBroker *self, struct mosquitto *client)
{
  gint code = mosquitto_username_pw_set (client, self->username, self->password);

  /* Either way, libmosquitto verifies the certificate and the host's name in it. */
  if (code == MOSQ_ERR_SUCCESS && self->tls)
    code = self->ca_file ? mosquitto_tls_set (client, self->ca_file, NULL, NULL, NULL, NULL)
                         : mosquitto_int_option (client, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
  if (code != MOSQ_ERR_SUCCESS)
    return code;

  mosquitto_int_option (client, MOSQ_OPT_TCP_NODELAY, 1);
  return mosquitto_connect (client, self->host, self->port, KEEPALIVE_S);
}

gint
gst_fi_broker_exchange (struct mosquitto *client, GCancellable *wake)
{
  GPollFD fds[2] = {
    { mosquitto_socket (client), G_IO_IN | (mosquitto_want_write (client) ? G_IO_OUT : 0), 0 },
  };
  gboolean can_wake = g_cancellable_make_pollfd (wake, &fds[1]);

  g_poll (fds, 1 + can_wake, TICK_MS);
  if (can_wake)
    g_cancellable_release_fd (wake);
  g_cancellable_reset (wake);

  gint code = fds[0].revents & ~G_IO_OUT ? mosquitto_loop_read (client, 1) : MOSQ_ERR_SUCCESS;
  if (code == MOSQ_ERR_SUCCESS && mosquitto_want_write (client))
    code = mosquitto_loop_write (client, 1);
  return code == MOSQ_ERR_SUCCESS ? mosquitto_loop_misc (client) : code;
}

gboolean
gst_fi_is_topic (const gchar *text)
{
  return text && mosquitto_pub_topic_check (text) == MOSQ_ERR_SUCCESS &&
      mosquitto_validate_utf8 (text, strlen (text)) == MOSQ_ERR_SUCCESS;
}

gchar *
gst_fi_make_topic_prefix (const gchar *topic, const gchar *source)
{
  GString *prefix = g_string_append_c (g_string_new (topic), '/');

  for (const gchar *next = source; *next; next = g_utf8_next_char (next)) {
    gint size = g_utf8_next_char (next) - next;
    gboolean plain =
        !strchr ("/+#%", *next) && mosquitto_validate_utf8 (next, size) == MOSQ_ERR_SUCCESS;

    for (gint i = 0; i < size; i++)
      g_string_append_printf (prefix, plain ? "%c" : "%%%02X", (guchar) next[i]);
  }
  return g_string_free (prefix, FALSE);
}
