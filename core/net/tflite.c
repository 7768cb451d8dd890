#include "net/tflite.h"

#include <string.h>

#include "net/flatbuffer.h"
#include "net/half.h"

/* Field numbers and codes from TensorFlow Lite's schema.fbs. */
enum {
  MODEL_CODES = 1,
  MODEL_SUBGRAPHS = 2,
  MODEL_BUFFERS = 4
};
enum {
  SUBGRAPH_TENSORS,
  SUBGRAPH_INPUTS,
  SUBGRAPH_OUTPUTS,
  SUBGRAPH_OPERATORS
};
enum {
  TENSOR_SHAPE,
  TENSOR_TYPE,
  TENSOR_BUFFER
};
enum {
  OPERATOR_CODE,
  OPERATOR_INPUTS,
  OPERATOR_OUTPUTS,
  OPERATOR_OPTIONS = 4
};
enum {
  WINDOW_PADDING,
  WINDOW_STRIDE_X,
  WINDOW_STRIDE_Y,
  POOL_WIDTH,
  POOL_HEIGHT
};
enum {
  ADD_ACTIVATION = 0,
  CONV_ACTIVATION = 3,
  DEPTHWISE_ACTIVATION = 4,
  POOL_ACTIVATION = 5
};
enum {
  RESIZE_HALF_PIXEL = 3
};
enum {
  TYPE_FLOAT16 = 1,
  PADDING_SAME = 0
};
enum {
  ADD = 0,
  CONV_2D = 3,
  DEPTHWISE_CONV_2D = 4,
  DEQUANTIZE = 6,
  MAX_POOL_2D = 17,
  RELU = 19,
  RESHAPE = 22,
  RESIZE_BILINEAR = 23,
  PAD = 34,
  PRELU = 54,
};

#define MAX_TENSORS 4096
#define NO_LAYER G_MAXUINT

typedef struct {
  guint layer;        /* The layer that computes it, or NO_LAYER. */
  FiFlatTable halves; /* For weights: the float16 tensor that it is made from. */
  guint n_readers;
} Tensor;

typedef struct {
  FiFlat flat;
  FiFlatVector codes, buffers, tensor_tables;
  Tensor *tensors;
  Tensor nowhere; /* Stands in for a tensor that the file does not have. */
  FiGraph *graph;
} Reader;

static Tensor *
tensor_at (Reader *self, FiFlatVector list, guint index)
{
  guint32 id = fi_flat_number_at (&self->flat, list, index);

  self->flat.broken |= id >= self->tensor_tables.length;
  return self->flat.broken ? &self->nowhere : &self->tensors[id];
}

static FiFlatTable
table_at (Reader *self, FiFlatVector list, guint index)
{
  return fi_flat_table_at (
      &self->flat, self->tensor_tables, fi_flat_number_at (&self->flat, list, index));
}

static guint
dimension (Reader *self, FiFlatTable tensor, guint axis)
{
  return fi_flat_number_at (
      &self->flat, fi_flat_vector (&self->flat, tensor, TENSOR_SHAPE, 4), axis);
}

/* Each constant is read once, so that a small file cannot ask for much memory. */
static GArray *
take_weights (Reader *self, FiFlatVector inputs, guint index)
{
  FiFlat *flat = &self->flat;
  Tensor *tensor = tensor_at (self, inputs, index);
  FiFlatTable halves = tensor->halves;

  tensor->halves = 0;
  if (fi_flat_number (flat, halves, TENSOR_TYPE, 1) != TYPE_FLOAT16)
    return NULL;

  FiFlatTable buffer =
      fi_flat_table_at (flat, self->buffers, fi_flat_number (flat, halves, TENSOR_BUFFER, 4));
  FiFlatVector bytes = fi_flat_vector (flat, buffer, 0, 1);
  const guint8 *data = flat->data + bytes.start;
  GArray *weights = fi_floats_new (bytes.length / 2);

  for (guint i = 0; i < weights->len; i++)
    g_array_index (weights, gfloat, i) = fi_half_read (data + 2 * i);
  return weights;
}

