/* The capture conditions of a picture: its light, colour, sharpness and pose. Two strangers look
 * far more alike in the same conditions than in different ones, and a door camera may well have
 * taken both the enrolled photo and the stranger. */
#pragma once

#include "match/fused/appearance.h"

G_BEGIN_DECLS

/* Sets FI_CONDITIONS figures from the parts that are @visible. Reads only the mean tones. */
void fi_conditions_describe (const FiConditionsModel *model, const FiAppearance *face,
    const gfloat *visible, gfloat *figures);

/* The same, along the model's axes and in bytes. */
void fi_conditions_encode (
    const FiConditionsModel *model, const FiAppearance *face, const gfloat *visible, gint8 *code);

/* One picture's, made ready to be compared with many. */
typedef struct {
  gfloat constant;
  gfloat linear[FI_CONDITIONS], square[FI_CONDITIONS];
} FiConditionsProbe;

FiConditionsProbe fi_conditions_prepare (const FiConditionsModel *model, const gint8 *code);

/* The log likelihood ratio of one camera against two. Chance alone gives ordinary pictures a few,
 * so only an unusual camera reaches more. */
static inline gfloat
fi_conditions_compare (const FiConditionsProbe *probe, const gint8 *code)
{
  gfloat sum = probe->constant;

  for (gint i = 0; i < FI_CONDITIONS; i++)
    sum += (probe->linear[i] + probe->square[i] * code[i]) * code[i];
  return sum;
}

G_END_DECLS
