/* Finds faces of any size in a view, with BlazeFace on a pyramid of tiles. */
#pragma once

#include "image/view.h"
#include "net/engine.h"

G_BEGIN_DECLS

typedef struct {
  FiRect rect;       /* In the view, about square, from brow to chin; may reach past the edges. */
  gfloat roll;       /* The slope of the line through the eyes, in radians, clockwise. */
  gfloat confidence; /* From 0 to 1. */
} FiDetection;

#define FI_DETECTOR_CONFIDENCE 0.45f
/* Boxes vary, so that a face of the least size is kept down to this share of it. */
#define FI_DETECTOR_SIZE_TOLERANCE 0.8f

typedef struct {
  gfloat min_face_size;  /* In pixels of the view. The cost goes with its inverse square. */
  gfloat max_face_size;  /* Coarser levels than this needs are not searched; 0 for no bound. */
  gfloat min_confidence; /* 0 for FI_DETECTOR_CONFIDENCE. */
  FiRect region;         /* Where to look; empty for everywhere. */
} FiSearch;

/* Returns an array of FiDetection, from left to right. */
GArray *fi_detect_faces (
    FiEngine *engine, const FiImage *image, const FiSearch *search, GError **error);

/* What a search of @region for faces from @min_face_size costs: the pixels that the network is
 * given at the finest scale, where tiles overlap and are rounded up. */
gfloat fi_detect_cost (FiRect region, gfloat min_face_size);

/* The two halves of fi_detect_faces(), for a caller who knows which places are worth a second run.
 * The first returns an array of FiDetection for all that is faintly like a face, whatever
 * min_confidence. */
GArray *fi_detect_hints (
    FiEngine *engine, const FiImage *image, const FiSearch *search, GError **error);

/* Corrects the hint at @face, or a guess with no confidence, by a closer look. If there is nothing,
 * sets its confidence to 0. */
gboolean fi_detect_closely (
    FiEngine *engine, const FiImage *image, FiDetection *face, GError **error);

G_END_DECLS
