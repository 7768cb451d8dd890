/* The bytes that stand for a face, as a template and as a probe alike. */
#pragma once

#include "match/parts/appearance.h"
#include "match/parts/embedding.h"

G_BEGIN_DECLS

#define FI_FULLY_VISIBLE 255

typedef struct {
  gint8 setting[FI_SETTING_VALUES];
  guint8 cover;   /* An FiCover. */
  guint8 poverty; /* As fi_setting_poverty() gives it, up to 255. */
  guint8 unused[2];
  guint8 visible[FI_PARTS];
  gint8 textures[FI_PART_KEPT][FI_PARTS];
} FiPartsTemplate;

typedef struct {
  gint8 values[FI_EMBEDDING_VALUES];
  gint8 map[FI_MAP_KEPT][FI_MAP_CELLS];
} FiChipTemplate;

typedef struct {
  FiPartsTemplate parts;
  FiChipTemplate whole;
  FiChipTemplate upper; /* In a probe, only if the mouth is covered. */
} FiFusedTemplate;

void fi_template_encode_parts (
    const FiPartsModel *model, const FiAppearance *face, FiPartsTemplate *template);

/* Fills in the whole or the upper face. */
void fi_template_encode_chip (const FiPartsModel *model, FiChip chip, const FiEmbedding *embedding,
    FiFusedTemplate *template);

G_END_DECLS
