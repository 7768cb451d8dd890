/* What users have said of visits and groups. */
#pragma once

#include "history/store.h"

G_BEGIN_DECLS

/* The numbers are stored. */
typedef enum {
  FI_CORRECTION_REJECT,
  FI_CORRECTION_NAME,
  FI_CORRECTION_MERGE,
  FI_CORRECTION_SPLIT,
  FI_CORRECTION_IGNORE,
  FI_CORRECTION_HEED,
  FI_CORRECTION_NOTHING, /* It asked for what was so already. */
} FiCorrectionKind;

/* Whether they say that @group, or if that is 0 then @visit, is not the person of @other_group. */
gboolean fi_corrections_keep_apart (
    FiHistory *history, gint64 group, gint64 visit, gint64 other_group);

/* For @visits that are about to be erased: what has been said of them holds for their groups, so it
 * passes to the newest visit that is left in each. */
void fi_corrections_hand_on (FiHistory *history, const GArray *visits);

G_END_DECLS
