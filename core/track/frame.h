/* What the steps of the tracker work from in one frame, and what they hand on. */
#pragma once

#include "sample.h"
#include "track/clock.h"
#include "track/zones.h"

G_BEGIN_DECLS

typedef struct {
  const FiMatchContext *match;
  const FiAnalyzerParams *params;
  const FiZones *zones;
  const FiFrame *frame;
  const FiImage *image;

  /* Set by the tracker. */
  FiRect view;
  const FiClock *clock;
  gboolean hurried; /* The frame is late, and no network may run. */
} FiFrameContext;

/* A place where there may be a face, before it is known whose. */
typedef struct {
  FiDetection face; /* With a confidence of 0 if it is only where a track's picture has moved to. */
  gint given;       /* Its index in FiFrame.boxes, or -1. */
  FiSample *sample; /* Or NULL, until one is needed. */
  gboolean contested;     /* Its sample could not tell whether it is that of a track nearby. */
  struct _FiTrack *track; /* Or NULL, until it is associated with one. */
} FiObservation;

G_END_DECLS
