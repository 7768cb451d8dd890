#include "match/parts/template.h"

#include <math.h>

#include "match/parts/cover.h"
#include "match/parts/setting.h"

G_STATIC_ASSERT (sizeof (FiPartsTemplate) % 16 == 0 && sizeof (FiFusedTemplate) % 16 == 0);

void
fi_template_encode_parts (
    const FiPartsModel *model, const FiAppearance *face, FiPartsTemplate *template)
{
  gfloat visible[FI_PARTS];

  template->cover = fi_cover_judge (model, face, visible);
  for (gint part = 0; part < FI_PARTS; part++)
    template->visible[part] = lrintf (visible[part] * FI_FULLY_VISIBLE);
  template->poverty = lrintf (fi_setting_poverty (face) * G_MAXUINT8);
  fi_setting_encode (&model->setting, face, visible, template->setting);
  fi_channel_encode (&model->channels[FI_CHANNEL_GABOR], (const gfloat *) face->textures,
      (gint8 *) template->textures);
}

void
fi_template_encode_chip (
    const FiPartsModel *model, FiChip chip, const FiEmbedding *embedding, FiFusedTemplate *template)
{
  gboolean upper = chip == FI_CHIP_UPPER;
  FiChipTemplate *code = upper ? &template->upper : &template->whole;

  fi_channel_encode (&model->channels[upper ? FI_CHANNEL_UPPER : FI_CHANNEL_WHOLE],
      embedding->values, code->values);
  fi_channel_encode (&model->channels[upper ? FI_CHANNEL_UPPER_MAP : FI_CHANNEL_WHOLE_MAP],
      embedding->map, (gint8 *) code->map);
}
