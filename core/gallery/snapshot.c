#include "gallery/snapshot.h"

#include "gallery/entry.h"
#include "gallery/review.h"
#include "gallery/store.h"

/* Templates are cached this many at a time, so that an interrupted load is not wasted. */
#define CACHE_BATCH 256
#define FRUGAL_PHOTOS_PER_THREAD 128
#define FRUGAL_THREADS 4

/* A load compares about this many pairs of photos, in a tenth of a second: all those of a gallery
 * of 400, and the newest of a larger one. */
#define REVIEWED_PAIRS 160000

typedef struct {
  FiGallery *gallery;
  const FiSnapshotParams *params;
  FiSnapshot *snapshot;
  FiTemplateSlots slots;
  GArray *missing; /* The indices of the slots to compute. */
  GArray *fresh;   /* Of those computed and not cached yet. */
  GError *error;
} Load;

static void
finalize (gpointer data)
{
  FiSnapshot *self = data;

  g_clear_pointer (&self->matcher, fi_matcher_unref);
  g_clear_pointer (&self->trained, g_bytes_unref);
  g_free ((gpointer) self->templates.data);
  g_free ((gpointer) self->templates.people);
  g_free ((gpointer) self->merged.people);
  g_free (self->people);
  g_ptr_array_unref (self->warnings);
  g_ptr_array_unref (self->entries);
  g_ptr_array_unref (self->skipped);
}

