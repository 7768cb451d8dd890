#include "image/geometry.h"

#include <math.h>

FiAffine
fi_affine_invert (const FiAffine *map)
{
  gfloat det = map->xx * map->yy - map->xy * map->yx;
  FiAffine inverse = {
    .xx = map->yy / det, .xy = -map->xy / det, .yx = -map->yx / det, .yy = map->xx / det
  };
  FiPoint origin = fi_affine_apply (&inverse, (FiPoint){ map->x0, map->y0 });

  inverse.x0 = -origin.x;
  inverse.y0 = -origin.y;
  return inverse;
}

FiAffine
fi_affine_chain (const FiAffine *first, const FiAffine *second)
{
  FiPoint origin = fi_affine_apply (second, (FiPoint){ first->x0, first->y0 });

  return (FiAffine){
    .xx = second->xx * first->xx + second->xy * first->yx,
    .xy = second->xx * first->xy + second->xy * first->yy,
    .x0 = origin.x,
    .yx = second->yx * first->xx + second->yy * first->yx,
    .yy = second->yx * first->xy + second->yy * first->yy,
    .y0 = origin.y,
  };
}

static FiPoint
centroid (const FiPoint *points, guint n_points)
{
  FiPoint mean = { 0, 0 };

  for (guint i = 0; i < n_points; i++) {
    mean.x += points[i].x / n_points;
    mean.y += points[i].y / n_points;
  }
  return mean;
}

FiAffine
fi_affine_fit_similarity (const FiPoint *from, const FiPoint *to, guint n_points)
{
  FiPoint f = centroid (from, n_points), t = centroid (to, n_points);
  gfloat dot = 0, cross = 0, spread = 1e-12f;

  for (guint i = 0; i < n_points; i++) {
    gfloat fx = from[i].x - f.x, fy = from[i].y - f.y;
    gfloat tx = to[i].x - t.x, ty = to[i].y - t.y;

    dot += fx * tx + fy * ty;
    cross += fx * ty - fy * tx;
    spread += fx * fx + fy * fy;
  }

  gfloat a = dot / spread, b = cross / spread;
  return (FiAffine){ a, -b, t.x - a * f.x + b * f.y, b, a, t.y - b * f.x - a * f.y };
}

FiAffine
fi_affine_turned_square (FiPoint centre, gfloat scale, gfloat angle, gfloat side)
{
  gfloat c = scale * cosf (angle), s = scale * sinf (angle), half = side / 2;

  return (FiAffine){ c, -s, centre.x - (c - s) * half, s, c, centre.y - (s + c) * half };
}

gfloat
fi_affine_scale (const FiAffine *map)
{
  return sqrtf (fabsf (map->xx * map->yy - map->xy * map->yx));
}

FiRect
fi_affine_bounds (const FiAffine *map, FiRect rect)
{
  return fi_rect_around (fi_affine_apply (map, fi_rect_centre (rect)),
      fabsf (map->xx) * rect.w + fabsf (map->xy) * rect.h,
      fabsf (map->yx) * rect.w + fabsf (map->yy) * rect.h);
}

FiPoint
fi_point_between (FiPoint a, FiPoint b)
{
  return (FiPoint){ (a.x + b.x) / 2, (a.y + b.y) / 2 };
}

gfloat
fi_point_distance (FiPoint a, FiPoint b)
{
  return hypotf (a.x - b.x, a.y - b.y);
}

FiPoint
fi_rect_centre (FiRect rect)
{
  return (FiPoint){ rect.x + rect.w / 2, rect.y + rect.h / 2 };
}

FiRect
fi_rect_around (FiPoint centre, gfloat w, gfloat h)
{
  return (FiRect){ centre.x - w / 2, centre.y - h / 2, w, h };
}

FiRect
fi_rect_intersect (FiRect a, FiRect b)
{
  gfloat x = MAX (a.x, b.x), y = MAX (a.y, b.y);
  gfloat right = MIN (a.x + a.w, b.x + b.w), bottom = MIN (a.y + a.h, b.y + b.h);

  return (FiRect){ x, y, MAX (right - x, 0), MAX (bottom - y, 0) };
}

FiRect
fi_rect_unite (FiRect a, FiRect b)
{
  gfloat x = MIN (a.x, b.x), y = MIN (a.y, b.y);

  return (FiRect){ x, y, MAX (a.x + a.w, b.x + b.w) - x, MAX (a.y + a.h, b.y + b.h) - y };
}

gfloat
fi_rect_overlap (FiRect a, FiRect b)
{
  FiRect both = fi_rect_intersect (a, b);
  gfloat shared = both.w * both.h;

  return shared > 0 ? shared / (a.w * a.h + b.w * b.h - shared) : 0;
}
