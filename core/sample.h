/* A sample is one face cut from one picture, and a verdict is what a gallery makes of it. Photos
 * and video share both. */
#pragma once

#include "gallery/snapshot.h"
#include "match/verdict.h"

G_BEGIN_DECLS

/* What sampling and matching need. It does not change while a picture is analysed. */
typedef struct {
  FiEngine *engine;
  const FiPartsModel *parts;
  FiSnapshot *snapshot; /* NULL without a gallery. */
  FiMatcher *comparer;  /* Compares samples with each other: `fused` or `parts`. */
  gdouble false_alarm_rate;
  guint top;
} FiMatchContext;

/* It keeps no pointer into the gallery, and never changes. */
typedef struct {
  FiStatus status;        /* If known, the person is candidates[0]. */
  gdouble score, visible; /* NAN if there was nobody to compare with. */
  gdouble pair_score;     /* Of the best candidate; or 0. */
  FiParts parts;          /* With corners in fractions of the face's rectangle in the view. */
  FiPoint landmarks[FI_N_LANDMARKS]; /* Likewise. */
  guint n_candidates;
  FiCandidate *candidates; /* The best first: the context's top, and at least two. */
  guint *templates;        /* Each one's best, in the snapshot. */
} FiVerdict;

FiVerdict *fi_verdict_ref (FiVerdict *self);
void fi_verdict_unref (FiVerdict *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiVerdict, fi_verdict_unref)

/* Whether both are known, as one person. Either may be NULL. */
gboolean fi_verdicts_agree (const FiVerdict *a, const FiVerdict *b);

/* A probe, and the matcher that made it. */
typedef struct {
  FiMatcher *matcher;
  gpointer bytes;
} FiProbe;

void fi_probe_clear (FiProbe *probe);

typedef struct {
  FiDetection face;
  FiPortrait *portrait;
  FiQuality quality;
  FiProbe probes[2]; /* For the comparer, and for a gallery that has another matcher. */
} FiSample;

/* With NULL for @face, all of @image is a face crop. No recognition network runs yet. */
FiSample *fi_sample_new (
    const FiMatchContext *context, const FiImage *image, const FiDetection *face, GError **error);
FiSample *fi_sample_ref (FiSample *self);
void fi_sample_unref (FiSample *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiSample, fi_sample_unref)

/* The probe for the context's comparer or its gallery's matcher. It is made once, and belongs to
 * @self. */
gconstpointer fi_sample_get_probe (
    FiSample *self, const FiMatchContext *context, FiMatcher *matcher, GError **error);

/* Matches the sample against the gallery. For @n_tries, see fi_match_status(). */
FiVerdict *fi_sample_judge (
    FiSample *self, const FiMatchContext *context, gdouble n_tries, GError **error);

/* Likewise for a @probe of the gallery's matcher that stands for the same face. */
FiVerdict *fi_sample_judge_probe (
    const FiSample *self, const FiMatchContext *context, gconstpointer probe, gdouble n_tries);

G_END_DECLS
