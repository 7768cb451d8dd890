#include "net/runtime.h"

#include <math.h>
#include <xnnpack.h>

/* The input, then the outputs. */
#define N_EXTERNALS (1 + FI_GRAPH_OUTPUTS)
#define MAX_TENSOR_VALUES (1 << 26)

struct _FiRuntime {
  xnn_runtime_t runtime;
  GArray *layers; /* XNNPACK may read their weights for as long as the runtime lives. */
  struct xnn_external_value externals[N_EXTERNALS];
};

typedef struct xnn_subgraph Subgraph;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Subgraph, xnn_delete_subgraph)

/* A layer's output. */
typedef struct {
  uint32_t id;
  size_t height, width, channels;
} Value;

/* The length of one side after @layer; 0 if the input is too small. */
static size_t
side_after (const FiLayer *layer, size_t side)
{
  if (layer->op == FI_OP_UPSAMPLE)
    return side * 2;
  if (layer->op == FI_OP_EXTEND)
    return side + layer->kernel;
  if (layer->stride == 0)
    return side;
  if (layer->padded)
    return (side + layer->stride - 1) / layer->stride;
  return side < layer->kernel ? 0 : (side - layer->kernel) / layer->stride + 1;
}

/* XNNPACK refuses the invalid id that a failure leaves, so the layer's definition reports it. */
static uint32_t
define_constant (Subgraph *subgraph, const GArray *floats, size_t n_dims, const size_t *dims)
{
  uint32_t id = XNN_INVALID_VALUE_ID;

  xnn_define_tensor_value (
      subgraph, xnn_datatype_fp32, n_dims, dims, floats->data, XNN_INVALID_VALUE_ID, 0, &id);
  return id;
}

static enum xnn_status
define_layer (Subgraph *subgraph, const FiLayer *layer, const Value *values, const Value *out)
{
  const Value *in = &values[layer->input], *other = &values[layer->other];
  size_t k = layer->kernel, s = layer->stride;
  uint32_t flags = layer->padded && k > 1 ? XNN_FLAG_TENSORFLOW_SAME_PADDING : 0;
  float low = layer->relu ? 0 : -INFINITY;

  switch (layer->op) {
    case FI_OP_CONVOLVE:
      return xnn_define_convolution_2d (subgraph, 0, 0, 0, 0, k, k, s, s, 1, 1, 1, in->channels,
          out->channels, low, INFINITY, in->id,
          define_constant (
              subgraph, layer->weights, 4, (size_t[]){ out->channels, k, k, in->channels }),
          define_constant (subgraph, layer->bias, 1, &out->channels), out->id, flags);
    case FI_OP_DEPTHWISE:
      return xnn_define_depthwise_convolution_2d (subgraph, 0, 0, 0, 0, k, k, s, s, 1, 1, 1,
          in->channels, low, INFINITY, in->id,
          define_constant (subgraph, layer->weights, 4, (size_t[]){ 1, k, k, in->channels }),
          define_constant (subgraph, layer->bias, 1, &out->channels), out->id, flags);
    case FI_OP_MAX_POOL:
      return xnn_define_max_pooling_2d (
          subgraph, 0, 0, 0, 0, k, k, s, s, 1, 1, low, INFINITY, in->id, out->id, flags);
    case FI_OP_AVERAGE_POOL:
      return xnn_define_average_pooling_2d (
          subgraph, 0, 0, 0, 0, k, k, s, s, low, INFINITY, in->id, out->id, flags);
    case FI_OP_ADD:
      if (in->width != other->width || in->height != other->height)
        return xnn_status_invalid_parameter;
      return xnn_define_add2 (subgraph, low, INFINITY, in->id, other->id, out->id, 0);
    case FI_OP_PRELU:
      return xnn_define_prelu (subgraph, in->id,
          define_constant (subgraph, layer->weights, 1, &out->channels), out->id, 0);
    case FI_OP_EXTEND:
      return xnn_define_static_constant_pad (subgraph, (size_t[4]){ 0 },
          (size_t[]){ 0, k, k, out->channels - in->channels }, 0, in->id, out->id, 0);
    case FI_OP_UPSAMPLE:
      return xnn_define_static_resize_bilinear_2d (
          subgraph, out->height, out->width, in->id, out->id, 0);
    default:
      return xnn_status_success;
  }
}

