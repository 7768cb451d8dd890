/* Points, rectangles and affine maps. */
#pragma once

#include "faceident/image.h"

G_BEGIN_DECLS

typedef struct {
  gfloat x, y, w, h;
} FiRect;

/* (x, y) goes to (xx x + xy y + x0, yx x + yy y + y0). */
typedef struct {
  gfloat xx, xy, x0;
  gfloat yx, yy, y0;
} FiAffine;

static inline FiPoint
fi_affine_apply (const FiAffine *map, FiPoint p)
{
  return (
      FiPoint){ map->xx * p.x + map->xy * p.y + map->x0, map->yx * p.x + map->yy * p.y + map->y0 };
}

FiAffine fi_affine_invert (const FiAffine *map);

/* The map that applies @first and then @second. */
FiAffine fi_affine_chain (const FiAffine *first, const FiAffine *second);

/* The turn, scale and shift that takes @from nearest to @to, by least squares. */
FiAffine fi_affine_fit_similarity (const FiPoint *from, const FiPoint *to, guint n_points);

/* The map that puts the middle of a square of @side on @centre, magnified by @scale and turned
 * clockwise by @angle radians. */
FiAffine fi_affine_turned_square (FiPoint centre, gfloat scale, gfloat angle, gfloat side);

/* How much @map magnifies lengths, on average. */
gfloat fi_affine_scale (const FiAffine *map);

/* The upright rectangle around the image of @rect. */
FiRect fi_affine_bounds (const FiAffine *map, FiRect rect);

FiPoint fi_point_between (FiPoint a, FiPoint b);
gfloat fi_point_distance (FiPoint a, FiPoint b);

FiPoint fi_rect_centre (FiRect rect);
FiRect fi_rect_around (FiPoint centre, gfloat w, gfloat h);

/* Has no width or no height where the two do not meet. */
FiRect fi_rect_intersect (FiRect a, FiRect b);

/* The least rectangle that holds both. */
FiRect fi_rect_unite (FiRect a, FiRect b);

/* Intersection over union, from 0 to 1. */
gfloat fi_rect_overlap (FiRect a, FiRect b);

G_END_DECLS
