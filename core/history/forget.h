/* Erasing visits. */
#pragma once

#include "history/store.h"

G_BEGIN_DECLS

/* For a writer: erases @visits and all that was made from them, and then those of @sources, which
 * may be NULL, that have no visits left. */
void fi_visits_erase (FiHistory *history, const GArray *visits, const GArray *sources);

/* Erases the visits that are older than their cameras keep them, and the templates of models that
 * have long been out of use. Writes nothing if there are none. */
gboolean fi_history_expire (FiHistory *self, GError **error);

G_END_DECLS
