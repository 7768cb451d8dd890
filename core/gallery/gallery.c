#include <errno.h>

#include "gallery/entry.h"
#include "gallery/packing.h"
#include "gallery/store.h"

FiGallery *
fi_gallery_open (const gchar *path, FiOpenMode mode, const gchar *model_dir, GError **error)
{
  g_autoptr (FiGallery) self = g_new0 (FiGallery, 1);

  self->path = g_strdup (path);
  self->model_dir = g_strdup (model_dir);
  if (!g_file_test (path, G_FILE_TEST_IS_DIR)) {
    g_set_error (error, FI_ERROR, FI_ERROR_NOT_FOUND, "there is no gallery at %s", path);
    return NULL;
  }
  self->store = &fi_folder_store;
  return g_steal_pointer (&self);
}

void
fi_gallery_free (FiGallery *self)
{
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

guint64
fi_gallery_fingerprint (const gchar *path)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return errno;
  if (!S_ISDIR (status.st_mode))
    return fi_fingerprint_of_file (&status);

  g_autoptr (GPtrArray) entries = fi_find_photos ((const gchar *[]){ path, NULL }, FI_FIND_UNNAMED);
  guint64 fingerprint = 0;
  for (guint i = 0; i < entries->len; i++) {
    const FiEntry *entry = entries->pdata[i];

    fingerprint = fi_fingerprint_add_text (fingerprint ^ entry->fingerprint, entry->file);
  }
  return fingerprint;
}
