/* Which faces a gallery takes. */
#pragma once

#include "match/quality.h"

G_BEGIN_DECLS

/* Fails with FI_ERROR_NO_FACE for a face that is not worth enrolling, or with FI_ERROR_MODEL. Sets
 * @quality, unless that is NULL. */
gboolean fi_portrait_admit (
    const FiPortrait *portrait, FiEngine *engine, FiQuality *quality, GError **error);

/* The same test, for a portrait whose @quality is known. */
gboolean fi_portrait_is_admissible (const FiPortrait *portrait, const FiQuality *quality);

/* Returns what makes a face of this @quality a poor one to enrol, for g_free(); or NULL. */
gchar *fi_quality_complain (FiQuality quality);

G_END_DECLS
