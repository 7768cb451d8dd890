/* Finds the photos in folders, and whose they are. */
#include "gallery/walk.h"

#include <errno.h>
#include <gio/gio.h>

#include "gallery/entry.h"
#include "image/photo.h"

/* Folders in which systems keep thumbnails and deleted files, without hiding them by a dot. */
static const gchar *const litter[] = { "__MACOSX", "@eaDir", "@Recycle", "#recycle", "#snapshot",
  "$RECYCLE.BIN", "System Volume Information", "lost+found", NULL };

typedef struct {
  GPtrArray *entries;
  FiFindMode mode;
  FiFileFilter accept;
  GHashTable *seen; /* The real paths of the folders searched for the present person. */
} Walk;

static gboolean
has_picture_extension (const gchar *path)
{
  g_autofree gchar *type = g_content_type_guess (path, NULL, 0, NULL);

  return g_str_has_prefix (type, "image/");
}

static gboolean
is_picture (const gchar *path, const struct stat *status)
{
  if (has_picture_extension (path))
    return TRUE;

  g_autoptr (FiPhotoFile) file = fi_photo_open (path, NULL);
  return file != NULL;
}

/* @person is the name of the person's folder, or NULL for a photo that bears the name itself. */
static gchar *
name_photo (const gchar *path, const gchar *person, GError **error)
{
  if (person)
    return fi_name_normalise (person, error);

  g_autofree gchar *stem = g_path_get_basename (path);
  gchar *dot = strrchr (stem, '.');
  if (dot && has_picture_extension (path))
    *dot = '\0';
  return fi_name_normalise (stem, error);
}

static void
add_photo (Walk *walk, const gchar *path, const gchar *person, const struct stat *status)
{
  FiEntry *entry = fi_entries_add (walk->entries, path);

  if (walk->mode == FI_FIND_NAMED)
    entry->name = name_photo (path, person, &entry->error);
  /* The path is left out, so that a photo stays the same one when its folder is renamed. */
  entry->fingerprint =
      entry->error ? fi_fingerprint_add_text (0, path) : fi_fingerprint_of_file (status);
}

static void
add_failure (Walk *walk, const gchar *path, gint code)
{
  FiEntry *entry = fi_entries_add (walk->entries, path);

  entry->error = g_error_new_literal (FI_ERROR, FI_ERROR_PHOTO, g_strerror (code));
  entry->fingerprint = fi_fingerprint_add_text (code, path);
}

static gint
by_bytes (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const gchar *const *) a, *(const gchar *const *) b);
}

/* The folder is closed again before any in it is opened, so that depth costs no file handles. */
static GPtrArray *
read_folder (Walk *walk, const gchar *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);

  if (!folder) {
    add_failure (walk, path, errno);
    return NULL;
  }

  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);
  for (const gchar *name; (name = g_dir_read_name (folder));) {
    if (name[0] != '.' && !g_strv_contains (litter, name))
      g_ptr_array_add (names, g_strdup (name));
  }
  g_ptr_array_sort (names, by_bytes);
  return names;
}

static gboolean
holds (const gchar *outer, const gchar *inner)
{
  return g_str_has_prefix (inner, outer) &&
      (inner[strlen (outer)] == G_DIR_SEPARATOR || g_str_has_suffix (outer, G_DIR_SEPARATOR_S));
}

/* @parent is the real path of the folder that led here, or NULL. */
static void
search_folder (Walk *walk, const gchar *path, const gchar *parent, const gchar *person)
{
  g_autofree gchar *real = realpath (path, NULL);

  if (!real) {
    add_failure (walk, path, errno);
    return;
  }
  if (parent &&
      (g_str_equal (real, parent) || holds (real, parent) ||
          !g_hash_table_add (walk->seen, g_strdup (real))))
    return;

  g_autoptr (GPtrArray) names = read_folder (walk, path);
  for (guint i = 0; names && i < names->len; i++) {
    g_autofree gchar *child = g_build_filename (path, names->pdata[i], NULL);
    struct stat status;

    if (!parent) {
      g_hash_table_remove_all (walk->seen);
      g_hash_table_add (walk->seen, g_strdup (real));
    }
    if (stat (child, &status) != 0)
      add_failure (walk, child, errno);
    else if (S_ISDIR (status.st_mode))
      search_folder (walk, child, real, person ? person : names->pdata[i]);
    else if (walk->accept (child, &status))
      add_photo (walk, child, person, &status);
  }
}

static GPtrArray *
find (const gchar *const *paths, FiFindMode mode, FiFileFilter accept)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Walk walk = { .entries = fi_entries_new (), .mode = mode, .accept = accept, .seen = seen };

  for (; *paths; paths++) {
    struct stat status;

    if (stat (*paths, &status) != 0)
      add_failure (&walk, *paths, errno);
    else if (S_ISDIR (status.st_mode))
      search_folder (&walk, *paths, NULL, NULL);
    else
      add_photo (&walk, *paths, NULL, &status);
  }
  return walk.entries;
}

GPtrArray *
fi_find_photos (const gchar *const *paths, FiFindMode mode)
{
  return find (paths, mode, is_picture);
}

GPtrArray *
fi_find_files (const gchar *const *paths, FiFileFilter accept)
{
  return find (paths, FI_FIND_UNNAMED, accept);
}
