#include "tracks.h"

typedef struct {
  guint64 id;
  GstClockTime first_seen;
  guint64 last_result;
  /* A visit lasts until `left`, through frames that lack its face. A face that is reported only for
   * redaction has no events, and its track lasts as long as it is in every frame. */
  gboolean visiting;
} Track;

struct _GstFiTracks {
  GHashTable *by_id;
  guint64 n_results;
};

GstFiTracks *
gst_fi_tracks_new (void)
{
  GstFiTracks *self = g_new0 (GstFiTracks, 1);

  self->by_id = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  return self;
}

void
gst_fi_tracks_free (GstFiTracks *self)
{
  g_hash_table_unref (self->by_id);
  g_free (self);
}

static Track *
find_or_add (GstFiTracks *self, guint64 id, GstClockTime time)
{
  Track *track = g_hash_table_lookup (self->by_id, &id);

  if (!track) {
    track = g_new (Track, 1);
    *track = (Track){ .id = id, .first_seen = time };
    g_hash_table_insert (self->by_id, &track->id, track);
  }
  return track;
}

static gboolean
has_ended (gpointer id, gpointer value, gpointer data)
{
  const GstFiTracks *self = data;
  const Track *track = value;

  return !track->visiting && track->last_result != self->n_results;
}

void
gst_fi_tracks_update (GstFiTracks *self, const FiResult *result, GstClockTime time)
{
  self->n_results++;
  for (guint i = 0; i < result->n_faces; i++)
    find_or_add (self, result->faces[i].track, time)->last_result = self->n_results;
  for (guint i = 0; i < result->n_events; i++) {
    const FiEvent *event = &result->events[i];

    find_or_add (self, event->face.track, time)->visiting = event->type != FI_EVENT_LEFT;
  }
  g_hash_table_foreach_remove (self->by_id, has_ended, self);
}

GstClockTime
gst_fi_tracks_get_first_seen (GstFiTracks *self, const FiFace *face)
{
  const Track *track = g_hash_table_lookup (self->by_id, &face->track);

  g_return_val_if_fail (track != NULL, GST_CLOCK_TIME_NONE);
  return track->first_seen;
}
