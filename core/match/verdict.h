/* Matches one face against a gallery, and decides what may be said of it. */
#pragma once

#include "face/quality.h"
#include "match/matcher.h"

G_BEGIN_DECLS

typedef struct {
  guint person;   /* As FiTemplates.people counts them. */
  guint template; /* Their best. */
  gdouble score;  /* Calibrated for this gallery's size. */
} FiRanked;

typedef struct {
  guint n_ranked;              /* 0 for an empty gallery, and then nothing below is set. */
  FiRanked ranked[FI_MAX_TOP]; /* The best first; scores never rise along it. */
  FiExplanation explanation;   /* Of the best. */
  gdouble visible;             /* The share of the parts that counted. */
} FiMatch;

/* Ranks the best @top people, and at least two so that a tie shows. @probe was made from
 * @portrait. */
void fi_match_probe (const FiMatcher *matcher, const FiPortrait *portrait, gconstpointer probe,
    const FiTemplates *templates, guint top, FiMatch *match);

/* The same for a face in a photo, or one in a video that has no name yet: a close call gets more
 * work. */
void fi_match_carefully (const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait,
    gpointer probe, const FiTemplates *templates, guint top, FiMatch *match);

/* The status of one look at a face. If it is `known`, the person is ranked[0]. */
FiStatus fi_match_status (const FiMatch *match, const FiQuality *quality, gdouble false_alarm_rate);

G_END_DECLS
