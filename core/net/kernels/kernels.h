/* The three kinds of layer that take nearly all of the networks' time, and that XNNPACK runs at
 * half the speed or in several times the memory. Each applies its layer's activation as it writes.
 */
#pragma once

#include "net/graph.h"

G_BEGIN_DECLS

/* A layer's output. */
typedef struct {
  guint width, height, channels;
  gfloat *values; /* [row][column][channel] */
} FiMap;

typedef struct _FiKernel {
  /* Whether it can run @layer, whose input has @n_inputs channels. If so, it may have repacked the
   * layer's weights for itself. */
  gboolean (*adopt) (FiLayer *layer, guint n_inputs);
  /* Negative outputs are multiplied by the slope of their channel. */
  void (*run) (const FiLayer *layer, const gfloat *slopes, const FiMap *in, const FiMap *out);
} FiKernel;

/* FI_OP_DENSE, whose 8-bit weights are each read once. */
extern const FiKernel fi_dense_kernel;

/* 3 x 3 depthwise convolutions. */
extern const FiKernel fi_depthwise_kernel;

/* Wide 1 x 1 convolutions, in 16-bit integers. The outputs are within about 1e-4 of their size. */
extern const FiKernel fi_pointwise_kernel;

/* For tests: keeps the last of those to AVX2, on a CPU that has more. */
extern const FiKernel fi_pointwise_avx2_kernel;

G_END_DECLS
