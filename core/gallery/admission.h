/* Which faces a gallery takes. */
#pragma once

#include "match/quality.h"

G_BEGIN_DECLS

/* Fails with FI_ERROR_NO_FACE for a face that is not worth enrolling, or with FI_ERROR_MODEL. Sets
 * @quality, unless that is NULL. */
gboolean fi_portrait_admit (
    const FiPortrait *portrait, FiEngine *engine, FiQuality *quality, GError **error);

G_END_DECLS
