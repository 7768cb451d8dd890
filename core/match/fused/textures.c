#include "match/fused/textures.h"

#include <math.h>

#include "match/vector.h"

/* How much a face is shared between the groups that it is near. */
#define GROUP_SOFTNESS 1.0f

void
fi_textures_project (const FiTextureModel *model, const gfloat *textures, gfloat *face)
{
  memset (face, 0, FI_TEXTURE_VALUES * sizeof *face);
  for (gsize part = 0; part < FI_PARTS; part++, textures += FI_PART_INPUTS) {
    gfloat centred[FI_PART_INPUTS];

    for (gsize i = 0; i < FI_PART_INPUTS; i++)
      centred[i] = textures[i] - model->mean[part][i];
    fi_vector_add_rows (face + part * FI_PART_KEPT, model->projection[part][0], centred,
        FI_PART_INPUTS, FI_PART_KEPT);
  }
  fi_vector_normalise (face, FI_PARTS, FI_PART_KEPT);
}

void
fi_textures_remove_nuisances (const FiTextureModel *model, gfloat *face)
{
  for (gsize i = 0; i < FI_TEXTURE_NUISANCES; i++) {
    gfloat weight = -fi_vector_dot (face, model->nuisances[i], FI_TEXTURE_VALUES);

    fi_vector_add_rows (face, model->nuisances[i], &weight, 1, FI_TEXTURE_VALUES);
  }
  fi_vector_normalise (face, FI_PARTS, FI_PART_KEPT);
}

/* What two faces share with a whole group of strangers (their looks, glasses, a mask, dim light) is
 * no evidence that they are one person. */
void
fi_textures_remove_group (const FiTextureModel *model, gfloat *face)
{
  gfloat shares[FI_TEXTURE_GROUPS];

  fi_vector_share_among (
      face, model->groups[0], FI_TEXTURE_GROUPS, FI_TEXTURE_VALUES, GROUP_SOFTNESS, shares);
  for (gsize i = 0; i < FI_TEXTURE_GROUPS; i++)
    shares[i] = -shares[i];
  fi_vector_add_rows (face, model->groups[0], shares, FI_TEXTURE_GROUPS, FI_TEXTURE_VALUES);
  fi_vector_normalise (face, FI_PARTS, FI_PART_KEPT);
}

void
fi_textures_encode (const FiTextureModel *model, const gfloat *textures, gfloat *face)
{
  fi_textures_project (model, textures, face);
  fi_textures_remove_nuisances (model, face);
  fi_textures_remove_group (model, face);
}
