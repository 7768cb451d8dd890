/* Who a track is. Its best samples are pooled into one template, which is what the gallery judges
 * and what each further sample must fit. */
#pragma once

#include "sample.h"

G_BEGIN_DECLS

#define FI_POOL_SAMPLES 6

/* Starts as zeros, with a status of `uncertain`. Once known, it stays known as the same person. */
typedef struct {
  FiStatus status;
  FiVerdict *verdict; /* On the pool; NULL until the first sample. */
  FiVerdict *latest;  /* On the latest sample alone. */

  FiSample *samples[FI_POOL_SAMPLES]; /* The best first. */
  guint n_samples;
  guint n_changes;   /* Of the pool, each of which was another try at the gallery. */
  FiProbe pooled;    /* For the comparer. */
  gdouble usual_fit; /* The pair score that its samples have lately had against the pool. */
} FiIdentityState;

void fi_identity_clear (FiIdentityState *self);

typedef enum {
  FI_FIT_OTHER, /* The track's person, seen this well, would have fitted better. */
  FI_FIT_UNSURE,
  FI_FIT_SAME,  /* Well enough to carry a name at the false-alarm rate. */
  FI_FIT_USUAL, /* From fi_identity_add() alone: the same, and about as well as its samples do. */
} FiFit;

gboolean fi_identity_compare (FiIdentityState *self, FiSample *sample,
    const FiMatchContext *context, FiFit *fit, GError **error);

/* Compares a @sample that the track ran on to, and pools it unless it is of somebody else. */
gboolean fi_identity_add (FiIdentityState *self, FiSample *sample, const FiMatchContext *context,
    FiFit *fit, GError **error);

/* Judges the pool afresh, for a new gallery or rate. Sets @holds to whether any name still does. */
gboolean fi_identity_reconsider (
    FiIdentityState *self, const FiMatchContext *context, gboolean *holds, GError **error);

/* The number of tries that a pool is taken to have had after @n_changes. They overlap, so that the
 * false alarms of a whole track add up to no more than those of one photo. */
static inline gdouble
fi_identity_count_tries (guint n_changes)
{
  return 2.0 * n_changes;
}

G_END_DECLS
