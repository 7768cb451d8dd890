/* Whether a portrait shows enough to judge whose face it is. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

typedef enum {
  FI_FLAW_NONE,
  FI_FLAW_SMALL,
  FI_FLAW_BLURRED,
  FI_FLAW_DARK,
  FI_FLAW_TURNED,
  FI_FLAW_NO_FACE, /* The mesh found nothing to fit: a hand, a pet, the back of a head. */
} FiFlaw;

typedef struct {
  FiFlaw flaw;       /* A face with a flaw is `uncertain`, and is not worth enrolling. */
  gfloat merit;      /* From 0 to 1; the higher, the better a photo to enrol. */
  gfloat yaw, pitch; /* In radians; 0 is facing the camera. */
} FiQuality;

FiQuality fi_quality_assess (const FiPortrait *portrait);

/* Ends the sentence "the face is ...". */
const gchar *fi_flaw_describe (FiFlaw flaw);

G_END_DECLS
