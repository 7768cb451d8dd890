/* Reading a gallery's database, and adding to it. */
#include "gallery/file.h"

#include "gallery/database.h"
#include "gallery/entry.h"

#define ENTRIES \
  "SELECT people.id, name, photos.id, file, digest FROM people JOIN photos ON person = people.id"

static gint
by_name_and_id (gconstpointer a, gconstpointer b)
{
  const FiEntry *first = *(FiEntry *const *) a, *second = *(FiEntry *const *) b;
  gint order = strcmp (first->name, second->name);

  return order ? order
               : (first->photo_id > second->photo_id) - (first->photo_id < second->photo_id);
}

/* Adds the photos of @people, or with NULL of everyone, to @entries, and sorts them all. */
static GPtrArray *
read_entries (FiGallery *self, GArray *people, GPtrArray *entries, GError **error)
{
  FiSql *database = self->database;

  fi_sql_begin (database, FI_ACCESS_READ);
  FiRows *rows = people
      ? fi_sql_query (database, ENTRIES " WHERE person IN " FI_SQL_LIST (1), "l", people)
      : fi_sql_query (database, ENTRIES, "");
  while (fi_rows_next (rows)) {
    FiEntry *entry = fi_entries_add (entries, fi_row_text (rows, 3));
    gsize size;
    gconstpointer digest = fi_row_blob (rows, 4, &size);

    entry->person_id = fi_row_int (rows, 0);
    entry->name = fi_name_normalise (fi_row_text (rows, 1), NULL);
    entry->photo_id = fi_row_int (rows, 2);
    /* With the digest, since another gallery, with the same ids, may be moved into this place. */
    entry->fingerprint = fi_fingerprint_add (entry->photo_id, digest, size);
    if (!entry->name)
      fi_sql_fail (database, FI_ERROR_GALLERY,
          "%s is damaged: person %" G_GINT64_FORMAT " has no valid name", self->path,
          entry->person_id);
  }
  if (!fi_sql_end (database, error))
    return NULL;
  g_ptr_array_sort (entries, by_name_and_id);
  return g_ptr_array_ref (entries);
}

static GPtrArray *
list (FiGallery *self, GError **error)
{
  g_autoptr (GPtrArray) entries = fi_entries_new ();

  return read_entries (self, NULL, entries, error);
}

static void
copy_unchanged (GPtrArray *entries, const GPtrArray *earlier, GHashTable *changed)
{
  for (guint i = 0; i < earlier->len; i++) {
    const FiEntry *old = earlier->pdata[i];

    if (g_hash_table_contains (changed, &old->person_id))
      continue;

    FiEntry *entry = fi_entries_add (entries, old->file);
    entry->name = g_strdup (old->name);
    entry->person_id = old->person_id;
    entry->photo_id = old->photo_id;
    entry->fingerprint = old->fingerprint;
  }
}

GPtrArray *
fi_gallery_list_again (FiGallery *self, const GPtrArray *used, const GPtrArray *skipped,
    GArray *changed, GError **error)
{
  g_autoptr (GHashTable) people = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GPtrArray) entries = fi_entries_new ();

  for (guint i = 0; i < changed->len; i++)
    g_hash_table_add (people, &g_array_index (changed, gint64, i));
  copy_unchanged (entries, used, people);
  copy_unchanged (entries, skipped, people);
  return read_entries (self, changed, entries, error);
}

static GBytes *
read_portrait (FiGallery *self, FiEngine *engine, const FiEntry *entry, GError **error)
{
  FiSql *database = self->database;

  fi_sql_begin (database, FI_ACCESS_READ);
  FiRows *rows = fi_sql_query (
      database, "SELECT crc, data FROM portraits WHERE photo = ?", "i", entry->photo_id);
  if (!fi_rows_next (rows))
    fi_sql_fail (database, FI_ERROR_NOT_FOUND, "the photo has been removed");

  g_autoptr (GBytes) packed = fi_sql_has_failed (database) ? NULL : fi_row_payload (rows, 0);
  if (!packed)
    fi_sql_fail (database, FI_ERROR_PHOTO, "the stored portrait is damaged");
  return fi_sql_end (database, error) ? g_steal_pointer (&packed) : NULL;
}

static GBytes *
select_model (FiGallery *self, const gchar *matcher)
{
  FiRows *rows =
      fi_sql_query (self->database, "SELECT crc, data FROM models WHERE matcher = ?", "s", matcher);

  if (!fi_rows_next (rows))
    return NULL;

  GBytes *trained = fi_row_payload (rows, 0);
  if (!trained)
    fi_sql_fail (self->database, FI_ERROR_UNTRAINED,
        "the %s model in %s is damaged: run `faceident train` again", matcher, self->path);
  return trained;
}

