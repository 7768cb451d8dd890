#include "net/onnx/operators.h"

#include <math.h>

/* One node, as it is read. */
typedef struct {
  FiOnnxBuilder *builder;
  const Onnx__NodeProto *proto;
  const FiOnnxValue *const *inputs;
  FiOnnxValue *output; /* Starts as a copy of the first input. */
  GError **error;
} Node;

static gboolean
refuse (const Node *node, const gchar *cause)
{
  g_set_error_literal (node->error, FI_ERROR, FI_ERROR_MODEL, cause);
  return FALSE;
}

static gboolean
is_type (const Node *node, const gchar *type)
{
  return g_str_equal (node->proto->op_type, type);
}

static const Onnx__AttributeProto *
find_attribute (const Node *node, const gchar *name)
{
  for (gsize i = 0; i < node->proto->n_attribute; i++) {
    if (g_strcmp0 (node->proto->attribute[i]->name, name) == 0)
      return node->proto->attribute[i];
  }
  return NULL;
}

static gint64
get_int (const Node *node, const gchar *name, gint64 otherwise)
{
  const Onnx__AttributeProto *attribute = find_attribute (node, name);

  return attribute ? attribute->i : otherwise;
}

static gfloat
get_float (const Node *node, const gchar *name, gfloat otherwise)
{
  const Onnx__AttributeProto *attribute = find_attribute (node, name);

  return attribute ? attribute->f : otherwise;
}

static guint
get_listed (const Node *node, const gchar *name, gsize index, guint otherwise)
{
  const Onnx__AttributeProto *attribute = find_attribute (node, name);

  return attribute && index < attribute->n_ints ? CLAMP (attribute->ints[index], 0, G_MAXUINT16)
                                                : otherwise;
}

/* An attribute that is missing has its default, which @text must be. */
static gboolean
has_text (const Node *node, const gchar *name, const gchar *text)
{
  const Onnx__AttributeProto *attribute = find_attribute (node, name);

  return !attribute ||
      (attribute->s.len == strlen (text) && memcmp (attribute->s.data, text, strlen (text)) == 0);
}

static gboolean
is_kind (const Node *node, guint input, FiOnnxKind kind)
{
  return node->inputs[input] && node->inputs[input]->kind == kind;
}

static gboolean
is_computed (const Node *node, guint input)
{
  return node->inputs[input] && node->inputs[input]->kind >= FI_ONNX_MAP;
}

/* Of the node's output so far. */
static FiLayer *
get_layer (const Node *node)
{
  return fi_graph_layer (node->builder->graph, node->output->layer);
}

/* The channels of a single pixel are in the same order in any layout. */
static gboolean
check_has_channels (const Node *node, const FiOnnxValue *value)
{
  const FiLayer *layer = fi_graph_layer (node->builder->graph, value->layer);

  return value->kind == FI_ONNX_MAP ||
      (value->kind > FI_ONNX_MAP && layer->width * layer->height == 1) ||
      refuse (node, "is given something other than a map of features");
}

static GArray *
unpack (const Node *node, guint input)
{
  if (!is_kind (node, input, FI_ONNX_CONSTANT)) {
    refuse (node, "lacks constant weights");
    return NULL;
  }

  const FiOnnxConstant *constant = &node->inputs[input]->constant;
  if ((node->builder->spare_floats -= constant->n_values) < 0) {
    refuse (node, "needs far more memory than the size of the file accounts for");
    return NULL;
  }
  return fi_onnx_constant_unpack (constant, node->error);
}

/* The constant has one value for each of @n channels, or one for all. */
static GArray *
unpack_for_channels (const Node *node, guint input, guint n)
{
  g_autoptr (GArray) values = unpack (node, input);

  if (values && values->len == 1)
    return fi_floats_new_filled (n, g_array_index (values, gfloat, 0));
  if (values && values->len != n) {
    refuse (node, "has a constant that is not one value for each channel");
    return NULL;
  }
  return g_steal_pointer (&values);
}

/* Makes @layer, on the node's output so far, its new output. */
static gboolean
append (const Node *node, FiLayer layer)
{
  layer.input = node->output->layer;
  node->output->layer = fi_graph_add (node->builder->graph, layer);
  node->output->shared = FALSE;
  return node->output->layer != 0 ||
      refuse (node, "has sizes that are too large, or that do not fit its input");
}

