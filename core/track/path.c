#include "track/path.h"

#include <math.h>

#include "track/clock.h"

#define SMOOTHING_SECONDS 0.05f /* Of the velocity, since boxes jitter from frame to frame. */

FiRect
fi_path_predict (const FiPath *self, gint64 now_ns)
{
  gfloat seconds = MIN (now_ns - self->seen_ns, FI_MAX_FORESIGHT) / 1e9f;
  FiRect rect = self->rect;

  rect.x += self->velocity.x * seconds;
  rect.y += self->velocity.y * seconds;
  return rect;
}

void
fi_path_extend (FiPath *self, FiRect rect, gint64 now_ns)
{
  gfloat seconds = (now_ns - self->seen_ns) / 1e9f, span = seconds + SMOOTHING_SECONDS;
  FiPoint from = fi_rect_centre (self->rect), to = fi_rect_centre (rect);

  self->velocity.x = (to.x - from.x + self->velocity.x * SMOOTHING_SECONDS) / span;
  self->velocity.y = (to.y - from.y + self->velocity.y * SMOOTHING_SECONDS) / span;
  self->rect = rect;
  self->seen_ns = now_ns;
}

void
fi_path_rescale (FiPath *self, FiRect from, FiRect to)
{
  FiAffine map = { .xx = to.w / from.w, .yy = to.h / from.h };
  gfloat scale = fi_affine_scale (&map);

  self->rect = fi_rect_around (fi_affine_apply (&map, fi_rect_centre (self->rect)),
      self->rect.w * scale, self->rect.h * scale);
  self->velocity = fi_affine_apply (&map, self->velocity);
}