/* Reads the options that convolutions and pools share. Only square, plain ones are taken. */
static gboolean
read_window (
    Reader *self, FiFlatTable options, guint activation_field, guint kernel_height, FiLayer *layer)
{
  layer->same_padding = fi_flat_number (&self->flat, options, WINDOW_PADDING, 1) == PADDING_SAME;
  layer->stride = fi_flat_number (&self->flat, options, WINDOW_STRIDE_X, 4);
  return layer->kernel == kernel_height &&
      layer->stride == fi_flat_number (&self->flat, options, WINDOW_STRIDE_Y, 4) &&
      fi_flat_number (&self->flat, options, activation_field, 1) == 0;
}

/* A ReLU costs nothing when the layer before it clamps as it writes. */
static gboolean
fuse_relu (Reader *self, const Tensor *input)
{
  if (input->layer == NO_LAYER || input->n_readers != 1)
    return FALSE;

  FiLayer *layer = fi_graph_layer (self->graph, input->layer);
  layer->relu = TRUE;
  return fi_layer_takes_relu (layer);
}

static gboolean
read_operator (Reader *self, FiFlatTable table)
{
  FiFlat *flat = &self->flat;
  FiFlatTable code_table =
      fi_flat_table_at (flat, self->codes, fi_flat_number (flat, table, OPERATOR_CODE, 4));
  guint code = fi_flat_number (flat, code_table, 0, 1);
  FiFlatVector inputs = fi_flat_vector (flat, table, OPERATOR_INPUTS, 4);
  FiFlatVector outputs = fi_flat_vector (flat, table, OPERATOR_OUTPUTS, 4);
  FiFlatTable options = fi_flat_table (flat, table, OPERATOR_OPTIONS);
  Tensor *input = tensor_at (self, inputs, 0), *output = tensor_at (self, outputs, 0);
  FiFlatTable before = table_at (self, inputs, 0), after = table_at (self, outputs, 0);
  FiLayer layer = { .input = input->layer };
  gboolean plain = TRUE;

  switch (code) {
    case DEQUANTIZE:
      output->halves = before;
      return TRUE;
    case RESHAPE:
      output->layer = input->layer;
      return TRUE;
    case RELU:
      output->layer = input->layer;
      return fuse_relu (self, input);
    case CONV_2D:
    case DEPTHWISE_CONV_2D:
      layer.op = code == CONV_2D ? FI_OP_CONVOLVE : FI_OP_DEPTHWISE;
      layer.kernel = dimension (self, table_at (self, inputs, 1), 2);
      layer.weights = take_weights (self, inputs, 1);
      layer.bias = take_weights (self, inputs, 2);
      plain = read_window (self, options, code == CONV_2D ? CONV_ACTIVATION : DEPTHWISE_ACTIVATION,
          dimension (self, table_at (self, inputs, 1), 1), &layer);
      break;
    case MAX_POOL_2D:
      layer.op = FI_OP_MAX_POOL;
      layer.kernel = fi_flat_number (flat, options, POOL_WIDTH, 4);
      plain = read_window (
          self, options, POOL_ACTIVATION, fi_flat_number (flat, options, POOL_HEIGHT, 4), &layer);
      break;
    case ADD:
      layer.op = FI_OP_ADD;
      layer.other = tensor_at (self, inputs, 1)->layer;
      plain = fi_flat_number (flat, options, ADD_ACTIVATION, 1) == 0;
      break;
    case PRELU:
      layer.op = FI_OP_PRELU;
      layer.weights = take_weights (self, inputs, 1);
      break;
    case PAD:
      layer.op = FI_OP_EXTEND;
      plain = dimension (self, after, 1) == dimension (self, before, 1) &&
          dimension (self, after, 2) == dimension (self, before, 2);
      break;
    case RESIZE_BILINEAR:
      layer.op = FI_OP_BILINEAR;
      plain = dimension (self, after, 1) == 2 * dimension (self, before, 1) &&
          dimension (self, after, 2) == 2 * dimension (self, before, 2) &&
          fi_flat_number (flat, options, RESIZE_HALF_PIXEL, 1);
      break;
    default:
      return FALSE;
  }

  layer.channels = dimension (self, after, 3);
  output->layer = fi_graph_add (self->graph, layer);
  return plain && output->layer != 0;
}

