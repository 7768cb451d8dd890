#include "history/writer.h"

#include <sys/stat.h>

#include "history/add.h"
#include "history/forget.h"
#include "history/update.h"

/* Visits that share one wait for the disk. */
#define BATCH_VISITS 32

#define RETRY_US (2 * G_TIME_SPAN_SECOND)

/* Visits outstay their time by at most an hour, or this share of it. */
#define EXPIRY_US G_TIME_SPAN_HOUR
#define EXPIRY_SHARE 24
#define LEAST_EXPIRY_US G_TIME_SPAN_SECOND

struct _FiWriter {
  gchar *location, *model_dir;
  GThread *thread;
  FiHistory *history; /* The thread's own; NULL while it cannot be opened. */

  /* The rest is under the lock. */
  guint n_users;
  GQueue waiting;     /* Of FiVisitRecord, the oldest first. */
  guint n_taken;      /* Those that are being stored. */
  guint n_dropped;    /* Since the history was last written. */
  guint64 n_added;    /* Ever. */
  GQueue cameras;     /* Of FiSource, whose keep_us has yet to be stored. */
  gboolean is_behind; /* There is work for fi_history_catch_up(). */
  gint64 retry_at_us, expire_at_us, expiry_us;
  GError *failure; /* Of the last attempt, or NULL. */
  guint n_failures;
  GError *warning;
  guint n_warnings;
  gboolean is_left_running; /* Nobody will join the thread. */
};

/* One lock and condition serve all writers, since nothing slow is done under them. */
static GMutex lock;
static GCond changed;
static GList *writers;

#define LOCKED G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock)

static void
writer_free (FiWriter *self)
{
  g_queue_clear_full (&self->cameras, (GDestroyNotify) fi_source_unref);
  g_clear_pointer (&self->history, fi_history_unref);
  g_clear_error (&self->failure);
  g_clear_error (&self->warning);
  g_free (self->location);
  g_free (self->model_dir);
  g_free (self);
}

/* Takes @warning. */
static void
post_warning (FiWriter *self, GError *warning)
{
  g_clear_error (&self->warning);
  self->warning = warning;
  g_atomic_int_inc (&self->n_warnings);
}

static void
drop_excess (FiWriter *self)
{
  while (self->waiting.length + self->n_taken > FI_MAX_WAITING_VISITS) {
    fi_visit_record_free (g_queue_pop_head (&self->waiting));
    if (self->n_dropped++ == 0)
      post_warning (self,
          g_error_new (FI_ERROR, FI_ERROR_LIMIT,
              "%d visits are waiting for the history, so the oldest are being lost",
              FI_MAX_WAITING_VISITS));
  }
}

/* Takes @error, which is NULL if the attempt went well. One warning serves a whole outage. */
static void
end_attempt (FiWriter *self, GError *error)
{
  if (error && !self->failure)
    post_warning (self,
        g_error_new (error->domain, error->code,
            "visits will wait until the history can be written: %s", error->message));
  if (!error && self->n_dropped > 0)
    post_warning (self,
        g_error_new (FI_ERROR, FI_ERROR_LIMIT,
            "%u visits were lost while the history could not take them", self->n_dropped));
  if (!error)
    self->n_dropped = 0;
  g_clear_error (&self->failure);
  self->failure = error;
  self->n_failures += error != NULL;
  self->retry_at_us = error ? g_get_monotonic_time () + RETRY_US : 0;
  g_cond_broadcast (&changed);
}

/* The next four are called with the lock held, and let go of it while they work. */

static gboolean
open_history (FiWriter *self, GError **error)
{
  if (!self->history) {
    g_mutex_unlock (&lock);
    self->history = fi_history_open (self->location, FI_OPEN_CREATE, self->model_dir, error);
    g_mutex_lock (&lock);
  }
  return self->history != NULL;
}

