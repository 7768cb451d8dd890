#include "serve/mirror.h"

#include <errno.h>

#include "cli/cli.h"

/* A message is lost only with its connection, and the next one sends everything again. */
#define QOS_AT_MOST_ONCE 0
#define RETRY_US G_USEC_PER_SEC
#define CLOSE_US (2 * G_USEC_PER_SEC)

/* Nothing marks the end of the retained messages, and they may be newer than the table. */
#define LISTEN_FIRST_US G_USEC_PER_SEC

/* The thread holds a reference of its own, as a connect cannot be interrupted. */
struct _ServeMirror {
  GstFiBroker *broker;
  GStrv filters;
  GCancellable *wake;

  GMutex hearing; /* Taken before the lock. */
  ServeMirrorFunc hear;
  gpointer data;

  GMutex lock;
  GCond ending;
  GHashTable *retained; /* Payloads, by topic. */
  GHashTable *changed;  /* The topics that the broker has yet to be told of. */
  GHashTable *once;     /* GBytes to send unretained, by topic. */
  gint64 connected_us;  /* 0 while the broker is away. */
  gboolean closing, finished;

  const gchar *refusal; /* Why the broker turned the last connection down. For the thread. */
};

#define LOCKED(mutex) G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (mutex)

static void
clear_mirror (gpointer data)
{
  ServeMirror *self = data;

  gst_fi_broker_unref (self->broker);
  g_strfreev (self->filters);
  g_object_unref (self->wake);
  g_mutex_clear (&self->hearing);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->ending);
  g_hash_table_unref (self->retained);
  g_hash_table_unref (self->changed);
  g_hash_table_unref (self->once);
}

static void
mark_changed (gpointer topic, gpointer payload, gpointer changed)
{
  g_hash_table_add (changed, g_strdup (topic));
}

static void
on_connect (struct mosquitto *client, void *data, int answer)
{
  ServeMirror *self = data;

  if (answer != 0) {
    self->refusal = mosquitto_connack_string (answer);
    return;
  }
  mosquitto_subscribe_multiple (
      client, NULL, g_strv_length (self->filters), self->filters, QOS_AT_MOST_ONCE, 0, NULL);

  LOCKED (&self->lock);
  self->connected_us = g_get_monotonic_time ();
  g_hash_table_foreach (self->retained, mark_changed, self->changed);
}

static void
on_message (struct mosquitto *client, void *data, const struct mosquitto_message *message)
{
  ServeMirror *self = data;

  g_mutex_lock (&self->hearing);
  gboolean is_ours =
      self->hear && message->payload && self->hear (message->topic, message->payload, self->data);
  g_mutex_unlock (&self->hearing);

  LOCKED (&self->lock);
  if (is_ours && message->retain)
    mark_changed (message->topic, NULL, self->changed);
}

/* Returns whether all is said, and the mirror is closing. */
static gboolean
publish_changes (ServeMirror *self, struct mosquitto *client)
{
  LOCKED (&self->lock);
  GHashTableIter iter;
  gpointer topic, bytes;

  if (!self->connected_us || g_get_monotonic_time () - self->connected_us < LISTEN_FIRST_US)
    return self->finished;

  for (g_hash_table_iter_init (&iter, self->changed); g_hash_table_iter_next (&iter, &topic, NULL);
       g_hash_table_iter_remove (&iter)) {
    const gchar *payload = g_hash_table_lookup (self->retained, topic);

    mosquitto_publish (
        client, NULL, topic, payload ? strlen (payload) : 0, payload, QOS_AT_MOST_ONCE, TRUE);
  }
  for (g_hash_table_iter_init (&iter, self->once); g_hash_table_iter_next (&iter, &topic, &bytes);
       g_hash_table_iter_remove (&iter))
    mosquitto_publish (client, NULL, topic, g_bytes_get_size (bytes),
        g_bytes_get_data (bytes, NULL), QOS_AT_MOST_ONCE, FALSE);
  return self->finished || (self->closing && !mosquitto_want_write (client));
}