static gboolean
read_model (FiGallery *self, const gchar *matcher, GBytes **trained, GError **error)
{
  fi_sql_begin (self->database, FI_ACCESS_READ);
  *trained = select_model (self, matcher);
  if (fi_sql_end (self->database, error))
    return TRUE;
  g_clear_pointer (trained, g_bytes_unref);
  return FALSE;
}

static gboolean
read_templates (FiGallery *self, FiTemplateSlots *slots, GError **error)
{
  const FiMatcher *matcher = slots->matcher;
  g_autoptr (GArray) wanted = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GHashTable) places = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; i < slots->entries->len; i++) {
    FiEntry *entry = slots->entries->pdata[i];

    if (slots->present[i])
      continue;
    g_array_append_val (wanted, entry->photo_id);
    g_hash_table_insert (places, &entry->photo_id, &slots->present[i]);
  }

  fi_sql_begin (self->database, FI_ACCESS_READ);
  FiRows *rows = fi_sql_stream (self->database,
      "SELECT photo, crc, data FROM templates"
      " WHERE photo IN " FI_SQL_LIST (1) " AND matcher = ?2 AND recipe = ?3",
      "lss", wanted, matcher->klass->name, matcher->recipe);
  while (fi_rows_next (rows)) {
    gboolean *present = g_hash_table_lookup (places, &(gint64){ fi_row_int (rows, 0) });
    g_autoptr (GBytes) template = fi_row_payload (rows, 1);

    if (present && template && g_bytes_get_size (template) == matcher->template_bytes) {
      memcpy (fi_template_slot (slots, present - slots->present), g_bytes_get_data (template, NULL),
          matcher->template_bytes);
      *present = TRUE;
    }
  }
  return fi_sql_end (self->database, error);
}

/* Not for a photo that has been removed since the template was made. A file keeps one recipe for
 * each matcher. A server keeps them all, since its machines may differ in their models. */
static void
insert_template (FiGallery *self, const FiMatcher *matcher, gint64 photo_id, GBytes *template)
{
  fi_sql_run (self->database,
      "DELETE FROM templates WHERE photo = ? AND matcher = ? AND recipe = coalesce(?, recipe)",
      "iss", photo_id, matcher->klass->name, self->is_on_server ? matcher->recipe : NULL);
  fi_sql_run (self->database,
      "INSERT INTO templates (photo, matcher, recipe, crc, data)"
      " SELECT id, ?2, ?3, ?4, ?5 FROM photos WHERE id = ?1",
      "issib", photo_id, matcher->klass->name, matcher->recipe, fi_sql_crc (template), template);
}

static void
cache_templates (
    FiGallery *self, const FiTemplateSlots *slots, const GArray *indices, GBytes *trained)
{
  fi_sql_begin (self->database, FI_ACCESS_CACHE);

  /* A template describes its model's faces too, and those may have been removed meanwhile. */
  g_autoptr (GBytes) present = select_model (self, slots->matcher->klass->name);
  guint n_templates = fi_models_equal (present, trained) ? indices->len : 0;
  for (guint i = 0; i < n_templates; i++) {
    guint index = g_array_index (indices, guint, i);
    g_autoptr (GBytes) template =
        g_bytes_new_static (fi_template_slot (slots, index), slots->matcher->template_bytes);

    insert_template (
        self, slots->matcher, ((FiEntry *) slots->entries->pdata[index])->photo_id, template);
  }
  fi_sql_end (self->database, NULL);
}

