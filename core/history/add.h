/* Adding visits to a history. */
#pragma once

#include "history/record.h"

G_BEGIN_DECLS

/* Stores all or none of the @n @records, but for those that it has, and groups them. If another
 * model's visits lack their templates, the grouping is left to fi_history_catch_up(), and
 * @is_behind, which may be NULL, says so. */
gboolean fi_history_add (
    FiHistory *self, FiVisitRecord *const *records, guint n, gboolean *is_behind, GError **error);

/* Likewise for the last @records of a @file, which is then whole. @uuids are those of all its
 * visits: any others of it, or of a file that lay at its path before, are erased. */
gboolean fi_history_finish_file (FiHistory *self, const FiSource *file,
    FiVisitRecord *const *records, guint n, GHashTable *uuids, GError **error);

G_END_DECLS