/* Reorders @weights, seen as [outer][a][b], into [outer][b][a]. Takes them. */
static GArray *
swap_axes (GArray *weights, gsize n_a, gsize n_b)
{
  if (n_a == 1 || n_b == 1)
    return weights;

  GArray *swapped = fi_floats_new (weights->len);
  const gfloat *from = (const gfloat *) weights->data;
  for (gsize first = 0; first < weights->len; first += n_a * n_b) {
    for (gsize a = 0; a < n_a; a++) {
      for (gsize b = 0; b < n_b; b++)
        g_array_index (swapped, gfloat, first + b * n_a + a) = *from++;
    }
  }
  g_array_unref (weights);
  return swapped;
}

static gboolean
read_window (const Node *node, guint kernel, guint kernel_height, FiLayer *layer)
{
  layer->kernel = kernel;
  layer->stride = get_listed (node, "strides", 0, 1);
  layer->padding = (FiPadding){ get_listed (node, "pads", 0, 0), get_listed (node, "pads", 1, 0),
    get_listed (node, "pads", 2, 0), get_listed (node, "pads", 3, 0) };
  layer->same_padding =
      find_attribute (node, "auto_pad") && has_text (node, "auto_pad", "SAME_UPPER");

  if (kernel != kernel_height || layer->stride != get_listed (node, "strides", 1, 1))
    return refuse (node, "has a window or a stride that is not square");
  if (get_listed (node, "dilations", 0, 1) != 1 || get_listed (node, "dilations", 1, 1) != 1)
    return refuse (node, "is dilated");
  if (get_int (node, "ceil_mode", 0) ||
      !(layer->same_padding || has_text (node, "auto_pad", "NOTSET") ||
          has_text (node, "auto_pad", "VALID")))
    return refuse (node, "pads or rounds in a way that cannot be run");
  return check_has_channels (node, node->output);
}

/* Takes the weights of @layer. */
static gboolean
append_with_bias (const Node *node, FiLayer layer)
{
  layer.bias = node->inputs[2] ? unpack_for_channels (node, 2, layer.channels)
                               : fi_floats_new_filled (layer.channels, 0);
  if (layer.bias)
    return append (node, layer);
  fi_layer_clear (&layer);
  return FALSE;
}

static gboolean
has_weights (const Node *node, gsize n_dims)
{
  return (is_kind (node, 1, FI_ONNX_CONSTANT) && node->inputs[1]->constant.n_dims == n_dims &&
             node->inputs[1]->constant.n_values > 0) ||
      refuse (node, "lacks constant weights of the usual shape");
}

static gboolean
read_conv (const Node *node)
{
  if (!has_weights (node, 4))
    return FALSE;

  const gsize *dims = node->inputs[1]->constant.dims;
  gint64 groups = get_int (node, "group", 1);
  FiLayer layer = {
    .op = FI_OP_CONVOLVE, .channels = dims[0], .groups = CLAMP (groups, 1, G_MAXINT)
  };
  GArray *weights = read_window (node, dims[3], dims[2], &layer) ? unpack (node, 1) : NULL;
  if (!weights)
    return FALSE;

  if (layer.groups == layer.channels && layer.groups == get_layer (node)->channels && dims[1] == 1)
    layer.op = FI_OP_DEPTHWISE;
  layer.weights = swap_axes (weights, dims[layer.op == FI_OP_DEPTHWISE ? 0 : 1], dims[2] * dims[3]);
  return append_with_bias (node, layer);
}

/* Gemm and MatMul: a convolution whose window is the whole map. */
static gboolean
read_fully_connected (const Node *node)
{
  const FiLayer *in = get_layer (node);
  gboolean by_output = get_int (node, "transB", 0) != 0;

  if (!has_weights (node, 2))
    return FALSE;

  const FiOnnxConstant *matrix = &node->inputs[1]->constant;
  FiLayer layer = { .op = FI_OP_DENSE, .channels = matrix->dims[!by_output] };
  gsize n_pixels = (gsize) in->width * in->height;
  if (get_int (node, "transA", 0) || get_float (node, "alpha", 1) != 1 ||
      get_float (node, "beta", 1) != 1)
    return refuse (node, "scales or transposes its input");
  if ((node->output->kind != FI_ONNX_FLAT && n_pixels > 1) || in->width != in->height ||
      matrix->dims[by_output] != n_pixels * in->channels)
    return refuse (node, "has weights that do not fit its input");

  node->output->kind = FI_ONNX_FLAT;
  if (by_output && fi_onnx_constant_take_dense (matrix, &layer))
    return append_with_bias (node, layer);

  GArray *weights = unpack (node, 1);
  if (!weights)
    return FALSE;
  if (!by_output)
    weights = swap_axes (weights, matrix->dims[0], matrix->dims[1]);
  return append_with_bias (node,
      (FiLayer){ .op = FI_OP_CONVOLVE,
          .channels = layer.channels,
          .kernel = in->width,
          .stride = 1,
          .weights = swap_axes (weights, in->channels, n_pixels) });
}

