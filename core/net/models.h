/* A model directory: the networks, and what was fitted to them. models/README.md describes it. */
#pragma once

#include "net/graph.h"

G_BEGIN_DECLS

#define FI_MODELS_LIST "models.ini"

/* Each is a group of FI_MODELS_LIST. The networks come first. */
typedef enum {
  FI_MODEL_YUNET,
  FI_MODEL_BLAZEFACE,
  FI_MODEL_MESH,
  FI_MODEL_RECOGNISER,
  FI_MODEL_PARTS,
  FI_MODEL_FUSED,
  FI_MODEL_UNION,
  FI_N_MODELS,
} FiModel;

const gchar *fi_model_get_group (FiModel model);

/* Any thread may use it. */
typedef struct _FiModels FiModels;

/* Reads and verifies the files, taking those that @model_dir lacks from the installed directory.
 * Fails with FI_ERROR_MODEL, naming the file and the remedy. */
FiModels *fi_models_open (const gchar *model_dir, GError **error);
/* Likewise with the ONNX file at @network, unless that is NULL, in place of its recogniser. */
FiModels *fi_models_open_with_recogniser (
    const gchar *model_dir, const gchar *network, GError **error);
FiModels *fi_models_ref (FiModels *self);
void fi_models_unref (FiModels *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiModels, fi_models_unref)

/* The basic set lacks YuNet and the recogniser. BlazeFace is not read where there is YuNet. */
gboolean fi_models_has (const FiModels *self, FiModel model);

/* NULL for a model that it does not have. */
const gchar *fi_models_get_path (const FiModels *self, FiModel model);

/* The SHA-256 of a network that it has. */
const gchar *fi_models_get_checksum (const FiModels *self, FiModel model);

typedef struct {
  gpointer (*read) (GBytes *file, GError **error);
  GDestroyNotify free;
} FiModelReader;

/* Returns what @reader makes of the file of a @model that it has. That is done once, and belongs to
 * @self. Fails with FI_ERROR_MODEL. */
gpointer fi_models_get (FiModels *self, FiModel model, const FiModelReader *reader, GError **error);

/* Likewise for a network. */
FiGraph *fi_models_get_graph (FiModels *self, FiModel model, GError **error);

/* Reads the file of a network or of a fitted model. Fails with FI_ERROR_MODEL. */
GBytes *fi_model_load_file (const gchar *path, GError **error);

G_END_DECLS
