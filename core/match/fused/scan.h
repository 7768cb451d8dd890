/* Compares one probe with a whole gallery. */
#pragma once

#include "match/fused/compare.h"
#include "match/matcher.h"

G_BEGIN_DECLS

/* A large gallery is first compared roughly. This many templates, and one in FI_SHORTLIST_RATIO of
 * the rest, are then compared in full. */
#define FI_SHORTLIST_LEAST 256
#define FI_SHORTLIST_RATIO 24

/* Sets @evidence for each template: -INFINITY for those that did not make the shortlist, which has
 * @n_wanted or a few more. */
void fi_fused_scan (const FiComparison *comparison, const FiScoring *scoring,
    const FiTemplates *templates, guint n_wanted, gfloat *evidence);

G_END_DECLS