/* Connects, and publishes until told to close. Returns why it could not, or NULL. */
static const gchar *
run_connection (ServeMirror *self)
{
  struct mosquitto *client = mosquitto_new (NULL, TRUE, self);

  if (!client)
    return g_strerror (errno);

  self->refusal = NULL;
  mosquitto_connect_callback_set (client, on_connect);
  mosquitto_message_callback_set (client, on_message);

  gint code = gst_fi_broker_connect (self->broker, client);
  while (code == MOSQ_ERR_SUCCESS && !publish_changes (self, client))
    code = gst_fi_broker_exchange (client, self->wake);

  const gchar *failure = code == MOSQ_ERR_ERRNO ? g_strerror (errno) : mosquitto_strerror (code);
  mosquitto_disconnect (client);
  mosquitto_destroy (client);
  if (code == MOSQ_ERR_SUCCESS)
    return NULL;
  return self->refusal ? self->refusal : failure;
}

static gpointer
run (gpointer data)
{
  ServeMirror *self = data;
  gboolean warned = FALSE;

  g_mutex_lock (&self->lock);
  while (!self->finished) {
    g_mutex_unlock (&self->lock);
    const gchar *failure = run_connection (self);
    g_mutex_lock (&self->lock);

    if (failure && (self->connected_us || !warned))
      cli_message ("Home Assistant cannot be told anything until %s port %d is back: %s",
          self->broker->host, self->broker->port, failure);
    warned = TRUE;
    self->connected_us = 0;
    g_hash_table_remove_all (self->once);
    if (self->closing)
      self->finished = TRUE;
    else
      g_cond_wait_until (&self->ending, &self->lock, g_get_monotonic_time () + RETRY_US);
  }
  g_cond_broadcast (&self->ending);
  g_mutex_unlock (&self->lock);

  g_atomic_rc_box_release_full (self, clear_mirror);
  return NULL;
}

ServeMirror *
serve_mirror_new (
    GstFiBroker *broker, const gchar *const *filters, ServeMirrorFunc hear, gpointer data)
{
  ServeMirror *self = g_atomic_rc_box_new0 (ServeMirror);

  mosquitto_lib_init ();
  self->broker = gst_fi_broker_ref (broker);
  self->filters = g_strdupv ((GStrv) filters);
  self->wake = g_cancellable_new ();
  self->hear = hear;
  self->data = data;
  self->retained = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->changed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->once =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref);
  g_mutex_init (&self->hearing);
  g_mutex_init (&self->lock);
  g_cond_init (&self->ending);
  g_thread_unref (g_thread_new ("mirror", run, g_atomic_rc_box_acquire (self)));
  return self;
}

void
serve_mirror_free (ServeMirror *self)
{
  gint64 deadline_us = g_get_monotonic_time () + CLOSE_US;

  g_mutex_lock (&self->hearing);
  self->hear = NULL;
  g_mutex_unlock (&self->hearing);

  g_mutex_lock (&self->lock);
  self->closing = TRUE;
  g_cancellable_cancel (self->wake);
  g_cond_broadcast (&self->ending);
  while (!self->finished && g_cond_wait_until (&self->ending, &self->lock, deadline_us))
    continue;
  self->finished = TRUE;
  g_mutex_unlock (&self->lock);

  g_atomic_rc_box_release_full (self, clear_mirror);
}

/* Call with the lock held. */
static void
store (ServeMirror *self, const gchar *topic, const gchar *payload)
{
  if (payload)
    g_hash_table_insert (self->retained, g_strdup (topic), g_strdup (payload));
  else
    g_hash_table_remove (self->retained, topic);
}

void
serve_mirror_set (ServeMirror *self, const gchar *topic, const gchar *payload)
{
  LOCKED (&self->lock);

  if (!payload || g_strcmp0 (g_hash_table_lookup (self->retained, topic), payload) != 0)
    g_hash_table_add (self->changed, g_strdup (topic));
  store (self, topic, payload);
}

void
serve_mirror_adopt (ServeMirror *self, const gchar *topic, const gchar *payload)
{
  LOCKED (&self->lock);

  store (self, topic, payload);
}

void
serve_mirror_send (ServeMirror *self, const gchar *topic, GBytes *payload)
{
  LOCKED (&self->lock);

  if (self->connected_us)
    g_hash_table_insert (self->once, g_strdup (topic), g_bytes_ref (payload));
  g_cancellable_cancel (self->wake);
}
