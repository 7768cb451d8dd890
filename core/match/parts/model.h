/* What `parts` and `fused` have learned. models/trainer makes it, and the library has it built in.
 */
#pragma once

#include "face/portrait.h"
#include "gabor/bank.h"
#include "match/calibration.h"
#include "match/parts/channel.h"

G_BEGIN_DECLS

/* The face, warped to the mean shape, is cut into square parts of 2 x 2 samples of each filter. */
#define FI_PARTS_PER_SIDE 12
#define FI_PARTS (FI_PARTS_PER_SIDE * FI_PARTS_PER_SIDE)
#define FI_PART_PIXELS 8
#define FI_PART_INPUTS (FI_GABOR_VALUES / FI_PARTS)
#define FI_PART_KEPT 32
#define FI_WARP_NODES ((FI_PARTS_PER_SIDE + 1) * (FI_PARTS_PER_SIDE + 1))
#define FI_WARP_ANCHORS 40

G_STATIC_ASSERT (FI_PART_PIXELS == FI_GABOR_SIDE / FI_PARTS_PER_SIDE);

/* The recognition network's embedding, and the map before its last block. */
#define FI_EMBEDDING_VALUES 128
#define FI_MAP_CELLS 16
#define FI_MAP_INPUTS 256
#define FI_MAP_KEPT 56

/* What is measured of each part besides its texture, all in logarithms. */
enum {
  FI_TONE_LIGHT,
  FI_TONE_RED_GREEN,
  FI_TONE_GREEN_BLUE,
  FI_TONE_CONTRAST, /* One for each scale, the finest first. */
  FI_TONES = FI_TONE_CONTRAST + FI_GABOR_SCALES,
};

#define FI_COVER_INPUTS (6 * FI_PARTS)
#define FI_COVER_HIDDEN 48
#define FI_COVER_OUTPUTS (2 * FI_PARTS)
#define FI_SETTING_VALUES (FI_TONES + 4)

typedef enum {
  FI_CHANNEL_GABOR,
  FI_CHANNEL_WHOLE,
  FI_CHANNEL_MAP,
  FI_CHANNEL_UPPER,
  FI_N_CHANNELS,
} FiChannelId;

/* Flags for the regions that are hidden. */
typedef enum {
  FI_COVER_MOUTH = 1,
  FI_COVER_EYES = 2,
  FI_N_COVERS = 4,
} FiCover;

/* A perceptron with one hidden layer that tells which parts are covered. */
typedef struct {
  gfloat mean[FI_COVER_INPUTS], gain[FI_COVER_INPUTS];
  gfloat hidden[FI_COVER_INPUTS][FI_COVER_HIDDEN], hidden_bias[FI_COVER_HIDDEN];
  gfloat output[FI_COVER_HIDDEN][FI_COVER_OUTPUTS], output_bias[FI_COVER_OUTPUTS];
} FiCoverNet;

/* How light, colour, sharpness and pose vary among all pictures, and among those of one camera. */
typedef struct {
  gfloat mean_tones[FI_TONES][FI_PARTS];
  gfloat mean[FI_SETTING_VALUES];
  gfloat axes[FI_SETTING_VALUES][FI_SETTING_VALUES]; /* Give independent values of variance 1, */
  gfloat correlations[FI_SETTING_VALUES];            /* this alike within one camera. */
} FiSettingModel;

typedef struct {
  gfloat centre, gain;
} FiCoverScale;

/* Puts one matcher's totals on one scale, whatever is covered. */
typedef struct {
  FiCoverScale covers[FI_N_COVERS][FI_N_COVERS]; /* By the probe's cover, then the template's. */
  FiCalibration calibration;
} FiTotalScale;

typedef struct {
  guint32 fingerprint; /* Of the file that it was read from. */
  FiChannel channels[FI_N_CHANNELS];

  /* From here on there are only floats. */
  FiPoint shape[FI_MESH_POINTS]; /* The mean mesh, with the eyes at (-0.5, 0) and (0.5, 0). */
  gfloat warp[FI_WARP_NODES][FI_WARP_ANCHORS]; /* Each corner of a part, as a blend of anchors. */
  FiCoverNet cover;
  FiSettingModel setting;
  FiTotalScale scales[2]; /* For `parts`, then for `fused`. */
  gfloat channel_values[];
} FiPartsModel;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiPartsModel, g_free)

/* Full of zeros. */
FiPartsModel *fi_parts_model_new (void);

/* Any bytes are safe to give. Fails with FI_ERROR_MODEL. */
FiPartsModel *fi_parts_model_read (GBytes *file, GError **error);
GBytes *fi_parts_model_write (const FiPartsModel *self);

/* The file that is built in. */
GBytes *fi_parts_model_builtin (void);

G_END_DECLS
