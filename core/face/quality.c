#include "face/quality.h"

#include <math.h>

#define MIN_FACE_PIXELS 32
#define MIN_PRESENCE 0.03f
#define MAX_YAW 1.05f
#define MAX_PITCH 0.8f

/* The angle by which the line between two mesh points leaves the picture's plane. */
static gfloat
tilt (const FiPortrait *portrait, guint a, guint b)
{
  return atan2f (portrait->depths[b] - portrait->depths[a],
      fi_point_distance (portrait->points[a], portrait->points[b]));
}

FiQuality
fi_quality_assess (const FiPortrait *portrait)
{
  gfloat size = fi_portrait_locate (portrait).rect.w;
  FiQuality quality = { .yaw = tilt (portrait, 234, 454), .pitch = tilt (portrait, 10, 152) };

  if (portrait->presence < MIN_PRESENCE)
    quality.flaw = FI_FLAW_NO_FACE;
  else if (size < MIN_FACE_PIXELS)
    quality.flaw = FI_FLAW_SMALL;
  else if (fabsf (quality.yaw) > MAX_YAW || fabsf (quality.pitch) > MAX_PITCH)
    quality.flaw = FI_FLAW_TURNED;

  quality.merit = MIN (size / 100, 1) * cosf (quality.yaw) * cosf (quality.pitch);
  return quality;
}

const gchar *
fi_flaw_describe (FiFlaw flaw)
{
  static const gchar *const words[] = {
    [FI_FLAW_NONE] = "clear",
    [FI_FLAW_SMALL] = "too small",
    [FI_FLAW_BLURRED] = "too blurred",
    [FI_FLAW_TURNED] = "turned too far away",
    [FI_FLAW_NO_FACE] = "too unlike a face",
  };

  return words[flaw];
}
