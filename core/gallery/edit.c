/* The changes to a gallery's database that its trained models must follow: storing one, renaming
 * and merging people, and erasing. */
#include "gallery/database.h"
#include "gallery/store.h"

/* Templates made with a model tell of its faces, so they go with it. */
static void
replace_model (FiSql *database, const gchar *matcher, GBytes *trained)
{
  fi_sql_run (database, "DELETE FROM templates WHERE matcher = ?", "s", matcher);
  fi_sql_run (database, "DELETE FROM models WHERE matcher = ?", "s", matcher);
  if (trained)
    fi_sql_run (database, "INSERT INTO models (matcher, crc, data) VALUES (?, ?, ?)", "sib",
        matcher, fi_sql_crc (trained), trained);
}

static void
delete_faces (FiSql *database, const gchar *matcher)
{
  fi_sql_run (database, "DELETE FROM model_faces WHERE matcher = ?", "s", matcher);
}

gboolean
fi_gallery_write_model (FiGallery *self, const gchar *matcher, GBytes *trained,
    const FiReference *references, guint n_references, GError **error)
{
  FiSql *database = self->database;

  if (!fi_gallery_check_is_file (self, error))
    return FALSE;

  fi_sql_begin (database, FI_ACCESS_WRITE);
  replace_model (database, matcher, trained);
  delete_faces (database, matcher);
  for (guint i = 0; i < n_references; i++) {
    /* A photo's person may have been renamed during the training. */
    if (!fi_sql_run (database,
            "INSERT INTO model_faces (matcher, position, name, photo)"
            " SELECT ?1, ?2, ?3, NULL WHERE ?4 = 0 UNION ALL"
            " SELECT ?1, ?2, name, ?4 FROM photos JOIN people ON person = people.id"
            " WHERE photos.id = ?4 RETURNING 1",
            "sisi", matcher, (gint64) i, references[i].name, references[i].photo_id))
      fi_sql_fail (database, FI_ERROR_NOT_FOUND,
          "a photo was removed from %s during the training: train again", self->path);
  }
  return fi_sql_end (database, error);
}

static gint64
find_person (FiSql *database, const gchar *name)
{
  return fi_sql_run (database, "SELECT id FROM people WHERE name = ?", "s", name);
}

static void
fail_to_find (FiGallery *self, const gchar *name)
{
  fi_sql_fail (
      self->database, FI_ERROR_NOT_FOUND, "there is nobody named \"%s\" in %s", name, self->path);
}

static void
rename_faces (FiSql *database, const gchar *from, const gchar *to)
{
  fi_sql_run (database, "UPDATE model_faces SET name = ? WHERE name = ?", "ss", to, from);
}

gboolean
fi_gallery_rename (FiGallery *self, const gchar *name, const gchar *new_name, GError **error)
{
  FiSql *database = self->database;
  g_autofree gchar *from = fi_name_normalise (name, error);
  g_autofree gchar *to = from ? fi_name_normalise (new_name, error) : NULL;

  if (!to || !fi_gallery_check_is_file (self, error))
    return FALSE;

  fi_sql_begin (database, FI_ACCESS_WRITE);
  gint64 person = find_person (database, from), holder = find_person (database, to);
  if (!person)
    fail_to_find (self, from);
  if (holder && holder != person)
    fi_sql_fail (
        database, FI_ERROR_NAME, "there is somebody named \"%s\" in %s already", to, self->path);
  fi_sql_run (database, "UPDATE people SET name = ? WHERE id = ?", "si", to, person);
  rename_faces (database, from, to);
  fi_sql_announce (database, person);
  return fi_sql_end (database, error);
}

/* The faces of a name or, unless its id is 0, of one photo. */
#define FORGOTTEN "(name = ?1 AND (?2 = 0 OR photo IS NOT DISTINCT FROM ?2))"

static void
forget_in_model (FiSql *database, const gchar *matcher, const gchar *name, gint64 photo_id)
{
  g_autoptr (GArray) forgotten = g_array_new (FALSE, FALSE, sizeof (gboolean));
  FiRows *rows = fi_sql_query (database,
      "SELECT " FORGOTTEN " FROM model_faces WHERE matcher = ?3 ORDER BY position", "sis", name,
      photo_id, matcher);

  while (fi_rows_next (rows))
    g_array_append_vals (forgotten, &(gboolean){ fi_row_int (rows, 0) }, 1);

  rows = fi_sql_query (database, "SELECT crc, data FROM models WHERE matcher = ?", "s", matcher);
  g_autoptr (GBytes) trained = fi_rows_next (rows) ? fi_row_payload (rows, 0) : NULL;
  g_autoptr (GBytes) rest = trained
      ? fi_matcher_forget (matcher, trained, (const gboolean *) forgotten->data, forgotten->len)
      : NULL;
  replace_model (database, matcher, rest);
  if (!rest)
    delete_faces (database, matcher);
}

