/* The work that visits from other models leave: computing their templates, and then grouping those
 * that had to wait for that. */
#pragma once

#include "history/store.h"

G_BEGIN_DECLS

/* Does a second or two of it, on up to @n_threads, where 0 is one a core. Other writers wait only
 * while the results are stored. Sets @is_done to whether nothing is left, and writes nothing if
 * nothing was. */
gboolean fi_history_catch_up (FiHistory *self, guint n_threads, gboolean *is_done, GError **error);

/* Whether any visit is known to wait for its group. */
gboolean fi_history_has_pending (FiHistory *self);

G_END_DECLS
