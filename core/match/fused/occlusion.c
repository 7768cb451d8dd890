#include "match/fused/occlusion.h"

#include <math.h>

#include "match/vector.h"

/* The net learned among faces that were mostly covered, and most real ones are not. */
#define PRIOR_ODDS 1.0f
#define SHARPNESS 1.5f

/* Rectangles of parts. */
static const FiBox forehead = { 5, 3, 2, 2 }, inner_face = { 2, 3, 8, 7 };

void
fi_occlusion_describe (const FiPartsModel *model, const FiAppearance *face, gfloat *inputs)
{
  enum {
    LIGHT,
    LIGHT_GAP,
    COLOUR_GAP,
    FINE,
    COARSE,
    ATYPICALITY
  };
  gfloat (*planes)[FI_PARTS] = (gfloat (*)[FI_PARTS]) inputs;
  const gfloat (*contrast)[FI_PARTS] = &face->tones[FI_TONE_CONTRAST];
  gfloat skin[FI_TONE_CONTRAST];

  for (gint tone = 0; tone < FI_TONE_CONTRAST; tone++)
    skin[tone] = fi_parts_mean (face->tones[tone], forehead);

  for (gint part = 0; part < FI_PARTS; part++) {
    const gfloat *usual = model->textures.mean[part];
    gfloat cosine = fi_vector_dot (face->textures[part], usual, FI_PART_INPUTS) /
        sqrtf (fi_vector_dot (usual, usual, FI_PART_INPUTS) + 1e-9f);
    gfloat colour_gap = hypotf (face->tones[FI_TONE_RED_GREEN][part] - skin[FI_TONE_RED_GREEN],
        face->tones[FI_TONE_GREEN_BLUE][part] - skin[FI_TONE_GREEN_BLUE]);

    planes[LIGHT][part] = face->tones[FI_TONE_LIGHT][part];
    planes[LIGHT_GAP][part] = fabsf (planes[LIGHT][part] - skin[FI_TONE_LIGHT]);
    planes[COLOUR_GAP][part] = sqrtf (colour_gap + 0.01f);
    planes[FINE][part] = contrast[0][part] + contrast[1][part];
    planes[COARSE][part] = contrast[3][part] + contrast[4][part];
    planes[ATYPICALITY][part] = logf (1.001f - cosine);
  }

  gfloat light = fi_parts_mean (planes[LIGHT], inner_face),
         atypicality = fi_parts_mean (planes[ATYPICALITY], FI_ALL_PARTS);
  gfloat fine = fi_parts_mean (planes[FINE], inner_face),
         coarse = fi_parts_mean (planes[COARSE], inner_face);
  for (gint part = 0; part < FI_PARTS; part++) {
    planes[LIGHT][part] -= light;
    planes[FINE][part] -= fine;
    planes[COARSE][part] -= coarse;
    planes[ATYPICALITY][part] -= atypicality / 2;
  }
}

void
fi_occlusion_run (const FiOcclusionNet *net, const gfloat *inputs, gfloat *hidden, gfloat *odds)
{
  memcpy (hidden, net->hidden_bias, sizeof net->hidden_bias);
  fi_vector_add_rows (hidden, (const gfloat *) net->hidden, inputs, FI_OCCLUSION_NET_INPUTS,
      FI_OCCLUSION_NET_HIDDEN);
  for (gint i = 0; i < FI_OCCLUSION_NET_HIDDEN; i++)
    hidden[i] = MAX (hidden[i], 0);

  memcpy (odds, net->output_bias, sizeof net->output_bias);
  fi_vector_add_rows (odds, (const gfloat *) net->output, hidden, FI_OCCLUSION_NET_HIDDEN,
      FI_OCCLUSION_NET_OUTPUTS);
}

void
fi_occlusion_judge (const FiPartsModel *model, const FiAppearance *face, FiExposure *exposure)
{
  const FiOcclusionNet *net = &model->occlusion;
  gfloat inputs[FI_OCCLUSION_NET_INPUTS], hidden[FI_OCCLUSION_NET_HIDDEN],
      odds[FI_OCCLUSION_NET_OUTPUTS];
  gfloat *visible = exposure->visible;

  fi_occlusion_describe (model, face, inputs);
  for (gint i = 0; i < FI_OCCLUSION_NET_INPUTS; i++)
    inputs[i] = (inputs[i] - net->mean[i]) * net->gain[i];
  fi_occlusion_run (net, inputs, hidden, odds);
  for (gint part = 0; part < FI_PARTS; part++) {
    visible[part] = face->pictured[part] / (1 + expf (SHARPNESS * (odds[part] - PRIOR_ODDS)));
    exposure->fringed[part] = 1 / (1 + expf (-SHARPNESS * odds[FI_PARTS + part]));
  }
}
