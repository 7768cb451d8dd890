/* A gallery that is a folder of photos, and is only ever read. */
#include "face/subject.h"
#include "gallery/admission.h"
#include "gallery/entry.h"
#include "gallery/packing.h"
#include "gallery/store.h"

static gint
by_name (gconstpointer a, gconstpointer b)
{
  const gchar *first = (*(FiEntry *const *) a)->name, *second = (*(FiEntry *const *) b)->name;

  return first && second ? strcmp (first, second) : !first - !second;
}

static GPtrArray *
list (FiGallery *self, GError **error)
{
  g_autoptr (GPtrArray) entries =
      fi_find_photos ((const gchar *[]){ self->path, NULL }, FI_FIND_NAMED);
  const FiEntry *first = entries->len > 0 ? entries->pdata[0] : NULL;

  if (first && first->error && g_str_equal (first->file, self->path)) {
    g_set_error (error, FI_ERROR, FI_ERROR_GALLERY, "the folder %s cannot be read: %s", self->path,
        first->error->message);
    return NULL;
  }
  g_ptr_array_sort (entries, by_name);
  return g_steal_pointer (&entries);
}

/* Packed as for a file, so that a folder and the file made from it give the very same templates. */
static GBytes *
read_portrait (FiGallery *self, FiEngine *engine, const FiEntry *entry, GError **error)
{
  g_autoptr (FiPortrait) portrait = fi_subject_load (engine, entry->file, 0, FALSE, error);

  return portrait && fi_portrait_admit (portrait, engine, NULL, error)
      ? fi_portrait_pack (portrait, error)
      : NULL;
}

const FiStoreClass fi_folder_store = { .list = list, .read_portrait = read_portrait };

guint64
fi_folder_fingerprint (const gchar *path)
{
  if (!g_file_test (path, G_FILE_TEST_IS_DIR))
    return 0;

  g_autoptr (GPtrArray) entries = fi_find_photos ((const gchar *[]){ path, NULL }, FI_FIND_UNNAMED);
  guint64 fingerprint = 1;
  for (guint i = 0; i < entries->len; i++) {
    const FiEntry *entry = entries->pdata[i];

    fingerprint = fi_fingerprint_add_text (fingerprint ^ entry->fingerprint, entry->file);
  }
  return fingerprint;
}
