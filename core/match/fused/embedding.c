#include "match/fused/embedding.h"

#include <math.h>

#include "match/vector.h"

#define KIND "fused-1"

/* The values at the start of the file. Halves hold these exactly. */
enum {
  SIDE,
  N_VALUES,
  N_GROUPS,
  LEVELS_OFFSET,
  LEVELS_RANGE,
  BLUE_FIRST,
  N_SIZES
};

static gsize
count_floats (gsize n_values, gsize n_groups)
{
  return (offsetof (FiFusedModel, values) - offsetof (FiFusedModel, scoring)) / sizeof (gfloat) +
      (1 + n_groups) * n_values;
}

FiFusedModel *
fi_fused_model_new (const FiRecogniser *recogniser, guint n_groups)
{
  FiFusedModel *self =
      g_malloc0 (sizeof *self + (1 + n_groups) * recogniser->n_values * sizeof (gfloat));

  self->recogniser = *recogniser;
  self->n_groups = n_groups;
  return self;
}

FiFusedModel *
fi_fused_model_read (GBytes *file, GError **error)
{
  FiFitted fitted;
  gfloat sizes[N_SIZES];

  if (!fi_fitted_open (&fitted, file, KIND, error))
    return NULL;
  if (fitted.n_values < N_SIZES)
    return fi_fitted_refuse (error);

  fi_fitted_take (&fitted, sizes, N_SIZES);
  if (sizes[SIDE] < 1 || sizes[N_VALUES] < 1 || sizes[N_VALUES] > FI_MAX_EMBEDDING_VALUES ||
      sizes[N_GROUPS] < 1 || sizes[N_GROUPS] > FI_MAX_EMBEDDING_GROUPS || sizes[LEVELS_RANGE] < 1 ||
      fitted.n_values != count_floats (sizes[N_VALUES], sizes[N_GROUPS]))
    return fi_fitted_refuse (error);

  FiRecogniser recogniser = { { sizes[LEVELS_OFFSET], 1 / sizes[LEVELS_RANGE],
                                  sizes[BLUE_FIRST] != 0 },
    sizes[SIDE], sizes[N_VALUES] };
  g_autoptr (FiFusedModel) self = fi_fused_model_new (&recogniser, sizes[N_GROUPS]);
  fi_fitted_take (&fitted, (gfloat *) &self->scoring, fitted.n_values);
  memcpy (self->network, fitted.depends_on, sizeof self->network);
  memcpy (self->checksum, fitted.checksum, sizeof self->checksum);
  return self->softness > 0 && fi_calibration_is_valid (&self->scoring.calibration)
      ? g_steal_pointer (&self)
      : fi_fitted_refuse (error);
}

GBytes *
fi_fused_model_write (const FiFusedModel *self)
{
  const FiRecogniser *network = &self->recogniser;
  const gfloat sizes[N_SIZES] = { network->side, network->n_values, self->n_groups,
    network->levels.offset, 1 / network->levels.gain, network->levels.blue_first };
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (gfloat));

  g_array_append_vals (values, sizes, N_SIZES);
  g_array_append_vals (values, &self->scoring, count_floats (network->n_values, self->n_groups));
  return fi_fitted_write (KIND, self->network, (const gfloat *) values->data, values->len);
}

static gpointer
read_model (GBytes *file, GError **error)
{
  return fi_fused_model_read (file, error);
}

const FiFusedModel *
fi_fused_model_get (FiModels *models, GError **error)
{
  const FiFusedModel *self =
      fi_models_get (models, FI_MODEL_FUSED, &(FiModelReader){ read_model, g_free }, error);

  if (self && !g_str_equal (self->network, fi_models_get_checksum (models, FI_MODEL_RECOGNISER))) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_MODEL,
        "the model directory's recognition network is not the one that it was calibrated for: run "
        "`faceident calibrate`");
    return NULL;
  }
  return self;
}

void
fi_embedding_centre (const FiFusedModel *model, const gfloat *embedding, gfloat *centred)
{
  gsize n = model->recogniser.n_values;

  memcpy (centred, embedding, n * sizeof *centred);
  fi_vector_normalise (centred, 1, n);
  fi_vector_add_rows (centred, model->values, (gfloat[]){ -1 }, 1, n);
}

FiNeighbourhood
fi_embedding_remove_group (const FiFusedModel *model, const gfloat *embedding, gfloat *own)
{
  gsize n = model->recogniser.n_values;
  gfloat shares[FI_MAX_EMBEDDING_GROUPS], common[FI_MAX_EMBEDDING_VALUES] = { 0 };
  gfloat likeness = G_MINFLOAT;

  fi_embedding_centre (model, embedding, own);
  fi_vector_share_among (
      own, fi_fused_model_group (model, 0), model->n_groups, n, model->softness, shares);
  fi_vector_add_rows (common, fi_fused_model_group (model, 0), shares, model->n_groups, n);
  fi_vector_add_rows (own, common, (gfloat[]){ -1 }, 1, n);
  fi_vector_normalise (own, 1, n);
  for (gsize group = 0; group < model->n_groups; group++)
    likeness += powf (fi_vector_dot (own, fi_fused_model_group (model, group), n), 2);

  return (FiNeighbourhood){ fi_vector_dot (shares, model->spreads, model->n_groups),
    sqrtf (fi_vector_dot (common, common, n)), logf (likeness) };
}
