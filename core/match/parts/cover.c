#include "match/parts/cover.h"

#include <math.h>

#include "match/parts/vector.h"

/* The net learned among faces that were mostly covered, and most real ones are not. */
#define PRIOR_ODDS 1.0f
#define SHARPNESS 1.5f

/* Rectangles of parts. */
static const FiBox forehead = { 5, 3, 2, 2 }, inner_face = { 2, 3, 8, 7 }, mouth = { 3, 9, 6, 3 };
static const FiBox left_eye = { 2, 5, 3, 1 }, right_eye = { 7, 5, 3, 1 };
static const FiBox all = { 0, 0, FI_PARTS_PER_SIDE, FI_PARTS_PER_SIDE };

static gfloat
mean_over (const gfloat *parts, FiBox box)
{
  gfloat sum = 0;

  for (gint y = box.y; y < box.y + box.h; y++) {
    for (gint x = box.x; x < box.x + box.w; x++)
      sum += parts[y * FI_PARTS_PER_SIDE + x];
  }
  return sum / (box.w * box.h);
}

void
fi_cover_describe (const FiPartsModel *model, const FiAppearance *face, gfloat *inputs)
{
  enum {
    LIGHT,
    LIGHT_GAP,
    COLOUR_GAP,
    FINE,
    COARSE,
    ODDNESS
  };
  gfloat (*planes)[FI_PARTS] = (gfloat (*)[FI_PARTS]) inputs;
  const gfloat (*contrast)[FI_PARTS] = &face->tones[FI_TONE_CONTRAST];
  gfloat skin[FI_TONE_CONTRAST];

  for (gint tone = 0; tone < FI_TONE_CONTRAST; tone++)
    skin[tone] = mean_over (face->tones[tone], forehead);

  for (gint part = 0; part < FI_PARTS; part++) {
    const gfloat *usual = model->channels[FI_CHANNEL_GABOR].mean + part * FI_PART_INPUTS;
    gfloat cosine = fi_vector_dot (face->textures[part], usual, FI_PART_INPUTS) /
        sqrtf (fi_vector_dot (usual, usual, FI_PART_INPUTS) + 1e-9f);
    gfloat colour_gap = hypotf (face->tones[FI_TONE_RED_GREEN][part] - skin[FI_TONE_RED_GREEN],
        face->tones[FI_TONE_GREEN_BLUE][part] - skin[FI_TONE_GREEN_BLUE]);

    planes[LIGHT][part] = face->tones[FI_TONE_LIGHT][part];
    planes[LIGHT_GAP][part] = fabsf (planes[LIGHT][part] - skin[FI_TONE_LIGHT]);
    planes[COLOUR_GAP][part] = sqrtf (colour_gap + 0.01f);
    planes[FINE][part] = contrast[0][part] + contrast[1][part];
    planes[COARSE][part] = contrast[3][part] + contrast[4][part];
    planes[ODDNESS][part] = logf (1.001f - cosine);
  }

  gfloat light = mean_over (planes[LIGHT], inner_face), oddness = mean_over (planes[ODDNESS], all);
  gfloat fine = mean_over (planes[FINE], inner_face),
         coarse = mean_over (planes[COARSE], inner_face);
  for (gint part = 0; part < FI_PARTS; part++) {
    planes[LIGHT][part] -= light;
    planes[FINE][part] -= fine;
    planes[COARSE][part] -= coarse;
    planes[ODDNESS][part] -= oddness / 2;
  }
}

void
fi_cover_run (const FiCoverNet *net, const gfloat *inputs, gfloat *hidden, gfloat *odds)
{
  memcpy (hidden, net->hidden_bias, sizeof net->hidden_bias);
  fi_vector_add_rows (
      hidden, (const gfloat *) net->hidden, inputs, FI_COVER_INPUTS, FI_COVER_HIDDEN);
  for (gint i = 0; i < FI_COVER_HIDDEN; i++)
    hidden[i] = MAX (hidden[i], 0);

  memcpy (odds, net->output_bias, sizeof net->output_bias);
  fi_vector_add_rows (
      odds, (const gfloat *) net->output, hidden, FI_COVER_HIDDEN, FI_COVER_OUTPUTS);
}

FiCover
fi_cover_judge (const FiPartsModel *model, const FiAppearance *face, FiExposure *exposure)
{
  const FiCoverNet *net = &model->cover;
  gfloat inputs[FI_COVER_INPUTS], hidden[FI_COVER_HIDDEN], odds[FI_COVER_OUTPUTS];
  gfloat *visible = exposure->visible;

  fi_cover_describe (model, face, inputs);
  for (gint i = 0; i < FI_COVER_INPUTS; i++)
    inputs[i] = (inputs[i] - net->mean[i]) * net->gain[i];
  fi_cover_run (net, inputs, hidden, odds);
  for (gint part = 0; part < FI_PARTS; part++) {
    visible[part] = face->pictured[part] / (1 + expf (SHARPNESS * (odds[part] - PRIOR_ODDS)));
    exposure->fringed[part] = 1 / (1 + expf (-SHARPNESS * odds[FI_PARTS + part]));
  }

  gfloat eyes = (mean_over (visible, left_eye) + mean_over (visible, right_eye)) / 2;
  return (mean_over (visible, mouth) < 0.5f ? FI_COVER_MOUTH : 0) |
      (eyes < 0.5f ? FI_COVER_EYES : 0);
}
