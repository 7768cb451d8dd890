#include "gallery/database.h"
#include "gallery/packing.h"
#include "gallery/store.h"

FiGallery *
fi_gallery_open (const gchar *path, FiOpenMode mode, const gchar *model_dir, GError **error)
{
  g_autoptr (FiGallery) self = g_atomic_rc_box_new0 (FiGallery);

  self->is_on_server = fi_location_is_server (path);
  self->path = fi_location_describe (path);
  self->model_dir = g_strdup (model_dir);
  if (g_file_test (path, G_FILE_TEST_IS_DIR)) {
    self->store = &fi_folder_store;
    return mode == FI_OPEN_READ || fi_gallery_check_is_file (self, error) ? g_steal_pointer (&self)
                                                                          : NULL;
  }
  self->store = &fi_file_store;
  self->database = fi_sql_open (&fi_gallery_kind, path, mode, error);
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

static void
finalize (gpointer data)
{
  FiGallery *self = data;

  g_clear_pointer (&self->database, fi_sql_free);
  g_clear_pointer (&self->engine, fi_engine_free);
  g_free (self->model_dir);
  g_free (self->path);
}

void
fi_gallery_free (FiGallery *self)
{
  g_atomic_rc_box_release_full (self, finalize);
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
