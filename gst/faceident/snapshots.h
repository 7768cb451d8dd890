/* A folder of visits' portraits, of which only the newest are kept. */
#pragma once

#include "faceident.h"

G_BEGIN_DECLS

typedef struct _GstFiSnapshots GstFiSnapshots; /* One thread at a time. */

/* Makes @folder if need be. Snapshots from earlier runs count toward @max_files, where 0 is no
 * limit. Files of any other name are never touched. */
GstFiSnapshots *gst_fi_snapshots_open (const gchar *folder, guint max_files, GError **error);
void gst_fi_snapshots_free (GstFiSnapshots *self);

/* Writes TIME-VISIT.jpg, making the folder again if it is gone, and removes the oldest snapshots
 * past the limit. */
gboolean gst_fi_snapshots_save (
    GstFiSnapshots *self, const gchar *visit, const FiImage *portrait, GError **error);

G_END_DECLS
