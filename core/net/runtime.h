/* A graph made ready to run at one input size. */
#pragma once

#include "net/graph.h"

G_BEGIN_DECLS

/* One thread at a time. */
typedef struct _FiRuntime FiRuntime;

/* Keeps a reference to @graph. Fails with FI_ERROR_MODEL. */
FiRuntime *fi_runtime_new (FiGraph *graph, gint width, gint height, GError **error);
void fi_runtime_free (FiRuntime *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiRuntime, fi_runtime_free)

/* A run uses up its input. */
gfloat *fi_runtime_input (FiRuntime *self);
void fi_runtime_invoke (FiRuntime *self);
const gfloat *fi_runtime_output (FiRuntime *self, guint index);

G_END_DECLS