/* Returns whether any model held such a face. */
static gboolean
forget (FiSql *database, const gchar *name, gint64 photo_id)
{
  g_autoptr (GPtrArray) matchers = g_ptr_array_new_with_free_func (g_free);
  FiRows *rows = fi_sql_query (
      database, "SELECT DISTINCT matcher FROM model_faces WHERE " FORGOTTEN, "si", name, photo_id);

  while (fi_rows_next (rows))
    g_ptr_array_add (matchers, g_strdup (fi_row_text (rows, 0)));
  for (guint i = 0; i < matchers->len; i++)
    forget_in_model (database, matchers->pdata[i], name, photo_id);
  fi_sql_run (database, "DELETE FROM model_faces WHERE " FORGOTTEN, "si", name, photo_id);
  return matchers->len > 0;
}

#define ERASED "(SELECT id FROM photos WHERE person = ?1 AND ?2 IN (0, id))"

/* All of a person's or, unless its id is 0, one. */
static void
delete_photos (FiSql *database, gint64 person, gint64 photo_id)
{
  fi_sql_run (database, "DELETE FROM templates WHERE photo IN " ERASED, "ii", person, photo_id);
  fi_sql_run (database, "DELETE FROM portraits WHERE photo IN " ERASED, "ii", person, photo_id);
  fi_sql_run (database, "DELETE FROM photos WHERE id IN " ERASED, "ii", person, photo_id);
}

/* The tables that hold names are small. Those that hold faces are padded instead. */
static void
scrub (FiSql *database)
{
  fi_sql_scrub (database, "people");
  fi_sql_scrub (database, "photos");
  fi_sql_scrub (database, "model_faces");
}

gboolean
fi_gallery_remove (
    FiGallery *self, const gchar *name, gint64 photo_id, guint *n_erased, GError **error)
{
  FiSql *database = self->database;
  g_autofree gchar *whose = fi_name_normalise (name, error);

  if (!whose || !fi_gallery_check_is_file (self, error))
    return FALSE;

  fi_sql_begin (database, FI_ACCESS_WRITE);
  gint64 person = find_person (database, whose);
  gint64 n_photos =
      fi_sql_run (database, "SELECT count(*) FROM " ERASED " AS erased", "ii", person, photo_id);
  if (person && photo_id && !n_photos)
    fi_sql_fail (database, FI_ERROR_NOT_FOUND, "\"%s\" has no photo %" G_GINT64_FORMAT " in %s",
        whose, photo_id, self->path);
  delete_photos (database, person, photo_id);

  gboolean gone = fi_sql_run (database,
      "DELETE FROM people WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM photos WHERE person = ?1)"
      " RETURNING 1",
      "i", person);
  /* Somebody who was only trained on can be erased too. */
  if (!forget (database, whose, gone ? 0 : photo_id) && !person)
    fail_to_find (self, whose);
  scrub (database);
  fi_sql_announce (database, person);

  if (n_erased)
    *n_erased = n_photos;
  return fi_sql_end (database, error);
}

/* Of a photo that both have, the copy that @keeper has stays. */
static void
drop_shared_photos (FiSql *database, gint64 person, gint64 keeper)
{
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (gint64));
  FiRows *rows = fi_sql_query (database,
      "SELECT dropped.id, kept.id FROM photos AS dropped JOIN photos AS kept USING (digest)"
      " WHERE dropped.person = ? AND kept.person = ?",
      "ii", person, keeper);

  while (fi_rows_next (rows))
    g_array_append_vals (pairs, (gint64[]){ fi_row_int (rows, 0), fi_row_int (rows, 1) }, 2);
  for (guint i = 0; i < pairs->len; i += 2) {
    gint64 dropped = g_array_index (pairs, gint64, i), kept = g_array_index (pairs, gint64, i + 1);

    fi_sql_run (database, "UPDATE model_faces SET photo = ? WHERE photo = ?", "ii", kept, dropped);
    delete_photos (database, person, dropped);
  }
}

gboolean
fi_gallery_merge (FiGallery *self, const gchar *name, const gchar *into, GError **error)
{
  FiSql *database = self->database;
  g_autofree gchar *from = fi_name_normalise (name, error);
  g_autofree gchar *to = from ? fi_name_normalise (into, error) : NULL;

  if (!to || !fi_gallery_check_is_file (self, error))
    return FALSE;

  fi_sql_begin (database, FI_ACCESS_WRITE);
  gint64 person = find_person (database, from), keeper = find_person (database, to);
  if (!person || !keeper)
    fail_to_find (self, person ? to : from);
  if (person == keeper)
    fi_sql_fail (database, FI_ERROR_NAME, "\"%s\" cannot be merged into themselves", from);
  drop_shared_photos (database, person, keeper);
  fi_sql_run (database, "UPDATE photos SET person = ? WHERE person = ?", "ii", keeper, person);
  fi_sql_run (database, "DELETE FROM people WHERE id = ?", "i", person);
  rename_faces (database, from, to);
  scrub (database);
  fi_sql_announce (database, person);
  fi_sql_announce (database, keeper);
  return fi_sql_end (database, error);
}
