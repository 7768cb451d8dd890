/* Finds faces of any size in a view. */
#pragma once

#include "faceident/analyzer.h"
#include "image/view.h"
#include "net/engine.h"

G_BEGIN_DECLS

typedef struct {
  FiRect rect;            /* In the view, square, from brow to chin; may reach past the edges. */
  gfloat roll;            /* In radians, clockwise. */
  gboolean roll_is_known; /* A detector also finds a face that is upside down, and takes it as
                             upright. */
  gfloat confidence;      /* From 0 to 1. */
  gboolean has_landmarks;
  FiPoint landmarks[FI_N_LANDMARKS];
} FiDetection;

/* A detection below the first of these is weak: enough to go on following a face, but not to report
 * a new one. */
#define FI_STRONG_CONFIDENCE 0.6f
#define FI_WEAK_CONFIDENCE 0.3f
#define FI_FAINT_CONFIDENCE 0.1f /* The least that is worth a close look. */
/* What reaches this needs no second opinion. */
#define FI_SURE_CONFIDENCE 0.8f

/* Boxes vary, so that a face of the least size is kept down to this share of it. */
#define FI_DETECTOR_SIZE_TOLERANCE 0.8f
/* Two boxes that overlap by more, as intersection over union, are of one face. */
#define FI_SAME_FACE_OVERLAP 0.3f
/* From this overlap on, another detector's box frames a face well enough to be kept. */
#define FI_FAIR_FRAME_OVERLAP 0.5f

/* @map keeps angles. */
FiDetection fi_detection_transform (FiDetection self, const FiAffine *map);

typedef struct {
  gfloat min_face_size;  /* In pixels of the view. The cost goes with its inverse square. */
  gfloat max_face_size;  /* Coarser levels than this needs are not searched; 0 for no bound. */
  gfloat min_confidence; /* 0 for FI_STRONG_CONFIDENCE. */
  FiRect region;         /* Where to look; empty for everywhere. */
  guint quarter_turns;   /* Clockwise, of the faces that are expected. */
  gboolean any_way_up;   /* For fi_detect_faces(): if there is no face that way, try the others. */
  gboolean smooth;       /* Against noise, at the cost of the smallest faces. */
  gboolean lift_black;   /* A face is found behind a grey bar, but not behind a black one. */
  gboolean reflect; /* At the edges: half a face is not found, but it is beside its mirror image. */
  gfloat skip_first, skip_last; /* Shares of the tiles that are left for another time. */
} FiSearch;

/* Runs the network on tiles of the view, at as many scales as are needed. Returns an array of
 * FiDetection, the likeliest first, which may be somewhat smaller than was asked. */
GArray *fi_detect_in_pyramid (
    FiEngine *engine, const FiImage *image, const FiSearch *search, GError **error);

/* Runs the network on one place, upright and at the size that it sees best, and replaces the guess
 * at @face with what it finds there. If nothing reaches @min_confidence, sets its confidence to 0.
 */
gboolean fi_detect_closely (FiEngine *engine, const FiImage *image, gfloat min_confidence,
    FiDetection *face, GError **error);

/* Seeks a face within the rectangle of @box, which another detector has given. If there is one, and
 * the box is not already a fair frame for it, replaces @box with it. */
gboolean fi_detect_within (
    FiEngine *engine, const FiImage *image, FiDetection *box, GError **error);

/* Settles the confidence of a doubtful detection, by a close look and if need be by the mesh. */
gboolean fi_detect_confirm (
    FiEngine *engine, const FiImage *image, FiDetection *face, GError **error);

/* The search, with each detection confirmed. Returns an array of FiDetection,
 * from left to right. */
GArray *fi_detect_faces (
    FiEngine *engine, const FiImage *image, const FiSearch *search, GError **error);

G_END_DECLS
