#include "match/parts/template.h"

#include <math.h>

#include "match/parts/cover.h"
#include "match/parts/setting.h"

G_STATIC_ASSERT (sizeof (FiPartsTemplate) % 16 == 0 && sizeof (FiFusedTemplate) % 16 == 0);

void
fi_template_encode_parts (
    const FiPartsModel *model, const FiAppearance *face, FiPartsTemplate *template)
{
  FiExposure exposure;

  template->cover = fi_cover_judge (model, face, &exposure);
  for (gint part = 0; part < FI_PARTS; part++) {
    template->visible[part] = lrintf (exposure.visible[part] * G_MAXUINT8);
    template->fringed[part] = lrintf (exposure.fringed[part] * G_MAXUINT8);
  }
  fi_setting_encode (&model->setting, face, exposure.visible, template->setting);
  fi_channel_encode (&model->channels[FI_CHANNEL_GABOR], (const gfloat *) face->textures,
      (gint8 *) template->textures);
}

void
fi_template_encode_chip (
    const FiPartsModel *model, FiChip chip, const FiEmbedding *embedding, FiFusedTemplate *template)
{
  gboolean upper = chip == FI_CHIP_UPPER;
  FiChipTemplate *code = upper ? &template->upper : &template->whole;
  gfloat distance =
      fi_channel_encode (&model->channels[upper ? FI_CHANNEL_UPPER : FI_CHANNEL_WHOLE],
          embedding->values, code->values);
  gfloat oddness = logf (distance) * FI_ODDNESS_UNIT;

  code->oddness = lrintf (CLAMP (oddness, G_MININT8, G_MAXINT8));
  if (!upper)
    fi_channel_encode (&model->channels[FI_CHANNEL_MAP], embedding->map, (gint8 *) template->map);
}
