/* Matches one face against a gallery, and decides what may be said of it. */
#pragma once

#include "match/matcher.h"
#include "match/quality.h"

G_BEGIN_DECLS

typedef struct {
  guint person;       /* As FiTemplates.people counts them. */
  guint template;     /* Their best. */
  gdouble pair_score; /* As against that template alone. */
  gdouble score;      /* For this gallery. */
} FiRanked;

typedef struct {
  guint n_templates;
  gfloat power;                /* The matcher's. */
  guint n_ranked;              /* 0 for an empty gallery, and then nothing below is set. */
  FiRanked ranked[FI_MAX_TOP]; /* The best first; scores never rise along it. */
  FiExplanation explanation;   /* Of the best. */
  gdouble visible;             /* The share of the parts that counted. */
} FiMatch;

/* Ranks the best @top people, and at least two so that a tie shows. @probe was made from
 * @portrait, which a matcher that pools needs only to place the explanation. */
void fi_match_probe (const FiMatcher *matcher, const FiPortrait *portrait, gconstpointer probe,
    const FiTemplates *templates, guint top, FiMatch *match);

/* The evidence of @probe against one @template, and its pair score. */
gfloat fi_match_evidence (const FiMatcher *matcher, gconstpointer probe, gconstpointer template);
gdouble fi_match_pair (const FiMatcher *matcher, gconstpointer probe, gconstpointer template);

/* The status of a face of this @quality. If it is `known`, the person is ranked[0]. The face is
 * taken to have had @n_tries at the gallery, each as likely as the others to match by chance. */
FiStatus fi_match_status (
    const FiMatch *match, const FiQuality *quality, gdouble false_alarm_rate, gdouble n_tries);

G_END_DECLS
