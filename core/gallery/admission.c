#include "gallery/admission.h"

/* More is asked of a photo to enrol than of a face to name: a swirl or a wheel that is enrolled
 * lends its name to others for good. */
#define MIN_PRESENCE 0.0f

/* Whoever passes a ready-made crop has chosen its size and pose. */
static gboolean
shows_face (const FiPortrait *portrait)
{
  return portrait->presence >= (portrait->aligned ? FI_MIN_PRESENCE : MIN_PRESENCE);
}

gboolean
fi_portrait_is_admissible (const FiPortrait *portrait, const FiQuality *quality)
{
  return shows_face (portrait) && (quality->usual >= FI_QUALITY_TO_ENROLL || portrait->aligned);
}

gboolean
fi_portrait_admit (const FiPortrait *portrait, FiEngine *engine, FiQuality *quality, GError **error)
{
  const FiPartsModel *model = fi_parts_model_get (fi_engine_get_models (engine), error);

  if (!model)
    return FALSE;

  FiQuality found = fi_quality_assess (model, portrait);
  if (quality)
    *quality = found;
  if (!shows_face (portrait))
    g_set_error_literal (error, FI_ERROR, FI_ERROR_NO_FACE, "no face is plainly visible");
  else if (!fi_portrait_is_admissible (portrait, &found))
    g_set_error (
        error, FI_ERROR, FI_ERROR_NO_FACE, "the face is %s", fi_flaw_describe (found.flaw));
  else
    return TRUE;
  return FALSE;
}

gchar *
fi_quality_complain (FiQuality quality)
{
  return quality.usual < FI_QUALITY_GOOD
      ? g_strdup_printf ("the face is %s", fi_flaw_describe (quality.flaw))
      : NULL;
}
