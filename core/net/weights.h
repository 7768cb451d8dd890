/* The weight files of one folder, verified and held in memory. */
#pragma once

#include "net/graph.h"

G_BEGIN_DECLS

typedef enum {
  FI_NET_DETECTOR,
  FI_NET_MESH,
  FI_NET_RECOGNITION,
  FI_N_NETS,
} FiNet;

/* It never changes, so any thread may read it. */
typedef struct _FiWeights FiWeights;

/* Fails with FI_ERROR_MODEL, naming the file and the remedy. */
FiWeights *fi_weights_load (const gchar *model_dir, GError **error);
void fi_weights_free (FiWeights *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiWeights, fi_weights_free)

/* Unpacks @net afresh: as floats it is up to four times the size of its file. */
FiGraph *fi_weights_read_graph (const FiWeights *self, FiNet net, GError **error);

G_END_DECLS
