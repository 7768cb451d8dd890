/* The changes to a gallery file that its trained models must follow: storing one, renaming a
 * person, and erasing. */
#include "gallery/database.h"
#include "gallery/store.h"

/* Templates made with a model tell of its faces, so they go with it. */
static void
replace_model (FiDatabase *database, const gchar *matcher, GBytes *trained)
{
  fi_database_run (database, "DELETE FROM templates WHERE matcher = ?", "s", matcher);
  fi_database_run (database, "DELETE FROM models WHERE matcher = ?", "s", matcher);
  if (trained)
    fi_database_run (database, "INSERT INTO models (matcher, crc, data) VALUES (?1, crc32(?2), ?2)",
        "sb", matcher, trained);
}

static void
delete_faces (FiDatabase *database, const gchar *matcher)
{
  fi_database_run (database, "DELETE FROM model_faces WHERE matcher = ?", "s", matcher);
}

gboolean
fi_gallery_write_model (FiGallery *self, const gchar *matcher, GBytes *trained,
    const FiReference *references, guint n_references, GError **error)
{
  FiDatabase *database = self->database;

  if (!fi_gallery_check_is_file (self, error))
    return FALSE;

  fi_database_begin (database, FI_ACCESS_WRITE);
  replace_model (database, matcher, trained);
  delete_faces (database, matcher);
  for (guint i = 0; i < n_references; i++) {
    /* A photo's person may have been renamed during the training. */
    if (!fi_database_run (database,
            "INSERT INTO model_faces SELECT ?1, ?2, ?3, NULL WHERE ?4 = 0 UNION ALL"
            " SELECT ?1, ?2, name, ?4 FROM photos JOIN people ON person = people.id"
            " WHERE photos.id = ?4 RETURNING 1",
            "sisi", matcher, (gint64) i, references[i].name, references[i].photo_id))
      fi_database_fail (database, FI_ERROR_NOT_FOUND,
          "a photo was removed from %s during the training: train again", self->path);
  }
  return fi_database_end (database, error);
}

static gint64
find_person (FiDatabase *database, const gchar *name)
{
  return fi_database_run (database, "SELECT id FROM people WHERE name = ?", "s", name);
}

static void
fail_to_find (FiGallery *self, const gchar *name)
{
  fi_database_fail (
      self->database, FI_ERROR_NOT_FOUND, "there is nobody named \"%s\" in %s", name, self->path);
}

gboolean
fi_gallery_rename (FiGallery *self, const gchar *name, const gchar *new_name, GError **error)
{
  FiDatabase *database = self->database;
  g_autofree gchar *from = fi_name_normalise (name, error);
  g_autofree gchar *to = from ? fi_name_normalise (new_name, error) : NULL;

  if (!to || !fi_gallery_check_is_file (self, error))
    return FALSE;

  fi_database_begin (database, FI_ACCESS_WRITE);
  gint64 person = find_person (database, from), holder = find_person (database, to);
  if (!person)
    fail_to_find (self, from);
  if (holder && holder != person)
    fi_database_fail (
        database, FI_ERROR_NAME, "there is somebody named \"%s\" in %s already", to, self->path);
  fi_database_run (database, "UPDATE people SET name = ? WHERE id = ?", "si", to, person);
  fi_database_run (database, "UPDATE model_faces SET name = ? WHERE name = ?", "ss", to, from);
  return fi_database_end (database, error);
}

/* The faces of a name or, unless its id is 0, of one photo. */
#define FORGOTTEN "(name = ?1 AND (?2 = 0 OR photo IS ?2))"

static void
forget_in_model (FiDatabase *database, const gchar *matcher, const gchar *name, gint64 photo_id)
{
  g_autoptr (GArray) forgotten = g_array_new (FALSE, FALSE, sizeof (gboolean));
  sqlite3_stmt *rows = fi_database_query (database,
      "SELECT " FORGOTTEN " FROM model_faces WHERE matcher = ?3 ORDER BY position", "sis", name,
      photo_id, matcher);

  while (fi_database_next (database, rows))
    g_array_append_vals (forgotten, &(gboolean){ sqlite3_column_int (rows, 0) }, 1);

  rows = fi_database_query (
      database, "SELECT data FROM models WHERE matcher = ? AND crc = crc32(data)", "s", matcher);
  g_autoptr (GBytes) trained = fi_database_next (database, rows) ? fi_row_bytes (rows, 0) : NULL;
  g_autoptr (GBytes) rest = trained
      ? fi_matcher_forget (matcher, trained, (const gboolean *) forgotten->data, forgotten->len)
      : NULL;
  sqlite3_reset (rows);
  replace_model (database, matcher, rest);
  if (!rest)
    delete_faces (database, matcher);
}

/* Returns whether any model held such a face. */
static gboolean
forget (FiDatabase *database, const gchar *name, gint64 photo_id)
{
  g_autoptr (GPtrArray) matchers = g_ptr_array_new_with_free_func (g_free);
  sqlite3_stmt *rows = fi_database_query (
      database, "SELECT DISTINCT matcher FROM model_faces WHERE " FORGOTTEN, "si", name, photo_id);

  while (fi_database_next (database, rows))
    g_ptr_array_add (matchers, g_strdup (fi_row_text (rows, 0)));
  for (guint i = 0; i < matchers->len; i++)
    forget_in_model (database, matchers->pdata[i], name, photo_id);
  fi_database_run (database, "DELETE FROM model_faces WHERE " FORGOTTEN, "si", name, photo_id);
  return matchers->len > 0;
}

#define ERASED "(SELECT id FROM photos WHERE person = ?1 AND ?2 IN (0, id))"

gboolean
fi_gallery_remove (
    FiGallery *self, const gchar *name, gint64 photo_id, guint *n_erased, GError **error)
{
  static const gchar *const deletions[] = {
    "DELETE FROM templates WHERE photo IN " ERASED,
    "DELETE FROM portraits WHERE photo IN " ERASED,
    "DELETE FROM photos WHERE id IN " ERASED,
  };
  FiDatabase *database = self->database;
  g_autofree gchar *whose = fi_name_normalise (name, error);

  if (!whose || !fi_gallery_check_is_file (self, error))
    return FALSE;

  fi_database_begin (database, FI_ACCESS_WRITE);
  gint64 person = find_person (database, whose);
  gint64 n_photos =
      fi_database_run (database, "SELECT count(*) FROM " ERASED, "ii", person, photo_id);
  if (person && photo_id && !n_photos)
    fi_database_fail (database, FI_ERROR_NOT_FOUND,
        "\"%s\" has no photo %" G_GINT64_FORMAT " in %s", whose, photo_id, self->path);
  for (gsize i = 0; i < G_N_ELEMENTS (deletions); i++)
    fi_database_run (database, deletions[i], "ii", person, photo_id);

  gboolean gone = fi_database_run (database,
      "DELETE FROM people WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM photos WHERE person = ?1)"
      " RETURNING 1",
      "i", person);
  /* Somebody who was only trained on can be erased too. */
  if (!forget (database, whose, gone ? 0 : photo_id) && !person)
    fail_to_find (self, whose);
  fi_database_scrub (database);

  if (n_erased)
    *n_erased = n_photos;
  return fi_database_end (database, error);
}
