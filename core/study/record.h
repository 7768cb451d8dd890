/* What `evaluate --save` writes, so that another system can be given the very same trials.
 * docs/evaluation.md gives the layout. Both calls fail in G_FILE_ERROR. */
#pragma once

#include "study/evaluation.h"

G_BEGIN_DECLS

gboolean fi_record_protocol (const FiEvaluation *evaluation, GError **error);

/* Any thread may call. */
gboolean fi_record_photo (const FiEvaluation *evaluation, guint photo, gboolean enrolled,
    const FiScene *scene, const FiCondition *condition, GError **error);

G_END_DECLS
