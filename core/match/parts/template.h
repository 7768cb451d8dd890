/* The bytes that stand for a face, as a template and as the start of a probe. */
#pragma once

#include "match/parts/appearance.h"
#include "match/parts/embedding.h"

G_BEGIN_DECLS

typedef struct {
  gint8 setting[FI_SETTING_VALUES];
  guint8 cover; /* An FiCover. */
  guint8 unused[3];
  guint8 visible[FI_PARTS], fringed[FI_PARTS]; /* As in an FiExposure, up to 255. */
  gint8 textures[FI_PART_KEPT][FI_PARTS];
} FiPartsTemplate;

/* The product of two bytes that stand for 0 to 1. */
static inline gfloat
fi_template_both (guint8 a, guint8 b)
{
  return a * b * (1.0f / (G_MAXUINT8 * G_MAXUINT8));
}

#define FI_ODDNESS_UNIT 200

typedef struct {
  gint8 values[FI_EMBEDDING_VALUES];
  gint8 oddness; /* The logarithm of how many times further from the mean it lies than most do. */
  guint8 unused[15];
} FiChipTemplate;

typedef struct {
  FiPartsTemplate parts;
  gint8 map[FI_MAP_KEPT][FI_MAP_CELLS];
  FiChipTemplate whole;
  FiChipTemplate upper; /* In a probe, only if the mouth is covered. */
} FiFusedTemplate;

void fi_template_encode_parts (
    const FiPartsModel *model, const FiAppearance *face, FiPartsTemplate *template);

/* Fills in the whole or the upper face. */
void fi_template_encode_chip (const FiPartsModel *model, FiChip chip, const FiEmbedding *embedding,
    FiFusedTemplate *template);

G_END_DECLS
