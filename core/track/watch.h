/* What every step in the analysis of a frame works from. */
#pragma once

#include "track/clock.h"
#include "track/report.h"
#include "track/zones.h"

G_BEGIN_DECLS

/* The analyzer's settings, and its means. */
typedef struct {
  FiLookout lookout;
  FiZones *zones;
  gfloat min_face_size;
  gboolean every_frame, thorough;
  FiReport *report;
} FiWatch;

/* One frame, under that watch. */
typedef struct {
  FiWatch *watch;
  const FiFrame *frame;
  const FiImage *image;
  FiRect view;
  const FiClock *clock;
  gboolean hurried; /* No network may run. */
} FiMoment;

/* A face in one frame, before it is known whose. */
typedef struct {
  FiDetection face;
  gint given; /* Its index in FiFrame.boxes, or -1. */
} FiFind;

G_END_DECLS
