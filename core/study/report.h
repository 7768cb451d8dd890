/* An evaluation as one HTML page that needs no other file. */
#pragma once

#include "study/tally.h"

G_BEGIN_DECLS

/* Reads a few of the photos again, for its pictures. Fails in G_FILE_ERROR. */
gboolean fi_report_write (
    const FiEvaluation *evaluation, const GArray *rows, const gchar *path, GError **error);

G_END_DECLS
