#include "gallery/enroll.h"

#include "face/subject.h"
#include "gallery/admission.h"
#include "gallery/packing.h"
#include "gallery/review.h"
#include "image/photo.h"

/* Photos share a wait for the disk, up to this many or this long. */
#define BATCH_PHOTOS 64
#define BATCH_US (G_USEC_PER_SEC / 4)
#define CHUNK_BYTES 65536
#define DIGEST_BYTES 32
/* So that a file past the limits is still refused at once. */
#define MAX_DIGESTED_BYTES (64 << 20)
/* A gallery whose templates are out of date is not brought up to date for the sake of a warning. */
#define MAX_COMPUTED_FOR_REVIEW 256

gboolean
fi_enrollment_init (
    FiEnrollment *self, FiGallery *gallery, const FiEnrollParams *params, GError **error)
{
  self->gallery = gallery;
  self->params = params;
  self->people = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return fi_gallery_check_is_file (gallery, error) &&
      (!params->name || (self->name = fi_name_normalise (params->name, error))) &&
      (self->engine = fi_gallery_get_engine (gallery, error)) &&
      (self->matcher = fi_matcher_open (NULL, self->engine, NULL, error));
}

void
fi_enrollment_clear (FiEnrollment *self)
{
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->people, g_hash_table_unref);
  g_clear_pointer (&self->matcher, fi_matcher_unref);
}

FiPortrait *
fi_enrollment_find_face (const FiEnrollment *self, const FiImage *image, GError **error)
{
  if (!fi_view_check (image, error))
    return NULL;
  return self->params->aligned ? fi_subject_take_crop (self->engine, image, error)
                               : fi_subject_find (self->engine, image, self->params->face, error);
}

static GBytes *
finish_digest (GChecksum *checksum)
{
  guint8 digest[DIGEST_BYTES];

  g_checksum_get_digest (checksum, digest, &(gsize){ sizeof digest });
  return g_bytes_new (digest, sizeof digest);
}

gboolean
fi_enrollment_fill (
    const FiEnrollment *self, const FiPortrait *portrait, FiRecord *record, GError **error)
{
  if (!fi_portrait_admit (portrait, self->engine, &record->quality, error))
    return FALSE;
  record->has_rival = portrait->has_rival;

  /* From the portrait as it is stored, so that computing it again gives the same template. */
  g_autoptr (GBytes) packed = fi_portrait_pack (portrait, error);
  g_autoptr (FiPortrait) stored = packed ? fi_portrait_unpack (packed, error) : NULL;
  g_autofree gpointer template = g_malloc (self->matcher->template_bytes);

  if (!stored || !fi_matcher_make_template (self->matcher, self->engine, stored, template, error))
    return FALSE;

  if (!record->digest) {
    g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

    g_checksum_update (checksum, g_bytes_get_data (packed, NULL), g_bytes_get_size (packed));
    record->digest = finish_digest (checksum);
  }
  record->portrait = g_steal_pointer (&packed);
  record->template = g_bytes_new_take (g_steal_pointer (&template), self->matcher->template_bytes);
  return TRUE;
}

static void
warn (const FiFinding *finding, gpointer data)
{
  const FiEnrollment *self = data;
  g_autofree gchar *advice = fi_finding_advise (finding, self->gallery);
  FiFinding told = *finding;

  told.message = advice;
  self->params->warn (&told, self->params->data);
}

static void
warn_of_photo (const FiEnrollment *self, const FiRecord *record)
{
  g_autofree gchar *complaint = fi_quality_complain (record->quality);
  FiFinding poor = { .kind = FI_FINDING_POOR_PHOTO, .entry = record->entry, .message = complaint };
  FiFinding crowded = { .kind = FI_FINDING_SECOND_FACE,
    .entry = record->entry,
    .message = "it plainly shows a second face, and the more prominent was taken" };

  if (complaint)
    warn (&poor, (gpointer) self);
  if (record->has_rival)
    warn (&crowded, (gpointer) self);
}

gboolean
fi_enrollment_commit (const FiEnrollment *self, GArray *records, GError **error)
{
  if (!fi_file_add (self->gallery, self->matcher, records, error))
    return FALSE;
  for (guint i = 0; i < records->len; i++) {
    const FiRecord *record = &g_array_index (records, FiRecord, i);

    if (self->params->report)
      self->params->report (record->entry, record->repeated, self->params->data);
    if (self->params->warn && record->template && !record->repeated) {
      g_hash_table_add (self->people, g_strdup (record->entry->name));
      warn_of_photo (self, record);
    }
  }
  g_array_set_size (records, 0);
  return TRUE;
}

/* The photos are enrolled whether or not the gallery can be read back. */
void
fi_enrollment_review (const FiEnrollment *self)
{
  FiSnapshotParams params = { .unreviewed = TRUE, .max_computed = MAX_COMPUTED_FOR_REVIEW };
  g_autoptr (FiSnapshot) snapshot =
      g_hash_table_size (self->people) > 0 ? fi_snapshot_load (self->gallery, &params, NULL) : NULL;

  if (!snapshot)
    return;

  g_autofree gboolean *chosen = g_new (gboolean, snapshot->entries->len);
  for (guint i = 0; i < snapshot->entries->len; i++)
    chosen[i] =
        g_hash_table_contains (self->people, ((FiEntry *) snapshot->entries->pdata[i])->name);
  g_free (fi_review_run (
      &(FiReview){ .chosen = chosen, .report = warn, .data = (gpointer) self }, snapshot));
}

