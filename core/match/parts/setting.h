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

/* From 0 to 1, for a picture that is small or has no colour. It shows less of what sets people
 * apart, so more strangers come close. */
gfloat fi_setting_poverty (const FiAppearance *face);

/* One setting, made ready to be compared with many. */
typedef struct {
  gfloat rarity; /* From 0, for a setting like most, to 1. */
  gfloat constant;
  gfloat linear[FI_SETTING_VALUES], square[FI_SETTING_VALUES];
} FiSettingProbe;

FiSettingProbe fi_setting_prepare (const FiSettingModel *model, const gint8 *code);

/* The log likelihood ratios of one camera against two, between which belief in one grows. */
#define FI_SETTING_DOUBT (-1.0f)
#define FI_SETTING_CERTAIN 7.5f

/* From 0, for another setting, to 1 for the same. */
static inline gfloat
fi_setting_compare (const FiSettingProbe *probe, const gint8 *code)
{
  gfloat sum = probe->constant;

  for (gint i = 0; i < FI_SETTING_VALUES; i++)
    sum += (probe->linear[i] + probe->square[i] * code[i]) * code[i];
  return CLAMP ((sum - FI_SETTING_DOUBT) / (FI_SETTING_CERTAIN - FI_SETTING_DOUBT), 0, 1);
}

G_END_DECLS
