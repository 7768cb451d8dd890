/* Picks, from many pictures of one face, the few that are worth keeping. */
#pragma once

#include "match/matcher.h"

G_BEGIN_DECLS

/* The most that are enrolled at once from a video or a history. */
#define FI_MAX_PICKS 5

/* First the best of all; then, among the good, always the least like those picked, while there is
 * one that differs enough. Each of the @n has a template of @matcher, which takes those for probes,
 * and a usual quality. Sets up to @max @picks to their indices, and returns how many. */
guint fi_pick_varied (const FiMatcher *matcher, const gconstpointer *templates,
    const gfloat *qualities, guint n, guint max, guint *picks);

G_END_DECLS
