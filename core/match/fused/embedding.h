/* What `fused` has learned about one recognition network, and its use on an embedding.
 *
 * Such a network finds whole kinds of face alike: small children, profiles, people of an ancestry
 * that it saw little of. So each embedding is taken relative to the strangers who are most like it,
 * who are kept as the means of unlabelled groups. */
#pragma once

#include "match/fused/model.h"
#include "match/fused/recogniser.h"

G_BEGIN_DECLS

#define FI_MAX_EMBEDDING_GROUPS 96

typedef struct {
  FiChecksum network, checksum;
  FiRecogniser recogniser;
  guint n_groups;

  /* From here on there are only floats. */
  FiScoring scoring;
  gfloat softness;                         /* How much a face is shared between groups. */
  gfloat spreads[FI_MAX_EMBEDDING_GROUPS]; /* The logarithm of the variance of cosines in each. */
  gfloat values[]; /* The mean embedding, and then each group's less that. */
} FiFusedModel;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiFusedModel, g_free)

/* Full of zeros. */
FiFusedModel *fi_fused_model_new (const FiRecogniser *recogniser, guint n_groups);

/* The one among @models, which own it and must have a recogniser. Fails with FI_ERROR_MODEL. */
const FiFusedModel *fi_fused_model_get (FiModels *models, GError **error);

/* Any bytes are safe to give. Fails with FI_ERROR_MODEL. */
FiFusedModel *fi_fused_model_read (GBytes *file, GError **error);
GBytes *fi_fused_model_write (const FiFusedModel *self);

static inline gfloat *
fi_fused_model_group (const FiFusedModel *self, gsize group)
{
  return (gfloat *) self->values + (1 + group) * self->recogniser.n_values;
}

/* The strangers near one face; see the last FiCue. */
typedef struct {
  gfloat spread, length, likeness;
} FiNeighbourhood;

/* Sets @centred to @embedding at length 1, less the mean. */
void fi_embedding_centre (const FiFusedModel *model, const gfloat *embedding, gfloat *centred);

/* Sets @own to what @embedding does not share with its neighbourhood, at length 1. */
FiNeighbourhood fi_embedding_remove_group (
    const FiFusedModel *model, const gfloat *embedding, gfloat *own);

G_END_DECLS
