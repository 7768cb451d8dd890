/* A channel is one kind of feature on a grid of parts, and the steps that leave of each part mostly
 * what tells this person from others like them. The result is a unit vector for each part. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct {
  guint n_parts;
  guint n_inputs, n_kept; /* Values in each part, before and after the projection. */
  guint n_nuisances, n_groups;
  gfloat softness; /* How much a face is shared between the groups that it is near. */
} FiChannelShape;

#define FI_CHANNEL_MAX_GROUPS 48

/* Vectors of a whole face are [part][value]. The arrays belong to the model. */
typedef struct {
  const FiChannelShape *shape;
  gfloat *mean;       /* Of strangers' inputs. */
  gfloat *projection; /* [part][input][kept]: whitens the ways in which one person varies. */
  gfloat *nuisances;  /* [nuisance][face]: orthonormal ways in which all parts vary together. */
  gfloat *groups;     /* [group][face]: the means of strangers who look alike. */
  gfloat *gains;      /* [part]: turns a cosine into standard deviations among strangers. */
  gfloat *distance;   /* How far the projection puts a stranger from the mean, as a rule. */
} FiChannel;

/* Points the arrays of @self into @values, unless that is NULL. Returns how many they take. */
gsize fi_channel_lay_out (FiChannel *self, const FiChannelShape *shape, gfloat *values);

static inline gsize
fi_channel_face_values (const FiChannel *self)
{
  return self->shape->n_parts * self->shape->n_kept;
}

/* The three steps, in their order. The first returns the face's distance from the mean. */
gfloat fi_channel_project (const FiChannel *self, const gfloat *inputs, gfloat *face);
void fi_channel_remove_nuisances (const FiChannel *self, gfloat *face);
void fi_channel_remove_group (const FiChannel *self, gfloat *face);

#define FI_CHANNEL_UNIT 127

/* All three steps. Writes bytes as [value][part], with parts of length FI_CHANNEL_UNIT. Returns
 * that distance over the usual one. */
gfloat fi_channel_encode (const FiChannel *self, const gfloat *inputs, gint8 *code);

G_END_DECLS
