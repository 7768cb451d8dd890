#include "match/parts/channel.h"

#include <math.h>

#include "match/parts/vector.h"

gsize
fi_channel_lay_out (FiChannel *self, const FiChannelShape *shape, gfloat *values)
{
  gsize inputs = shape->n_parts * shape->n_inputs, face = shape->n_parts * shape->n_kept;
  gfloat **arrays[] = { &self->mean, &self->projection, &self->nuisances, &self->groups,
    &self->gains, &self->distance };
  gsize sizes[] = { inputs, inputs * shape->n_kept, shape->n_nuisances * face,
    shape->n_groups * face, shape->n_parts, 1 };
  gsize total = 0;

  self->shape = shape;
  for (gsize i = 0; i < G_N_ELEMENTS (arrays); i++) {
    *arrays[i] = values ? values + total : NULL;
    total += sizes[i];
  }
  return total;
}

gfloat
fi_channel_project (const FiChannel *self, const gfloat *inputs, gfloat *face)
{
  const FiChannelShape *shape = self->shape;
  g_autofree gfloat *centred = g_new (gfloat, shape->n_inputs);

  memset (face, 0, fi_channel_face_values (self) * sizeof *face);
  for (gsize part = 0; part < shape->n_parts; part++) {
    gsize first = part * shape->n_inputs;

    for (gsize i = 0; i < shape->n_inputs; i++)
      centred[i] = inputs[first + i] - self->mean[first + i];
    fi_vector_add_rows (face + part * shape->n_kept, self->projection + first * shape->n_kept,
        centred, shape->n_inputs, shape->n_kept);
  }

  gfloat distance = sqrtf (fi_vector_dot (face, face, fi_channel_face_values (self)));
  fi_vector_normalise (face, shape->n_parts, shape->n_kept);
  return distance;
}

void
fi_channel_remove_nuisances (const FiChannel *self, gfloat *face)
{
  gsize n = fi_channel_face_values (self);

  for (gsize i = 0; i < self->shape->n_nuisances; i++) {
    const gfloat *nuisance = self->nuisances + i * n;
    gfloat weight = -fi_vector_dot (face, nuisance, n);

    fi_vector_add_rows (face, nuisance, &weight, 1, n);
  }
  fi_vector_normalise (face, self->shape->n_parts, self->shape->n_kept);
}

/* What two faces share with a whole group of strangers (age, ancestry, glasses, a mask, dim light)
 * is no evidence that they are one person. */
void
fi_channel_remove_group (const FiChannel *self, gfloat *face)
{
  const FiChannelShape *shape = self->shape;
  gsize n = fi_channel_face_values (self);
  gfloat shares[FI_CHANNEL_MAX_GROUPS], nearest = -INFINITY, total = 0;

  for (gsize i = 0; i < shape->n_groups; i++) {
    const gfloat *group = self->groups + i * n;

    shares[i] = (fi_vector_dot (face, group, n) - fi_vector_dot (group, group, n) / 2) /
        (shape->n_parts * shape->softness);
    nearest = MAX (nearest, shares[i]);
  }
  for (gsize i = 0; i < shape->n_groups; i++)
    total += shares[i] = expf (shares[i] - nearest);
  for (gsize i = 0; i < shape->n_groups; i++)
    shares[i] /= -total;

  fi_vector_add_rows (face, self->groups, shares, shape->n_groups, n);
  fi_vector_normalise (face, shape->n_parts, shape->n_kept);
}

gfloat
fi_channel_encode (const FiChannel *self, const gfloat *inputs, gint8 *code)
{
  const FiChannelShape *shape = self->shape;
  g_autofree gfloat *face = g_new (gfloat, fi_channel_face_values (self));
  gfloat distance = fi_channel_project (self, inputs, face);

  fi_channel_remove_nuisances (self, face);
  fi_channel_remove_group (self, face);
  for (gsize part = 0; part < shape->n_parts; part++) {
    for (gsize i = 0; i < shape->n_kept; i++)
      code[i * shape->n_parts + part] = lrintf (face[part * shape->n_kept + i] * FI_CHANNEL_UNIT);
  }
  return distance / *self->distance;
}
