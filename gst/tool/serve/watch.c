#include "serve/watch.h"

#include "cli/cli.h"
#include "serve/api.h"

#define TIDY_EVERY_US (3600 * (gint64) G_USEC_PER_SEC)
/* Of more at one time, as after `faceident index`, only the newest are sent. */
#define MAX_NEW_VISITS 500

struct _ServeWatch {
  ServeStores *stores;
  ServeFeed *feed;
  ServeAssistant *assistant;
  FiSnapshot *people;
  gboolean people_changed, recalling;
  gint64 tidy_due_us; /* G_MAXINT64 while that is under way. */

  /* The rest is the history's lane's while it looks. */
  gboolean looking;
  gboolean has_looked, history_changed;
  gint64 revision, serial;
  GPtrArray *new_visits;
};

ServeWatch *
serve_watch_new (ServeStores *stores, ServeFeed *feed, ServeAssistant *assistant)
{
  ServeWatch *self = g_new0 (ServeWatch, 1);

  self->stores = stores;
  self->feed = feed;
  self->assistant = assistant;
  return self;
}

void
serve_watch_free (ServeWatch *self)
{
  g_clear_pointer (&self->people, fi_snapshot_unref);
  g_free (self);
}

/* Someone who has only just been named may have been here before. */
static void
recall_last_seen (gpointer data)
{
  const ServeWatch *self = data;
  g_autoptr (GPtrArray) visits = serve_stores_list_last_seen (self->stores, NULL);

  for (guint i = 0; visits && i < visits->len; i++)
    serve_assistant_recall (self->assistant, visits->pdata[i]);
}

static void
finish_recalling (gpointer data)
{
  ((ServeWatch *) data)->recalling = FALSE;
}

/* A history that cannot be read is no news: the cameras warn of it, and so does each request. */
static void
look_at_history (gpointer data)
{
  ServeWatch *self = data;
  gint64 revision, serial;

  if (!fi_history_get_revision (self->stores->history, &revision, &serial, NULL))
    return;

  if (self->has_looked && serial != self->serial) {
    g_autoptr (FiVisitQuery) query = fi_visit_query_new ();

    fi_visit_query_set_after (query, self->serial);
    self->new_visits =
        fi_history_list_visits (self->stores->history, query, NULL, MAX_NEW_VISITS, NULL, NULL);
    for (guint i = 0; self->new_visits && i < self->new_visits->len; i++)
      serial = MAX (serial, ((FiVisit *) self->new_visits->pdata[i])->serial);
  }
  self->history_changed = self->has_looked && revision != self->revision;
  self->has_looked = TRUE;
  self->revision = revision;
  self->serial = serial;
}

static void
tell_of_history (gpointer data)
{
  ServeWatch *self = data;
  g_autoptr (GPtrArray) visits = g_steal_pointer (&self->new_visits);

  for (guint i = visits ? visits->len : 0; i-- > 0;) {
    g_autoptr (JsonObject) visit = serve_describe_visit (visits->pdata[i]);
    g_autofree gchar *json = cli_json_format (visit);

    serve_feed_send (self->feed, "visit", json);
  }
  if (self->history_changed)
    serve_feed_send (self->feed, "history", "{}");
  self->looking = self->history_changed = FALSE;
}

static void
tidy (gpointer data)
{
  g_autoptr (GError) error = NULL;

  if (!serve_stores_tidy (((ServeWatch *) data)->stores, &error) &&
      !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    cli_message ("expired visits could not be erased: %s", error->message);
}

static void
finish_tidying (gpointer data)
{
  ((ServeWatch *) data)->tidy_due_us = g_get_monotonic_time () + TIDY_EVERY_US;
}

static void
look_at_gallery (ServeWatch *self)
{
  g_autoptr (FiSnapshot) earlier = self->people;

  self->people = fi_roster_get_snapshot (self->stores->roster);
  if (self->people == earlier)
    return;
  self->people_changed = TRUE;
  if (self->assistant)
    serve_assistant_set_people (self->assistant, self->people);
  if (earlier)
    serve_feed_send (self->feed, "people", "{}");
}

void
serve_watch_tick (ServeWatch *self)
{
  look_at_gallery (self);
  if (!self->stores->history)
    return;

  if (!self->looking) {
    self->looking = TRUE;
    serve_stores_run (self->stores, SERVE_LANE_HISTORY, look_at_history, tell_of_history, self);
  }
  if (self->assistant && self->people_changed && !self->recalling) {
    self->people_changed = FALSE;
    self->recalling = TRUE;
    serve_stores_run (self->stores, SERVE_LANE_SLOW, recall_last_seen, finish_recalling, self);
  }
  if (g_get_monotonic_time () >= self->tidy_due_us) {
    self->tidy_due_us = G_MAXINT64;
    serve_stores_run (self->stores, SERVE_LANE_SLOW, tidy, finish_tidying, self);
  }
}