gint64
fi_gallery_enroll_image (FiGallery *self, const FiImage *image, const gchar *file,
    const FiEnrollParams *params, GError **error)
{
  g_return_val_if_fail (params->name != NULL, 0);

  g_auto (FiEnrollment) enrollment = { 0 };
  if (!fi_enrollment_init (&enrollment, self, params, error))
    return 0;

  FiEntry entry = { .file = (gchar *) (file ? file : ""), .name = enrollment.name };
  FiRecord record = { .entry = &entry };
  g_autoptr (FiPortrait) portrait = fi_enrollment_find_face (&enrollment, image, error);
  if (!portrait || !fi_enrollment_fill (&enrollment, portrait, &record, error))
    return 0;

  g_autoptr (GArray) records = g_array_append_val (fi_records_new (), record);
  if (!fi_enrollment_commit (&enrollment, records, error))
    return 0;
  fi_enrollment_review (&enrollment);
  return entry.photo_id;
}

typedef struct {
  FiEnrollment enrollment;
  GPtrArray *entries;
  GArray *pending; /* Of FiRecord. */
  gint64 commit_us;
  GError *error;
} Batch;

/* Another face of one photo is another thing to enrol. */
static GBytes *
digest_file (const gchar *path, const FiEnrollParams *params, GError **error)
{
  g_autoptr (FiPhotoFile) file = fi_photo_open (path, error);

  if (!file)
    return NULL;

  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree guint8 *chunk = g_malloc (CHUNK_BYTES);
  g_autofree gchar *choice = g_strdup_printf ("%d", params->aligned ? -1 : (gint) params->face);
  for (gsize done = 0; done < MAX_DIGESTED_BYTES && !feof (file); done += CHUNK_BYTES)
    g_checksum_update (checksum, chunk, fread (chunk, 1, CHUNK_BYTES, file));
  g_checksum_update (checksum, (const guint8 *) choice, -1);
  return finish_digest (checksum);
}

static void
record_free (gpointer record)
{
  fi_record_clear (record);
  g_free (record);
}

static gpointer
prepare_file (guint job, guint thread, gpointer data, GError **error)
{
  const Batch *batch = data;
  const FiEnrollment *enrollment = &batch->enrollment;
  const FiEnrollParams *params = enrollment->params;
  FiEntry *entry = batch->entries->pdata[job];
  FiRecord *record = g_new0 (FiRecord, 1);

  *record = (FiRecord){ .entry = entry, .guessed = !enrollment->name };
  if (enrollment->name) {
    g_free (entry->name);
    entry->name = g_strdup (enrollment->name);
  }
  if (!entry->error && !entry->name)
    g_set_error_literal (&entry->error, FI_ERROR, FI_ERROR_NAME, "no name was given");
  if (entry->error || !(record->digest = digest_file (entry->file, params, error)) ||
      !fi_file_look_up (enrollment->gallery, record, error) || record->repeated)
    return record;

  g_autoptr (FiPortrait) portrait =
      fi_subject_load (enrollment->engine, entry->file, params->face, params->aligned, error);
  if (portrait)
    fi_enrollment_fill (enrollment, portrait, record, error);
  return record;
}

static gboolean
collect_file (guint job, gpointer result, const GError *error, gpointer data)
{
  Batch *batch = data;
  FiRecord *record = result;

  if (fi_error_is_general (error)) {
    batch->error = g_error_copy (error);
    return FALSE;
  }
  if (error)
    record->entry->error = g_error_copy (error);
  g_array_append_vals (batch->pending, record, 1);
  *record = (FiRecord){ 0 };

  if (job + 1 < batch->entries->len && batch->pending->len < BATCH_PHOTOS &&
      g_get_monotonic_time () < batch->commit_us)
    return TRUE;

  gboolean stored = fi_enrollment_commit (&batch->enrollment, batch->pending, &batch->error);
  batch->commit_us = g_get_monotonic_time () + BATCH_US;
  return stored;
}

gboolean
fi_gallery_enroll_files (
    FiGallery *self, GPtrArray *entries, const FiEnrollParams *params, GError **error)
{
  g_autoptr (GArray) pending = fi_records_new ();
  Batch batch = { .entries = entries, .pending = pending };
  gboolean done = fi_enrollment_init (&batch.enrollment, self, params, &batch.error) &&
      fi_jobs_run (&(FiJobs){ .n_jobs = entries->len,
          .work = prepare_file,
          .deliver = collect_file,
          .free_result = record_free,
          .data = &batch });

  if (done)
    fi_enrollment_review (&batch.enrollment);
  fi_enrollment_clear (&batch.enrollment);
  if (!done)
    g_propagate_error (error, batch.error);
  return done;
}
