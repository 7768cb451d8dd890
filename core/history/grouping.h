/* Puts visits in groups, one for each person. All these are for a writer. */
#pragma once

#include "history/store.h"

G_BEGIN_DECLS

/* Groups up to @limit of the pending visits, the oldest first, unless some visit still lacks its
 * template. Returns whether none is left. The models must be loaded. */
gboolean fi_grouping_place_pending (FiHistory *history, guint limit);

/* Makes an empty group, and returns its number. */
gint64 fi_group_found (FiHistory *history);

/* The group that @number now stands for, after any merges. It may be empty. */
gint64 fi_group_resolve (FiHistory *history, gint64 number);

/* Likewise, but fails the transaction with FI_ERROR_NOT_FOUND unless that has visits. */
gint64 fi_group_find (FiHistory *history, gint64 number);

/* Moves every visit of @group to @into, where its number then leads. The subgroups stay. */
void fi_group_merge (FiHistory *history, gint64 group, gint64 into);

/* For after visits have been moved or erased: counts those of @groups again, and elects the
 * exemplars that they lack. */
void fi_groups_repair (FiHistory *history, const GArray *groups);

G_END_DECLS
