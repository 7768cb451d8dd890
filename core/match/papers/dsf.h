/* What the `dsf` matcher shares with its training, its baselines and its tests. */
#pragma once

#include "face/crop.h"
#include "match/matcher.h"

G_BEGIN_DECLS

#define FI_DSF_WIDTH 48
#define FI_DSF_HEIGHT 54
#define FI_DSF_PIXELS 2592 /* The paper's M. */
#define FI_DSF_FRAMING ((FiFraming){ FI_DSF_WIDTH, FI_DSF_HEIGHT, 24, 15 })
#define FI_DSF_MAX_REFERENCES 2000
#define FI_DSF_MAX_DIMENSIONS 300

typedef struct {
  guint8 pixels[FI_DSF_PIXELS];
} FiDsfFace;

/* A linear map from features into a space where faces are compared by their cosine. */
typedef struct {
  guint n_features, n_dimensions;
  gfloat *means;   /* Of each feature. */
  gfloat *weights; /* n_dimensions for each feature. */
} FiSubspace;

typedef struct {
  guint n_kept; /* The paper's m. */
  gfloat lambda;
  gfloat usual; /* The similarity of a bare face to its nearest reference of somebody else. */
  FiDsfFace *references; /* subspace.n_features of them. */
  FiSubspace subspace;
  FiCalibration calibration; /* Of fi_subspace_evidence(), among people held out of training. */
} FiDsfModel;

extern const FiMatcherClass fi_dsf_class;

void fi_dsf_crop (const FiPortrait *portrait, FiDsfFace *face);

/* The root of the sum of the @n_kept smallest squared differences, with white as 1. */
gfloat fi_dsf_distance (const FiDsfFace *x, const FiDsfFace *y, guint n_kept);

/* Sets the similarity of @face to each of @references. Reads only n_kept and lambda of @model. */
void fi_dsf_features (const FiDsfModel *model, const FiDsfFace *face, const FiDsfFace *references,
    guint n_references, gfloat *features);

/* Fills n_dimensions floats, of length 1 together. */
void fi_subspace_project (const FiSubspace *self, const gfloat *features, gfloat *point);

/* The evidence that two points are one person's. */
gfloat fi_subspace_evidence (const gfloat *x, const gfloat *y, guint n_dimensions);

void fi_subspace_clear (FiSubspace *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FiSubspace, fi_subspace_clear)

/* The bytes that a gallery file keeps. */
GBytes *fi_dsf_model_pack (const FiDsfModel *self);

/* Any bytes are safe. On failure, @self must still be cleared. */
gboolean fi_dsf_model_unpack (FiDsfModel *self, GBytes *packed);

void fi_dsf_model_clear (FiDsfModel *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FiDsfModel, fi_dsf_model_clear)

/* As fi_matcher_forget(). */
GBytes *fi_dsf_forget (GBytes *trained, const gboolean *forgotten, guint n_references);

G_END_DECLS