FiSnapshot *
fi_snapshot_ref (FiSnapshot *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
fi_snapshot_unref (FiSnapshot *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

/* Takes @matcher. */
static FiSnapshot *
snapshot_new (FiMatcher *matcher, GBytes *trained)
{
  FiSnapshot *self = g_atomic_rc_box_new0 (FiSnapshot);

  self->matcher = matcher;
  self->trained = trained ? g_bytes_ref (trained) : NULL;
  self->entries = fi_entries_new ();
  self->skipped = fi_entries_new ();
  self->warnings = g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free);
  return self;
}

FiSnapshot *
fi_snapshot_new_empty (const FiSnapshot *model)
{
  return snapshot_new (fi_matcher_ref (model->matcher), model->trained);
}

/* A matcher does not know its gallery, and so cannot give the very command to run. */
static void
advise_training (const FiGallery *gallery, const gchar *matcher, GError **error)
{
  g_autofree gchar *quoted = g_shell_quote (gallery->path);

  if (fi_gallery_check_is_file (gallery, NULL))
    g_set_error (error, FI_ERROR, FI_ERROR_UNTRAINED,
        "the matcher %s needs training: run `faceident train %s`", matcher, quoted);
  else
    g_set_error (error, FI_ERROR, FI_ERROR_UNTRAINED,
        "the matcher %s needs training, which a folder cannot keep: run "
        "`faceident enroll people.db %s` and `faceident train people.db`, and use people.db",
        matcher, quoted);
}

static FiSnapshot *
open_matcher (FiGallery *gallery, const FiSnapshotParams *params, GError **error)
{
  g_autoptr (GBytes) trained = NULL;

  if (!fi_gallery_get_engine (gallery, error) ||
      !fi_gallery_read_model (gallery, params->matcher, &trained, error))
    return NULL;
  if (params->earlier && fi_models_equal (trained, params->earlier->trained))
    return fi_snapshot_new_empty (params->earlier);

  g_autoptr (GError) failure = NULL;
  FiMatcher *matcher = fi_matcher_open (params->matcher, gallery->engine, trained, &failure);
  if (matcher)
    return snapshot_new (matcher, trained);
  if (!trained && g_error_matches (failure, FI_ERROR, FI_ERROR_UNTRAINED))
    advise_training (gallery, params->matcher, error);
  else
    g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

/* From fingerprints to places in @entries, which it points at. */
static GHashTable *
index_entries (const GPtrArray *entries)
{
  GHashTable *index = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; i < entries->len; i++)
    g_hash_table_insert (index, &((FiEntry *) entries->pdata[i])->fingerprint, &entries->pdata[i]);
  return index;
}

static void
reuse (FiTemplateSlots *slots, const FiSnapshot *earlier)
{
  g_autoptr (GHashTable) made = index_entries (earlier->entries);
  g_autoptr (GHashTable) skipped = index_entries (earlier->skipped);
  gsize size = slots->matcher->template_bytes;

  for (guint i = 0; i < slots->entries->len; i++) {
    FiEntry *entry = slots->entries->pdata[i];
    gpointer *place = g_hash_table_lookup (made, &entry->fingerprint);
    const FiEntry **failed = g_hash_table_lookup (skipped, &entry->fingerprint);

    if (place) {
      memcpy (fi_template_slot (slots, i),
          earlier->templates.data + (place - earlier->entries->pdata) * size, size);
      slots->present[i] = TRUE;
    } else if (failed && !entry->error) {
      entry->error = g_error_copy ((*failed)->error);
    }
  }
}

static gpointer
compute (guint job, guint thread, gpointer data, GError **error)
{
  Load *load = data;
  guint index = g_array_index (load->missing, guint, job);
  FiEngine *engine = load->gallery->engine;
  g_autoptr (FiPortrait) portrait =
      fi_gallery_read_portrait (load->gallery, engine, load->slots.entries->pdata[index], error);

  if (portrait)
    fi_matcher_make_template (
        load->slots.matcher, engine, portrait, fi_template_slot (&load->slots, index), error);
  return NULL;
}

static gboolean
collect (guint job, gpointer result, const GError *error, gpointer data)
{
  Load *load = data;
  guint index = g_array_index (load->missing, guint, job);
  FiEntry *entry = load->slots.entries->pdata[index];
  const FiStoreClass *store = load->gallery->store;

  if (fi_error_is_general (error)) {
    load->error = g_error_copy (error);
    return FALSE;
  }

  load->slots.present[index] = !error;
  if (error)
    entry->error = g_error_copy (error);
  else
    g_array_append_val (load->fresh, index);
  if (store->cache_templates && load->fresh->len > 0 &&
      (load->fresh->len == CACHE_BATCH || job + 1 == load->missing->len)) {
    store->cache_templates (load->gallery, &load->slots, load->fresh, load->snapshot->trained);
    g_array_set_size (load->fresh, 0);
  }
  if (load->params->progress)
    load->params->progress (job + 1, load->missing->len, load->params->data);
  return !g_cancellable_set_error_if_cancelled (load->params->cancellable, &load->error);
}

static gboolean
fill_slots (Load *load, GError **error)
{
  const FiSnapshot *earlier = load->params->earlier;
  const FiStoreClass *store = load->gallery->store;
  FiTemplateSlots *slots = &load->slots;

  if (earlier && g_str_equal (earlier->matcher->recipe, slots->matcher->recipe))
    reuse (slots, earlier);
  if (store->read_templates && !store->read_templates (load->gallery, slots, error))
    return FALSE;

  for (guint i = 0; i < slots->entries->len; i++) {
    FiEntry *entry = slots->entries->pdata[i];

    if (slots->present[i] || entry->error)
      continue;
    if (load->params->max_computed == 0 || load->missing->len < load->params->max_computed)
      g_array_append_val (load->missing, i);
    else
      g_set_error_literal (&entry->error, FI_ERROR, FI_ERROR_LIMIT, "it has no template yet");
  }
  if (fi_jobs_run (&(FiJobs){ .n_jobs = load->missing->len,
          .n_threads = load->params->frugal
              ? MIN (1 + load->missing->len / FRUGAL_PHOTOS_PER_THREAD, FRUGAL_THREADS)
              : 0,
          .work = compute,
          .deliver = collect,
          .data = load }))
    return TRUE;
  g_propagate_error (error, load->error);
  return FALSE;
}

/* Takes the entries out of @slots, and closes the gaps that the skipped ones leave. */
static void
gather (FiSnapshot *self, FiTemplateSlots *slots)
{
  FiTemplates *templates = &self->templates;
  guint32 *owners = g_new (guint32, slots->entries->len);
  gboolean (*is_whole_crop) (gconstpointer) = self->matcher->klass->is_whole_crop;
  FiIdentity *person = NULL;

  templates->people = owners;
  self->people = g_new (FiIdentity, slots->entries->len);
  for (guint i = 0; i < slots->entries->len; i++) {
    FiEntry *entry = g_steal_pointer (&slots->entries->pdata[i]);

    g_ptr_array_add (entry->error ? self->skipped : self->entries, entry);
    if (entry->error)
      continue;
    if (!person || !g_str_equal (person->name, entry->name)) {
      person = &self->people[templates->n_people++];
      *person = (FiIdentity){ .id = entry->person_id, .name = entry->name };
    }
    if (templates->n_templates < i)
      memcpy (fi_template_slot (slots, templates->n_templates), fi_template_slot (slots, i),
          self->matcher->template_bytes);
    self->n_whole_crops += is_whole_crop && is_whole_crop (fi_template_slot (slots, i));
    owners[templates->n_templates++] = templates->n_people - 1;
  }
}

/* A database's odd photos were told of when they were enrolled. */
static void
keep_warning (const FiFinding *finding, gpointer data)
{
  const Load *load = data;
  g_autofree gchar *advice = fi_finding_advise (finding, load->gallery);

  if (finding->kind == FI_FINDING_SAME_PERSON || !load->gallery->database)
    g_ptr_array_add (
        load->snapshot->warnings, g_error_new_literal (FI_ERROR, FI_ERROR_DOUBTFUL, advice));
}

static gboolean
is_wanted (guint template, gpointer data)
{
  return !g_cancellable_is_cancelled (((const Load *) data)->params->cancellable);
}

/* A folder has no newest photos, but its first load takes far longer than comparing them all. */
static gboolean *
choose_for_review (const Load *load)
{
  const GPtrArray *entries = load->snapshot->entries;
  guint n_affordable = REVIEWED_PAIRS / MAX (entries->len, 1) + 1;
  gint64 newest = 0;

  if (entries->len <= n_affordable || (!load->gallery->database && !load->params->earlier))
    return NULL;

  gboolean *chosen = g_new (gboolean, entries->len);
  for (guint i = 0; i < entries->len; i++)
    newest = MAX (newest, ((FiEntry *) entries->pdata[i])->photo_id);
  for (guint i = 0; i < entries->len; i++)
    chosen[i] = newest > 0 && ((FiEntry *) entries->pdata[i])->photo_id > newest - n_affordable;
  return chosen;
}

static void
merge_twins (FiSnapshot *self, const guint32 *twins)
{
  const FiTemplates *all = &self->templates;
  g_autofree guint32 *numbers = g_new (guint32, all->n_people);
  guint n = 0;

  for (guint person = 0; person < all->n_people; person++)
    numbers[person] = twins[person] == person ? n++ : numbers[twins[person]];
  if (n == all->n_people)
    return;

  guint32 *people = g_new (guint32, all->n_templates);
  for (guint i = 0; i < all->n_templates; i++)
    people[i] = numbers[all->people[i]];
  self->merged = (FiTemplates){ all->n_templates, all->data, people, n };
}

static void
review (Load *load)
{
  FiSnapshot *self = load->snapshot;
  g_autofree gboolean *chosen = choose_for_review (load);
  g_autofree guint32 *twins = fi_review_run (&(FiReview){ .chosen = chosen,
                                                 .n_threads = 1,
                                                 .report = keep_warning,
                                                 .begin = is_wanted,
                                                 .data = load },
      self);

  merge_twins (self, twins);
  if (self->n_whole_crops > 0 && self->n_whole_crops < self->templates.n_templates)
    g_ptr_array_add (self->warnings,
        g_error_new (FI_ERROR, FI_ERROR_DOUBTFUL,
            "%u of the %u photos in %s were enrolled with --aligned, and the matcher %s finds "
            "those only "
            "with --aligned, and the rest only without",
            self->n_whole_crops, self->templates.n_templates, load->gallery->path,
            self->matcher->klass->name));
}

static GPtrArray *
list (FiGallery *gallery, const FiSnapshotParams *params, GError **error)
{
  const FiSnapshot *earlier = params->earlier;

  return params->changed
      ? fi_gallery_list_again (gallery, earlier->entries, earlier->skipped, params->changed, error)
      : fi_gallery_list (gallery, error);
}

FiSnapshot *
fi_snapshot_load (FiGallery *gallery, const FiSnapshotParams *params, GError **error)
{
  g_autoptr (FiSnapshot) self = open_matcher (gallery, params, error);
  g_autoptr (GPtrArray) entries = self ? list (gallery, params, error) : NULL;

  if (!entries)
    return NULL;

  guint8 *data = g_try_malloc_n (entries->len, self->matcher->template_bytes);
  if (!data && entries->len > 0) {
    g_set_error (error, FI_ERROR, FI_ERROR_GALLERY,
        "there is not enough memory for the %u photos of %s", entries->len, gallery->path);
    return NULL;
  }
  self->templates.data = data;

  g_autofree gboolean *present = g_new0 (gboolean, entries->len);
  g_autoptr (GArray) missing = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) fresh = g_array_new (FALSE, FALSE, sizeof (guint));
  Load load = { gallery, params, self, { self->matcher, entries, data, present }, missing, fresh,
    NULL };
  if (!fill_slots (&load, error))
    return NULL;
  gather (self, &load.slots);
  if (!params->unreviewed)
    review (&load);
  return g_steal_pointer (&self);
}

static gboolean
entries_equal (const GPtrArray *a, const GPtrArray *b)
{
  for (guint i = 0; a->len == b->len && i < a->len; i++) {
    const FiEntry *first = a->pdata[i], *second = b->pdata[i];

    if (first->fingerprint != second->fingerprint || first->person_id != second->person_id ||
        g_strcmp0 (first->name, second->name) != 0 || !g_str_equal (first->file, second->file))
      return FALSE;
  }
  return a->len == b->len;
}

gboolean
fi_snapshot_equal (const FiSnapshot *a, const FiSnapshot *b)
{
  return a->matcher == b->matcher && entries_equal (a->entries, b->entries) &&
      entries_equal (a->skipped, b->skipped);
}