/* Multiplies each channel by its gain and adds its offset: in the weights of the layer before, if
 * nothing else reads that. Takes both arrays. */
static gboolean
scale_channels (const Node *node, GArray *gains, GArray *offsets)
{
  FiLayer *layer = get_layer (node);
  FiLayer scaling = { FI_OP_DEPTHWISE, .kernel = 1, .stride = 1, .weights = gains,
    .bias = offsets };

  if (node->output->shared || layer->relu || !layer->bias)
    return append (node, scaling);

  gsize n = layer->channels, n_each = layer->weights->len / n;
  gfloat *weights = (gfloat *) layer->weights->data, *bias = (gfloat *) layer->bias->data;
  for (gsize channel = 0; channel < n; channel++) {
    gfloat gain = g_array_index (gains, gfloat, channel);

    for (gsize i = 0; i < n_each; i++)
      weights[layer->op == FI_OP_DEPTHWISE ? i * n + channel : channel * n_each + i] *= gain;
    bias[channel] = bias[channel] * gain + g_array_index (offsets, gfloat, channel);
  }
  fi_layer_clear (&scaling);
  return TRUE;
}

static gboolean
read_batch_normalization (const Node *node)
{
  guint n = get_layer (node)->channels;
  g_autoptr (GArray) gains =
      check_has_channels (node, node->output) ? unpack_for_channels (node, 1, n) : NULL;
  g_autoptr (GArray) offsets = gains ? unpack_for_channels (node, 2, n) : NULL;
  g_autoptr (GArray) means = offsets ? unpack_for_channels (node, 3, n) : NULL;
  g_autoptr (GArray) variances = means ? unpack_for_channels (node, 4, n) : NULL;

  if (!variances)
    return FALSE;
  for (guint i = 0; i < n; i++) {
    gfloat *gain = &g_array_index (gains, gfloat, i);

    *gain /= sqrtf (g_array_index (variances, gfloat, i) + get_float (node, "epsilon", 1e-5f));
    g_array_index (offsets, gfloat, i) -= *gain * g_array_index (means, gfloat, i);
  }
  return scale_channels (node, g_steal_pointer (&gains), g_steal_pointer (&offsets));
}

static gboolean
read_sum_or_product (const Node *node)
{
  const FiLayer *first = get_layer (node);
  gboolean swapped = first->width * first->height == 1;

  if (!is_type (node, "Add") && !is_type (node, "Mul"))
    return refuse (node, "is given two maps, and can take only a map and a constant");
  *node->output = *node->inputs[swapped];
  return check_has_channels (node, node->inputs[0]) && check_has_channels (node, node->inputs[1]) &&
      append (node,
          (FiLayer){ .op = is_type (node, "Add") ? FI_OP_ADD : FI_OP_MULTIPLY,
              .other = node->inputs[!swapped]->layer });
}

/* Add, Sub, Mul and Div. */
static gboolean
read_arithmetic (const Node *node)
{
  gboolean shifts = is_type (node, "Add") || is_type (node, "Sub");
  gboolean inverts = is_type (node, "Sub") || is_type (node, "Div");
  guint constant = !is_computed (node, 1) || inverts;

  if (is_computed (node, 0) && is_computed (node, 1))
    return read_sum_or_product (node);
  if (!is_computed (node, !constant))
    return refuse (node, "is given something other than a map of features");

  *node->output = *node->inputs[!constant];
  guint n = get_layer (node)->channels;
  GArray *values =
      check_has_channels (node, node->output) ? unpack_for_channels (node, constant, n) : NULL;
  if (!values)
    return FALSE;
  for (guint i = 0; inverts && i < n; i++) {
    gfloat *value = &g_array_index (values, gfloat, i);

    *value = shifts ? -*value : 1 / *value;
  }
  return shifts ? scale_channels (node, fi_floats_new_filled (n, 1), values)
                : scale_channels (node, values, fi_floats_new_filled (n, 0));
}

