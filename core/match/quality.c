#include "match/quality.h"

#include <math.h>

#define NO_PRESENCE (-5.0f) /* A face that is blurred or dark seldom has less. */

static const struct {
  const gchar *words;
  FiCue first, last; /* The cues that show it. */
} flaws[FI_N_FLAWS] = {
  [FI_FLAW_SMALL] = { "too small", FI_CUE_SIZE, FI_CUE_SIZE },
  [FI_FLAW_BLURRED] = { "too blurred", FI_CUE_FINE_DETAIL, FI_CUE_GRAIN },
  [FI_FLAW_DARK] = { "too dark", FI_CUE_LIGHT, FI_CUE_CONTRAST },
  [FI_FLAW_TURNED] = { "turned too far away", FI_CUE_YAW, FI_CUE_PITCH },
  [FI_FLAW_COVERED] = { "too much covered", FI_CUE_EYES_VISIBLE, FI_CUE_VISIBLE },
  [FI_FLAW_NO_FACE] = { "too unlike a face", FI_CUE_PRESENCE, FI_CUE_PRESENCE },
};

void
fi_quality_describe (const gfloat *cues, gfloat *inputs)
{
  memset (inputs, 0, FI_PERCEPTRON_INPUTS * sizeof *inputs);
  memcpy (inputs, cues, FI_APPEARANCE_CUES * sizeof *inputs);
}

/* The flaw that would, by itself, spoil a good face most. The mesh doubts every poor face a little,
 * so it is to blame only where it finds none. */
static FiFlaw
find_worst_flaw (const FiPartsModel *model, const gfloat *cues)
{
  gfloat lowest = G_MAXFLOAT;
  FiFlaw worst = FI_FLAW_NO_FACE;

  for (FiFlaw flaw = 0; flaw < (cues[FI_CUE_PRESENCE] > NO_PRESENCE ? FI_FLAW_NO_FACE : FI_N_FLAWS);
       flaw++) {
    gfloat inputs[FI_PERCEPTRON_INPUTS];
    FiActivations result;

    fi_quality_describe (model->good_cues, inputs);
    for (FiCue cue = flaws[flaw].first; cue <= flaws[flaw].last; cue++)
      inputs[cue] = cues[cue];
    fi_perceptron_run (&model->quality, inputs, &result);
    if (result.outputs[FI_QUALITY_USUAL] < lowest) {
      lowest = result.outputs[FI_QUALITY_USUAL];
      worst = flaw;
    }
  }
  return worst;
}

FiQuality
fi_quality_assess (const FiPartsModel *model, const FiPortrait *portrait)
{
  g_autofree FiAppearance *face = g_new (FiAppearance, 1);
  gfloat cues[FI_APPEARANCE_CUES], inputs[FI_PERCEPTRON_INPUTS];
  FiExposure exposure;
  FiActivations result;

  fi_appearance_measure (face, model, portrait);
  fi_occlusion_judge (model, face, &exposure);
  fi_cues_measure (face, &exposure, cues);
  fi_quality_describe (cues, inputs);
  fi_perceptron_run (&model->quality, inputs, &result);
  return (FiQuality){ result.outputs[FI_QUALITY_USUAL], result.outputs[FI_QUALITY_LEAST],
    find_worst_flaw (model, cues) };
}

gboolean
fi_quality_rules_out (const FiQuality *self, gdouble pair_score, gfloat power)
{
  return self->usual >= FI_QUALITY_GOOD &&
      pair_score < -log10 (erfc ((power > 0 ? power : 1) * self->least / G_SQRT2) / 2);
}

const gchar *
fi_flaw_describe (FiFlaw flaw)
{
  return flaws[flaw].words;
}
