/* The steps that fit an FiPartsModel, in their order. Each array is of FiExample. */
#pragma once

#include "study/training/examples.h"
#include "study/training/statistics.h"

G_BEGIN_DECLS

/* Sets the mean shape and the warp from @photos, an array of FiEntry. */
gboolean fi_fit_shape (
    FiPartsModel *model, FiEngine *engine, const GPtrArray *photos, GError **error);

/* @varied has many variants of each person, and @strangers few of very many people. */
void fi_fit_textures (FiTextureModel *model, const GPtrArray *varied, const GPtrArray *strangers);

void fi_fit_occlusion_net (FiPartsModel *model, const GPtrArray *examples);

/* @studio was taken by one camera in one light. */
void fi_fit_conditions (FiPartsModel *model, const GPtrArray *studio, const GPtrArray *strangers);

G_END_DECLS
