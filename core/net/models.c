#include "net/models.h"

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <link.h>

#include "config.h"
#include "net/onnx/reader.h"
#include "net/tflite.h"

#define MAX_FILE_MEGABYTES 400
#define BUILD_TREE_DEPTH 4

#define REMEDY \
  "reinstall faceident, or set model-dir or FACEIDENT_MODEL_DIR to a folder with a sound copy"

static const gchar *const groups[FI_N_MODELS] = { "yunet", "blazeface", "mesh", "recogniser",
  "parts", "fused", "union" };

typedef struct {
  gchar *name;   /* Of the file. */
  gchar *path;   /* NULL if there is none. */
  gchar *sha256; /* Or NULL. */

  /* Under the lock. The file's bytes go once they are read. */
  GBytes *file;
  gpointer contents;
  GDestroyNotify free_contents;
} Entry;

struct _FiModels {
  GMutex lock;
  Entry entries[FI_N_MODELS];
};

const gchar *
fi_model_get_group (FiModel model)
{
  return groups[model];
}

static gboolean
has_file (const gchar *folder, const gchar *name)
{
  g_autofree gchar *path = g_build_filename (folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

/* A library or a program that runs from a build folder uses the models of that build. */
static gpointer
find_installed_dir (gpointer unused)
{
  Dl_info object;
  struct link_map *map = NULL;

  dladdr1 (groups, &object, (void **) &map, RTLD_DL_LINKMAP);

  g_autofree gchar *path = realpath (map && *map->l_name ? map->l_name : "/proc/self/exe", NULL);
  for (gint i = 0; path && i < BUILD_TREE_DEPTH; i++) {
    g_autofree gchar *below = g_steal_pointer (&path);

    path = g_path_get_dirname (below);
    if (has_file (path, "build.ninja") && has_file (path, "models/" FI_MODELS_LIST))
      return g_build_filename (path, "models", NULL);
  }
  return g_strdup (FI_INSTALLED_MODEL_DIR);
}

static const gchar *
get_installed_dir (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, find_installed_dir, NULL);
}

const gchar *
fi_default_model_dir (void)
{
  const gchar *dir = g_getenv ("FACEIDENT_MODEL_DIR");

  return dir && *dir ? dir : get_installed_dir ();
}

/* A folder without a list gives an empty one. */
static GKeyFile *
read_list (const gchar *folder, GError **error)
{
  g_autofree gchar *path = g_build_filename (folder, FI_MODELS_LIST, NULL);
  g_autoptr (GKeyFile) list = g_key_file_new ();
  g_autoptr (GError) cause = NULL;

  if (g_key_file_load_from_file (list, path, G_KEY_FILE_NONE, &cause) ||
      g_error_matches (cause, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return g_steal_pointer (&list);

  g_autofree gchar *name = g_filename_display_name (path);
  g_set_error (error, FI_ERROR, FI_ERROR_MODEL, "%s cannot be read: %s", name, cause->message);
  return NULL;
}

/* The basic set does without OpenCV's two files, and a user's list may do so by naming no file. */
static gboolean
locate (Entry *entry, FiModel model, const gchar *const *folders, GKeyFile *const *lists,
    GError **error)
{
  g_autofree gchar *chosen = g_key_file_get_string (lists[0], groups[model], "file", NULL);
  gboolean is_chosen = chosen && *chosen, is_declined = chosen && !*chosen;
  GKeyFile *list = lists[is_chosen ? 0 : 1];

  entry->name = g_key_file_get_string (list, groups[model], "file", NULL);
  entry->sha256 = g_key_file_get_string (list, groups[model], "sha256", NULL);
  for (gint i = 0; i < 2 && entry->name && !entry->path && !is_declined; i++) {
    if (has_file (folders[i], entry->name))
      entry->path = g_build_filename (folders[i], entry->name, NULL);
  }
  if (entry->path || g_key_file_has_key (list, groups[model], "hub", NULL))
    return TRUE;

  g_autofree gchar *folder = g_filename_display_name (folders[0]);
  g_set_error (error, FI_ERROR, FI_ERROR_MODEL, "%s is missing from %s: " REMEDY,
      entry->name ? entry->name : FI_MODELS_LIST, folder);
  return FALSE;
}

/* Finds the files, and reads none of them. */
static FiModels *
find_models (const gchar *model_dir, GError **error)
{
  const gchar *const folders[] = { model_dir, get_installed_dir () };

  if (!g_file_test (model_dir, G_FILE_TEST_IS_DIR)) {
    g_autofree gchar *name = g_filename_display_name (model_dir);

    g_set_error (
        error, FI_ERROR, FI_ERROR_MODEL, "the model directory %s is missing: " REMEDY, name);
    return NULL;
  }

  g_autoptr (GKeyFile) own = read_list (folders[0], error);
  g_autoptr (GKeyFile) installed = own ? read_list (folders[1], error) : NULL;
  if (!installed)
    return NULL;

  g_autoptr (FiModels) self = g_atomic_rc_box_new0 (FiModels);
  g_mutex_init (&self->lock);
  for (FiModel model = 0; model < FI_N_MODELS; model++) {
    if (!locate (&self->entries[model], model, folders, (GKeyFile *[]){ own, installed }, error))
      return NULL;
  }
  if (fi_models_has (self, FI_MODEL_YUNET))
    g_clear_pointer (&self->entries[FI_MODEL_BLAZEFACE].path, g_free);
  return g_steal_pointer (&self);
}

gchar *
fi_model_dir_get_notice (const gchar *model_dir)
{
  g_autoptr (FiModels) self = find_models (model_dir ? model_dir : fi_default_model_dir (), NULL);

  if (!self || (fi_models_has (self, FI_MODEL_YUNET) && fi_models_has (self, FI_MODEL_RECOGNISER)))
    return NULL;

  const Entry *detector = &self->entries[FI_MODEL_YUNET];
  const Entry *recogniser = &self->entries[FI_MODEL_RECOGNISER];
  return g_strdup_printf (
      "this is the basic set of models, which names fewer people%s. For the full set, put OpenCV's "
      "%s%s%s in a folder, and set FACEIDENT_MODEL_DIR or model-dir to it",
      detector->path ? "" : " and cannot redact", detector->path ? "" : detector->name,
      detector->path || recogniser->path ? "" : " and ", recogniser->path ? "" : recogniser->name);
}

GBytes *
fi_model_load_file (const gchar *path, GError **error)
{
  g_autofree gchar *name = g_filename_display_name (path);
  g_autoptr (GError) cause = NULL;
  GStatBuf status;
  gchar *data;
  gsize size;

  if (g_stat (path, &status) == 0 && !S_ISREG (status.st_mode))
    g_set_error (error, FI_ERROR, FI_ERROR_MODEL, "%s is not a file", name);
  else if (g_stat (path, &status) == 0 && status.st_size > MAX_FILE_MEGABYTES * 1000000L)
    g_set_error (error, FI_ERROR, FI_ERROR_MODEL, "%s is too large: a model may take up to %d MB",
        name, MAX_FILE_MEGABYTES);
  else if (!g_file_get_contents (path, &data, &size, &cause))
    g_set_error_literal (error, FI_ERROR, FI_ERROR_MODEL, cause->message);
  else
    return g_bytes_new_take (data, size);
  return NULL;
}

/* A network with one wrong byte still runs, and gives wrong names. A fitted model has its
 * checksum inside it. */
static gboolean
load (Entry *entry, gboolean is_network, GError **error)
{
  entry->file = fi_model_load_file (entry->path, error);
  if (!entry->file || !is_network)
    return entry->file != NULL;

  g_autofree gchar *sha256 = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, entry->file);
  if (!entry->sha256)
    entry->sha256 = g_strdup (sha256);
  if (g_str_equal (sha256, entry->sha256))
    return TRUE;

  g_autofree gchar *name = g_filename_display_name (entry->path);
  g_set_error (error, FI_ERROR, FI_ERROR_MODEL,
      "%s is damaged, or is another file of that name (its SHA-256 is not %s): " REMEDY, name,
      entry->sha256);
  return FALSE;
}

FiModels *
fi_models_open_with_recogniser (const gchar *model_dir, const gchar *network, GError **error)
{
  g_autoptr (FiModels) self = find_models (model_dir, error);

  if (self && network) {
    Entry *entry = &self->entries[FI_MODEL_RECOGNISER];

    g_clear_pointer (&entry->sha256, g_free);
    g_free (entry->path);
    entry->path = g_strdup (network);
  }
  for (FiModel model = 0; self && model < FI_N_MODELS; model++) {
    if (fi_models_has (self, model) &&
        !load (&self->entries[model], model <= FI_MODEL_RECOGNISER, error))
      return NULL;
  }
  return g_steal_pointer (&self);
}

FiModels *
fi_models_open (const gchar *model_dir, GError **error)
{
  return fi_models_open_with_recogniser (model_dir, NULL, error);
}

FiModels *
fi_models_ref (FiModels *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize (gpointer data)
{
  FiModels *self = data;

  for (Entry *entry = self->entries; entry < self->entries + FI_N_MODELS; entry++) {
    if (entry->contents)
      entry->free_contents (entry->contents);
    g_clear_pointer (&entry->file, g_bytes_unref);
    g_free (entry->name);
    g_free (entry->path);
    g_free (entry->sha256);
  }
  g_mutex_clear (&self->lock);
}

void
fi_models_unref (FiModels *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

gboolean
fi_models_has (const FiModels *self, FiModel model)
{
  return self->entries[model].path != NULL;
}

const gchar *
fi_models_get_path (const FiModels *self, FiModel model)
{
  return self->entries[model].path;
}

const gchar *
fi_models_get_checksum (const FiModels *self, FiModel model)
{
  return self->entries[model].sha256;
}

gpointer
fi_models_get (FiModels *self, FiModel model, const FiModelReader *reader, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Entry *entry = &self->entries[model];

  if (entry->contents)
    return entry->contents;

  entry->contents = reader->read (entry->file, error);
  entry->free_contents = reader->free;
  if (entry->contents) {
    g_clear_pointer (&entry->file, g_bytes_unref);
  } else {
    g_autofree gchar *name = g_filename_display_name (entry->path);

    g_prefix_error (error, "%s cannot be used: ", name);
  }
  return entry->contents;
}

static gpointer
read_onnx (GBytes *file, GError **error)
{
  return fi_onnx_read (file, error);
}

static gpointer
read_tflite (GBytes *file, GError **error)
{
  return fi_tflite_read (file, error);
}

FiGraph *
fi_models_get_graph (FiModels *self, FiModel model, GError **error)
{
  FiModelReader reader = {
    g_str_has_suffix (self->entries[model].name, ".tflite") ? read_tflite : read_onnx,
    (GDestroyNotify) fi_graph_unref,
  };

  return fi_models_get (self, model, &reader, error);
}
