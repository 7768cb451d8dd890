/* The steps that fit the model of `parts` and `fused`, in their order.
 *
 * Every projection, and the cover net, is learned from the pupils: the London set, varied. The
 * strangers give only the means, variances and quantiles against which a likeness is judged. */
#pragma once

#include "match/parts/template.h"
#include "study/algebra.h"
#include "study/occluder.h"

G_BEGIN_DECLS

/* One picture of one face, measured. */
typedef struct {
  guint person;
  FiOccluder occluder;
  gboolean degraded; /* Whether anything but the occluder was done to it. */
  FiAppearance appearance;
  FiEmbedding whole, upper;
  FiEmbedding enrolled; /* For a stranger: the whole face, averaged with its mirror image. */
  /* For a pupil: the share of each part that is hidden, and that has anything on it at all. */
  gfloat covered[FI_PARTS], worn[FI_PARTS];
} Sample;

typedef struct {
  FiEngine *engine;
  FiGaborBank *bank;
  FiPartsModel *model;
  GPtrArray *pupils, *strangers; /* Of Sample, with each person's together. */
  /* Strangers who shape nothing but the scales. Look-alikes who helped to form a group are better
   * centred by it than any others will be, and would make false alarms seem rarer than they are. */
  GPtrArray *held_out;
} Trainer;

/* Sets the mean shape and the warp from @photos, an array of FiEntry. */
gboolean fit_shape (Trainer *self, const GPtrArray *photos, GError **error);

/* The weights that give a thin-plate spline's value at each of @queries from its values at
 * @anchors; a row for each query. */
FiMat *spline_weights (const FiPoint *anchors, guint n_anchors, const FiPoint *queries,
    guint n_queries, gdouble smoothing);

/* Returns @picture with the head of @face, which was cut from it, turned, and maybe mirrored. A
 * @twin of the same size is replaced likewise. */
FiPicture *vary_pose (
    const FiPicture *picture, const FiPortrait *face, GRand *rand, FiPicture **twin);

/* Returns @picture, no larger, as another camera might have taken it in other light. */
FiPicture *vary_camera (const FiPicture *picture, GRand *rand);

gboolean collect_pupils (Trainer *self, const GPtrArray *photos, GError **error);
gboolean collect_strangers (Trainer *self, const GPtrArray *photos, GError **error);

/* Moves three in five of the strangers to @held_out. */
void hold_out_strangers (Trainer *self);

void fit_channel (Trainer *self, FiChannelId id);
void fit_cover_net (Trainer *self);
void fit_setting (Trainer *self);
void fit_scales (Trainer *self);

static inline gboolean
sample_is_plain (const Sample *sample)
{
  return sample->occluder.kind == FI_OCCLUSION_NONE && !sample->degraded;
}

/* As fi_mat_eigen(), but failure ends the program. */
FiMat *eigen (const FiMat *symmetric, gsize count, gdouble *values);

/* The covariance of the rows of @centred. */
FiMat *covariance (const FiMat *centred);

/* Rows that take vectors of covariance @matrix, with @ridge times its mean eigenvalue added, to
 * independent values of variance 1. */
FiMat *whitening (const FiMat *matrix, gdouble ridge);

G_END_DECLS
