#include "publisher.h"

#include <errno.h>
#include <signal.h>

#include "outbox.h"

#define QOS_AT_LEAST_ONCE 1
#define RETRY_MS 1000
#define CLOSE_US (2 * G_USEC_PER_SEC)

/* A camera that has sent nothing by then is said to be offline. Saying so at once would put an
 * `offline` before the `online` of every sound start. */
#define FIRST_FRAME_US (5 * G_USEC_PER_SEC)

/* When a broker comes back, its subscribers are reconnecting too, and would miss a backlog that was
 * sent at once. */
#define SUBSCRIBERS_RETURN_US (3 * G_USEC_PER_SEC / 2)

/* The thread holds a reference of its own: a name lookup or a connect cannot be interrupted, so it
 * may outlive its owner. */
struct _GstFiPublisher {
  GstFiBroker *broker;
  gchar *event_topic, *status_topic;
  /* The same for every connection, so that the broker ends a dead one, and sends its will, before
   * the next says `online`. */
  gchar *client_id;
  gint64 first_frame_due_us;
  GCancellable *wake; /* Serves as an event that can be polled. */

  GMutex lock;
  GCond ending; /* For closing and finished. */
  GstFiOutbox outbox;
  gboolean online; /* The camera has sent a frame. */
  gboolean connected, closing, finished;
  gchar *warning;

  gchar *outage; /* The last reason warned of; NULL while all is well. For the thread. */
};

typedef enum {
  STATUS_NONE,
  STATUS_OFFLINE,
  STATUS_ONLINE,
} Status;

/* One connection. Each has a new client, since libmosquitto would send an old one's messages again
 * however stale they were. */
typedef struct {
  GstFiPublisher *publisher;
  struct mosquitto *client;
  gint64 backlog_us; /* When events may start to leave. */
  Status status;     /* As last published; none if another client has since denied it. */
  gint event_id, farewell_id;
  gboolean subscribed;
  gboolean done;
  gchar *failure;
} Connection;

#define LOCKED(self) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(self)->lock)

static void
clear_publisher (gpointer data)
{
  GstFiPublisher *self = data;

  gst_fi_broker_unref (self->broker);
  g_free (self->event_topic);
  g_free (self->status_topic);
  g_free (self->client_id);
  g_object_unref (self->wake);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->ending);
  gst_fi_outbox_clear (&self->outbox);
  g_free (self->warning);
  g_free (self->outage);
}

/* Keeps the first reason, which is the most exact. */
static void
note_failure (Connection *connection, const gchar *reason)
{
  if (!connection->failure)
    connection->failure = g_strdup (reason);
}

static void
check (Connection *connection, gint code)
{
  if (code != MOSQ_ERR_SUCCESS)
    note_failure (
        connection, code == MOSQ_ERR_ERRNO ? g_strerror (errno) : mosquitto_strerror (code));
}

static void
publish_status (Connection *connection, Status status, gint *id)
{
  const gchar *word = status == STATUS_ONLINE ? "online" : "offline";

  connection->status = status;
  check (connection,
      mosquitto_publish (connection->client, id, connection->publisher->status_topic, strlen (word),
          word, QOS_AT_LEAST_ONCE, TRUE));
}

static void
on_connect (struct mosquitto *client, void *data, int answer)
{
  Connection *connection = data;
  GstFiPublisher *self = connection->publisher;

  if (answer != 0) {
    note_failure (connection, mosquitto_connack_string (answer));
    return;
  }
  connection->backlog_us = self->outage ? g_get_monotonic_time () + SUBSCRIBERS_RETURN_US : 0;
  g_clear_pointer (&self->outage, g_free);

  LOCKED (self);
  self->connected = TRUE;
}

static void
on_acknowledged (struct mosquitto *client, void *data, int id)
{
  Connection *connection = data;
  LOCKED (connection->publisher);

  if (id == connection->event_id)
    gst_fi_outbox_settle (&connection->publisher->outbox, TRUE);
  connection->done |= id == connection->farewell_id;
}

