/* The matchers `parts` and `fused`: the second is the first with a recognition network added. On
 * the basic set of models, which has no such network, they are the same. */
#pragma once

#include "match/matcher.h"

G_BEGIN_DECLS

extern const FiMatcherClass fi_parts_class, fi_fused_class;

/* For measuring what the shortlist costs: the scan of either, with every template in full. */
void fi_fused_scan_in_full (
    const FiMatcher *matcher, gconstpointer probe, const FiTemplates *templates, gfloat *evidence);

G_END_DECLS
