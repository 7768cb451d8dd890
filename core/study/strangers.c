#include "study/strangers.h"

void
fi_strangers_raise_envelope (FiCalibration *envelope, GArray *evidence, guint n_people)
{
  if (evidence->len < 2)
    return;

  FiCalibration fitted = fi_calibration_fit ((gfloat *) evidence->data, evidence->len, n_people);
  gboolean first = !fi_calibration_is_valid (envelope);
  for (gint i = 0; i < FI_CALIBRATION_QUANTILES; i++)
    envelope->quantiles[i] =
        first ? fitted.quantiles[i] : MAX (envelope->quantiles[i], fitted.quantiles[i]);
}
