/* The strangers show how settings vary, and the pupils, as taken, how they vary in one studio. */
#include "match/parts/setting.h"

#include "match/parts/cover.h"
#include "match/parts/vector.h"
#include "trainer.h"

/* No other camera's pictures are as much alike as a studio's. */
#define MAX_CORRELATION 0.77

static gboolean
is_as_taken (const Sample *sample)
{
  return !sample->degraded;
}

static GPtrArray *
choose (const GPtrArray *samples, gboolean (*wanted) (const Sample *))
{
  GPtrArray *chosen = g_ptr_array_new ();

  for (guint i = 0; i < samples->len; i++) {
    if (wanted (samples->pdata[i]))
      g_ptr_array_add (chosen, &((Sample *) samples->pdata[i])->appearance);
  }
  return chosen;
}

static FiMat *
describe (const FiPartsModel *model, const GPtrArray *faces)
{
  FiMat *rows = fi_mat_new (faces->len, FI_SETTING_VALUES);

  for (guint i = 0; i < faces->len; i++) {
    gfloat figures[FI_SETTING_VALUES];
    FiExposure exposure;

    fi_cover_judge (model, faces->pdata[i], &exposure);
    fi_setting_describe (&model->setting, faces->pdata[i], exposure.visible, figures);
    for (gint j = 0; j < FI_SETTING_VALUES; j++)
      fi_mat_row (rows, i)[j] = figures[j];
  }
  return rows;
}

void
fit_setting (Trainer *self)
{
  FiSettingModel *setting = &self->model->setting;
  g_autoptr (GPtrArray) strangers = choose (self->strangers, sample_is_plain);
  g_autoptr (GPtrArray) pupils = choose (self->pupils, is_as_taken);
  gfloat share = 1.0f / strangers->len;
  gdouble variances[FI_SETTING_VALUES];

  for (guint i = 0; i < strangers->len; i++)
    fi_vector_add_rows ((gfloat *) setting->mean_tones,
        (gfloat *) ((FiAppearance *) strangers->pdata[i])->tones, &share, 1, FI_TONES * FI_PARTS);

  g_autoptr (FiMat) anywhere = describe (self->model, strangers);
  g_autoptr (FiMat) mean = fi_mat_centre (anywhere);
  g_autoptr (FiMat) total = covariance (anywhere);
  g_autoptr (FiMat) white = whitening (total, 0);

  g_autoptr (FiMat) studio = describe (self->model, pupils);
  g_free (fi_mat_centre (studio));
  g_autoptr (FiMat) white_studio = fi_mat_product (studio, FI_MAT_PLAIN, white, FI_MAT_TRANSPOSED);
  g_autoptr (FiMat) within = covariance (white_studio);
  g_autoptr (FiMat) turn = eigen (within, FI_SETTING_VALUES, variances);
  g_autoptr (FiMat) axes = fi_mat_product (turn, FI_MAT_PLAIN, white, FI_MAT_PLAIN);

  for (gint i = 0; i < FI_SETTING_VALUES; i++) {
    setting->mean[i] = mean->values[i];
    setting->correlations[i] = CLAMP (1 - variances[i], 0, MAX_CORRELATION);
    for (gint j = 0; j < FI_SETTING_VALUES; j++)
      setting->axes[i][j] = fi_mat_row (axes, i)[j];
  }
}
