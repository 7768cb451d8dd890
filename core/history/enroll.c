#include "history/enroll.h"

#include "gallery/admission.h"
#include "gallery/enroll.h"
#include "gallery/entry.h"
#include "gallery/variety.h"
#include "history/choice.h"
#include "history/portraits.h"
#include "history/templates.h"

/* The picks are made from the portraits of this many visits, which are first picked likewise from
 * the best of all by their stored templates. */
#define MAX_OPENED_VISITS 8
#define MAX_COMPARED_VISITS 128

#define MAX_CANDIDATES (MAX_OPENED_VISITS * FI_VISIT_PORTRAITS)

static GArray *
pick_visits (FiHistory *self, const GPtrArray *chosen)
{
  g_autoptr (GArray) all = fi_ids_new ();
  g_autoptr (GArray) best = fi_ids_new ();
  gfloat qualities[MAX_COMPARED_VISITS] = { 0 };
  gconstpointer probes[MAX_COMPARED_VISITS];
  guint picks[MAX_OPENED_VISITS], n = 0;

  for (guint i = 0; i < chosen->len; i++)
    fi_ids_add (all, ((FiVisit *) chosen->pdata[i])->serial);

  FiRows *rows = fi_sql_query (self->sql,
      "SELECT id, quality FROM visits WHERE id" FI_IN_LIST " AND is_good != 0"
      " ORDER BY quality DESC, id LIMIT ?2",
      "li", all, (gint64) MAX_COMPARED_VISITS);
  while (fi_rows_next (rows)) {
    qualities[best->len] = fi_row_double (rows, 1);
    fi_ids_add (best, fi_row_int (rows, 0));
  }

  g_autoptr (GHashTable) templates = fi_templates_read (self, best);
  for (guint i = 0; i < best->len; i++) {
    GBytes *template = g_hash_table_lookup (templates, FI_KEY (FI_ID (best, i)));

    if (template) {
      FI_ID (best, n) = FI_ID (best, i);
      qualities[n] = qualities[i];
      probes[n++] = g_bytes_get_data (template, NULL);
    }
  }

  GArray *picked = fi_ids_new ();
  n = fi_pick_varied (self->matcher, probes, qualities, n, MAX_OPENED_VISITS, picks);
  for (guint i = 0; i < n; i++)
    fi_ids_add (picked, FI_ID (best, picks[i]));
  return picked;
}

typedef struct {
  FiEnrollment enrollment;
  GPtrArray *entries;
  GArray *records; /* Of FiRecord, as they would be enrolled. */
  gfloat qualities[MAX_CANDIDATES];
} Candidates;

static void
candidates_clear (Candidates *self)
{
  g_array_unref (self->records);
  g_ptr_array_unref (self->entries);
  fi_enrollment_clear (&self->enrollment);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Candidates, candidates_clear)

/* A file's moment is a media fragment, as for a video that is enrolled. */
static gchar *
describe_origin (const FiVisit *visit)
{
  guint64 time_ms = visit->start_ns / 1000000;

  return visit->is_live || visit->start_ns == FI_TIME_NONE
      ? g_strdup_printf ("%s#%s", visit->source, visit->uuid)
      : g_strdup_printf ("%s#t=%" G_GUINT64_FORMAT ".%03u", visit->source, time_ms / 1000,
            (guint) (time_ms % 1000));
}

static gboolean
add_candidates (Candidates *self, const FiVisit *visit, GBytes *packed, GError **error)
{
  g_autoptr (GPtrArray) portraits = fi_portraits_unpack (packed);
  g_autofree gchar *origin = describe_origin (visit);

  for (guint i = 0; i < portraits->len; i++) {
    FiQuality quality;

    if (!fi_portrait_admit (portraits->pdata[i], self->enrollment.engine, &quality, NULL))
      continue;

    FiRecord record = { .entry = fi_entries_add (self->entries, origin) };
    record.entry->name = g_strdup (self->enrollment.name);
    if (!fi_enrollment_fill (&self->enrollment, portraits->pdata[i], &record, error))
      return FALSE;
    self->qualities[self->records->len] = quality.usual;
    g_array_append_val (self->records, record);
  }
  return TRUE;
}

static GPtrArray *
enroll_picks (Candidates *self, GError **error)
{
  g_autoptr (GPtrArray) entries = fi_entries_new ();
  g_autoptr (GArray) records = fi_records_new ();
  gconstpointer probes[MAX_CANDIDATES];
  guint picks[FI_MAX_PICKS];

  for (guint i = 0; i < self->records->len; i++)
    probes[i] = g_bytes_get_data (g_array_index (self->records, FiRecord, i).template, NULL);

  guint n = fi_pick_varied (
      self->enrollment.matcher, probes, self->qualities, self->records->len, FI_MAX_PICKS, picks);
  for (guint i = 0; i < n; i++) {
    FiRecord *record = &g_array_index (self->records, FiRecord, picks[i]);

    record->entry = fi_entries_add (entries, record->entry->file);
    record->entry->name = g_strdup (self->enrollment.name);
    g_array_append_vals (records, record, 1);
    *record = (FiRecord){ 0 };
  }
  if (n == 0)
    g_set_error_literal (error, FI_ERROR, FI_ERROR_NO_FACE, "no portrait is good enough to enrol");
  if (n == 0 || !fi_enrollment_commit (&self->enrollment, records, error))
    return NULL;
  fi_enrollment_review (&self->enrollment);
  return g_steal_pointer (&entries);
}

GPtrArray *
fi_history_enroll_with (FiHistory *self, const FiVisitQuery *query, FiGallery *gallery,
    const FiEnrollParams *params, GError **error)
{
  g_auto (Candidates) candidates = { .entries = fi_entries_new (), .records = fi_records_new () };

  if (!fi_enrollment_init (&candidates.enrollment, gallery, params, error) ||
      !fi_history_load_models (self, error))
    return NULL;
  fi_sql_begin (self->sql, FI_ACCESS_READ);

  g_autoptr (FiNaming) naming = fi_naming_new (self, query->name != NULL);
  g_autoptr (GPtrArray) chosen = fi_choose (naming, query, FI_CHOOSE_TO_SHOW, NULL, 0, NULL);
  g_autoptr (GArray) picked = pick_visits (self, chosen);
  g_autoptr (GHashTable) portraits = fi_portraits_read (self, picked);
  if (!fi_sql_end (self->sql, error))
    return NULL;

  for (guint i = 0; i < chosen->len; i++) {
    const FiVisit *visit = chosen->pdata[i];
    GBytes *packed = g_hash_table_lookup (portraits, FI_KEY (visit->serial));

    if (packed && !add_candidates (&candidates, visit, packed, error))
      return NULL;
  }
  return enroll_picks (&candidates, error);
}

GPtrArray *
fi_history_enroll (FiHistory *self, const FiVisitQuery *query, FiGallery *gallery,
    const gchar *name, GError **error)
{
  g_return_val_if_fail (query != NULL && name != NULL, NULL);

  return fi_history_enroll_with (self, query, gallery, &(FiEnrollParams){ .name = name }, error);
}
