/* The labels by which an evaluation's figures are broken down, from the user's CSV file. */
#pragma once

#include "study/protocol.h"

G_BEGIN_DECLS

#define FI_MAX_LABELS 500

/* The photos that have one label in one column. */
typedef struct {
  gchar *column;
  gchar *label;    /* Empty for those that have none. */
  guint8 *members; /* For each of the protocol's photos. */
} FiLabelled;

/* The first cell of each row is a person's name or a photo's path, and the others are its labels.
 * Returns an array of the FiLabelled that have a probe or a stranger: column by column, each in
 * order of label. Fails with FI_ERROR_PARAMS, FI_ERROR_LIMIT, or in G_FILE_ERROR. */
GPtrArray *fi_labels_read (const gchar *path, const FiProtocol *protocol, GError **error);

G_END_DECLS
