#include "serve/stores.h"

#include "cli/cli.h"
#include "cli/progress.h"

#define N_SLOW_THREADS 3

typedef struct {
  GDestroyNotify work, done;
  gpointer data;
} Job;

static gboolean
finish_job (gpointer data)
{
  const Job *job = data;

  job->done (job->data);
  return G_SOURCE_REMOVE;
}

static void
run_job (gpointer data, gpointer stores)
{
  const Job *job = data;

  if (!g_cancellable_is_cancelled (((ServeStores *) stores)->closing))
    job->work (job->data);
  g_idle_add_full (G_PRIORITY_DEFAULT, finish_job, data, g_free);
}

void
serve_stores_run (
    ServeStores *self, ServeLane lane, GDestroyNotify work, GDestroyNotify done, gpointer data)
{
  if (self->lanes[lane])
    g_thread_pool_push (
        self->lanes[lane], g_memdup2 (&(Job){ work, done, data }, sizeof (Job)), NULL);
  else
    done (data);
}

FiGallery *
serve_stores_open_gallery (const ServeStores *self, FiOpenMode mode, GError **error)
{
  return fi_gallery_open (self->gallery, mode, self->model_dir, error);
}

static FiRoster *
new_roster (const ServeStores *self)
{
  /* A history knows only the default matcher. */
  return fi_roster_new (
      self->gallery, self->history_location ? NULL : self->matcher, self->model_dir);
}

void
serve_stores_catch_up (const ServeStores *self)
{
  g_autoptr (FiRoster) fresh = new_roster (self);

  fi_roster_wait (fresh, self->closing, NULL);
}

static gboolean
open_gallery (ServeStores *self, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (FiGallery) gallery = serve_stores_open_gallery (self, FI_OPEN_CREATE, &failure);

  self->is_writable = gallery != NULL;
  if (!gallery && !g_error_matches (failure, FI_ERROR, FI_ERROR_READ_ONLY)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  self->roster = new_roster (self);

  gboolean loaded =
      fi_roster_wait_with_progress (self->roster, NULL, cli_show_loading, NULL, error);
  cli_progress_hide ();
  return loaded;
}

static gboolean
open_history (ServeStores *self, const ServeConfig *config, GError **error)
{
  gdouble keep_days;

  gst_structure_get_double (config->service, "keep-days", &keep_days);
  self->history = fi_history_open (self->history_location, FI_OPEN_CREATE, self->model_dir, error);
  if (!self->history)
    return FALSE;
  fi_history_set_roster (self->history, self->roster, self->false_alarm_rate);
  self->recorder = fi_recorder_new (self->history_location, self->model_dir, keep_days, error);
  return self->recorder != NULL;
}

ServeStores *
serve_stores_open (const ServeConfig *config, GError **error)
{
  ServeStores *self = g_new0 (ServeStores, 1);

  self->gallery = gst_structure_get_string (config->analysis, "gallery");
  self->model_dir = gst_structure_get_string (config->analysis, "model-dir");
  self->matcher = gst_structure_get_string (config->analysis, "matcher");
  self->history_location = gst_structure_get_string (config->service, "history");
  self->false_alarm_rate = FI_DEFAULT_FALSE_ALARM_RATE;
  gst_structure_get_double (config->analysis, "false-alarm-rate", &self->false_alarm_rate);
  self->closing = g_cancellable_new ();
  self->lanes[SERVE_LANE_HISTORY] = g_thread_pool_new (run_job, self, 1, TRUE, NULL);
  self->lanes[SERVE_LANE_SLOW] = g_thread_pool_new (run_job, self, N_SLOW_THREADS, FALSE, NULL);

  if (!open_gallery (self, error))
    g_prefix_error (error, "gallery: ");
  else if (self->history_location && !open_history (self, config, error))
    g_prefix_error (error, "history: ");
  else
    return self;
  serve_stores_free (self);
  return NULL;
}

void
serve_stores_stop (ServeStores *self)
{
  g_cancellable_cancel (self->closing);
  for (gsize i = 0; i < G_N_ELEMENTS (self->lanes); i++) {
    if (self->lanes[i])
      g_thread_pool_free (g_steal_pointer (&self->lanes[i]), FALSE, TRUE);
  }
}

void
serve_stores_free (ServeStores *self)
{
  g_autoptr (GError) error = NULL;

  serve_stores_stop (self);
  if (self->recorder && !fi_recorder_flush (self->recorder, &error))
    cli_message ("the last visits were not stored: %s", error->message);
  g_clear_pointer (&self->recorder, fi_recorder_unref);
  g_clear_pointer (&self->history, fi_history_unref);
  g_clear_pointer (&self->roster, fi_roster_unref);
  g_object_unref (self->closing);
  g_free (self);
}

GPtrArray *
serve_stores_list_last_seen (const ServeStores *self, GError **error)
{
  if (!self->history_location)
    return g_ptr_array_new ();

  g_autoptr (FiHistory) history =
      fi_history_open (self->history_location, FI_OPEN_READ, self->model_dir, error);
  if (!history)
    return NULL;
  fi_history_set_roster (history, self->roster, self->false_alarm_rate);
  return fi_history_list_last_seen (history, error);
}

gboolean
serve_stores_tidy (const ServeStores *self, GError **error)
{
  g_autoptr (FiHistory) history =
      fi_history_open (self->history_location, FI_OPEN_CHANGE, self->model_dir, error);

  return history && fi_history_update (history, self->closing, NULL, NULL, error);
}
