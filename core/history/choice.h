/* Finds the visits that a query chooses. */
#pragma once

#include "history/naming.h"
#include "history/query.h"

G_BEGIN_DECLS

typedef enum {
  FI_CHOOSE_TO_SHOW,
  /* Also the ignored groups; and with a name, the nameless visits in that person's groups. */
  FI_CHOOSE_TO_ERASE,
} FiPurpose;

/* As fi_history_list_visits(). */
GPtrArray *fi_choose (FiNaming *naming, const FiVisitQuery *query, FiPurpose purpose,
    const gchar *cursor, guint limit, gchar **next);

/* The newest of @candidates that is named as @person, or NULL. */
FiVisit *fi_choose_newest (FiNaming *naming, const GArray *candidates, gint person);

/* The id of a visit. Fails the transaction with FI_ERROR_NOT_FOUND. */
gint64 fi_visit_find (FiHistory *history, const gchar *uuid);

G_END_DECLS