static gboolean
read_subgraph (Reader *self, FiFlatTable subgraph, GError **error)
{
  FiFlat *flat = &self->flat;
  FiFlatVector operators = fi_flat_vector (flat, subgraph, SUBGRAPH_OPERATORS, 4);
  FiFlatVector outputs = fi_flat_vector (flat, subgraph, SUBGRAPH_OUTPUTS, 4);

  for (guint i = 0; i < self->tensor_tables.length; i++)
    self->tensors[i].layer = NO_LAYER;
  tensor_at (self, fi_flat_vector (flat, subgraph, SUBGRAPH_INPUTS, 4), 0)->layer = 0;

  for (guint i = 0; i < operators.length && !flat->broken; i++) {
    FiFlatVector inputs =
        fi_flat_vector (flat, fi_flat_table_at (flat, operators, i), OPERATOR_INPUTS, 4);

    for (guint j = 0; j < MIN (inputs.length, 2); j++)
      tensor_at (self, inputs, j)->n_readers++;
  }

  for (guint i = 0; i < operators.length && !flat->broken; i++) {
    if (!read_operator (self, fi_flat_table_at (flat, operators, i)) && !flat->broken) {
      g_set_error (error, FI_ERROR, FI_ERROR_MODEL,
          "the network's operator %u is not of a kind that can be run", i);
      return FALSE;
    }
  }

  for (guint i = 0; i < MIN (outputs.length, FI_GRAPH_MAX_OUTPUTS); i++) {
    guint layer = tensor_at (self, outputs, i)->layer;

    flat->broken |= layer == 0 || layer == NO_LAYER;
    self->graph->outputs[self->graph->n_outputs++] = layer;
  }
  if (flat->broken)
    g_set_error (error, FI_ERROR, FI_ERROR_MODEL, "the network's tables point outside the file");
  return !flat->broken;
}

FiGraph *
fi_tflite_read (GBytes *file, GError **error)
{
  Reader self = { .nowhere.layer = NO_LAYER };
  FiFlat *flat = &self.flat;

  flat->data = g_bytes_get_data (file, &flat->size);
  FiFlatTable model = fi_flat_root (flat);
  FiFlatTable subgraph =
      fi_flat_table_at (flat, fi_flat_vector (flat, model, MODEL_SUBGRAPHS, 4), 0);
  self.codes = fi_flat_vector (flat, model, MODEL_CODES, 4);
  self.buffers = fi_flat_vector (flat, model, MODEL_BUFFERS, 4);
  self.tensor_tables = fi_flat_vector (flat, subgraph, SUBGRAPH_TENSORS, 4);

  if (flat->size < 8 || memcmp (flat->data + 4, "TFL3", 4) != 0 ||
      self.tensor_tables.length > MAX_TENSORS) {
    g_set_error (error, FI_ERROR, FI_ERROR_MODEL, "not a small TensorFlow Lite network");
    return NULL;
  }

  FiFlatTable input = table_at (&self, fi_flat_vector (flat, subgraph, SUBGRAPH_INPUTS, 4), 0);
  g_autoptr (FiGraph) graph =
      fi_graph_new (dimension (&self, input, 2), dimension (&self, input, 1));
  g_autofree Tensor *tensors = g_new0 (Tensor, self.tensor_tables.length + 1);
  self.graph = graph;
  self.tensors = tensors;
  if (!read_subgraph (&self, subgraph, error))
    return NULL;
  fi_graph_choose_kernels (graph);
  return g_steal_pointer (&graph);
}