static void
store_visits (FiWriter *self, GError **error)
{
  FiVisitRecord *records[BATCH_VISITS];
  gboolean is_behind = FALSE;
  guint n = 0;

  while (n < BATCH_VISITS && self->waiting.length > 0)
    records[n++] = g_queue_pop_head (&self->waiting);
  self->n_taken = n;
  g_mutex_unlock (&lock);
  gboolean stored = fi_history_add (self->history, records, n, &is_behind, error);
  g_mutex_lock (&lock);

  self->n_taken = 0;
  self->is_behind |= is_behind;
  while (n-- > 0) {
    if (stored)
      fi_visit_record_free (records[n]);
    else
      g_queue_push_head (&self->waiting, records[n]);
  }
}

static void
store_camera (FiWriter *self, GError **error)
{
  FiSource *camera = g_queue_peek_head (&self->cameras);

  g_mutex_unlock (&lock);
  gboolean stored = fi_history_set_keep (self->history, camera, error);
  g_mutex_lock (&lock);
  if (stored) {
    fi_source_unref (g_queue_pop_head (&self->cameras));
    self->expire_at_us = 0;
  }
}

static gboolean
must_expire (const FiWriter *self)
{
  return self->expire_at_us <= g_get_monotonic_time ();
}

/* Expiry comes before new visits, since it makes room for them, but is not tried again at once if
 * it fails. Catching up takes one thread, and leaves the rest to the cameras. */
static void
attempt (FiWriter *self)
{
  GError *error = NULL;

  if (!open_history (self, &error)) {
    end_attempt (self, error);
    return;
  }
  if (self->cameras.length > 0) {
    store_camera (self, &error);
  } else if (must_expire (self)) {
    g_mutex_unlock (&lock);
    fi_history_expire (self->history, &error);
    g_mutex_lock (&lock);
    self->expire_at_us = g_get_monotonic_time () + self->expiry_us;
  } else if (self->waiting.length > 0) {
    store_visits (self, &error);
  } else {
    gboolean is_done = FALSE;

    g_mutex_unlock (&lock);
    fi_history_catch_up (self->history, 1, &is_done, &error);
    g_mutex_lock (&lock);
    self->is_behind = !is_done;
  }
  /* The file may have been deleted, or its disk mounted again. */
  if (error)
    g_clear_pointer (&self->history, fi_history_unref);
  end_attempt (self, error);
}

static gpointer
run (gpointer data)
{
  FiWriter *self = data;

  g_mutex_lock (&lock);
  while (self->n_users > 0 || self->waiting.length > 0) {
    gboolean has_work = self->waiting.length > 0 || self->cameras.length > 0 || self->is_behind;
    gint64 wake_at_us = MAX (self->retry_at_us, has_work ? 0 : self->expire_at_us);

    if (wake_at_us > g_get_monotonic_time ())
      g_cond_wait_until (&changed, &lock, wake_at_us);
    else
      attempt (self);
  }
  writers = g_list_remove (writers, self);

  gboolean is_left_running = self->is_left_running;
  g_mutex_unlock (&lock);
  if (is_left_running) {
    g_thread_unref (self->thread);
    writer_free (self);
  }
  return NULL;
}

/* A new file stays empty if the disk is full. */
static gboolean
may_pass (const gchar *location, const GError *error)
{
  struct stat status;

  return g_error_matches (error, FI_ERROR, FI_ERROR_UNAVAILABLE) ||
      (g_error_matches (error, FI_ERROR, FI_ERROR_HISTORY) && !fi_location_is_server (location) &&
          stat (location, &status) == 0 && S_ISREG (status.st_mode) && status.st_size == 0);
}

/* One that nobody uses is about to end, unless it has been left running. */
static FiWriter *
share (const gchar *location, const gchar *model_dir)
{
  for (GList *link = writers; link; link = link->next) {
    FiWriter *self = link->data;

    if (g_str_equal (self->location, location) && g_strcmp0 (self->model_dir, model_dir) == 0 &&
        (self->n_users > 0 || self->is_left_running)) {
      self->n_users++;
      self->is_left_running = FALSE;
      return self;
    }
  }
  return NULL;
}

