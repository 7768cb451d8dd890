/* Reading a gallery file, and adding to it. */
#include "gallery/file.h"

#include "gallery/database.h"
#include "gallery/entry.h"

static GPtrArray *
list (FiGallery *self, GError **error)
{
  FiDatabase *database = self->database;
  g_autoptr (GPtrArray) entries = fi_entries_new ();

  fi_database_begin (database, FI_ACCESS_READ);
  sqlite3_stmt *rows = fi_database_query (database,
      "SELECT people.id, name, photos.id, file, digest"
      " FROM people CROSS JOIN photos ON person = people.id ORDER BY name, photos.id",
      "");
  while (fi_database_next (database, rows)) {
    FiEntry *entry = fi_entries_add (entries, fi_row_text (rows, 3));
    gconstpointer digest = sqlite3_column_blob (rows, 4);

    entry->person_id = sqlite3_column_int64 (rows, 0);
    entry->name = fi_name_normalise (fi_row_text (rows, 1), NULL);
    entry->photo_id = sqlite3_column_int64 (rows, 2);
    /* With the digest, since another gallery, with the same ids, may be moved into this place. */
    entry->fingerprint =
        fi_fingerprint_add (entry->photo_id, digest, digest ? sqlite3_column_bytes (rows, 4) : 0);
    if (!entry->name)
      fi_database_fail (database, FI_ERROR_GALLERY,
          "%s is damaged: person %" G_GINT64_FORMAT " has no valid name", self->path,
          entry->person_id);
  }
  return fi_database_end (database, error) ? g_steal_pointer (&entries) : NULL;
}

static GBytes *
read_portrait (FiGallery *self, FiEngine *engine, const FiEntry *entry, GError **error)
{
  FiDatabase *database = self->database;
  g_autoptr (GBytes) packed = NULL;

  fi_database_begin (database, FI_ACCESS_READ);
  sqlite3_stmt *rows = fi_database_query (database,
      "SELECT crc = crc32(data), data FROM portraits WHERE photo = ?", "i", entry->photo_id);
  if (!fi_database_next (database, rows))
    fi_database_fail (database, FI_ERROR_NOT_FOUND, "the photo has been removed");
  else if (!sqlite3_column_int (rows, 0))
    fi_database_fail (database, FI_ERROR_PHOTO, "the stored portrait is damaged");
  else
    packed = fi_row_bytes (rows, 1);
  return fi_database_end (database, error) ? g_steal_pointer (&packed) : NULL;
}

static GBytes *
select_model (FiGallery *self, const gchar *matcher)
{
  sqlite3_stmt *rows = fi_database_query (
      self->database, "SELECT crc = crc32(data), data FROM models WHERE matcher = ?", "s", matcher);

  if (!fi_database_next (self->database, rows))
    return NULL;
  if (!sqlite3_column_int (rows, 0))
    fi_database_fail (self->database, FI_ERROR_UNTRAINED,
        "the %s model in %s is damaged: run `faceident train` again", matcher, self->path);
  return fi_row_bytes (rows, 1);
}

static gboolean
read_model (FiGallery *self, const gchar *matcher, GBytes **trained, GError **error)
{
  fi_database_begin (self->database, FI_ACCESS_READ);
  *trained = select_model (self, matcher);
  if (fi_database_end (self->database, error))
    return TRUE;
  g_clear_pointer (trained, g_bytes_unref);
  return FALSE;
}

static gboolean
read_templates (FiGallery *self, FiTemplateSlots *slots, GError **error)
{
  FiDatabase *database = self->database;
  const FiMatcher *matcher = slots->matcher;

  fi_database_begin (database, FI_ACCESS_READ);
  for (guint i = 0; i < slots->entries->len; i++) {
    if (slots->present[i])
      continue;

    sqlite3_stmt *rows = fi_database_query (database,
        "SELECT data FROM templates"
        " WHERE photo = ? AND matcher = ? AND recipe = ? AND crc = crc32(data)",
        "iss", ((FiEntry *) slots->entries->pdata[i])->photo_id, matcher->klass->name,
        matcher->recipe);
    gconstpointer data = fi_database_next (database, rows) ? sqlite3_column_blob (rows, 0) : NULL;
    if (data && (gsize) sqlite3_column_bytes (rows, 0) == matcher->template_bytes) {
      memcpy (fi_template_slot (slots, i), data, matcher->template_bytes);
      slots->present[i] = TRUE;
    }
  }
  return fi_database_end (database, error);
}

/* Not for a photo that has been removed since the template was made. */
static void
insert_template (FiDatabase *database, const FiMatcher *matcher, gint64 photo_id, GBytes *template)
{
  fi_database_run (database,
      "INSERT OR REPLACE INTO templates (photo, matcher, recipe, crc, data)"
      " SELECT id, ?2, ?3, crc32(?4), ?4 FROM photos WHERE id = ?1",
      "issb", photo_id, matcher->klass->name, matcher->recipe, template);
}

