/* How well a portrait shows whose face it is. This one measure decides what may be enrolled, what
 * `check` finds poor, when a face is `unknown` rather than `uncertain`, and how much a sample of a
 * track counts. It needs no recognition network. */
#pragma once

#include "match/fused/template.h"

G_BEGIN_DECLS

typedef enum {
  FI_FLAW_SMALL,
  FI_FLAW_BLURRED,
  FI_FLAW_DARK,
  FI_FLAW_TURNED,
  FI_FLAW_COVERED,
  FI_FLAW_NO_FACE, /* The mesh finds little to fit: a hand, a pet, the back of a head. */
  FI_N_FLAWS,
} FiFlaw;

/* The evidence that such a face gives against a good photo of the same person, in standard
 * deviations among strangers. A name takes about 4.5. */
typedef struct {
  gfloat usual; /* The median. */
  gfloat least; /* All but FI_QUALITY_MISS_SHARE of such faces give more. */
  FiFlaw flaw;  /* What lowers it most. */
} FiQuality;

#define FI_QUALITY_MISS_SHARE 0.02f

/* The usual evidence that a face needs to be named at all, to be enrolled, and to pass `check`. */
#define FI_QUALITY_TO_NAME 1.5f
#define FI_QUALITY_TO_ENROLL 3.0f
#define FI_QUALITY_GOOD 5.0f

/* The outputs of the model's quality regression. */
enum {
  FI_QUALITY_USUAL,
  FI_QUALITY_LEAST,
};

FiQuality fi_quality_assess (const FiPartsModel *model, const FiPortrait *portrait);

/* How much a sample counts among others of its face: the evidence in it goes with the square of its
 * @usual quality. */
static inline gfloat
fi_quality_weight (gfloat usual)
{
  return MAX (usual, 1) * MAX (usual, 1);
}

/* Whether a face of this quality is seen well enough that its own photo would have got more than
 * @pair_score, from a matcher of this @power. */
gboolean fi_quality_rules_out (const FiQuality *self, gdouble pair_score, gfloat power);

/* Fills the regression's inputs from the FI_APPEARANCE_CUES of a face. */
void fi_quality_describe (const gfloat *cues, gfloat *inputs);

/* Ends the sentence "the face is ...". */
const gchar *fi_flaw_describe (FiFlaw flaw);

G_END_DECLS
