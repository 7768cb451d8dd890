/* Sorts faces into groups that look alike, by k-means. No group has a label. */
#pragma once

#include "study/training/examples.h"

G_BEGIN_DECLS

/* @points has @n values for each of @examples. Fills @centres with @n for each of @n_groups, and
 * returns each example's group, for g_free(). A group of too few people to hide any one of them has
 * zeros for its centre. */
guint *fi_groups_fit (
    const GPtrArray *examples, const gfloat *points, gsize n, guint n_groups, gfloat *centres);

G_END_DECLS
