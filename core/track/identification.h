/* Who a track is: its name if it has one, and the means to tell whether a face is still it. */
#pragma once

#include "track/evidence.h"
#include "track/look.h"

G_BEGIN_DECLS

/* Starts as zeros. Once known, it stays known as the same person. */
typedef struct {
  FiStatus status;
  FiLook *look;      /* The one that the status rests on; NULL until the first. */
  FiCloseup *best;   /* Likewise. If known, the one that matched the person best. */
  FiCloseup *latest; /* Of those that were not in doubt. */
  FiEvidence evidence;
  gint64 counted_ns;
  gint64 doubted_ns; /* Since when looks have failed to bear out the name; or 0. */
} FiIdentification;

void fi_identification_clear (FiIdentification *self);

/* Takes in a @closeup of the track's own face. */
void fi_identification_add (
    FiIdentification *self, FiCloseup *closeup, FiLookout *lookout, gint64 now_ns);

typedef enum {
  FI_LIKENESS_OTHER,
  FI_LIKENESS_LIKELY, /* Not enough to name anyone, but few strangers come so close. */
  FI_LIKENESS_UNSURE,
  FI_LIKENESS_SAME,
} FiLikeness;

/* Whether @closeup is of the track's person, on looks alone. */
FiLikeness fi_identification_compare (
    const FiIdentification *self, FiCloseup *closeup, FiLookout *lookout);

/* Whether the name, if any, still holds for a @closeup that the track ran on to without a break. A
 * face can turn into another even so, in a dissolve or as someone steps in front. */
gboolean fi_identification_confirm (
    FiIdentification *self, FiCloseup *closeup, FiLookout *lookout, gint64 now_ns);

/* Judges the track afresh, for a new gallery or rate. Returns FALSE if its name no longer holds. */
gboolean fi_identification_reconsider (FiIdentification *self, FiLookout *lookout);

G_END_DECLS
