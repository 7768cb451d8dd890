/* A recognition network of the ArcFace kind: a square chip of a face in, an embedding out. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

#define FI_MAX_EMBEDDING_VALUES 2048

typedef struct _FiRecogniser {
  FiLevels levels;
  guint side, n_values;
} FiRecogniser;

/* Sets the sizes from the recogniser among @models. Fails with FI_ERROR_MODEL if that is another
 * kind of network. */
gboolean fi_recogniser_read_sizes (FiRecogniser *self, FiModels *models, GError **error);

/* Fills n_values floats. */
gboolean fi_recogniser_embed (const FiRecogniser *self, FiEngine *engine,
    const FiPortrait *portrait, gfloat *embedding, GError **error);

G_END_DECLS
