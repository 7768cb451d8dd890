#include <errno.h>

#include "gallery/database.h"
#include "gallery/entry.h"
#include "gallery/packing.h"
#include "gallery/store.h"

#define FINE_TICK_US 20000
#define COARSE_TICK_US 2000000

FiGallery *
fi_gallery_open (const gchar *path, FiOpenMode mode, const gchar *model_dir, GError **error)
{
  g_autoptr (FiGallery) self = g_new0 (FiGallery, 1);

  self->path = g_strdup (path);
  self->model_dir = g_strdup (model_dir);
  if (g_file_test (path, G_FILE_TEST_IS_DIR)) {
    self->store = &fi_folder_store;
    return mode == FI_OPEN_READ || fi_gallery_check_is_file (self, error) ? g_steal_pointer (&self)
                                                                          : NULL;
  }
  self->store = &fi_file_store;
  self->database = fi_database_open (path, mode, error);
  return self->database ? g_steal_pointer (&self) : NULL;
}

gboolean
fi_gallery_check_is_file (const FiGallery *self, GError **error)
{
  if (self->database)
    return TRUE;

  g_autofree gchar *quoted = g_shell_quote (self->path);
  g_set_error (error, FI_ERROR, FI_ERROR_READ_ONLY,
      "%s is a folder, which is only ever read; make a gallery file from it with "
      "`faceident enroll people.db %s`",
      self->path, quoted);
  return FALSE;
}

void
fi_gallery_free (FiGallery *self)
{
  g_clear_pointer (&self->database, fi_database_free);
  g_clear_pointer (&self->engine, fi_engine_free);
  g_free (self->model_dir);
  g_free (self->path);
  g_free (self);
}

FiEngine *
fi_gallery_get_engine (FiGallery *self, GError **error)
{
  if (!self->engine)
    self->engine = fi_engine_new (self->model_dir, 1, error);
  return self->engine;
}

GPtrArray *
fi_gallery_list (FiGallery *self, GError **error)
{
  return self->store->list (self, error);
}

FiPortrait *
fi_gallery_read_portrait (FiGallery *self, FiEngine *engine, const FiEntry *entry, GError **error)
{
  if (entry->error) {
    g_propagate_error (error, g_error_copy (entry->error));
    return NULL;
  }

  g_autoptr (GBytes) packed = self->store->read_portrait (self, engine, entry, error);
  return packed ? fi_portrait_unpack (packed, error) : NULL;
}

gboolean
fi_gallery_read_model (FiGallery *self, const gchar *matcher, GBytes **trained, GError **error)
{
  *trained = NULL;
  return !self->store->read_model ||
      self->store->read_model (self, matcher ? matcher : FI_DEFAULT_MATCHER, trained, error);
}

static gboolean
has_just_changed (const struct stat *status)
{
  gint64 changed_us = status->st_ctim.tv_sec * G_USEC_PER_SEC + status->st_ctim.tv_nsec / 1000;
  gint64 tick_us = status->st_ctim.tv_nsec == 0 ? COARSE_TICK_US : FINE_TICK_US;

  return ABS (g_get_real_time () - changed_us) < tick_us;
}

guint64
fi_gallery_fingerprint (const gchar *path)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return errno;
  /* A second write within one tick of the file system's clock would not show, so a file that has
   * only just changed counts as changing once more. */
  if (!S_ISDIR (status.st_mode))
    return fi_fingerprint_of_file (&status) + has_just_changed (&status);

  g_autoptr (GPtrArray) entries = fi_find_photos ((const gchar *[]){ path, NULL }, FI_FIND_UNNAMED);
  guint64 fingerprint = 0;
  for (guint i = 0; i < entries->len; i++) {
    const FiEntry *entry = entries->pdata[i];

    fingerprint = fi_fingerprint_add_text (fingerprint ^ entry->fingerprint, entry->file);
  }
  return fingerprint;
}
