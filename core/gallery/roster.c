/* Keeps snapshots up to date. Each gallery and matcher in use has one watcher, whose thread polls:
 * that needs no main loop, and works on network mounts, where no change is ever announced. A server
 * does announce its changes, and a poll only picks up what has arrived. */
#include "gallery/database.h"
#include "gallery/entry.h"
#include "gallery/snapshot.h"
#include "gallery/store.h"

#define POLL_US (G_USEC_PER_SEC / 4)
#define SLOWEST_POLL_US G_USEC_PER_SEC
/* A large folder is polled less often, to spend about 1% of a core on it. */
#define POLL_DUTY 100
#define MAX_WARNINGS 10000

typedef struct {
  gchar *path; /* Absolute, since the application may change its folder. */
  gchar *name; /* For messages. */
  gchar *matcher, *model_dir;
  GCancellable *abandoned;

  /* Under the lock. Only the watcher's thread sets the last two, so it reads them freely. */
  GSList *rosters;
  guint64 n_polls; /* Begun so far. */
  gboolean awaited;
  guint n_computed, n_to_compute; /* Templates, in the present load. */
  FiSnapshot *snapshot;
  GError *fault; /* What is wrong with the gallery at present, or NULL. */
} Watcher;

struct _FiRoster {
  Watcher *watcher;
  guint64 first_poll; /* It takes a poll begun after the roster was made to make it ready. */
  gboolean ready;
  GError *failure;
  GQueue warnings;
};

static GMutex lock;
static GCond changed;
static GSList *watchers;

static void
warn (FiRoster *roster, GError *warning)
{
  if (roster->warnings.length == MAX_WARNINGS)
    g_error_free (g_queue_pop_head (&roster->warnings));
  g_queue_push_tail (&roster->warnings, warning);
}

/* Of all but those that @earlier skipped too. */
static void
warn_of_skipped (FiRoster *roster, const FiSnapshot *snapshot, const FiSnapshot *earlier)
{
  g_autoptr (GHashTable) told = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; earlier && i < earlier->skipped->len; i++)
    g_hash_table_add (told, &((FiEntry *) earlier->skipped->pdata[i])->fingerprint);
  for (guint i = 0; i < snapshot->skipped->len; i++) {
    const FiEntry *entry = snapshot->skipped->pdata[i];
    g_autofree gchar *file = g_utf8_make_valid (entry->file, -1);

    if (!g_hash_table_contains (told, &entry->fingerprint) &&
        !g_error_matches (entry->error, FI_ERROR, FI_ERROR_NOT_FOUND))
      warn (roster,
          g_error_new (entry->error->domain, entry->error->code, "%s is skipped: %s", file,
              entry->error->message));
  }
}

/* Likewise. */
static void
warn_of_doubts (FiRoster *roster, const FiSnapshot *snapshot, const FiSnapshot *earlier)
{
  g_autoptr (GHashTable) told = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; earlier && i < earlier->warnings->len; i++)
    g_hash_table_add (told, ((GError *) earlier->warnings->pdata[i])->message);
  for (guint i = 0; i < snapshot->warnings->len; i++) {
    const GError *warning = snapshot->warnings->pdata[i];

    if (!g_hash_table_contains (told, warning->message))
      warn (roster, g_error_copy (warning));
  }
}

static GError *
describe_emptiness (const Watcher *self, const FiSnapshot *snapshot)
{
  const FiEntry *first = snapshot->skipped->len > 0 ? snapshot->skipped->pdata[0] : NULL;

  if (!first)
    return g_error_new (FI_ERROR, FI_ERROR_NOT_FOUND,
        "the gallery %s has nobody in it, so no face will be named", self->name);

  g_autofree gchar *file = g_utf8_make_valid (first->file, -1);
  return g_error_new (FI_ERROR, FI_ERROR_NO_FACE,
      "none of the %u photos in %s can be used (%s: %s); each should show one face, clearly",
      snapshot->skipped->len, self->name, file, first->error->message);
}

static void
note_progress (guint done, guint total, gpointer data)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Watcher *self = data;

  self->n_computed = done < total ? done : 0;
  self->n_to_compute = total;
  g_cond_broadcast (&changed);
}

/* Returns what should be named from now on, which is the old snapshot if nothing changed or the
 * gallery cannot be read just now. Reads only @people, unless it is NULL. Sets @failed if it was
 * not loaded, and @fault if nobody is. */
