/* Reads FlatBuffers tables without trusting them. A read outside the file gives zero and marks the
 * reader as broken, so a caller may walk on and check once. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct {
  const guint8 *data;
  gsize size;
  gboolean broken;
} FiFlat;

/* Tables are named by their position in the file; 0 is an absent table, whose fields are absent. */
typedef gsize FiFlatTable;

typedef struct {
  gsize start; /* All of its items lie inside the file. */
  guint length;
} FiFlatVector;

FiFlatTable fi_flat_root (FiFlat *self);

/* An unsigned field of 1, 2 or 4 bytes; 0 if absent. */
guint32 fi_flat_number (FiFlat *self, FiFlatTable table, guint field, gsize n_bytes);
FiFlatTable fi_flat_table (FiFlat *self, FiFlatTable table, guint field);
FiFlatVector fi_flat_vector (FiFlat *self, FiFlatTable table, guint field, gsize item_bytes);

/* Items of a vector whose items have 4 bytes. */
guint32 fi_flat_number_at (FiFlat *self, FiFlatVector vector, guint index);
FiFlatTable fi_flat_table_at (FiFlat *self, FiFlatVector vector, guint index);

G_END_DECLS
