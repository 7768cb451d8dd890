#include "gallery/snapshot.h"

#include "gallery/entry.h"
#include "gallery/store.h"

/* Templates are cached this many at a time, so that an interrupted load is not wasted. */
#define CACHE_BATCH 256
#define FRUGAL_PHOTOS_PER_THREAD 128
#define FRUGAL_THREADS 4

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
  g_free (self->people);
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
    if (!slots->present[i] && !((FiEntry *) slots->entries->pdata[i])->error)
      g_array_append_val (load->missing, i);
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
    owners[templates->n_templates++] = templates->n_people - 1;
  }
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
