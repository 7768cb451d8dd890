/* Compares one probe with a whole gallery. */
#pragma once

#include "match/matcher.h"
#include "match/parts/compare.h"

G_BEGIN_DECLS

/* Past this many fused templates, only a shortlist of about one in FI_SHORTLIST_RATIO is compared
 * in full. */
#define FI_SHORTLIST_FROM 20000
#define FI_SHORTLIST_RATIO 12

/* Sets @evidence for each template. With @shortlist, which needs fused templates, it is -INFINITY
 * for those that did not make it. */
void fi_parts_scan (const FiComparison *comparison, const FiTemplates *templates,
    gboolean shortlist, gfloat *evidence);

G_END_DECLS
