/* The setting of a picture: its light, colour, sharpness and pose. Two strangers in one setting
 * look far more alike than two in different ones, and a door camera may well have taken both the
 * enrolled photo and the stranger. */
#pragma once

#include "match/parts/appearance.h"

G_BEGIN_DECLS

/* Sets FI_SETTING_VALUES figures from the parts that are @visible. Reads only the mean tones. */
void fi_setting_describe (
    const FiSettingModel *model, const FiAppearance *face, const gfloat *visible, gfloat *figures);

/* The same, along the model's axes and in bytes. */
void fi_setting_encode (
    const FiSettingModel *model, const FiAppearance *face, const gfloat *visible, gint8 *code);

/* One setting, made ready to be compared with many. */
typedef struct {
  gfloat constant;
  gfloat linear[FI_SETTING_VALUES], square[FI_SETTING_VALUES];
} FiSettingProbe;

FiSettingProbe fi_setting_prepare (const FiSettingModel *model, const gint8 *code);

/* Log likelihood ratios of one camera against two. Chance alone gives ordinary pictures a few, so
 * only an unusual camera can reach the last. */
#define FI_SETTING_DOUBTFUL (-1.7f)
#define FI_SETTING_LIKELY 3.2f
#define FI_SETTING_STRIKING 4.8f
#define FI_SETTING_CERTAIN 8.2f

/* 0 for another setting, 1 if it is likely to be the same, and 2 if it is certain. */
static inline gfloat
fi_setting_compare (const FiSettingProbe *probe, const gint8 *code)
{
  gfloat sum = probe->constant;

  for (gint i = 0; i < FI_SETTING_VALUES; i++)
    sum += (probe->linear[i] + probe->square[i] * code[i]) * code[i];

  gfloat likely = (sum - FI_SETTING_DOUBTFUL) * (1 / (FI_SETTING_LIKELY - FI_SETTING_DOUBTFUL));
  gfloat certain = (sum - FI_SETTING_STRIKING) * (1 / (FI_SETTING_CERTAIN - FI_SETTING_STRIKING));
  return CLAMP (likely, 0, 1) + CLAMP (certain, 0, 1);
}

G_END_DECLS
