/* Runs one layer on XNNPACK. Nothing else knows that library. */
#pragma once

#include "net/kernels/kernels.h"

G_BEGIN_DECLS

/* XNNPACK may read this far past the end of a map. */
#define FI_XNNPACK_SPARE_BYTES 128

typedef struct xnn_runtime FiXnnpackLayer;

/* @layer's weights and the maps' values must outlive the result. @other is NULL but for a sum or a
 * product. Fails with FI_ERROR_MODEL. */
FiXnnpackLayer *fi_xnnpack_layer_new (
    const FiLayer *layer, const FiMap *in, const FiMap *other, const FiMap *out, GError **error);
void fi_xnnpack_layer_free (FiXnnpackLayer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiXnnpackLayer, fi_xnnpack_layer_free)

void fi_xnnpack_layer_run (FiXnnpackLayer *self);

G_END_DECLS