static gboolean
read_relu (const Node *node)
{
  if (node->output->shared || !fi_layer_takes_relu (get_layer (node)))
    return append (node, (FiLayer){ .op = FI_OP_RELU });
  get_layer (node)->relu = TRUE;
  return TRUE;
}

static gboolean
read_prelu (const Node *node)
{
  guint n = get_layer (node)->channels;

  if (!check_has_channels (node, node->output))
    return FALSE;

  GArray *slopes = is_type (node, "PRelu")
      ? unpack_for_channels (node, 1, n)
      : fi_floats_new_filled (n, get_float (node, "alpha", 0.01f));
  return slopes && append (node, (FiLayer){ .op = FI_OP_PRELU, .weights = slopes });
}

static gboolean
read_sigmoid (const Node *node)
{
  return append (node, (FiLayer){ .op = FI_OP_SIGMOID });
}

static gboolean
read_pool (const Node *node)
{
  const FiLayer *in = get_layer (node);
  gboolean is_global = is_type (node, "GlobalAveragePool");
  FiLayer layer = { .op = is_type (node, "MaxPool") ? FI_OP_MAX_POOL : FI_OP_AVERAGE_POOL };

  if (get_int (node, "count_include_pad", 0) && get_listed (node, "pads", 2, 0) > 0)
    return refuse (node, "pads or rounds in a way that cannot be run");
  if (!read_window (node, is_global ? in->width : get_listed (node, "kernel_shape", 1, 0),
          is_global ? in->height : get_listed (node, "kernel_shape", 0, 0), &layer))
    return FALSE;

  /* A window of one pixel, which shortcuts use to skip pixels, is no pool to XNNPACK. */
  if (layer.kernel == 1) {
    layer.op = FI_OP_DEPTHWISE;
    layer.weights = fi_floats_new_filled (in->channels, 1);
    layer.bias = fi_floats_new_filled (in->channels, 0);
  }
  return append (node, layer);
}

static gboolean
read_resize (const Node *node)
{
  static const gfloat doubling[] = { 1, 1, 2, 2 };
  g_autoptr (GArray) scales = check_has_channels (node, node->output) ? unpack (node, 2) : NULL;
  gboolean doubles = scales && scales->len == G_N_ELEMENTS (doubling);

  if (!scales)
    return FALSE;
  for (guint i = 0; doubles && i < scales->len; i++)
    doubles = g_array_index (scales, gfloat, i) == doubling[i];
  if (!doubles || !has_text (node, "mode", "nearest") ||
      (find_attribute (node, "nearest_mode") &&
          !(has_text (node, "nearest_mode", "floor") &&
              has_text (node, "coordinate_transformation_mode", "asymmetric"))))
    return refuse (node, "does something other than repeat each pixel twice");
  return append (node, (FiLayer){ .op = FI_OP_NEAREST });
}

/* Flatten, Reshape, Squeeze and Unsqueeze. None of them moves a value. */
static gboolean
read_reshape (const Node *node)
{
  FiOnnxValue *value = node->output;

  if (value->kind == FI_ONNX_CONSTANT && is_type (node, "Reshape"))
    return (is_kind (node, 1, FI_ONNX_CONSTANT) || refuse (node, "lacks a constant shape")) &&
        fi_onnx_constant_reshape (&value->constant, &node->inputs[1]->constant, node->error);
  if (value->kind == FI_ONNX_MAP)
    value->kind = FI_ONNX_FLAT;
  return TRUE;
}

static gboolean
read_transpose (const Node *node)
{
  static const guint channels_last[] = { 0, 2, 3, 1 };

  for (gsize i = 0; i < G_N_ELEMENTS (channels_last); i++) {
    if (node->output->kind != FI_ONNX_MAP || get_listed (node, "perm", i, 0) != channels_last[i])
      return refuse (node, "does something other than put the channels last");
  }
  node->output->kind = FI_ONNX_CHANNELS_LAST;
  return TRUE;
}

/* Shape, and the Gather and Concat with which a graph works out its batch size. */
static gboolean
read_shape (const Node *node)
{
  for (guint i = 0; i < FI_ONNX_MAX_INPUTS && !is_type (node, "Shape"); i++) {
    if (is_computed (node, i))
      return refuse (node, "can be run only on shapes");
  }
  *node->output = (FiOnnxValue){ .kind = FI_ONNX_SHAPE };
  return TRUE;
}

