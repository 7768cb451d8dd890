/* The steps that leave of each part's Gabor texture mostly what tells this person from others like
 * them. The result is a unit vector for each part. */
#pragma once

#include "match/fused/model.h"

G_BEGIN_DECLS

/* The three steps, in their order. @textures is [part][FI_PART_INPUTS], and @face has
 * FI_TEXTURE_VALUES. */
void fi_textures_project (const FiTextureModel *model, const gfloat *textures, gfloat *face);
void fi_textures_remove_nuisances (const FiTextureModel *model, gfloat *face);
void fi_textures_remove_group (const FiTextureModel *model, gfloat *face);

/* All three. */
void fi_textures_encode (const FiTextureModel *model, const gfloat *textures, gfloat *face);

G_END_DECLS