static FiSnapshot *
load (Watcher *self, GArray *people, gboolean *failed, GError **fault)
{
  FiSnapshotParams params = { .matcher = self->matcher,
    .earlier = self->snapshot,
    .frugal = TRUE,
    .cancellable = self->abandoned,
    .progress = note_progress,
    .data = self,
    .changed = people };
  g_autoptr (FiGallery) gallery =
      fi_gallery_open (self->path, FI_OPEN_READ, self->model_dir, fault);
  g_autoptr (FiSnapshot) loaded = gallery ? fi_snapshot_load (gallery, &params, fault) : NULL;

  *failed = !loaded;
  if (loaded && loaded->templates.n_people == 0)
    *fault = describe_emptiness (self, loaded);
  if (!self->snapshot)
    return g_steal_pointer (&loaded);

  /* A model is lost by removing people, who must not go on being named. */
  if (!loaded &&
      (g_error_matches (*fault, FI_ERROR, FI_ERROR_NOT_FOUND) ||
          g_error_matches (*fault, FI_ERROR, FI_ERROR_UNTRAINED)))
    loaded = fi_snapshot_new_empty (self->snapshot);
  return fi_snapshot_ref (
      loaded && !fi_snapshot_equal (loaded, self->snapshot) ? loaded : self->snapshot);
}

/* Takes @snapshot and @fault. */
static void
publish (Watcher *self, FiSnapshot *snapshot, GError *fault)
{
  g_autoptr (FiSnapshot) earlier = self->snapshot;
  g_autoptr (GError) earlier_fault = self->fault;
  gboolean is_news =
      fault && !(earlier_fault && g_str_equal (fault->message, earlier_fault->message));

  g_mutex_lock (&lock);
  self->snapshot = snapshot;
  self->fault = fault;
  for (GSList *link = self->rosters; link; link = link->next) {
    FiRoster *roster = link->data;

    if (roster->ready && snapshot != earlier) {
      warn_of_skipped (roster, snapshot, earlier);
      warn_of_doubts (roster, snapshot, earlier);
    }
    if (roster->ready && is_news)
      warn (roster, g_error_copy (fault));
  }
  g_mutex_unlock (&lock);
}

/* With the lock held. Two faults are no failure: a gallery with nobody in it yet, and a server that
 * is away but whose people are still in memory. */
static void
welcome (Watcher *self, FiRoster *roster, gboolean failed)
{
  gboolean is_remembered =
      self->snapshot && g_error_matches (self->fault, FI_ERROR, FI_ERROR_UNAVAILABLE);

  if (!failed || is_remembered) {
    warn_of_skipped (roster, self->snapshot, NULL);
    warn_of_doubts (roster, self->snapshot, NULL);
  }
  if (self->fault && !is_remembered && (failed || self->snapshot->skipped->len > 0))
    roster->failure = g_error_copy (self->fault);
  else if (self->fault)
    warn (roster, g_error_copy (self->fault));
  roster->ready = TRUE;
}

/* Returns whether to poll again. */
static gboolean
end_poll (Watcher *self, gboolean failed, gint64 pause_us)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gint64 until_us = g_get_monotonic_time () + pause_us;

  for (GSList *link = self->rosters; link; link = link->next) {
    FiRoster *roster = link->data;

    if (!roster->ready && roster->first_poll <= self->n_polls)
      welcome (self, roster, failed);
  }
  g_cond_broadcast (&changed);

  while (self->rosters && !self->awaited && g_cond_wait_until (&changed, &lock, until_us))
    continue;
  self->awaited = FALSE;
  self->n_polls++;
  return self->rosters != NULL;
}

static void
watcher_free (Watcher *self)
{
  g_clear_pointer (&self->snapshot, fi_snapshot_unref);
  g_clear_error (&self->fault);
  g_object_unref (self->abandoned);
  g_free (self->path);
  g_free (self->name);
  g_free (self->matcher);
  g_free (self->model_dir);
  g_free (self);
}

static gpointer
watch (gpointer data)
{
  Watcher *self = data;
  g_autoptr (FiSqlWatch) database = fi_sql_watch_new (&fi_gallery_kind, self->path);
  gboolean failed = TRUE;
  guint64 loaded_fingerprint = 0;
  gint64 pause_us = 0;

  while (end_poll (self, failed, pause_us)) {
    g_autoptr (GArray) people = NULL;
    gboolean has_news = fi_sql_watch_poll (database, &people);
    gint64 start_us = g_get_monotonic_time ();
    guint64 fingerprint = fi_folder_fingerprint (self->path);
    gint64 cost_us = g_get_monotonic_time () - start_us;

    if (failed || has_news || fingerprint != loaded_fingerprint) {
      GError *fault = NULL;
      FiSnapshot *snapshot = load (self, has_news && !failed ? people : NULL, &failed, &fault);

      publish (self, snapshot, fault);
      loaded_fingerprint = fingerprint;
    }
    pause_us = failed ? SLOWEST_POLL_US : CLAMP (cost_us * POLL_DUTY, POLL_US, SLOWEST_POLL_US);
  }
  watcher_free (self);
  return NULL;
}

