#include "face/quality.h"

#include <math.h>

#include "face/crop.h"

#define MIN_FACE_PIXELS 30
#define AMPLE_FACE_PIXELS 100
#define MAX_YAW 1.05f
#define MAX_PITCH 0.8f
#define MIN_SHARPNESS 0.55f /* As in a face of 14 pixels, enlarged. */
#define AMPLE_SHARPNESS 0.8f
#define MIN_BRIGHTEST 27 /* With fewer grey levels, noise can make a stranger look like anyone. */

/* The eyes and the nose, about as large as in a face of 48 pixels. */
#define CROP_SIDE 32
static const FiFraming framing = { CROP_SIDE, CROP_SIDE, 20, 11 };

static gfloat
square (gfloat x)
{
  return x * x;
}

/* Curvature over slope, which contrast does not change and blur lowers. */
static gfloat
measure_sharpness (guint8 (*grey)[CROP_SIDE])
{
  gfloat curvatures[2] = { 0 }, slopes[2] = { 1, 1 };

  for (gint y = 1; y < CROP_SIDE - 1; y++) {
    for (gint x = 1; x < CROP_SIDE - 1; x++) {
      curvatures[0] += square (grey[y][x - 1] - 2 * grey[y][x] + grey[y][x + 1]);
      curvatures[1] += square (grey[y - 1][x] - 2 * grey[y][x] + grey[y + 1][x]);
      slopes[0] += square ((grey[y][x + 1] - grey[y][x - 1]) / 2.0f);
      slopes[1] += square ((grey[y + 1][x] - grey[y - 1][x]) / 2.0f);
    }
  }
  /* Movement blurs one direction only. */
  return sqrtf (MIN (curvatures[0] / slopes[0], curvatures[1] / slopes[1]));
}

static guint8
find_brightest (const guint8 *grey)
{
  guint8 brightest = 0;

  for (gint i = 0; i < CROP_SIDE * CROP_SIDE; i++)
    brightest = MAX (brightest, grey[i]);
  return brightest;
}

FiQuality
fi_quality_assess (const FiPortrait *portrait)
{
  guint8 grey[CROP_SIDE][CROP_SIDE];
  FiQuality quality = { 0 };

  fi_crop_grey (portrait, &framing, (guint8 *) grey);

  gfloat size = fi_portrait_locate (portrait).rect.w, sharpness = measure_sharpness (grey);
  fi_portrait_pose (portrait, &quality.yaw, &quality.pitch);
  if (portrait->presence < FI_MIN_PRESENCE)
    quality.flaw = FI_FLAW_NO_FACE;
  else if (size < MIN_FACE_PIXELS)
    quality.flaw = FI_FLAW_SMALL;
  else if (fabsf (quality.yaw) > MAX_YAW || fabsf (quality.pitch) > MAX_PITCH)
    quality.flaw = FI_FLAW_TURNED;
  else if (find_brightest ((guint8 *) grey) < MIN_BRIGHTEST)
    quality.flaw = FI_FLAW_DARK;
  else if (sharpness < MIN_SHARPNESS)
    quality.flaw = FI_FLAW_BLURRED;

  quality.merit = MIN (size / AMPLE_FACE_PIXELS, 1) * MIN (sharpness / AMPLE_SHARPNESS, 1) *
      cosf (quality.yaw) * cosf (quality.pitch);
  return quality;
}

const gchar *
fi_flaw_describe (FiFlaw flaw)
{
  static const gchar *const words[] = {
    [FI_FLAW_NONE] = "clear",
    [FI_FLAW_SMALL] = "too small",
    [FI_FLAW_BLURRED] = "too blurred",
    [FI_FLAW_DARK] = "too dark",
    [FI_FLAW_TURNED] = "turned too far away",
    [FI_FLAW_NO_FACE] = "too unlike a face",
  };

  return words[flaw];
}
