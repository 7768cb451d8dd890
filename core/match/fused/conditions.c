#include "match/fused/conditions.h"

#include <math.h>

#include "match/vector.h"

#define CODE_UNIT 40.0f
#define MAX_DEVIATIONS 3.0f

/* From the middle of the face; its cheeks are about 1 from there. */
static FiPoint
place (gint part)
{
  FiPoint at = fi_warp_part_on_shape (part);

  return (FiPoint){ at.x / 0.63f, (at.y - 0.34f) / 0.63f };
}

void
fi_conditions_describe (const FiConditionsModel *model, const FiAppearance *face,
    const gfloat *visible, gfloat *figures)
{
  enum {
    LIGHT_ACROSS = FI_TONES,
    LIGHT_DOWN,
    YAW,
    PITCH
  };
  gfloat weights[FI_PARTS], total = 0;

  /* An oval that leaves out the hair and the background. */
  for (gint part = 0; part < FI_PARTS; part++) {
    FiPoint at = place (part);
    gfloat radius2 = at.x * at.x / 1.2f + at.y * at.y / 2.9f;

    total += weights[part] = powf (visible[part], 4) * expf (-radius2 * radius2) + 1e-3f;
  }
  for (gint tone = 0; tone < FI_TONES; tone++)
    figures[tone] = (fi_vector_dot (weights, face->tones[tone], FI_PARTS) -
                        fi_vector_dot (weights, model->mean_tones[tone], FI_PARTS)) /
        total;

  figures[LIGHT_ACROSS] = figures[LIGHT_DOWN] = 0;
  for (gint part = 0; part < FI_PARTS; part++) {
    gfloat light = face->tones[FI_TONE_LIGHT][part] - model->mean_tones[FI_TONE_LIGHT][part] -
        figures[FI_TONE_LIGHT];

    figures[LIGHT_ACROSS] += light * place (part).x * weights[part] / total;
    figures[LIGHT_DOWN] += light * place (part).y * weights[part] / total;
  }
  figures[YAW] = face->yaw;
  figures[PITCH] = face->pitch;
}

void
fi_conditions_encode (
    const FiConditionsModel *model, const FiAppearance *face, const gfloat *visible, gint8 *code)
{
  gfloat figures[FI_CONDITIONS];

  fi_conditions_describe (model, face, visible, figures);
  for (gint i = 0; i < FI_CONDITIONS; i++)
    figures[i] -= model->mean[i];
  for (gint i = 0; i < FI_CONDITIONS; i++) {
    gfloat value = fi_vector_dot (model->axes[i], figures, FI_CONDITIONS);

    code[i] = lrintf (CLAMP (value, -MAX_DEVIATIONS, MAX_DEVIATIONS) * CODE_UNIT);
  }
}

/* For two standard normals a and b with correlation r, against none, the log ratio is
 * (2 r a b - r^2 (a^2 + b^2)) / 2 (1 - r^2) - log (1 - r^2) / 2. */
FiConditionsProbe
fi_conditions_prepare (const FiConditionsModel *model, const gint8 *code)
{
  FiConditionsProbe probe = { 0 };

  for (gint i = 0; i < FI_CONDITIONS; i++) {
    gfloat a = code[i] / CODE_UNIT, r = model->correlations[i], free = 1 - r * r;

    probe.constant -= r * r * a * a / (2 * free) + logf (free) / 2;
    probe.linear[i] = r * a / free / CODE_UNIT;
    probe.square[i] = -r * r / (2 * free) / (CODE_UNIT * CODE_UNIT);
  }
  return probe;
}
