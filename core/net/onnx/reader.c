#include "net/onnx/reader.h"

#include "net/onnx/operators.h"

#define MAX_NODES 8192
#define MAX_INPUT_SIDE 2048
#define OPEN_INPUT_SIDE 112 /* For a file that leaves it open. */

/* protobuf-c bounds neither its recursion nor its memory, but it allocates for each message. */
#define MAX_STACK_BYTES (128 << 10)
#define SPARE_BYTES (32 << 20)

typedef struct {
  const gchar *stack_top;
  gint64 spare_bytes;
} Allowance;

static void *
allocate (void *data, size_t size)
{
  Allowance *allowance = data;

  allowance->spare_bytes -= size + 16;
  if (allowance->spare_bytes < 0 ||
      allowance->stack_top - (const gchar *) __builtin_frame_address (0) > MAX_STACK_BYTES)
    return NULL;
  return g_try_malloc (MAX (size, 1));
}

static void
release (void *data, void *memory)
{
  g_free (memory);
}

typedef struct {
  const Onnx__GraphProto *proto;
  FiOnnxBuilder builder;
  GHashTable *tensors;   /* From names to the initializers. */
  GHashTable *values;    /* From names to FiOnnxValue. */
  GHashTable *n_readers; /* From names to how many nodes and outputs take them. */
} Reader;

G_GNUC_PRINTF (2, 3)
static gboolean
refuse (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  /* Names come from the file. */
  g_autofree gchar *valid = g_utf8_make_valid (cause, -1);
  g_set_error_literal (error, FI_ERROR, FI_ERROR_MODEL, valid);
  return FALSE;
}

static const gchar *
or_empty (const gchar *name)
{
  return name ? name : "";
}

static void
count_reader (Reader *self, const gchar *name)
{
  guint n = GPOINTER_TO_UINT (g_hash_table_lookup (self->n_readers, name));

  g_hash_table_insert (self->n_readers, (gpointer) name, GUINT_TO_POINTER (n + 1));
}

static void
name_value (Reader *self, const gchar *name, FiOnnxValue value)
{
  value.shared |= GPOINTER_TO_UINT (g_hash_table_lookup (self->n_readers, name)) > 1;
  g_hash_table_insert (self->values, (gpointer) name, g_memdup2 (&value, sizeof value));
}

static gboolean
index_names (Reader *self, GError **error)
{
  const Onnx__GraphProto *proto = self->proto;

  if (proto->n_node > MAX_NODES)
    return refuse (
        error, "it has %zu operators, and at most %d can be run", proto->n_node, MAX_NODES);
  for (gsize i = 0; i < proto->n_initializer; i++)
    g_hash_table_insert (
        self->tensors, (gpointer) or_empty (proto->initializer[i]->name), proto->initializer[i]);
  for (gsize i = 0; i < proto->n_output; i++)
    count_reader (self, or_empty (proto->output[i]->name));
  for (gsize i = 0; i < proto->n_node; i++) {
    const Onnx__NodeProto *node = proto->node[i];

    if (!fi_onnx_has_operator (node->op_type))
      return refuse (
          error, "it uses the operator %.64s, which cannot be run", or_empty (node->op_type));
    for (gsize j = 0; j < node->n_input; j++)
      count_reader (self, node->input[j]);
  }
  for (gsize i = 0; i < proto->n_node; i++) {
    for (gsize j = 0; j < proto->node[i]->n_output; j++)
      g_hash_table_insert (self->tensors, proto->node[i]->output[j], NULL);
  }
  return TRUE;
}

static gint64
get_dim (const Onnx__TensorShapeProto *shape, gsize axis, gint64 otherwise)
{
  const Onnx__TensorShapeProto__Dimension *dim = shape->dim[axis];

  return dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE &&
          dim->dim_value > 0
      ? dim->dim_value
      : otherwise;
}

/* Some files list their weights among the inputs, and names that nothing uses. */
static gboolean
read_input (Reader *self, GError **error)
{
  const Onnx__ValueInfoProto *input = NULL;
  guint n_inputs = 0;

  for (gsize i = 0; i < self->proto->n_input; i++) {
    const gchar *name = or_empty (self->proto->input[i]->name);

    if (!g_hash_table_contains (self->tensors, name) &&
        g_hash_table_contains (self->n_readers, name)) {
      input = self->proto->input[i];
      n_inputs++;
    }
  }
  if (n_inputs != 1)
    return refuse (error, "it has %u inputs, and must take one picture", n_inputs);

  gboolean is_tensor =
      input->type && input->type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
  const Onnx__TensorShapeProto *shape =
      is_tensor && input->type->tensor_type ? input->type->tensor_type->shape : NULL;
  if (!shape || shape->n_dim != 4 || get_dim (shape, 1, 3) != 3)
    return refuse (error, "its input is not a picture as [1, 3, height, width]");

  gint64 height = get_dim (shape, 2, OPEN_INPUT_SIDE), width = get_dim (shape, 3, OPEN_INPUT_SIDE);
  if (MAX (width, height) > MAX_INPUT_SIDE)
    return refuse (error, "its input is over %d pixels wide or high", MAX_INPUT_SIDE);
  self->builder.graph = fi_graph_new (width, height);
  name_value (self, or_empty (input->name), (FiOnnxValue){ .kind = FI_ONNX_MAP });
  return TRUE;
}

