#include "match/parts/evidence.h"

/* Strangers in one setting score higher and spread wider, the more so the more that the match rests
 * on textures. */
typedef struct {
  gfloat shift, spread;
} Discount;

/* For a likely setting, and what a certain one adds. */
static const Discount bare_discounts[] = { { 1.22f, 0.06f }, { 2.48f, 0 } };
static const Discount covered_discounts[] = { { 1.85f, 0.17f }, { 1.9f, 0 } };
static const Discount texture_discounts[] = { { 1.6f, 0.7f }, { 4.3f, 0.9f } };

/* One setting brings unusual faces closer still. Without this, people of an ancestry that is rare
 * in news photos would be taken for each other more often than others are. */
#define USUAL_ODDNESS 0.06f
#define ODD_SHIFT 5.0f

/* Too little shows between sunglasses and a scarf to rule out one setting. And two real masks are
 * more alike than the drawn ones that the scales come from. */
#define HIDDEN_SHARING 0.55f
#define SAME_COVER_SHARING 0.3f

/* The network takes an occluder that both faces wear for a likeness, above all in its map. */
static const gfloat bare[] = { 0.28f, 1, 0.07f, 0 };
static const gfloat eyes[] = { 0.69f, 1, 0.1f, 0 };
static const gfloat mouth[] = { 0.72f, 0.36f, 0.13f, 1 };
static const gfloat both[] = { 1, 0.2f, 0.5f, 0.6f };
static const gfloat same_eyes[] = { 0.3f, 1, 0, 0 };
static const gfloat same_mouth[] = { 0.65f, 0.15f, 0, 1 };
static const gfloat same_and_more[] = { 1, 0.3f, 0, 0.4f };

/* The channels' weights, by the probe's cover and then the template's. Each entry has its own
 * scale in the model, so only the ratios within one matter. A probe whose mouth shows has no upper
 * chip, so a masked template is weighed as one in sunglasses is. */
static const gfloat *const weights[FI_N_COVERS][FI_N_COVERS] = {
  { bare, eyes, eyes, both },
  { mouth, same_mouth, both, same_and_more },
  { eyes, both, same_eyes, same_and_more },
  { both, same_and_more, same_and_more, same_and_more },
};

static gfloat
excess_oddness (const FiPartsTemplate *fused)
{
  gfloat oddness = ((const FiFusedTemplate *) fused)->whole.oddness * (1.0f / FI_ODDNESS_UNIT);

  return MAX (oddness - USUAL_ODDNESS, 0);
}

FiPair
fi_compare (const FiComparison *self, const FiPartsTemplate *template)
{
  FiPair pair = {
    .setting = fi_setting_compare (&self->setting, template->setting),
    .cover = template->cover % FI_N_COVERS,
  };
  const gfloat *weight = weights[self->probe->cover][pair.cover];
  gfloat likeness[FI_N_CHANNELS];

  fi_compare_channels (self, template, likeness);
  for (gint i = 0; i < FI_N_CHANNELS; i++)
    pair.total += weight[i] * likeness[i];
  if (self->fused)
    pair.oddness = excess_oddness (self->probe) + excess_oddness (template);
  return pair;
}

gfloat
fi_compare_sharing (const FiComparison *self, FiPair pair)
{
  if ((self->probe->cover | pair.cover) == (FI_COVER_MOUTH | FI_COVER_EYES))
    return MAX (pair.setting, HIDDEN_SHARING);
  return self->probe->cover & pair.cover ? MAX (pair.setting, SAME_COVER_SHARING) : pair.setting;
}

gfloat
fi_compare_evidence (const FiComparison *self, FiPair pair)
{
  const FiCoverScale *scale =
      &self->model->scales[self->fused].covers[self->probe->cover][pair.cover];
  const Discount *by_cover = self->probe->cover | pair.cover ? covered_discounts : bare_discounts;
  const Discount *discounts = self->fused ? by_cover : texture_discounts;
  gfloat sharing = fi_compare_sharing (self, pair), likely = MIN (sharing, 1);
  gfloat certain = sharing - likely;
  gfloat shift =
      (discounts[0].shift + ODD_SHIFT * pair.oddness) * likely + discounts[1].shift * certain;
  gfloat spread = discounts[0].spread * likely + discounts[1].spread * certain;

  return ((pair.total - scale->centre) * scale->gain - shift) / (1 + spread);
}
