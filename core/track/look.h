/* One look at a face: how well it shows, and whom it resembles. */
#pragma once

#include "gallery/snapshot.h"
#include "match/verdict.h"

G_BEGIN_DECLS

/* What looking needs. It owns nothing. */
typedef struct {
  FiEngine *engine;
  const FiSnapshot *snapshot; /* NULL when there is nobody to name. */
  gdouble false_alarm_rate;
  guint top;
} FiLookout;

/* It keeps no pointer into the gallery, and never changes. */
typedef struct {
  FiStatus status;        /* On this look alone. If known, the person is candidates[0]. */
  gdouble score, visible; /* NAN if there was nobody to compare with. */
  FiParts parts;          /* With corners in fractions of the face's rectangle in the view. */
  guint n_candidates;
  FiCandidate candidates[]; /* The best first: the lookout's top, and at least two. */
} FiLook;

/* Matches the face at @rect, of which @portrait was cut. */
FiLook *fi_look_new (const FiLookout *lookout, const FiPortrait *portrait, const FiQuality *quality,
    FiRect rect, GError **error);
FiLook *fi_look_ref (FiLook *self);
void fi_look_unref (FiLook *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiLook, fi_look_unref)

G_END_DECLS
