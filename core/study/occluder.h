/* Draws glasses, scarves, hands, masks, hats and patches over a face, placed by its landmarks. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

typedef enum {
  FI_OCCLUSION_NONE,
  FI_OCCLUSION_SUNGLASSES,
  FI_OCCLUSION_SCARF,
  FI_OCCLUSION_COMBINED, /* Sunglasses and a scarf. */
  FI_OCCLUSION_HAND,
  FI_OCCLUSION_MASK,
  FI_OCCLUSION_HAT,
  FI_OCCLUSION_GLASSES, /* Clear ones. */
  FI_OCCLUSION_PATCH,   /* A square, anywhere in the crop that `dsf` takes. */
} FiOcclusion;

static inline gboolean
fi_occlusion_has_sunglasses (FiOcclusion kind)
{
  return kind == FI_OCCLUSION_SUNGLASSES || kind == FI_OCCLUSION_COMBINED;
}

typedef struct {
  FiOcclusion kind;
  guint patch_side; /* In pixels of that 48 x 54 crop. */
  guint32 seed;     /* Picks the shape, colour, texture and place, alike for every face. */
} FiOccluder;

/* Reads a kind's name in lower case, or patch-N, and leaves the seed at 0. Fails with
 * FI_ERROR_PARAMS. */
gboolean fi_occluder_parse (const gchar *name, FiOccluder *self, GError **error);

/* Draws over @face in @picture. @to_picture takes the face's own picture into @picture, and may be
 * NULL if @picture is that one or a copy. Any thread may call. */
void fi_occluder_draw (
    const FiOccluder *self, const FiPortrait *face, const FiAffine *to_picture, FiPicture *picture);

/* Sets @covered, row by row, to the share that the occluder hides of each cell of a square grid.
 * @to_grid takes the face's own picture into the grid, as a unit square. */
void fi_occluder_cover (const FiOccluder *self, const FiPortrait *face, const FiAffine *to_grid,
    guint per_side, gfloat *covered);

G_END_DECLS
