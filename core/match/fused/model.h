/* What the Gabor parts have learned, which depends on no recognition network. */
#pragma once

#include "face/portrait.h"
#include "gabor/bank.h"
#include "match/calibration.h"
#include "match/fitted.h"
#include "match/perceptron.h"

G_BEGIN_DECLS

/* The face, warped to the mean shape, is cut into square parts of 2 x 2 samples of each filter. */
#define FI_PARTS_PER_SIDE 12
#define FI_PARTS (FI_PARTS_PER_SIDE * FI_PARTS_PER_SIDE)
#define FI_PART_PIXELS 8
#define FI_PART_INPUTS (FI_GABOR_VALUES / FI_PARTS)
#define FI_PART_KEPT 32
#define FI_WARP_NODES ((FI_PARTS_PER_SIDE + 1) * (FI_PARTS_PER_SIDE + 1))
#define FI_WARP_ANCHORS 40

#define FI_ALL_PARTS ((FiBox){ 0, 0, FI_PARTS_PER_SIDE, FI_PARTS_PER_SIDE })

G_STATIC_ASSERT (FI_PART_PIXELS == FI_GABOR_SIDE / FI_PARTS_PER_SIDE);

#define FI_TEXTURE_VALUES ((gsize) FI_PARTS * FI_PART_KEPT)
#define FI_TEXTURE_NUISANCES 56
#define FI_TEXTURE_GROUPS 48

/* What is measured of each part besides its texture, all in logarithms. */
enum {
  FI_TONE_LIGHT,
  FI_TONE_RED_GREEN,
  FI_TONE_GREEN_BLUE,
  FI_TONE_CONTRAST, /* One for each scale, the finest first. */
  FI_TONES = FI_TONE_CONTRAST + FI_GABOR_SCALES,
};

#define FI_OCCLUSION_NET_INPUTS (6 * FI_PARTS)
#define FI_OCCLUSION_NET_HIDDEN 48
#define FI_OCCLUSION_NET_OUTPUTS (2 * FI_PARTS)
#define FI_CONDITIONS (FI_TONES + 4)
#define FI_MODEL_CUES 13

typedef struct {
  gfloat mean[FI_PARTS][FI_PART_INPUTS];
  /* Whitens the ways in which one person varies. */
  gfloat projection[FI_PARTS][FI_PART_INPUTS][FI_PART_KEPT];
  /* Orthonormal ways in which all parts vary together. */
  gfloat nuisances[FI_TEXTURE_NUISANCES][FI_TEXTURE_VALUES];
  gfloat groups[FI_TEXTURE_GROUPS][FI_TEXTURE_VALUES]; /* The means of strangers who look alike. */
  gfloat gains[FI_PARTS]; /* Turn a cosine into standard deviations among strangers. */
} FiTextureModel;

/* A perceptron with one hidden layer that tells which parts are covered. */
typedef struct {
  gfloat mean[FI_OCCLUSION_NET_INPUTS], gain[FI_OCCLUSION_NET_INPUTS];
  gfloat hidden[FI_OCCLUSION_NET_INPUTS][FI_OCCLUSION_NET_HIDDEN],
      hidden_bias[FI_OCCLUSION_NET_HIDDEN];
  gfloat output[FI_OCCLUSION_NET_HIDDEN][FI_OCCLUSION_NET_OUTPUTS],
      output_bias[FI_OCCLUSION_NET_OUTPUTS];
} FiOcclusionNet;

/* How light, colour, sharpness and pose vary among all pictures, and among those of one camera. */
typedef struct {
  gfloat mean_tones[FI_TONES][FI_PARTS];
  gfloat mean[FI_CONDITIONS];
  gfloat axes[FI_CONDITIONS][FI_CONDITIONS]; /* Give independent values of variance 1, */
  gfloat correlations[FI_CONDITIONS];        /* this alike within one camera. */
} FiConditionsModel;

/* From a pair of faces to a score: see match/fused/evidence.h. */
typedef struct {
  FiPerceptron regression;
  FiCalibration calibration;
  gfloat usual_evidence; /* The median, between two plain photos of one person. */
} FiScoring;

typedef struct {
  FiChecksum checksum;
  FiGaborBank *bank;

  /* From here on there are only floats. */
  FiPoint shape[FI_MESH_POINTS]; /* The mean mesh, with the eyes at (-0.5, 0) and (0.5, 0). */
  gfloat warp[FI_WARP_NODES][FI_WARP_ANCHORS]; /* Each corner of a part, as a blend of anchors. */
  FiTextureModel textures;
  FiOcclusionNet occlusion;
  FiConditionsModel conditions;
  FiPerceptron quality;
  gfloat good_cues[FI_MODEL_CUES]; /* Those of a face of high quality. */
  gfloat good_evidence; /* The usual evidence of the scoring that quality was fitted to. */
  FiScoring scoring;    /* Of `parts`. */
} FiPartsModel;

/* Full of zeros. */
FiPartsModel *fi_parts_model_new (void);
void fi_parts_model_free (FiPartsModel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiPartsModel, fi_parts_model_free)

/* The one among @models, which own it. Fails with FI_ERROR_MODEL. */
const FiPartsModel *fi_parts_model_get (FiModels *models, GError **error);

/* Any bytes are safe to give. Fails with FI_ERROR_MODEL. */
FiPartsModel *fi_parts_model_read (GBytes *file, GError **error);
GBytes *fi_parts_model_write (const FiPartsModel *self);

/* The mean over a rectangle of @parts, which has a value for each. */
gfloat fi_parts_mean (const gfloat *parts, FiBox box);

G_END_DECLS
