/* A convolutional network as a list of layers, whatever file it came from and whatever runs it. */
#pragma once

#include "faceident/base.h"

G_BEGIN_DECLS

#define FI_GRAPH_OUTPUTS 2

typedef enum {
  FI_OP_INPUT,
  FI_OP_CONVOLVE,  /* Weights [channels][kernel][kernel][input's channels], and a bias. */
  FI_OP_DEPTHWISE, /* Weights [kernel][kernel][channels], and a bias. */
  FI_OP_MAX_POOL,
  FI_OP_AVERAGE_POOL,
  FI_OP_ADD,
  FI_OP_PRELU,    /* Weights [channels]. */
  FI_OP_EXTEND,   /* Adds zeros: @kernel more rows and columns, and channels up to @channels. */
  FI_OP_UPSAMPLE, /* Twice as wide and high, bilinear. */
} FiOp;

typedef struct {
  FiOp op;
  guint input, other; /* Earlier layers; @other is the second term of FI_OP_ADD. */
  guint channels;     /* Of the output; 0 for as many as the input has. */
  guint kernel, stride;
  gboolean padded;        /* TensorFlow's "same" rather than "valid". */
  gboolean relu;          /* On the output of a convolution or a sum. */
  GArray *weights, *bias; /* Of floats. */
} FiLayer;

typedef struct {
  GArray *layers; /* Of FiLayer; the first is the RGB input. */
  guint outputs[FI_GRAPH_OUTPUTS];
} FiGraph;

FiGraph *fi_graph_new (void);
void fi_graph_free (FiGraph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiGraph, fi_graph_free)

/* Appends @layer, taking its arrays, and returns its index. Returns 0, and adds nothing, if it does
 * not fit the layers that it names or the weights that it has. */
guint fi_graph_add (FiGraph *self, FiLayer layer);

static inline FiLayer *
fi_graph_layer (const FiGraph *self, guint index)
{
  return &g_array_index (self->layers, FiLayer, index);
}

/* An array of @n floats that are not set. */
GArray *fi_floats_new (gsize n);

G_END_DECLS
