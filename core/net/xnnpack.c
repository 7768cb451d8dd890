#include "net/xnnpack.h"

#include <math.h>
#include <xnnpack.h>

#include "config.h"

G_STATIC_ASSERT (FI_XNNPACK_SPARE_BYTES >= XNN_EXTRA_BYTES);

typedef struct xnn_subgraph Subgraph;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Subgraph, xnn_delete_subgraph)

typedef struct {
  uint32_t id;
  size_t height, width, channels;
} Tensor;

/* In 2024, XNNPACK replaced its call for each elementwise operator with two general ones. */
#ifdef HAVE_XNN_DEFINE_BINARY
static enum xnn_status
define_elementwise (Subgraph *subgraph, FiOp op, float low, uint32_t a, uint32_t b, uint32_t out)
{
  switch (op) {
    case FI_OP_ADD:
      return xnn_define_binary (
          subgraph, xnn_binary_add, &(struct xnn_binary_params){ low, INFINITY }, a, b, out, 0);
    case FI_OP_MULTIPLY:
      return xnn_define_binary (subgraph, xnn_binary_multiply, NULL, a, b, out, 0);
    case FI_OP_PRELU:
      return xnn_define_binary (subgraph, xnn_binary_prelu, NULL, a, b, out, 0);
    case FI_OP_RELU:
      return xnn_define_unary (subgraph, xnn_unary_clamp,
          &(union xnn_unary_params){ .clamp = { 0, INFINITY } }, a, out, 0);
    default:
      return xnn_define_unary (subgraph, xnn_unary_sigmoid, NULL, a, out, 0);
  }
}

static enum xnn_status
set_up (xnn_runtime_t runtime, size_t n_externals, const struct xnn_external_value *externals)
{
  enum xnn_status status = xnn_reshape_runtime (runtime);

  return status == xnn_status_success ? xnn_setup_runtime_v2 (runtime, n_externals, externals)
                                      : status;
}
#else
static enum xnn_status
define_elementwise (Subgraph *subgraph, FiOp op, float low, uint32_t a, uint32_t b, uint32_t out)
{
  switch (op) {
    case FI_OP_ADD:
      return xnn_define_add2 (subgraph, low, INFINITY, a, b, out, 0);
    case FI_OP_MULTIPLY:
      return xnn_define_multiply2 (subgraph, -INFINITY, INFINITY, a, b, out, 0);
    case FI_OP_PRELU:
      return xnn_define_prelu (subgraph, a, b, out, 0);
    case FI_OP_RELU:
      return xnn_define_clamp (subgraph, 0, INFINITY, a, out, 0);
    default:
      return xnn_define_sigmoid (subgraph, a, out, 0);
  }
}

#define set_up xnn_setup_runtime
#endif

/* With NULL for @data, a tensor that a node computes. XNNPACK refuses the invalid id that a failure
 * leaves, so the next definition of a node reports it. */
static uint32_t
define_tensor (Subgraph *subgraph, gconstpointer data, size_t n_dims, const size_t *dims)
{
  uint32_t id = XNN_INVALID_VALUE_ID;

  xnn_define_tensor_value (
      subgraph, xnn_datatype_fp32, n_dims, dims, data, XNN_INVALID_VALUE_ID, 0, &id);
  return id;
}

static uint32_t
define_vector (Subgraph *subgraph, const GArray *floats)
{
  return define_tensor (subgraph, floats->data, 1, (size_t[]){ floats->len });
}

/* XNNPACK has no such resize. Adding zeros to a map that is viewed as [row][1][column][1][channel]
 * repeats each pixel. */
static enum xnn_status
define_nearest (Subgraph *subgraph, const Tensor *in, const Tensor *out)
{
  static const gfloat zeros[4 + XNN_EXTRA_BYTES / sizeof (gfloat)];
  const size_t single[] = { in->height, 1, in->width, 1, in->channels };
  const size_t repeated[] = { in->height, 2, in->width, 2, in->channels };
  uint32_t before = define_tensor (subgraph, NULL, 5, single);
  uint32_t after = define_tensor (subgraph, NULL, 5, repeated);
  enum xnn_status status = xnn_define_static_reshape (subgraph, 5, single, in->id, before, 0);

  if (status == xnn_status_success)
    status = define_elementwise (subgraph, FI_OP_ADD, -INFINITY, before,
        define_tensor (subgraph, zeros, 5, (size_t[]){ 1, 2, 1, 2, 1 }), after);
  if (status == xnn_status_success)
    status = xnn_define_static_reshape (
        subgraph, 4, (size_t[]){ 1, out->height, out->width, out->channels }, after, out->id, 0);
  return status;
}

