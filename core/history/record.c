#include "history/record.h"

#include "gallery/admission.h"
#include "gallery/variety.h"
#include "history/portraits.h"
#include "track/identity.h"

void
fi_visit_record_free (FiVisitRecord *self)
{
  g_free (self->uuid);
  g_clear_pointer (&self->source, fi_source_unref);
  g_clear_pointer (&self->companions, g_ptr_array_unref);
  g_clear_pointer (&self->portraits, g_bytes_unref);
  g_clear_pointer (&self->template, g_bytes_unref);
  g_free (self->recipe);
  g_free (self);
}

gboolean
fi_visit_record_set_samples (FiVisitRecord *self, FiSample *const *samples, guint n, GError **error)
{
  const FiMatcher *matcher = samples[0]->probes[0].matcher;
  const FiPortrait *portraits[FI_POOL_SAMPLES], *picked[FI_VISIT_PORTRAITS];
  gconstpointer probes[FI_POOL_SAMPLES];
  gfloat qualities[FI_POOL_SAMPLES], weights[FI_POOL_SAMPLES];
  guint n_alike = 0, picks[FI_VISIT_PORTRAITS];

  /* The comparer may have been changed while the track ran. */
  for (guint i = 0; i < MIN (n, FI_POOL_SAMPLES); i++) {
    const FiProbe *probe = &samples[i]->probes[0];

    if (!probe->bytes || !samples[0]->probes[0].bytes ||
        !g_str_equal (probe->matcher->recipe, matcher->recipe))
      continue;
    portraits[n_alike] = samples[i]->portrait;
    probes[n_alike] = probe->bytes;
    qualities[n_alike] = samples[i]->quality.usual;
    weights[n_alike++] = fi_quality_weight (samples[i]->quality.usual);
  }
  if (n_alike == 0)
    return TRUE;

  gpointer pooled = g_malloc (matcher->template_bytes);
  matcher->klass->pool (matcher, probes, weights, n_alike, pooled);
  self->template = g_bytes_new_take (pooled, matcher->template_bytes);
  self->recipe = g_strdup (matcher->recipe);
  self->quality = samples[0]->quality;
  self->is_good = fi_portrait_is_admissible (samples[0]->portrait, &self->quality) &&
      fi_portrait_surely_shows_face (samples[0]->portrait, &samples[0]->face);

  self->n_portraits =
      fi_pick_varied (matcher, probes, qualities, n_alike, FI_VISIT_PORTRAITS, picks);
  for (guint i = 0; i < self->n_portraits; i++)
    picked[i] = portraits[picks[i]];
  self->portraits = fi_portraits_pack (picked, &self->n_portraits, error);
  return self->portraits != NULL;
}

typedef struct {
  gchar *uuid; /* As it is stored. */
  guint64 start_ns, end_ns;
} Ended;

/* A track that is lost stays under way for a while, so who was seen with it shows at its end. */
typedef struct {
  guint64 start_ns;
  gint64 captured_us;
  GArray *ended; /* The visits that have ended since it began. */
} UnderWay;

struct _FiVisitLog {
  GHashTable *under_way; /* By the UUID in their events. */
};

static void
ended_clear (gpointer ended)
{
  g_ref_string_release (((Ended *) ended)->uuid);
}

static void
under_way_free (gpointer data)
{
  UnderWay *self = data;

  g_array_unref (self->ended);
  g_free (self);
}

FiVisitLog *
fi_visit_log_new (void)
{
  FiVisitLog *self = g_new (FiVisitLog, 1);

  self->under_way = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, under_way_free);
  return self;
}

void
fi_visit_log_free (FiVisitLog *self)
{
  g_hash_table_unref (self->under_way);
  g_free (self);
}

static void
begin_visit (FiVisitLog *self, const FiEvent *event, gint64 captured_us)
{
  UnderWay *visit = g_new (UnderWay, 1);

  *visit = (UnderWay){ event->time_ns, captured_us, g_array_new (FALSE, FALSE, sizeof (Ended)) };
  g_array_set_clear_func (visit->ended, ended_clear);
  g_hash_table_insert (self->under_way, g_strdup (event->visit), visit);
}

/* The same frames give the same visits, so a file that is indexed again after a kill, or by two
 * processes at once, gives the same UUIDs. They are of RFC 9562's version 8. */
static gchar *
derive_uuid (const FiVisitRecord *record, const FiFace *face)
{
  g_autofree gchar *facts =
      g_strdup_printf ("%s %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %d %d",
          record->source->label, face->track, record->start_ns, record->end_ns, face->box.x,
          face->box.y);
  g_autofree gchar *hex = g_compute_checksum_for_string (G_CHECKSUM_SHA256, facts, -1);

  return g_strdup_printf ("%.8s-%.4s-8%.3s-%c%.3s-%.12s", hex, hex + 8, hex + 13,
      "89ab"[g_ascii_xdigit_value (hex[16]) % 4], hex + 17, hex + 20);
}

static gint64
date_visit (const FiVisitRecord *record, gint64 captured_us)
{
  if (captured_us != 0)
    return captured_us;
  return record->source->date_us +
      (record->start_ns == FI_TIME_NONE ? 0 : (gint64) (record->start_ns / 1000));
}

static void
find_companions (FiVisitLog *self, const UnderWay *visit, FiVisitRecord *record)
{
  g_autoptr (GRefString) uuid = g_ref_string_new (record->uuid);
  GHashTableIter others;
  UnderWay *other;

  record->companions = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ref_string_release);
  for (guint i = 0; i < visit->ended->len; i++) {
    Ended *ended = &g_array_index (visit->ended, Ended, i);

    if (ended->start_ns <= record->end_ns && record->start_ns <= ended->end_ns)
      g_ptr_array_add (record->companions, g_ref_string_acquire (ended->uuid));
  }
  g_hash_table_iter_init (&others, self->under_way);
  while (g_hash_table_iter_next (&others, NULL, (gpointer *) &other)) {
    Ended ended = { g_ref_string_acquire (uuid), record->start_ns, record->end_ns };

    g_array_append_val (other->ended, ended);
  }
}

FiVisitRecord *
fi_visit_log_add (
    FiVisitLog *self, FiSource *source, const FiEvent *event, gint64 captured_us, GError **error)
{
  if (event->type == FI_EVENT_APPEARED)
    begin_visit (self, event, captured_us);

  UnderWay *visit = g_hash_table_lookup (self->under_way, event->visit);
  if (event->type != FI_EVENT_LEFT || !visit)
    return NULL;

  /* A video may be played backwards. */
  g_autoptr (FiVisitRecord) record = g_new0 (FiVisitRecord, 1);
  record->source = fi_source_ref (source);
  record->start_ns = MIN (visit->start_ns, event->time_ns);
  record->end_ns = MAX (visit->start_ns, event->time_ns);
  record->time_us = date_visit (record, visit->captured_us);
  record->uuid =
      source->kind == FI_SOURCE_FILE ? derive_uuid (record, &event->face) : g_strdup (event->visit);
  find_companions (self, visit, record);
  g_hash_table_remove (self->under_way, event->visit);

  if (event->samples &&
      !fi_visit_record_set_samples (
          record, (FiSample **) event->samples->pdata, event->samples->len, error))
    return NULL;
  return g_steal_pointer (&record);
}