static gboolean
read_identity (const Node *node)
{
  return TRUE;
}

static gboolean
read_constant (const Node *node)
{
  const Onnx__AttributeProto *value = find_attribute (node, "value");

  node->output->kind = FI_ONNX_CONSTANT;
  return value && value->t ? fi_onnx_constant_init (&node->output->constant, value->t, node->error)
                           : refuse (node, "has no tensor");
}

static gboolean
read_dequantize (const Node *node)
{
  if (!is_kind (node, 0, FI_ONNX_CONSTANT) || !is_kind (node, 1, FI_ONNX_CONSTANT) ||
      (node->inputs[2] && !is_kind (node, 2, FI_ONNX_CONSTANT)))
    return refuse (node, "is not given weights; only a network's weights may be quantised");
  return fi_onnx_constant_dequantize (&node->output->constant, &node->inputs[1]->constant,
      node->inputs[2] ? &node->inputs[2]->constant : NULL, get_int (node, "axis", 1),
      get_int (node, "block_size", 0), node->error);
}

typedef enum {
  NEEDS_NOTHING,
  NEEDS_INPUT,
  NEEDS_LAYER, /* Its first input is computed from the picture. */
} Need;

typedef struct {
  const gchar *type;
  gboolean (*read) (const Node *node);
  Need need;
} Operator;

static const Operator operators[] = {
  { "Add", read_arithmetic, NEEDS_INPUT },
  { "AveragePool", read_pool, NEEDS_LAYER },
  { "BatchNormalization", read_batch_normalization, NEEDS_LAYER },
  { "Concat", read_shape, NEEDS_INPUT },
  { "Constant", read_constant, NEEDS_NOTHING },
  { "Conv", read_conv, NEEDS_LAYER },
  { "DequantizeLinear", read_dequantize, NEEDS_INPUT },
  { "Div", read_arithmetic, NEEDS_LAYER },
  { "Dropout", read_identity, NEEDS_INPUT },
  { "Flatten", read_reshape, NEEDS_LAYER },
  { "Gather", read_shape, NEEDS_INPUT },
  { "Gemm", read_fully_connected, NEEDS_LAYER },
  { "GlobalAveragePool", read_pool, NEEDS_LAYER },
  { "Identity", read_identity, NEEDS_INPUT },
  { "LeakyRelu", read_prelu, NEEDS_LAYER },
  { "MatMul", read_fully_connected, NEEDS_LAYER },
  { "MaxPool", read_pool, NEEDS_LAYER },
  { "Mul", read_arithmetic, NEEDS_INPUT },
  { "PRelu", read_prelu, NEEDS_LAYER },
  { "Relu", read_relu, NEEDS_LAYER },
  { "Reshape", read_reshape, NEEDS_INPUT },
  { "Resize", read_resize, NEEDS_LAYER },
  { "Shape", read_shape, NEEDS_INPUT },
  { "Sigmoid", read_sigmoid, NEEDS_LAYER },
  { "Squeeze", read_reshape, NEEDS_INPUT },
  { "Sub", read_arithmetic, NEEDS_LAYER },
  { "Transpose", read_transpose, NEEDS_LAYER },
  { "Unsqueeze", read_reshape, NEEDS_INPUT },
};

static const Operator *
find_operator (const gchar *type)
{
  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++) {
    if (g_strcmp0 (type, operators[i].type) == 0)
      return &operators[i];
  }
  return NULL;
}

gboolean
fi_onnx_has_operator (const gchar *type)
{
  return find_operator (type) != NULL;
}

gboolean
fi_onnx_read_node (FiOnnxBuilder *builder, const Onnx__NodeProto *proto,
    const FiOnnxValue *const *inputs, FiOnnxValue *output, GError **error)
{
  const Operator *op = find_operator (proto->op_type);
  Node node = { builder, proto, inputs, output, error };

  *output = inputs[0] ? *inputs[0] : (FiOnnxValue){ 0 };
  if (op->need >= NEEDS_INPUT && !inputs[0])
    return refuse (&node, "has no input");
  if (op->need == NEEDS_LAYER && !is_computed (&node, 0))
    return refuse (&node, "is given something other than a map of features");
  return op->read (&node);
}
