/* Enrolling from a history's portraits. */
#pragma once

#include "faceident/history.h"

G_BEGIN_DECLS

/* As fi_history_enroll(), with the name and the reports of @params. */
GPtrArray *fi_history_enroll_with (FiHistory *self, const FiVisitQuery *query, FiGallery *gallery,
    const FiEnrollParams *params, GError **error);

G_END_DECLS