/* An initializer is checked when it is first used, so that the error can name its operator. */
static const FiOnnxValue *
find_value (Reader *self, const gchar *name, GError **error)
{
  const Onnx__TensorProto *tensor = g_hash_table_lookup (self->tensors, name);
  FiOnnxValue constant = { .kind = FI_ONNX_CONSTANT };

  if (!g_hash_table_contains (self->values, name)) {
    if (!tensor)
      refuse (error, "takes \"%.64s\", which nothing before it gives", name);
    else if (fi_onnx_constant_init (&constant.constant, tensor, error))
      name_value (self, name, constant);
  }
  return g_hash_table_lookup (self->values, name);
}

static gboolean
read_node (Reader *self, const Onnx__NodeProto *node, GError **error)
{
  const FiOnnxValue *inputs[FI_ONNX_MAX_INPUTS] = { NULL };
  FiOnnxValue output;

  if (node->n_output == 0 || node->n_input > FI_ONNX_MAX_INPUTS)
    return refuse (error, "has no output, or too many inputs");
  for (gsize i = 0; i < node->n_input; i++) {
    if (*node->input[i] && !(inputs[i] = find_value (self, node->input[i], error)))
      return FALSE;
  }
  if (!fi_onnx_read_node (&self->builder, node, inputs, &output, error))
    return FALSE;
  name_value (self, node->output[0], output);
  return TRUE;
}

static gboolean
read_outputs (Reader *self, GError **error)
{
  FiGraph *graph = self->builder.graph;

  if (self->proto->n_output == 0 || self->proto->n_output > FI_GRAPH_MAX_OUTPUTS)
    return refuse (error, "it has %zu outputs, and must have from 1 to %d", self->proto->n_output,
        FI_GRAPH_MAX_OUTPUTS);
  for (gsize i = 0; i < self->proto->n_output; i++) {
    const gchar *name = or_empty (self->proto->output[i]->name);
    const FiOnnxValue *value = g_hash_table_lookup (self->values, name);
    const FiLayer *layer = value ? fi_graph_layer (graph, value->layer) : NULL;

    if (!layer || layer->op == FI_OP_INPUT ||
        (value->kind != FI_ONNX_CHANNELS_LAST && layer->width * layer->height > 1))
      return refuse (
          error, "its output \"%.64s\" is neither a vector nor a map with its channels last", name);
    graph->outputs[graph->n_outputs++] = value->layer;
  }
  return TRUE;
}

static FiGraph *
read_graph (const Onnx__GraphProto *proto, gsize file_bytes, GError **error)
{
  g_autoptr (GHashTable) tensors = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) values = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr (GHashTable) n_readers = g_hash_table_new (g_str_hash, g_str_equal);
  Reader self = { proto, { .spare_floats = file_bytes + SPARE_BYTES / 4 }, tensors, values,
    n_readers };

  if (!index_names (&self, error) || !read_input (&self, error))
    return NULL;

  g_autoptr (FiGraph) graph = self.builder.graph;
  for (gsize i = 0; i < proto->n_node; i++) {
    if (!read_node (&self, proto->node[i], error)) {
      g_prefix_error (error, "its operator %zu, %s, ", i + 1, proto->node[i]->op_type);
      return NULL;
    }
  }
  if (!read_outputs (&self, error))
    return NULL;
  fi_graph_choose_kernels (graph);
  return g_steal_pointer (&graph);
}

FiGraph *
fi_onnx_read (GBytes *file, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (file, &size);
  Allowance allowance = { __builtin_frame_address (0), 2 * (gint64) size + SPARE_BYTES };
  ProtobufCAllocator allocator = { allocate, release, &allowance };
  Onnx__ModelProto *model = onnx__model_proto__unpack (&allocator, size, data);
  FiGraph *graph = NULL;

  if (model && model->graph)
    graph = read_graph (model->graph, size, error);
  else
    refuse (error, "it is not an ONNX file, or is damaged or cut short");
  if (model)
    onnx__model_proto__free_unpacked (model, &allocator);
  return graph;
}