FiWriter *
fi_writer_acquire (const gchar *location, const gchar *model_dir, GError **error)
{
  g_autofree gchar *absolute = fi_location_make_absolute (location);
  g_autoptr (GError) failure = NULL;

  g_mutex_lock (&lock);
  FiWriter *self = share (absolute, model_dir);
  g_mutex_unlock (&lock);
  if (self)
    return self;

  g_autoptr (FiHistory) history = fi_history_open (absolute, FI_OPEN_CREATE, model_dir, &failure);
  if (history ? !fi_history_load_models (history, &failure) : !may_pass (absolute, failure)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return NULL;
  }

  LOCKED;
  if ((self = share (absolute, model_dir)))
    return self;
  self = g_new0 (FiWriter, 1);
  self->location = g_steal_pointer (&absolute);
  self->model_dir = g_strdup (model_dir);
  self->history = g_steal_pointer (&history);
  self->n_users = 1;
  self->is_behind = TRUE;
  /* Not at once: cameras must first say how long they keep their visits now. */
  self->expiry_us = EXPIRY_US;
  self->expire_at_us = g_get_monotonic_time () + self->expiry_us;
  end_attempt (self, g_steal_pointer (&failure));
  writers = g_list_prepend (writers, self);
  self->thread = g_thread_new ("fi-history", run, self);
  return self;
}

void
fi_writer_release (FiWriter *self)
{
  g_mutex_lock (&lock);
  gboolean is_last = --self->n_users == 0;
  gboolean must_join = is_last && self->waiting.length + self->n_taken == 0;
  self->is_left_running = is_last && !must_join;
  g_cond_broadcast (&changed);
  g_mutex_unlock (&lock);

  if (must_join) {
    g_thread_join (self->thread);
    writer_free (self);
  }
}

static void
heed_keep (FiWriter *self, const FiSource *source)
{
  if (source->keep_us > 0)
    self->expiry_us = CLAMP (source->keep_us / EXPIRY_SHARE, LEAST_EXPIRY_US, self->expiry_us);
  self->expire_at_us = MIN (self->expire_at_us, g_get_monotonic_time () + self->expiry_us);
  g_cond_broadcast (&changed);
}

void
fi_writer_add (FiWriter *self, FiVisitRecord *record)
{
  LOCKED;

  heed_keep (self, record->source);
  g_queue_push_tail (&self->waiting, record);
  self->n_added++;
  drop_excess (self);
}

void
fi_writer_add_camera (FiWriter *self, FiSource *camera)
{
  LOCKED;

  heed_keep (self, camera);
  /* A camera may start again and again while the history is away. The first may be in use. */
  for (GList *link = self->cameras.tail; link != self->cameras.head; link = link->prev) {
    if (g_str_equal (((FiSource *) link->data)->label, camera->label)) {
      fi_source_unref (link->data);
      link->data = fi_source_ref (camera);
      return;
    }
  }
  g_queue_push_tail (&self->cameras, fi_source_ref (camera));
}

/* Visits that others add meanwhile are not waited for. */
gboolean
fi_writer_flush (FiWriter *self, GError **error)
{
  LOCKED;
  guint64 n_added = self->n_added;
  guint n_failures = self->n_failures;

  self->retry_at_us = 0;
  g_cond_broadcast (&changed);
  while (self->n_added - self->waiting.length - self->n_taken < n_added ||
      (!self->failure && (self->cameras.length > 0 || self->expire_at_us == 0))) {
    if (self->n_failures != n_failures && self->failure) {
      g_propagate_error (error, g_error_copy (self->failure));
      return FALSE;
    }
    g_cond_wait (&changed, &lock);
  }
  return TRUE;
}

void
fi_writer_warn (FiWriter *self, const GError *warning)
{
  LOCKED;

  post_warning (self, g_error_copy (warning));
}

GError *
fi_writer_pop_warning (FiWriter *self, guint *n_seen)
{
  if (g_atomic_int_get (&self->n_warnings) == g_atomic_int_get (n_seen))
    return NULL;

  LOCKED;
  if (*n_seen == self->n_warnings)
    return NULL;
  g_atomic_int_set (n_seen, self->n_warnings);
  return g_error_copy (self->warning);
}
