/* The picture that `faceident explain` draws. */
#pragma once

#include "match/matcher.h"

G_BEGIN_DECLS

/* The face in question against one enrolled photo. */
typedef struct {
  gchar *name, *detail; /* Its caption. */
  FiExplanation explanation;
  FiPortrait *enrolled;
  FiAffine to_enrolled; /* From the explanation's grid into that portrait's picture. */
} FiComparison;

void fi_comparison_clear (FiComparison *self);

/* Writes a PNG file with a column for each of @comparisons. Fails in G_FILE_ERROR. */
gboolean fi_comparisons_save (const gchar *title, const FiPortrait *face,
    const FiComparison *comparisons, guint n_comparisons, const gchar *path, GError **error);

G_END_DECLS
