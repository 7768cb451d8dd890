#include "match/fused/model.h"

#define KIND "parts-2"
#define N_FLOATS \
  ((offsetof (FiPartsModel, scoring) + sizeof (FiScoring) - offsetof (FiPartsModel, shape)) / \
      sizeof (gfloat))
#define GABOR_SIGMA 2.4

FiPartsModel *
fi_parts_model_new (void)
{
  FiPartsModel *self = g_new0 (FiPartsModel, 1);

  self->bank = fi_gabor_bank_new (GABOR_SIGMA);
  return self;
}

void
fi_parts_model_free (FiPartsModel *self)
{
  fi_gabor_bank_free (self->bank);
  g_free (self);
}

FiPartsModel *
fi_parts_model_read (GBytes *file, GError **error)
{
  FiFitted fitted;

  if (!fi_fitted_open (&fitted, file, KIND, error))
    return NULL;
  if (fitted.n_values != N_FLOATS)
    return fi_fitted_refuse (error);

  g_autoptr (FiPartsModel) self = fi_parts_model_new ();
  fi_fitted_take (&fitted, (gfloat *) self->shape, N_FLOATS);
  memcpy (self->checksum, fitted.checksum, sizeof self->checksum);
  return fi_calibration_is_valid (&self->scoring.calibration) ? g_steal_pointer (&self)
                                                              : fi_fitted_refuse (error);
}

GBytes *
fi_parts_model_write (const FiPartsModel *self)
{
  return fi_fitted_write (KIND, NULL, (const gfloat *) self->shape, N_FLOATS);
}

static gpointer
read_model (GBytes *file, GError **error)
{
  return fi_parts_model_read (file, error);
}

const FiPartsModel *
fi_parts_model_get (FiModels *models, GError **error)
{
  return fi_models_get (models, FI_MODEL_PARTS,
      &(FiModelReader){ read_model, (GDestroyNotify) fi_parts_model_free }, error);
}

gfloat
fi_parts_mean (const gfloat *parts, FiBox box)
{
  gfloat sum = 0;

  for (gint y = box.y; y < box.y + box.h; y++) {
    for (gint x = box.x; x < box.x + box.w; x++)
      sum += parts[y * FI_PARTS_PER_SIDE + x];
  }
  return sum / (box.w * box.h);
}
