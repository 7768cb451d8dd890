/* A convolutional network as a list of layers, whatever file it came from and whatever runs it.
 * Every layer gives a map of [row][column][channel] floats. */
#pragma once

#include "faceident/base.h"

G_BEGIN_DECLS

#define FI_GRAPH_MAX_OUTPUTS 16

typedef enum {
  FI_OP_INPUT,
  FI_OP_CONVOLVE,  /* Weights [channels][kernel][kernel][input's channels / groups], and a bias. */
  FI_OP_DEPTHWISE, /* Weights [kernel][kernel][channels], and a bias. */
  /* Fully connected. Each channel has a row of 8-bit weights over the input, in the order
   * [channel][row][column]. A row is cut into equal blocks, and each has a scale and an offset. */
  FI_OP_DENSE,
  FI_OP_MAX_POOL,
  FI_OP_AVERAGE_POOL,
  FI_OP_ADD,
  FI_OP_MULTIPLY, /* As with a sum, either term may be a single pixel. */
  FI_OP_PRELU,    /* Weights [channels]. */
  FI_OP_RELU,
  FI_OP_SIGMOID,
  FI_OP_EXTEND,   /* Adds channels of zeros, up to @channels. */
  FI_OP_BILINEAR, /* Twice as wide and high. */
  FI_OP_NEAREST,  /* Likewise. */
} FiOp;

typedef struct {
  guint top, left, bottom, right;
} FiPadding;

typedef struct {
  FiOp op;
  guint input, other; /* Earlier layers; @other is the second term of a sum or a product. */
  guint channels;     /* Of the output; 0 for as many as the input has. */
  guint kernel, stride, groups;
  FiPadding padding;
  gboolean same_padding;  /* TensorFlow's, which follows the input's size, in place of @padding. */
  gboolean relu;          /* On the output of a convolution or a sum. */
  GArray *weights, *bias; /* Of floats. */
  GBytes *quantised; /* Or NULL. If the weights are these integers, @weights has their scales. */

  /* Set by the graph. */
  guint width, height;                /* Of the output, for the graph's own input size. */
  const struct _FiKernel *own_kernel; /* NULL for a layer that XNNPACK runs. */
} FiLayer;

/* It does not change once it is read, so any thread may then use it. */
typedef struct {
  GArray *layers; /* Of FiLayer; the first is the input, of three channels. */
  guint outputs[FI_GRAPH_MAX_OUTPUTS];
  guint n_outputs;
} FiGraph;

/* @width and @height are the input size that the network's file gives. */
FiGraph *fi_graph_new (guint width, guint height);
FiGraph *fi_graph_ref (FiGraph *self);
void fi_graph_unref (FiGraph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiGraph, fi_graph_unref)

/* Appends @layer, taking its arrays, and returns its index. Returns 0, and adds nothing, if it does
 * not fit the layers that it names or the weights that it has. */
guint fi_graph_add (FiGraph *self, FiLayer layer);

/* Gives each layer that one of our own kernels can run to that kernel. No layer may be changed
 * afterwards. */
void fi_graph_choose_kernels (FiGraph *self);

static inline FiLayer *
fi_graph_layer (const FiGraph *self, guint index)
{
  return &g_array_index (self->layers, FiLayer, index);
}

/* Frees the arrays of a layer that was not added to a graph. */
void fi_layer_clear (FiLayer *self);

/* Takes @width and @height from the size of the layer's input to that of its output. They become 0
 * if the input is too small. */
void fi_layer_resize (const FiLayer *self, guint *width, guint *height);

/* Whether the layer can clamp its output as it writes it, so that a ReLU after it is free. */
gboolean fi_layer_takes_relu (const FiLayer *self);

/* An array of @n floats that are not set. */
GArray *fi_floats_new (gsize n);
GArray *fi_floats_new_filled (gsize n, gfloat value);

G_END_DECLS
