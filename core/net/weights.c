#include "net/weights.h"

#include "config.h"
#include "net/resnet.h"
#include "net/tflite.h"

#define MANIFEST FI_N_NETS
#define REMEDY \
  "reinstall faceident, or set model-dir or FACEIDENT_MODEL_DIR to the folder of its weights"

static const struct {
  const gchar *name, *sha256;
} pinned[] = {
  [FI_NET_DETECTOR] = { FI_DETECTOR_FILE, FI_DETECTOR_SHA256 },
  [FI_NET_MESH] = { FI_MESH_FILE, FI_MESH_SHA256 },
  [FI_NET_RECOGNITION] = { FI_RECOGNITION_FILE, FI_RECOGNITION_SHA256 },
  [MANIFEST] = { FI_MANIFEST_FILE, FI_MANIFEST_SHA256 },
};

struct _FiWeights {
  GBytes *files[G_N_ELEMENTS (pinned)];
};

const gchar *
fi_default_model_dir (void)
{
  const gchar *dir = g_getenv ("FACEIDENT_MODEL_DIR");

  return dir && *dir ? dir : FI_MODEL_DIR;
}

FiWeights *
fi_weights_load (const gchar *model_dir, GError **error)
{
  g_autoptr (FiWeights) self = g_new0 (FiWeights, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (pinned); i++) {
    g_autofree gchar *path = g_build_filename (model_dir, pinned[i].name, NULL);
    g_autoptr (GError) cause = NULL;
    gchar *data;
    gsize size;

    if (!g_file_get_contents (path, &data, &size, &cause)) {
      g_set_error (
          error, FI_ERROR, FI_ERROR_MODEL, "weights are missing (%s): " REMEDY, cause->message);
      return NULL;
    }
    self->files[i] = g_bytes_new_take (data, size);

    /* A network with one wrong byte still runs, and gives wrong names. */
    g_autofree gchar *sha256 = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, self->files[i]);
    if (!g_str_equal (sha256, pinned[i].sha256)) {
      g_autofree gchar *name = g_filename_display_name (path);

      g_set_error (error, FI_ERROR, FI_ERROR_MODEL, "the weights in %s are damaged: " REMEDY, name);
      return NULL;
    }
  }
  return g_steal_pointer (&self);
}

void
fi_weights_free (FiWeights *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (pinned); i++)
    g_clear_pointer (&self->files[i], g_bytes_unref);
  g_free (self);
}

FiGraph *
fi_weights_read_graph (const FiWeights *self, FiNet net, GError **error)
{
  if (net == FI_NET_RECOGNITION)
    return fi_resnet_read (self->files[MANIFEST], self->files[net], error);
  return fi_tflite_read (self->files[net], error);
}
