#include "match/papers/open-set.h"

#include <math.h>

#include "match/adaptation.h"
#include "match/fused/occlusion.h"

#define SAMPLES_PER_CELL 4 /* Along each side. */

/* The quantiles that one stranger in two, roughly, and one in a thousand pass. */
#define MIDDLE_QUANTILE 1
#define TAIL_QUANTILE 12

/* People who look alike stretch the tail this much further than a normal's. */
#define TAIL 1.08

/* These features move far with the camera and the framing, so a gallery soon knows better than any
 * training, in either direction. */
static const FiAdaptation adaptation = { .mean_people = 0.5, .spread_people = 8 };

FiCropFacts
fi_crop_facts_measure (
    const FiPartsModel *model, const FiPortrait *portrait, const FiFraming *framing)
{
  const gint side = FI_CROP_CELLS_PER_SIDE * SAMPLES_PER_CELL;
  g_autofree FiAppearance *face = g_new (FiAppearance, 1);
  FiAffine from_parts = fi_warp_approximate (model, portrait);
  FiAffine to_parts = fi_affine_invert (&from_parts);
  FiAffine to_picture = fi_crop_to_picture (portrait, framing);
  FiCropFacts self = { .is_whole = portrait->aligned != FALSE };
  gfloat sums[FI_CROP_CELLS] = { 0 };
  FiExposure exposure;

  fi_appearance_measure (face, model, portrait);
  fi_occlusion_judge (model, face, &exposure);
  to_parts = fi_affine_chain (&to_picture, &to_parts);
  /* What lies outside the parts is taken to be like the nearest: a scarf goes on below the chin. */
  for (gint y = 0; y < side; y++) {
    for (gint x = 0; x < side; x++) {
      FiPoint place = fi_affine_apply (&to_parts,
          (FiPoint){ (x + 0.5f) * framing->width / side, (y + 0.5f) * framing->height / side });
      gint row = fminf (fmaxf (place.y * FI_PARTS_PER_SIDE, 0), FI_PARTS_PER_SIDE - 1);
      gint column = fminf (fmaxf (place.x * FI_PARTS_PER_SIDE, 0), FI_PARTS_PER_SIDE - 1);

      sums[y / SAMPLES_PER_CELL * FI_CROP_CELLS_PER_SIDE + x / SAMPLES_PER_CELL] +=
          exposure.fringed[row * FI_PARTS_PER_SIDE + column];
    }
  }
  for (gint cell = 0; cell < FI_CROP_CELLS; cell++)
    self.worn[cell] = fminf (255 * sums[cell] / (SAMPLES_PER_CELL * SAMPLES_PER_CELL), 255);
  return self;
}

/* Where a standard normal has this @quantile of a calibration. */
static gdouble
find_normal (gint quantile)
{
  return fi_normal_quantile (pow (10, -quantile * FI_CALIBRATION_STEP));
}

FiPrior
fi_prior_fit (const FiCalibration *strangers)
{
  gfloat middle = strangers->quantiles[MIDDLE_QUANTILE];
  gfloat deviation = (strangers->quantiles[TAIL_QUANTILE] - middle) /
      (find_normal (TAIL_QUANTILE) - find_normal (MIDDLE_QUANTILE));

  return (FiPrior){ middle - deviation * find_normal (MIDDLE_QUANTILE), deviation };
}

void
fi_open_set_weigh (FiPrior prior, const FiTemplates *templates, gfloat *likenesses)
{
  for (guint i = 0; i < templates->n_templates; i++)
    likenesses[i] = (likenesses[i] - prior.mean) / prior.deviation;
  fi_adapt_to_gallery (&adaptation, templates, 1, likenesses);
}

FiCalibration
fi_open_set_calibration (void)
{
  FiCalibration self = { .quantiles = { -4 } };

  for (gint i = 1; i < FI_CALIBRATION_QUANTILES; i++)
    self.quantiles[i] = TAIL * find_normal (i);
  return self;
}