/* With the lock held. */
static Watcher *
find_or_start_watcher (const gchar *path, const gchar *matcher, const gchar *model_dir)
{
  for (GSList *link = watchers; link; link = link->next) {
    Watcher *watcher = link->data;

    if (g_str_equal (watcher->path, path) && g_str_equal (watcher->matcher, matcher) &&
        g_str_equal (watcher->model_dir, model_dir))
      return watcher;
  }

  Watcher *watcher = g_new0 (Watcher, 1);
  watcher->path = g_strdup (path);
  watcher->name = fi_location_describe (path);
  watcher->matcher = g_strdup (matcher);
  watcher->model_dir = g_strdup (model_dir);
  watcher->abandoned = g_cancellable_new ();
  watchers = g_slist_prepend (watchers, watcher);
  g_thread_unref (g_thread_new ("faceident-roster", watch, watcher));
  return watcher;
}

FiRoster *
fi_roster_new (const gchar *path, const gchar *matcher, const gchar *model_dir)
{
  g_autofree gchar *absolute = fi_location_make_absolute (path);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  FiRoster *self = g_atomic_rc_box_new0 (FiRoster);

  self->watcher = find_or_start_watcher (absolute, matcher ? matcher : FI_DEFAULT_MATCHER,
      model_dir ? model_dir : fi_default_model_dir ());
  self->first_poll = self->watcher->n_polls + 1;
  self->watcher->rosters = g_slist_prepend (self->watcher->rosters, self);
  self->watcher->awaited = TRUE;
  g_cond_broadcast (&changed);
  return self;
}

FiRoster *
fi_roster_ref (FiRoster *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize (gpointer data)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  FiRoster *self = data;
  Watcher *watcher = self->watcher;

  watcher->rosters = g_slist_remove (watcher->rosters, self);
  if (!watcher->rosters) {
    watchers = g_slist_remove (watchers, watcher);
    g_cancellable_cancel (watcher->abandoned);
    g_cond_broadcast (&changed);
  }
  g_queue_clear_full (&self->warnings, (GDestroyNotify) g_error_free);
  g_clear_error (&self->failure);
}

void
fi_roster_unref (FiRoster *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

gboolean
fi_roster_is_ready (FiRoster *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return self->ready;
}

static void
wake (GCancellable *cancellable, gpointer data)
{
  g_mutex_lock (&lock);
  g_cond_broadcast (&changed);
  g_mutex_unlock (&lock);
}

gboolean
fi_roster_wait (FiRoster *self, GCancellable *cancellable, GError **error)
{
  return fi_roster_wait_with_progress (self, cancellable, NULL, NULL, error);
}

gboolean
fi_roster_wait_with_progress (
    FiRoster *self, GCancellable *cancellable, FiProgress progress, gpointer data, GError **error)
{
  gulong handler =
      cancellable ? g_cancellable_connect (cancellable, G_CALLBACK (wake), NULL, NULL) : 0;

  g_mutex_lock (&lock);
  for (guint told = 0;
       !self->ready && !g_cancellable_set_error_if_cancelled (cancellable, error);) {
    guint done = self->watcher->n_computed, total = self->watcher->n_to_compute;

    if (progress && done > 0 && done != told) {
      g_mutex_unlock (&lock);
      progress (told = done, total, data);
      g_mutex_lock (&lock);
    } else {
      g_cond_wait (&changed, &lock);
    }
  }
  gboolean loaded = self->ready && !self->failure;
  if (self->failure)
    g_propagate_error (error, g_error_copy (self->failure));
  g_mutex_unlock (&lock);

  g_cancellable_disconnect (cancellable, handler);
  return loaded;
}

GError *
fi_roster_pop_warning (FiRoster *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return g_queue_pop_head (&self->warnings);
}

FiSnapshot *
fi_roster_get_snapshot (FiRoster *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return self->ready && self->watcher->snapshot ? fi_snapshot_ref (self->watcher->snapshot) : NULL;
}
