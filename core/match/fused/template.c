#include "match/fused/template.h"

#include <math.h>

#include "match/fused/conditions.h"
#include "match/fused/textures.h"
#include "match/vector.h"

G_STATIC_ASSERT (sizeof (FiFusedTemplate) % 16 == 0);

/* @face is [part][value], with parts of length 1. */
static void
round_textures (FiFusedTemplate *self, const gfloat *face)
{
  for (gsize part = 0; part < FI_PARTS; part++) {
    for (gsize i = 0; i < FI_PART_KEPT; i++)
      self->textures[i][part] = lrintf (face[part * FI_PART_KEPT + i] * FI_TEXTURE_UNIT);
  }
}

static void
round_embedding (FiFusedTemplate *self, const gfloat *values, gsize n)
{
  gfloat largest = G_MINFLOAT, squares = 1;

  for (gsize i = 0; i < n; i++)
    largest = MAX (largest, fabsf (values[i]));
  for (gsize i = 0; i < n; i++) {
    self->embedding[i] = lrintf (values[i] / largest * G_MAXINT8);
    squares += self->embedding[i] * self->embedding[i];
  }
  self->embedding_scale = 1 / sqrtf (squares);
}

void
fi_template_set_parts (FiFusedTemplate *self, const FiPartsModel *model, const FiAppearance *face)
{
  gfloat textures[FI_TEXTURE_VALUES];
  FiExposure exposure;

  fi_occlusion_judge (model, face, &exposure);
  for (gint part = 0; part < FI_PARTS; part++) {
    self->visible[part] = lrintf (exposure.visible[part] * G_MAXUINT8);
    self->fringed[part] = lrintf (exposure.fringed[part] * G_MAXUINT8);
  }
  fi_cues_measure (face, &exposure, self->cues);
  fi_conditions_encode (&model->conditions, face, exposure.visible, self->conditions);
  fi_textures_encode (&model->textures, face->textures[0], textures);
  round_textures (self, textures);
}

void
fi_template_set_embedding (
    FiFusedTemplate *self, const FiFusedModel *model, const gfloat *embedding)
{
  gfloat own[FI_MAX_EMBEDDING_VALUES];
  FiNeighbourhood near = fi_embedding_remove_group (model, embedding, own);

  self->cues[FI_CUE_GROUP_SPREAD] = near.spread;
  self->cues[FI_CUE_GROUP_LENGTH] = near.length;
  self->cues[FI_CUE_GROUP_LIKENESS] = near.likeness;
  round_embedding (self, own, model->recogniser.n_values);
}

static void
pool_parts (
    FiFusedTemplate *self, const FiFusedTemplate *const *templates, const gfloat *shares, guint n)
{
  gfloat textures[FI_TEXTURE_VALUES] = { 0 };

  for (gsize part = 0; part < FI_PARTS; part++) {
    gfloat visible = 0, fringed = 0;

    for (guint t = 0; t < n; t++) {
      gfloat weight = shares[t] * templates[t]->visible[part];

      visible += weight;
      fringed += shares[t] * templates[t]->fringed[part];
      for (gsize i = 0; i < FI_PART_KEPT; i++)
        textures[part * FI_PART_KEPT + i] += weight * templates[t]->textures[i][part];
    }
    self->visible[part] = lrintf (visible);
    self->fringed[part] = lrintf (fringed);
  }
  fi_vector_normalise (textures, FI_PARTS, FI_PART_KEPT);
  round_textures (self, textures);
}

void
fi_template_pool (FiFusedTemplate *self, gsize n_values, const FiFusedTemplate *const *templates,
    const gfloat *weights, guint n)
{
  g_autofree gfloat *shares = g_new (gfloat, n);
  gfloat embedding[FI_MAX_EMBEDDING_VALUES] = { 0 }, conditions[FI_CONDITIONS] = { 0 }, total = 0;

  for (guint t = 0; t < n; t++)
    total += weights[t];
  memset (self, 0, fi_template_bytes (n_values));
  for (guint t = 0; t < n; t++) {
    const FiFusedTemplate *one = templates[t];

    shares[t] = weights[t] / total;
    fi_vector_add_rows (self->cues, one->cues, &shares[t], 1, FI_CUES);
    for (gsize i = 0; i < FI_CONDITIONS; i++)
      conditions[i] += shares[t] * one->conditions[i];
    for (gsize i = 0; i < n_values; i++)
      embedding[i] += shares[t] * one->embedding_scale * one->embedding[i];
  }
  for (gsize i = 0; i < FI_CONDITIONS; i++)
    self->conditions[i] = lrintf (conditions[i]);
  round_embedding (self, embedding, n_values);
  pool_parts (self, templates, shares, n);
}