/* An earlier pipeline for this camera may leave `offline` at any time, as it stops or as its will.
 * Taking over its client id would end it sooner, but two live ones would then oust each other. */
static void
on_status (struct mosquitto *client, void *data, const struct mosquitto_message *message)
{
  Connection *connection = data;

  if (connection->status == STATUS_ONLINE && g_strcmp0 (message->payload, "offline") == 0)
    connection->status = STATUS_NONE;
}

/* Only the log says what is wrong with a certificate. */
static void
on_log (struct mosquitto *client, void *data, int level, const char *text)
{
  if (level == MOSQ_LOG_ERR)
    note_failure (data, text);
}

static void
update_status (Connection *connection, Status status)
{
  GstFiPublisher *self = connection->publisher;

  if (connection->farewell_id || connection->status == status)
    return;
  publish_status (connection, status, NULL);
  if (status == STATUS_ONLINE && !connection->subscribed) {
    check (connection,
        mosquitto_subscribe (connection->client, NULL, self->status_topic, QOS_AT_LEAST_ONCE));
    connection->subscribed = TRUE;
  }
}

/* Call with the lock held. */
static Status
get_status (const GstFiPublisher *self)
{
  if (!self->connected)
    return STATUS_NONE;
  if (self->online)
    return STATUS_ONLINE;
  return g_get_monotonic_time () >= self->first_frame_due_us ? STATUS_OFFLINE : STATUS_NONE;
}

/* Sends any change of status, and then the next event or, when closing and there are no more,
 * `offline`. */
static void
send_next (Connection *connection)
{
  GstFiPublisher *self = connection->publisher;

  g_mutex_lock (&self->lock);
  Status status = get_status (self);
  gboolean may_send =
      self->connected && (self->closing || g_get_monotonic_time () >= connection->backlog_us);
  const gchar *json = may_send ? gst_fi_outbox_take (&self->outbox) : NULL;
  gboolean leaving = self->closing && may_send && gst_fi_outbox_is_empty (&self->outbox);
  connection->done |= self->finished;
  g_mutex_unlock (&self->lock);

  update_status (connection, status);
  if (json)
    check (connection,
        mosquitto_publish (connection->client, &connection->event_id, self->event_topic,
            strlen (json), json, QOS_AT_LEAST_ONCE, FALSE));
  else if (leaving && !connection->farewell_id)
    publish_status (connection, STATUS_OFFLINE, &connection->farewell_id);
}

/* Connects, and publishes until told to close. Returns why it could not, or NULL. */
static gchar *
run_connection (GstFiPublisher *self)
{
  Connection connection = { .publisher = self };
  struct mosquitto *client = mosquitto_new (self->client_id, TRUE, &connection);

  if (!client)
    return g_strdup (g_strerror (errno));

  connection.client = client;
  mosquitto_connect_callback_set (client, on_connect);
  mosquitto_publish_callback_set (client, on_acknowledged);
  mosquitto_message_callback_set (client, on_status);
  mosquitto_log_callback_set (client, on_log);
  check (&connection,
      mosquitto_will_set (
          client, self->status_topic, strlen ("offline"), "offline", QOS_AT_LEAST_ONCE, TRUE));
  if (!connection.failure)
    check (&connection, gst_fi_broker_connect (self->broker, client));

  while (!connection.failure && !connection.done) {
    check (&connection, gst_fi_broker_exchange (client, self->wake));
    send_next (&connection);
  }
  /* Without this, the broker sends the will. */
  if (connection.farewell_id)
    mosquitto_disconnect (client);
  mosquitto_destroy (client);
  return connection.failure;
}

/* OpenSSL writes to its socket without MSG_NOSIGNAL, so a peer that has closed raises SIGPIPE in
 * the writing thread. How the rest of the process takes that signal is the application's choice. */
static void
block_sigpipe (void)
{
  sigset_t signals;

  sigemptyset (&signals);
  sigaddset (&signals, SIGPIPE);
  pthread_sigmask (SIG_BLOCK, &signals, NULL);
}