static void
cache_templates (
    FiGallery *self, const FiTemplateSlots *slots, const GArray *indices, GBytes *trained)
{
  fi_database_begin (self->database, FI_ACCESS_CACHE);

  /* A template describes its model's faces too, and those may have been removed meanwhile. */
  g_autoptr (GBytes) present = select_model (self, slots->matcher->klass->name);
  guint n_templates = fi_models_equal (present, trained) ? indices->len : 0;
  for (guint i = 0; i < n_templates; i++) {
    guint index = g_array_index (indices, guint, i);
    g_autoptr (GBytes) template =
        g_bytes_new_static (fi_template_slot (slots, index), slots->matcher->template_bytes);

    insert_template (self->database, slots->matcher,
        ((FiEntry *) slots->entries->pdata[index])->photo_id, template);
  }
  fi_database_end (self->database, NULL);
}

/* A damaged portrait shows when it is read. */
static void
verify (FiGallery *self, GPtrArray *faults)
{
  static const gchar *const queries[] = {
    "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'",
    "SELECT 'person ' || id || ' has no photo' FROM people"
    " WHERE id NOT IN (SELECT person FROM photos)",
    "SELECT 'photo ' || id || ' has no person or no portrait' FROM photos"
    " WHERE person NOT IN (SELECT id FROM people) OR id NOT IN (SELECT photo FROM portraits)",
    "SELECT 'data is left of photo ' || photo || ', which is gone' FROM (SELECT photo FROM"
    " portraits UNION SELECT photo FROM templates) WHERE photo NOT IN (SELECT id FROM photos)",
    "SELECT 'the ' || matcher || ' template of photo ' || photo || ' is damaged, and is made"
    " again when next used' FROM templates WHERE crc IS NOT crc32(data)",
    "SELECT 'the ' || matcher || ' model is damaged' FROM models WHERE crc IS NOT crc32(data)",
  };
  g_autoptr (GError) error = NULL;

  fi_database_begin (self->database, FI_ACCESS_READ);
  for (gsize i = 0; i < G_N_ELEMENTS (queries); i++) {
    sqlite3_stmt *rows = fi_database_query (self->database, queries[i], "");

    while (fi_database_next (self->database, rows))
      g_ptr_array_add (faults, g_strdup (fi_row_text (rows, 0)));
  }
  if (!fi_database_end (self->database, &error))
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
look_up (FiDatabase *database, FiRecord *record)
{
  FiEntry *entry = record->entry;
  sqlite3_stmt *rows = fi_database_query (database,
      "SELECT people.id, photos.id, name FROM photos CROSS JOIN people ON person = people.id"
      " WHERE digest = ? AND (name = ? OR file = ?)",
      "bss", record->digest, entry->name, record->guessed ? entry->file : NULL);

  record->repeated = fi_database_next (database, rows);
  if (!record->repeated)
    return;
  entry->person_id = sqlite3_column_int64 (rows, 0);
  entry->photo_id = sqlite3_column_int64 (rows, 1);
  if (record->guessed) {
    g_free (entry->name);
    entry->name = g_strdup (fi_row_text (rows, 2));
  }
}

gboolean
fi_file_look_up (FiGallery *self, FiRecord *record, GError **error)
{
  fi_database_begin (self->database, FI_ACCESS_READ);
  look_up (self->database, record);
  return fi_database_end (self->database, error);
}

static void
insert_photo (FiDatabase *database, const FiMatcher *matcher, const FiRecord *record)
{
  FiEntry *entry = record->entry;

  entry->person_id =
      fi_database_run (database, "SELECT id FROM people WHERE name = ?", "s", entry->name);
  if (entry->person_id == 0)
    entry->person_id = fi_database_run (
        database, "INSERT INTO people (name) VALUES (?) RETURNING id", "s", entry->name);
  entry->photo_id = fi_database_run (database,
      "INSERT INTO photos (person, file, digest) VALUES (?, ?, ?) RETURNING id", "isb",
      entry->person_id, entry->file, record->digest);
  fi_database_run (database, "INSERT INTO portraits (photo, crc, data) VALUES (?1, crc32(?2), ?2)",
      "ib", entry->photo_id, record->portrait);
  insert_template (database, matcher, entry->photo_id, record->template);
}

gboolean
fi_file_add (FiGallery *self, const FiMatcher *matcher, GArray *records, GError **error)
{
  fi_database_begin (self->database, FI_ACCESS_WRITE);
  for (guint i = 0; i < records->len; i++) {
    FiRecord *record = &g_array_index (records, FiRecord, i);

    if (!record->portrait)
      continue;
    /* Another writer, or an earlier record, may have added it since it was looked up. */
    look_up (self->database, record);
    if (!record->repeated)
      insert_photo (self->database, matcher, record);
  }
  return fi_database_end (self->database, error);
}