/* A damaged portrait shows when it is read. */
static void
verify (FiGallery *self, GPtrArray *faults)
{
  static const gchar *const strays[] = {
    "SELECT 'person ' || id || ' has no photo' FROM people"
    " WHERE NOT EXISTS (SELECT 1 FROM photos WHERE person = people.id)",
    "SELECT 'photo ' || id || ' has no person or no portrait' FROM photos"
    " WHERE NOT EXISTS (SELECT 1 FROM people WHERE people.id = person)"
    " OR NOT EXISTS (SELECT 1 FROM portraits WHERE photo = photos.id)",
    "SELECT 'data is left of photo ' || photo || ', which is gone'"
    " FROM (SELECT photo FROM portraits UNION SELECT photo FROM templates) AS kept"
    " WHERE NOT EXISTS (SELECT 1 FROM photos WHERE id = photo)",
  };
  static const gchar payloads[] =
      "SELECT 'the ' || matcher || ' template of photo ' || photo || ' is damaged, and is made"
      " again when next used', crc, data FROM templates"
      " UNION ALL SELECT 'the ' || matcher || ' model is damaged', crc, data FROM models";
  g_autoptr (GError) error = NULL;

  fi_sql_begin (self->database, FI_ACCESS_READ);
  fi_sql_check_integrity (self->database, faults);
  for (gsize i = 0; i < G_N_ELEMENTS (strays); i++) {
    for (FiRows *rows = fi_sql_query (self->database, strays[i], ""); fi_rows_next (rows);)
      g_ptr_array_add (faults, g_strdup (fi_row_text (rows, 0)));
  }
  for (FiRows *rows = fi_sql_stream (self->database, payloads, ""); fi_rows_next (rows);) {
    g_autoptr (GBytes) data = fi_row_payload (rows, 1);

    if (!data)
      g_ptr_array_add (faults, g_strdup (fi_row_text (rows, 0)));
  }
  if (!fi_sql_end (self->database, &error))
    g_ptr_array_add (faults, g_strdup (error->message));
}

const FiStoreClass fi_file_store = { list, read_portrait, read_model, read_templates,
  cache_templates, verify };

void
fi_record_clear (FiRecord *self)
{
  g_clear_pointer (&self->digest, g_bytes_unref);
  g_clear_pointer (&self->portrait, g_bytes_unref);
  g_clear_pointer (&self->template, g_bytes_unref);
}

GArray *
fi_records_new (void)
{
  GArray *records = g_array_new (FALSE, FALSE, sizeof (FiRecord));

  g_array_set_clear_func (records, (GDestroyNotify) fi_record_clear);
  return records;
}

/* The same path counts too, so that enrolling a folder again does not undo a renaming. */
static void
look_up (FiSql *database, FiRecord *record)
{
  FiEntry *entry = record->entry;
  FiRows *rows = fi_sql_query (database,
      "SELECT people.id, photos.id, name FROM photos JOIN people ON person = people.id"
      " WHERE digest = ? AND (name = ? OR file = ?)",
      "bss", record->digest, entry->name, record->guessed ? entry->file : NULL);

  record->repeated = fi_rows_next (rows);
  if (!record->repeated)
    return;
  entry->person_id = fi_row_int (rows, 0);
  entry->photo_id = fi_row_int (rows, 1);
  if (record->guessed) {
    g_free (entry->name);
    entry->name = g_strdup (fi_row_text (rows, 2));
  }
}

gboolean
fi_file_look_up (FiGallery *self, FiRecord *record, GError **error)
{
  fi_sql_begin (self->database, FI_ACCESS_READ);
  look_up (self->database, record);
  return fi_sql_end (self->database, error);
}

static void
insert_photo (FiGallery *self, const FiMatcher *matcher, const FiRecord *record)
{
  FiSql *database = self->database;
  FiEntry *entry = record->entry;

  entry->person_id =
      fi_sql_run (database, "SELECT id FROM people WHERE name = ?", "s", entry->name);
  if (entry->person_id == 0)
    entry->person_id = fi_sql_run (
        database, "INSERT INTO people (name) VALUES (?) RETURNING id", "s", entry->name);
  entry->photo_id = fi_sql_run (database,
      "INSERT INTO photos (person, file, digest) VALUES (?, ?, ?) RETURNING id", "isb",
      entry->person_id, entry->file, record->digest);
  fi_sql_run (database, "INSERT INTO portraits (photo, crc, data) VALUES (?, ?, ?)", "iib",
      entry->photo_id, fi_sql_crc (record->portrait), record->portrait);
  insert_template (self, matcher, entry->photo_id, record->template);
}

gboolean
fi_file_add (FiGallery *self, const FiMatcher *matcher, GArray *records, GError **error)
{
  fi_sql_begin (self->database, FI_ACCESS_WRITE);
  for (guint i = 0; i < records->len; i++) {
    FiRecord *record = &g_array_index (records, FiRecord, i);

    if (!record->portrait)
      continue;
    /* Another writer, or an earlier record, may have added it since it was looked up. */
    look_up (self->database, record);
    if (!record->repeated)
      insert_photo (self, matcher, record);
    fi_sql_announce (self->database, record->entry->person_id);
  }
  return fi_sql_end (self->database, error);
}
