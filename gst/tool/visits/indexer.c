#include "visits/indexer.h"

#include "cli/cli.h"
#include "history/add.h"
#include "video/reader.h"

typedef struct {
  Indexer *indexer;
  FiSource *source;
  gpointer video;
  VideoFacts facts;
  FiAnalyzer *analyzer;
  FiVisitLog *log;
  GPtrArray *ended;  /* Of FiVisitRecord, yet to be stored. */
  GHashTable *uuids; /* Of all so far. */

  guint64 n_frames;
  gdouble share; /* That has been read. */
  GError *error; /* The video's fault. */
} Reading;

static void
reading_clear (Reading *self)
{
  video_facts_clear (&self->facts);
  g_clear_pointer (&self->analyzer, fi_analyzer_free);
  fi_visit_log_free (self->log);
  g_ptr_array_unref (self->ended);
  g_hash_table_unref (self->uuids);
  g_clear_error (&self->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reading, reading_clear)

static gboolean
has_failed (Indexer *self)
{
  return g_atomic_pointer_get (&self->failure) != NULL;
}

/* Takes @error. */
static void
fail (Indexer *self, GError *error)
{
  if (!g_atomic_pointer_compare_and_exchange ((gpointer *) &self->failure, NULL, error))
    g_error_free (error);
}

static gboolean
take_events (Reading *self, const FiResult *result)
{
  for (guint i = 0; i < result->n_events && !self->error; i++) {
    FiVisitRecord *record =
        fi_visit_log_add (self->log, self->source, &result->events[i], 0, &self->error);

    if (record) {
      g_ptr_array_add (self->ended, record);
      g_hash_table_add (self->uuids, g_strdup (record->uuid));
    }
  }
  return !self->error;
}

static gboolean
store (Reading *self, gboolean is_last)
{
  Indexer *indexer = self->indexer;
  FiVisitRecord **records = (FiVisitRecord **) self->ended->pdata;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&indexer->lock);
  GError *error = NULL;

  if (has_failed (indexer))
    return FALSE;
  if (is_last)
    fi_history_finish_file (
        indexer->history, self->source, records, self->ended->len, self->uuids, &error);
  else
    fi_history_add (indexer->history, records, self->ended->len, NULL, &error);
  g_ptr_array_set_size (self->ended, 0);
  if (error)
    fail (indexer, error);
  return !error;
}

static void
take_facts (Reading *self)
{
  FiSource *source = self->source;

  source->rate_n = self->facts.rate_n;
  source->rate_d = self->facts.rate_d;
  g_free (source->timecode);
  source->timecode = g_strdup (self->facts.timecode);
}

static gboolean
read_frame (const FiImage *image, guint64 time_ns, guint64 duration_ns, gpointer data)
{
  Reading *self = data;

  if (self->n_frames++ == 0) {
    take_facts (self);
    if (self->facts.recorded_us != 0)
      self->source->date_us = self->facts.recorded_us;
  }
  if (duration_ns != FI_TIME_NONE && duration_ns > 0) {
    gdouble share = CLAMP ((gdouble) time_ns / duration_ns, self->share, 1);

    self->indexer->advance (self->video, share - self->share, self->indexer->data);
    self->share = share;
  }

  const FiResult *result = fi_analyzer_analyse_frame (
      self->analyzer, &(FiFrame){ .image = *image, .time_ns = time_ns }, &self->error);
  return result && take_events (self, result) && (self->ended->len == 0 || store (self, FALSE)) &&
      !has_failed (self->indexer);
}

static void
warn (const gchar *text, gpointer data)
{
  Reading *self = data;

  if (!self->error && !has_failed (self->indexer))
    cli_message ("%s: %s", self->source->name, text);
}

static VideoOutcome
read_video (Reading *self, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  VideoOutcome outcome = video_read_some (self->source->path,
      &(VideoReading){ read_frame, warn, self, self->indexer->spacing_ns, &self->facts }, &refusal);

  if (outcome != VIDEO_FAILED && take_events (self, fi_analyzer_end_tracks (self->analyzer))) {
    take_facts (self);
    return store (self, TRUE) ? outcome : VIDEO_FAILED;
  }
  if (g_error_matches (self->error, FI_ERROR, FI_ERROR_MODEL))
    fail (self->indexer, g_steal_pointer (&self->error));
  if (!has_failed (self->indexer))
    g_propagate_error (error, g_error_copy (self->error ? self->error : refusal));
  return VIDEO_FAILED;
}

VideoOutcome
indexer_read (Indexer *self, FiSource *source, gpointer video, guint *n_visits, GError **error)
{
  g_auto (Reading) reading = { self, source, video, .log = fi_visit_log_new (),
    .ended = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_visit_record_free),
    .uuids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  GError *failure = NULL;

  if (!has_failed (self) && !(reading.analyzer = fi_analyzer_new (&self->params, &failure)))
    fail (self, failure);

  VideoOutcome outcome = reading.analyzer ? read_video (&reading, error) : VIDEO_FAILED;
  self->advance (video, 1 - reading.share, self->data);
  *n_visits = g_hash_table_size (reading.uuids);
  return outcome;
}
