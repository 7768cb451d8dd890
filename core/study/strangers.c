#include "study/strangers.h"

void
fi_strangers_cover (FiCalibration *envelope, GArray *evidence, guint n_people)
{
  if (evidence->len < 2)
    return;

  FiCalibration fitted = fi_calibration_fit ((gfloat *) evidence->data, evidence->len, n_people);
  gboolean first = !fi_calibration_is_valid (envelope);
  for (gint i = 0; i < FI_CALIBRATION_KNOTS; i++)
    envelope->knots[i] = first ? fitted.knots[i] : MAX (envelope->knots[i], fitted.knots[i]);
}
