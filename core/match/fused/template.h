/* The bytes that stand for a face, whether it is enrolled or in question. */
#pragma once

#include "match/fused/cues.h"
#include "match/fused/embedding.h"

G_BEGIN_DECLS

/* A part's vector has this length in a template. */
#define FI_TEXTURE_UNIT 127

typedef struct {
  guint8 visible[FI_PARTS], fringed[FI_PARTS]; /* As in an FiExposure, up to 255. */
  gint8 textures[FI_PART_KEPT][FI_PARTS];
  gfloat cues[FI_CUES];
  gint8 conditions[FI_CONDITIONS];
  gfloat embedding_scale; /* Brings the embedding to length 1. */
  gint8 embedding[];      /* For `fused`, with zeros after it up to a multiple of 16. */
} FiFusedTemplate;

/* @n_values is of the embedding, and 0 for `parts`. */
static inline gsize
fi_template_bytes (gsize n_values)
{
  return sizeof (FiFusedTemplate) + (n_values + 15) / 16 * 16;
}

/* The product of two bytes that stand for 0 to 1. */
static inline gfloat
fi_template_both (guint8 a, guint8 b)
{
  return a * b * (1.0f / (G_MAXUINT8 * G_MAXUINT8));
}

void fi_template_set_parts (
    FiFusedTemplate *self, const FiPartsModel *model, const FiAppearance *face);

/* @embedding is as the network gave it. */
void fi_template_set_embedding (
    FiFusedTemplate *self, const FiFusedModel *model, const gfloat *embedding);

/* Sets @self to the mean of @n @templates of one face, each with its weight. A part is taken from
 * those in which it shows. */
void fi_template_pool (FiFusedTemplate *self, gsize n_values,
    const FiFusedTemplate *const *templates, const gfloat *weights, guint n);

G_END_DECLS
