#include "face/crop.h"

FiAffine
fi_crop_to_picture (const FiPortrait *portrait, const FiFraming *framing)
{
  if (portrait->aligned)
    return (FiAffine){ .xx = (gfloat) portrait->picture->width / framing->width,
      .yy = (gfloat) portrait->picture->height / framing->height };

  FiPoint wanted[] = {
    { (framing->width - framing->eye_distance) / 2, framing->eye_row },
    { (framing->width + framing->eye_distance) / 2, framing->eye_row },
  };
  FiPoint eyes[] = {
    fi_portrait_pupil (portrait, FI_LANDMARK_LEFT_EYE),
    fi_portrait_pupil (portrait, FI_LANDMARK_RIGHT_EYE),
  };
  return fi_affine_fit_similarity (wanted, eyes, 2);
}

void
fi_crop_grey (const FiPortrait *portrait, const FiFraming *framing, guint8 *grey)
{
  FiAffine to_picture = fi_crop_to_picture (portrait, framing);

  fi_picture_warp_grey (portrait->picture, &to_picture, framing->width, framing->height, grey);
}
