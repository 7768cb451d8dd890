/* The recognition network's view of a face. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

#define FI_EMBEDDING_VALUES 128
#define FI_MAP_CELLS 16
#define FI_MAP_CHANNELS 256

typedef struct {
  gfloat whole[FI_EMBEDDING_VALUES];
  gfloat map[FI_MAP_CELLS][FI_MAP_CHANNELS]; /* 4 x 4, row by row, from before the last block. */
} FiEmbedding;

gboolean fi_embedding_compute (FiEngine *engine, const FiPortrait *portrait, gboolean mirrored,
    FiEmbedding *embedding, GError **error);

G_END_DECLS
