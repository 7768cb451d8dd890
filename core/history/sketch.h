/* A sketch is the small part of a template that tells most: enough to pick, from every visit there
 * is, the few that are worth reading and comparing in full. */
#pragma once

#include "match/matcher.h"

G_BEGIN_DECLS

/* Any bytes are safe to compare, at any address. */
gsize fi_sketch_bytes (const FiMatcher *matcher);
void fi_sketch_make (const FiMatcher *matcher, gconstpointer template, guint8 *sketch);

/* Sets @likeness for each of the @n @others, which lie back to back: the most evidence that its
 * template and that of @sketch can be expected to give, in standard deviations among strangers. */
void fi_sketch_compare (
    const guint8 *sketch, const guint8 *others, gsize n, gsize sketch_bytes, gfloat *likeness);

/* How far below that it may fall for a template against which @sketch's is judged. */
gfloat fi_sketch_get_doubt (const guint8 *sketch);

/* What fi_sketch_compare() gives for templates that may reach @pair_score. */
gfloat fi_sketch_least (gdouble pair_score);

G_END_DECLS
