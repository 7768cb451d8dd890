/* The matchers `parts` and `fused`. Either may be opened with a file from models/trainer in place
 * of the model that is built in. */
#pragma once

#include "match/matcher.h"
#include "match/parts/compare.h"

G_BEGIN_DECLS

extern const FiMatcherClass fi_parts_class, fi_fused_class;

/* For @probe of @matcher, which is one of the two; both outlive the result. */
FiComparison fi_parts_begin_comparison (const FiMatcher *matcher, gconstpointer probe);

G_END_DECLS