static enum xnn_status
define_layer (Subgraph *subgraph, const FiLayer *layer, const Tensor *in, const Tensor *other,
    const Tensor *out)
{
  size_t k = layer->kernel, s = layer->stride, groups = layer->groups;
  FiPadding pad = layer->padding;
  uint32_t flags = layer->same_padding && k > 1 ? XNN_FLAG_TENSORFLOW_SAME_PADDING : 0;
  float low = layer->relu ? 0 : -INFINITY;

  switch (layer->op) {
    case FI_OP_CONVOLVE:
      return xnn_define_convolution_2d (subgraph, pad.top, pad.right, pad.bottom, pad.left, k, k, s,
          s, 1, 1, groups, in->channels / groups, out->channels / groups, low, INFINITY, in->id,
          define_tensor (subgraph, layer->weights->data, 4,
              (size_t[]){ out->channels, k, k, in->channels / groups }),
          define_vector (subgraph, layer->bias), out->id, flags);
    case FI_OP_DEPTHWISE:
      return xnn_define_depthwise_convolution_2d (subgraph, pad.top, pad.right, pad.bottom,
          pad.left, k, k, s, s, 1, 1, 1, in->channels, low, INFINITY, in->id,
          define_tensor (subgraph, layer->weights->data, 4, (size_t[]){ 1, k, k, in->channels }),
          define_vector (subgraph, layer->bias), out->id, flags);
    case FI_OP_MAX_POOL:
      return xnn_define_max_pooling_2d (subgraph, pad.top, pad.right, pad.bottom, pad.left, k, k, s,
          s, 1, 1, low, INFINITY, in->id, out->id, flags);
    case FI_OP_AVERAGE_POOL:
      return xnn_define_average_pooling_2d (subgraph, pad.top, pad.right, pad.bottom, pad.left, k,
          k, s, s, low, INFINITY, in->id, out->id, flags);
    case FI_OP_PRELU:
      return define_elementwise (
          subgraph, layer->op, low, in->id, define_vector (subgraph, layer->weights), out->id);
    case FI_OP_ADD:
    case FI_OP_MULTIPLY:
    case FI_OP_RELU:
    case FI_OP_SIGMOID:
      return define_elementwise (subgraph, layer->op, low, in->id, other->id, out->id);
    case FI_OP_EXTEND:
      return xnn_define_static_constant_pad (subgraph, (size_t[4]){ 0 },
          (size_t[]){ 0, 0, 0, out->channels - in->channels }, 0, in->id, out->id, 0);
    case FI_OP_BILINEAR:
      return xnn_define_static_resize_bilinear_2d (
          subgraph, out->height, out->width, in->id, out->id, 0);
    case FI_OP_NEAREST:
      return define_nearest (subgraph, in, out);
    default:
      return xnn_status_unsupported_parameter;
  }
}

/* Adds @map to the @externals, which are counted by @n_externals. */
static Tensor
define_external (Subgraph *subgraph, const FiMap *map, uint32_t flags,
    struct xnn_external_value *externals, uint32_t *n_externals)
{
  Tensor tensor = { XNN_INVALID_VALUE_ID, map->height, map->width, map->channels };

  externals[*n_externals] = (struct xnn_external_value){ *n_externals, map->values };
  xnn_define_tensor_value (subgraph, xnn_datatype_fp32, 4,
      (size_t[]){ 1, map->height, map->width, map->channels }, NULL, (*n_externals)++, flags,
      &tensor.id);
  return tensor;
}

FiXnnpackLayer *
fi_xnnpack_layer_new (
    const FiLayer *layer, const FiMap *in, const FiMap *other, const FiMap *out, GError **error)
{
  g_autoptr (Subgraph) subgraph = NULL;
  xnn_runtime_t runtime = NULL;
  struct xnn_external_value externals[3];
  uint32_t n = 0;
  enum xnn_status status = xnn_initialize (NULL);

  if (status == xnn_status_success)
    status = xnn_create_subgraph (other ? 3 : 2, 0, &subgraph);
  if (status == xnn_status_success) {
    Tensor first = define_external (subgraph, in, XNN_VALUE_FLAG_EXTERNAL_INPUT, externals, &n);
    Tensor second = other
        ? define_external (subgraph, other, XNN_VALUE_FLAG_EXTERNAL_INPUT, externals, &n)
        : first;
    Tensor result = define_external (subgraph, out, XNN_VALUE_FLAG_EXTERNAL_OUTPUT, externals, &n);

    status = define_layer (subgraph, layer, &first, &second, &result);
  }
  if (status == xnn_status_success)
    status = xnn_create_runtime_v2 (subgraph, NULL, 0, &runtime);
  if (status == xnn_status_success)
    status = set_up (runtime, n, externals);
  if (status == xnn_status_success)
    return runtime;

  g_clear_pointer (&runtime, xnn_delete_runtime);
  g_set_error (
      error, FI_ERROR, FI_ERROR_MODEL, "XNNPACK cannot run one of its layers (status %d)", status);
  return NULL;
}

void
fi_xnnpack_layer_free (FiXnnpackLayer *self)
{
  xnn_delete_runtime (self);
}

void
fi_xnnpack_layer_run (FiXnnpackLayer *self)
{
  /* This fails only for a runtime that was never set up. */
  g_warn_if_fail (xnn_invoke_runtime (self) == xnn_status_success);
}
