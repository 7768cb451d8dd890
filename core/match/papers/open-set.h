/* What both papers leave out, since they assume that every face is in the gallery: telling
 * strangers. */
#pragma once

#include "face/crop.h"
#include "match/fused/model.h"
#include "match/matcher.h"

G_BEGIN_DECLS

#define FI_CROP_CELLS_PER_SIDE 4
#define FI_CROP_CELLS 16

/* What a template keeps about its crop, besides the features. */
typedef struct {
  guint8 worn[FI_CROP_CELLS]; /* How much of each cell is at or near anything worn, up to 255. */
  guint8 is_whole;            /* It is all of an aligned picture, and was not cut by the eyes. */
  guint8 padding[15];
} FiCropFacts;

FiCropFacts fi_crop_facts_measure (
    const FiPartsModel *model, const FiPortrait *portrait, const FiFraming *framing);

/* From 0 to 1. Two strangers may share a scarf. */
static inline gfloat
fi_crop_facts_both_wear (const FiCropFacts *a, const FiCropFacts *b, guint cell)
{
  return MIN (a->worn[cell], b->worn[cell]) / 255.0f;
}

/* The likeness of strangers, at its worst, until a gallery shows better. */
typedef struct {
  gfloat mean, deviation;
} FiPrior;

/* The normal distribution that agrees with @strangers in the middle and in the tail. */
FiPrior fi_prior_fit (const FiCalibration *strangers);

/* Turns the likeness of a probe to each of @templates, in place, into evidence for
 * fi_open_set_calibration(). */
void fi_open_set_weigh (FiPrior prior, const FiTemplates *templates, gfloat *likenesses);

FiCalibration fi_open_set_calibration (void);

G_END_DECLS
