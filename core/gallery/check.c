/* Looks for damage, poor photos and mixed-up names. */
#include "gallery/admission.h"
#include "gallery/review.h"
#include "gallery/store.h"

typedef struct {
  FiGallery *gallery;
  const FiCheckParams *params;
  const FiSnapshot *snapshot;
  const FiPartsModel *parts;
  GError *error;
} Check;

static void
report (const FiCheckParams *params, FiFindingKind kind, const FiEntry *entry, const gchar *message)
{
  params->report (&(FiFinding){ .kind = kind, .entry = entry, .message = message }, params->data);
}

static void
report_unusable (const FiCheckParams *params, const FiEntry *entry, const GError *error)
{
  if (!g_error_matches (error, FI_ERROR, FI_ERROR_NOT_FOUND))
    report (params, FI_FINDING_DAMAGE, entry, error->message);
}

/* Returns what makes the photo poor, or NULL. */
static gpointer
assess (guint photo, guint thread, gpointer data, GError **error)
{
  const Check *check = data;
  g_autoptr (FiPortrait) portrait = fi_gallery_read_portrait (
      check->gallery, check->gallery->engine, check->snapshot->entries->pdata[photo], error);

  return portrait ? fi_quality_complain (fi_quality_assess (check->parts, portrait)) : NULL;
}

static gboolean
show_progress (guint photo, gpointer data)
{
  const Check *check = data;

  if (check->params->progress)
    check->params->progress (
        photo + 1, check->snapshot->templates.n_templates, check->params->data);
  return TRUE;
}

static gboolean
collect (guint photo, gpointer complaint, const GError *error, gpointer data)
{
  Check *check = data;
  const FiEntry *entry = check->snapshot->entries->pdata[photo];

  if (fi_error_is_general (error)) {
    check->error = g_error_copy (error);
    return FALSE;
  }
  if (error)
    report_unusable (check->params, entry, error);
  else if (complaint)
    report (check->params, FI_FINDING_POOR_PHOTO, entry, complaint);
  return show_progress (photo, check);
}

static void
pass_on (const FiFinding *finding, gpointer data)
{
  const FiCheckParams *params = ((const Check *) data)->params;

  params->report (finding, params->data);
}

static gboolean
check_photos (
    FiGallery *gallery, const FiSnapshot *snapshot, const FiCheckParams *params, GError **error)
{
  const FiPartsModel *parts = fi_parts_model_get (fi_engine_get_models (gallery->engine), error);
  Check check = { gallery, params, snapshot, parts, NULL };
  FiReview review = { .false_alarm_rate = params->false_alarm_rate,
    .report = pass_on,
    .begin = show_progress,
    .data = &check };

  if (!parts)
    return FALSE;
  g_free (fi_review_run (&review, snapshot));
  if (fi_jobs_run (&(FiJobs){ .n_jobs = snapshot->templates.n_templates,
          .work = assess,
          .deliver = collect,
          .free_result = g_free,
          .data = &check }))
    return TRUE;
  g_propagate_error (error, check.error);
  return FALSE;
}

gboolean
fi_gallery_check (FiGallery *self, const FiCheckParams *params, GError **error)
{
  g_autoptr (GPtrArray) faults = g_ptr_array_new_with_free_func (g_free);

  if (self->store->verify)
    self->store->verify (self, faults);
  for (guint i = 0; i < faults->len; i++)
    report (params, FI_FINDING_DAMAGE, NULL, faults->pdata[i]);

  g_autoptr (FiSnapshot) snapshot = fi_snapshot_load (self,
      &(FiSnapshotParams){ .matcher = params->matcher,
          .progress = params->progress,
          .data = params->data,
          .unreviewed = TRUE },
      error);
  if (!snapshot)
    return FALSE;
  for (guint i = 0; i < snapshot->skipped->len; i++) {
    const FiEntry *entry = snapshot->skipped->pdata[i];

    report_unusable (params, entry, entry->error);
  }
  return check_photos (self, snapshot, params, error);
}