/* Gives the input and the outputs buffers of our own; XNNPACK finds room for the rest. */
static enum xnn_status
define_value (FiRuntime *self, Subgraph *subgraph, const FiGraph *graph, guint index, Value *value)
{
  size_t dims[] = { 1, value->height, value->width, value->channels };
  guint64 n_values = (guint64) value->height * value->width * value->channels;
  uint32_t external = index == 0 ? 0 : XNN_INVALID_VALUE_ID, flags = 0;

  if (n_values == 0 || n_values > MAX_TENSOR_VALUES)
    return xnn_status_invalid_parameter;

  for (guint i = 0; i < FI_GRAPH_OUTPUTS; i++) {
    if (graph->outputs[i] == index)
      external = 1 + i;
  }
  if (external != XNN_INVALID_VALUE_ID) {
    flags = index == 0 ? XNN_VALUE_FLAG_EXTERNAL_INPUT : XNN_VALUE_FLAG_EXTERNAL_OUTPUT;
    self->externals[external].id = external;
    self->externals[external].data = g_malloc0 (n_values * sizeof (gfloat) + XNN_EXTRA_BYTES);
  }
  return xnn_define_tensor_value (
      subgraph, xnn_datatype_fp32, 4, dims, NULL, external, flags, &value->id);
}

FiRuntime *
fi_runtime_new (const FiGraph *graph, gint width, gint height, GError **error)
{
  g_autoptr (FiRuntime) self = g_new0 (FiRuntime, 1);
  g_autoptr (Subgraph) subgraph = NULL;
  g_autofree Value *values = g_new0 (Value, graph->layers->len);
  enum xnn_status status = xnn_initialize (NULL);

  if (status == xnn_status_success)
    status = xnn_create_subgraph (N_EXTERNALS, 0, &subgraph);

  self->layers = g_array_ref (graph->layers);
  values[0] = (Value){ .height = height, .width = width };
  for (guint i = 0; i < graph->layers->len && status == xnn_status_success; i++) {
    const FiLayer *layer = fi_graph_layer (graph, i);

    values[i].height = side_after (layer, values[layer->input].height);
    values[i].width = side_after (layer, values[layer->input].width);
    values[i].channels = layer->channels;
    status = define_value (self, subgraph, graph, i, &values[i]);
    if (status == xnn_status_success)
      status = define_layer (subgraph, layer, values, &values[i]);
  }

  if (status == xnn_status_success)
    status = xnn_create_runtime_v2 (subgraph, NULL, 0, &self->runtime);
  if (status == xnn_status_success)
    status = xnn_setup_runtime (self->runtime, N_EXTERNALS, self->externals);
  if (status != xnn_status_success) {
    g_set_error (error, FI_ERROR, FI_ERROR_MODEL,
        "XNNPACK cannot run the network at %d x %d (status %d)", width, height, status);
    return NULL;
  }
  return g_steal_pointer (&self);
}

void
fi_runtime_free (FiRuntime *self)
{
  g_clear_pointer (&self->runtime, xnn_delete_runtime);
  g_array_unref (self->layers);
  for (guint i = 0; i < N_EXTERNALS; i++)
    g_free (self->externals[i].data);
  g_free (self);
}

gfloat *
fi_runtime_input (FiRuntime *self)
{
  return self->externals[0].data;
}

void
fi_runtime_invoke (FiRuntime *self)
{
  /* This fails only for a runtime that was never set up. */
  g_warn_if_fail (xnn_invoke_runtime (self->runtime) == xnn_status_success);
}

const gfloat *
fi_runtime_output (FiRuntime *self, guint index)
{
  return self->externals[1 + index].data;
}
