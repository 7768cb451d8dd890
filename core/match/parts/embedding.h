/* The recognition network's view of a face. */
#pragma once

#include "match/parts/model.h"

G_BEGIN_DECLS

typedef enum {
  FI_CHIP_WHOLE,
  /* Aligned by the eyes and brows, and painted over below them. A masked face and a bare one then
   * differ in nothing but what both show. */
  FI_CHIP_UPPER,
} FiChip;

typedef struct {
  gfloat values[FI_EMBEDDING_VALUES];
  gfloat map[FI_MAP_CELLS * FI_MAP_INPUTS];
} FiEmbedding;

/* Reads only the mean shape of @model. */
gboolean fi_embedding_compute (FiEngine *engine, const FiPartsModel *model,
    const FiPortrait *portrait, FiChip chip, FiEmbedding *embedding, GError **error);

/* Averages @embedding, from the above, with that of the chip's mirror image. */
gboolean fi_embedding_add_mirror (FiEngine *engine, const FiPartsModel *model,
    const FiPortrait *portrait, FiChip chip, FiEmbedding *embedding, GError **error);

G_END_DECLS
