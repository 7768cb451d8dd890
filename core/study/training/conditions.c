/* The strangers show how capture conditions vary, and the studio how they vary under one camera. */
#include "match/fused/conditions.h"

#include "match/fused/occlusion.h"
#include "match/vector.h"
#include "study/training/trainer.h"

/* No other camera's pictures are as much alike as a studio's. */
#define MAX_CORRELATION 0.77

static gboolean
is_as_taken (const FiExample *example)
{
  return !example->variant.varied && !example->variant.camera;
}

static FiMat *
describe (const FiPartsModel *model, const GPtrArray *faces)
{
  FiMat *rows = fi_mat_new (faces->len, FI_CONDITIONS);

  for (guint i = 0; i < faces->len; i++) {
    gfloat figures[FI_CONDITIONS];
    const FiAppearance *face = ((FiExample *) faces->pdata[i])->appearance;
    FiExposure exposure;

    fi_occlusion_judge (model, face, &exposure);
    fi_conditions_describe (&model->conditions, face, exposure.visible, figures);
    for (gint j = 0; j < FI_CONDITIONS; j++)
      fi_mat_row (rows, i)[j] = figures[j];
  }
  return rows;
}

void
fi_fit_conditions (FiPartsModel *model, const GPtrArray *studio, const GPtrArray *strangers)
{
  FiConditionsModel *conditions = &model->conditions;
  g_autoptr (GPtrArray) plain = fi_examples_choose (strangers, fi_example_is_plain);
  g_autoptr (GPtrArray) as_taken = fi_examples_choose (studio, is_as_taken);
  gfloat share = 1.0f / plain->len;
  gdouble variances[FI_CONDITIONS];

  for (guint i = 0; i < plain->len; i++)
    fi_vector_add_rows ((gfloat *) conditions->mean_tones,
        (gfloat *) ((FiExample *) plain->pdata[i])->appearance->tones, &share, 1,
        FI_TONES * FI_PARTS);

  g_autoptr (FiMat) anywhere = describe (model, plain);
  g_autoptr (FiMat) mean = fi_mat_centre (anywhere);
  g_autoptr (FiMat) total = fi_covariance (anywhere);
  g_autoptr (FiMat) white = fi_whitening (total, 0);

  g_autoptr (FiMat) alike = describe (model, as_taken);
  g_free (fi_mat_centre (alike));
  g_autoptr (FiMat) white_studio = fi_mat_product (alike, FI_MAT_PLAIN, white, FI_MAT_TRANSPOSED);
  g_autoptr (FiMat) within = fi_covariance (white_studio);
  g_autoptr (FiMat) turn = fi_eigen (within, FI_CONDITIONS, variances);
  g_autoptr (FiMat) axes = fi_mat_product (turn, FI_MAT_PLAIN, white, FI_MAT_PLAIN);

  for (gint i = 0; i < FI_CONDITIONS; i++) {
    conditions->mean[i] = mean->values[i];
    conditions->correlations[i] = CLAMP (1 - variances[i], 0, MAX_CORRELATION);
    for (gint j = 0; j < FI_CONDITIONS; j++)
      conditions->axes[i][j] = fi_mat_row (axes, i)[j];
  }
}