static gpointer
run (gpointer data)
{
  GstFiPublisher *self = data;

  block_sigpipe ();
  g_mutex_lock (&self->lock);
  while (!self->finished) {
    g_mutex_unlock (&self->lock);
    g_autofree gchar *failure = run_connection (self);
    g_mutex_lock (&self->lock);

    self->connected = FALSE;
    gst_fi_outbox_settle (&self->outbox, FALSE);
    if (failure && g_strcmp0 (failure, self->outage) != 0) {
      g_free (self->warning);
      self->warning = g_strdup_printf ("Cannot publish to %s port %d, and will keep trying: %s",
          self->broker->host, self->broker->port, failure);
      g_free (self->outage);
      self->outage = g_steal_pointer (&failure);
    }
    if (self->closing)
      self->finished = TRUE;
    else
      g_cond_wait_until (&self->ending, &self->lock, g_get_monotonic_time () + RETRY_MS * 1000);
  }
  g_cond_broadcast (&self->ending);
  g_mutex_unlock (&self->lock);

  g_atomic_rc_box_release_full (self, clear_publisher);
  return NULL;
}

GstFiPublisher *
gst_fi_publisher_new (GstFiBroker *broker, const gchar *prefix, gint64 max_age_us)
{
  static gsize library_ready;
  GstFiPublisher *self = g_atomic_rc_box_new0 (GstFiPublisher);

  if (g_once_init_enter (&library_ready)) {
    mosquitto_lib_init ();
    g_once_init_leave (&library_ready, TRUE);
  }
  self->broker = gst_fi_broker_ref (broker);
  self->event_topic = g_strconcat (prefix, "/event", NULL);
  self->status_topic = g_strconcat (prefix, "/status", NULL);
  /* Every broker must take 23 letters and digits. */
  self->client_id = g_strdup_printf ("faceident%08x%06x", g_random_int (), g_random_int () >> 8);
  self->first_frame_due_us = g_get_monotonic_time () + FIRST_FRAME_US;
  self->wake = g_cancellable_new ();
  self->outbox.max_age_us = max_age_us;
  g_mutex_init (&self->lock);
  g_cond_init (&self->ending);
  g_thread_unref (g_thread_new ("faceidentmqtt", run, g_atomic_rc_box_acquire (self)));
  return self;
}

GstFiPublisherState
gst_fi_publisher_close (GstFiPublisher *self)
{
  gint64 deadline = g_get_monotonic_time () + CLOSE_US;

  g_mutex_lock (&self->lock);
  self->closing = TRUE;
  g_cancellable_cancel (self->wake);
  g_cond_broadcast (&self->ending);
  while (!self->finished && g_cond_wait_until (&self->ending, &self->lock, deadline))
    continue;

  GstFiPublisherState state = {
    .n_published = self->outbox.n_published,
    .n_dropped = self->outbox.n_dropped + self->outbox.waiting.length + !!self->outbox.taken,
  };
  self->finished = TRUE;
  g_cond_broadcast (&self->ending);
  g_mutex_unlock (&self->lock);

  g_atomic_rc_box_release_full (self, clear_publisher);
  return state;
}

void
gst_fi_publisher_set_online (GstFiPublisher *self)
{
  LOCKED (self);

  if (!self->online)
    g_cancellable_cancel (self->wake);
  self->online = TRUE;
}

void
gst_fi_publisher_send (GstFiPublisher *self, const gchar *json)
{
  LOCKED (self);

  self->online = TRUE;
  gst_fi_outbox_add (&self->outbox, json);
  g_cancellable_cancel (self->wake);
}

GstFiPublisherState
gst_fi_publisher_get_state (GstFiPublisher *self)
{
  LOCKED (self);

  gst_fi_outbox_expire (&self->outbox);
  return (GstFiPublisherState){ self->connected, gst_fi_outbox_is_empty (&self->outbox),
    self->outbox.n_published, self->outbox.n_dropped };
}

gchar *
gst_fi_publisher_pop_warning (GstFiPublisher *self)
{
  LOCKED (self);

  return g_steal_pointer (&self->warning);
}
