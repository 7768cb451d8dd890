#include "net/resnet.h"

#include <json-glib/json-glib.h>
#include <string.h>

#define EMBEDDING_VALUES 128

/* The tensors lie back to back, in the order in which the layers need them. The manifest says only
 * how each was quantised, since the architecture fixes their sizes. */
typedef struct {
  JsonReader *manifest;
  guint next_tensor;
  const guint8 *data;
  gsize left_bytes;
  FiGraph *graph;
  gboolean broken;
} Builder;

static gfloat
read_member (JsonReader *reader, const gchar *name)
{
  gfloat value = json_reader_read_member (reader, name) ? json_reader_get_double_value (reader) : 0;

  json_reader_end_member (reader);
  return value;
}

/* Always returns @n floats; zeros once the builder is broken. */
static GArray *
next_tensor (Builder *self, gsize n)
{
  GArray *array = fi_floats_new (n);
  gfloat *values = &g_array_index (array, gfloat, 0);
  gfloat scale = 0, min = 0;
  gboolean quantised = FALSE;

  if (!self->broken && json_reader_read_element (self->manifest, self->next_tensor++)) {
    quantised = json_reader_read_member (self->manifest, "quantization");
    if (quantised) {
      scale = read_member (self->manifest, "scale");
      min = read_member (self->manifest, "min");
    }
    json_reader_end_member (self->manifest);
    json_reader_end_element (self->manifest);
  } else {
    self->broken = TRUE;
  }

  gsize n_bytes = quantised ? n : n * sizeof (gfloat);
  self->broken |= n_bytes > self->left_bytes;
  if (self->broken) {
    memset (values, 0, n * sizeof (gfloat));
    return array;
  }

  const guint8 *bytes = self->data;
  if (quantised) {
    for (gsize i = 0; i < n; i++)
      values[i] = bytes[i] * scale + min;
  } else {
    memcpy (values, bytes, n_bytes);
  }
  self->data += n_bytes;
  self->left_bytes -= n_bytes;
  return array;
}

static guint
add (Builder *self, FiLayer layer)
{
  guint index = fi_graph_add (self->graph, layer);

  self->broken |= index == 0;
  return index;
}

/* The file has the output channel last, and the graph wants it first. Takes @filters. */
static GArray *
transpose (GArray *filters, guint channels)
{
  guint per_channel = filters->len / channels;
  GArray *weights = fi_floats_new (filters->len);

  /* Sixteen rows at a time, so that each line of the cache is fetched once. */
  for (guint first = 0; first < per_channel; first += 16) {
    for (guint c = 0; c < channels; c++) {
      for (guint i = first; i < MIN (first + 16, per_channel); i++)
        g_array_index (weights, gfloat, c * per_channel + i) =
            g_array_index (filters, gfloat, i * channels + c);
    }
  }
  g_array_unref (filters);
  return weights;
}

/* A convolution with the batch normalisation after it folded in. One of stride 2 is not padded. */
static guint
convolve (Builder *self, guint input, guint channels, guint kernel, guint stride, gboolean relu)
{
  guint per_channel = kernel * kernel * fi_graph_layer (self->graph, input)->channels;
  GArray *weights = transpose (next_tensor (self, per_channel * channels), channels);
  GArray *bias = next_tensor (self, channels);
  g_autoptr (GArray) gains = next_tensor (self, channels);
  g_autoptr (GArray) offsets = next_tensor (self, channels);

  for (guint c = 0; c < channels; c++) {
    gfloat gain = g_array_index (gains, gfloat, c);
    gfloat *filter = &g_array_index (weights, gfloat, c * per_channel);

    for (guint i = 0; i < per_channel; i++)
      filter[i] *= gain;
    g_array_index (bias, gfloat, c) =
        g_array_index (bias, gfloat, c) * gain + g_array_index (offsets, gfloat, c);
  }

  return add (self,
      (FiLayer){ .op = FI_OP_CONVOLVE,
          .input = input,
          .channels = channels,
          .kernel = kernel,
          .stride = stride,
          .padded = stride == 1,
          .relu = relu,
          .weights = weights,
          .bias = bias });
}

static guint
plain_blocks (Builder *self, guint input, guint channels, guint n_blocks)
{
  for (guint i = 0; i < n_blocks; i++) {
    guint branch =
        convolve (self, convolve (self, input, channels, 3, 1, TRUE), channels, 3, 1, FALSE);

    input = add (self, (FiLayer){ .op = FI_OP_ADD, .input = input, .other = branch, .relu = TRUE });
  }
  return input;
}

/* From an @even side, the convolutions come out one row and one column short of the pool. */
static guint
down_block (Builder *self, guint input, guint channels, gboolean even)
{
  guint branch =
      convolve (self, convolve (self, input, channels, 3, 2, TRUE), channels, 3, 1, FALSE);
  guint skip =
      add (self, (FiLayer){ .op = FI_OP_AVERAGE_POOL, .input = input, .kernel = 2, .stride = 2 });

  if (even)
    branch = add (self, (FiLayer){ .op = FI_OP_EXTEND, .input = branch, .kernel = 1 });
  if (fi_graph_layer (self->graph, skip)->channels < channels)
    skip = add (self, (FiLayer){ .op = FI_OP_EXTEND, .input = skip, .channels = channels });
  return add (self, (FiLayer){ .op = FI_OP_ADD, .input = skip, .other = branch, .relu = TRUE });
}

static void
build (Builder *self)
{
  guint top = convolve (self, 0, 32, 7, 2, TRUE);

  top = add (self, (FiLayer){ .op = FI_OP_MAX_POOL, .input = top, .kernel = 3, .stride = 2 });
  top = plain_blocks (self, top, 32, 3);                                 /* 35 x 35 */
  top = plain_blocks (self, down_block (self, top, 64, FALSE), 64, 3);   /* 17 x 17 */
  top = plain_blocks (self, down_block (self, top, 128, FALSE), 128, 2); /* 8 x 8 */
  top = plain_blocks (self, down_block (self, top, 256, TRUE), 256, 2);  /* 4 x 4 */
  self->graph->outputs[1] = top;

  top = down_block (self, top, 256, TRUE);
  top = add (self, (FiLayer){ .op = FI_OP_AVERAGE_POOL, .input = top, .kernel = 2, .stride = 2 });

  GArray *no_bias = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (gfloat)), EMBEDDING_VALUES);
  GArray *weights = transpose (next_tensor (self, 256 * EMBEDDING_VALUES), EMBEDDING_VALUES);
  self->graph->outputs[0] = add (self,
      (FiLayer){ .op = FI_OP_CONVOLVE,
          .input = top,
          .channels = EMBEDDING_VALUES,
          .kernel = 1,
          .stride = 1,
          .weights = weights,
          .bias = no_bias });
}

FiGraph *
fi_resnet_read (GBytes *manifest, GBytes *weights, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new_immutable ();
  g_autoptr (FiGraph) graph = fi_graph_new ();
  g_autoptr (JsonReader) reader = NULL;
  Builder self = { .graph = graph, .broken = TRUE };
  gsize n_bytes;
  const gchar *text = g_bytes_get_data (manifest, &n_bytes);

  if (n_bytes > 0 && json_parser_load_from_data (parser, text, n_bytes, NULL) &&
      json_parser_get_root (parser)) {
    self.manifest = reader = json_reader_new (json_parser_get_root (parser));
    self.data = g_bytes_get_data (weights, &self.left_bytes);
    self.broken =
        !json_reader_read_element (reader, 0) || !json_reader_read_member (reader, "weights");
    build (&self);
  }

  if (self.broken || self.left_bytes > 0) {
    g_set_error (error, FI_ERROR, FI_ERROR_MODEL,
        "the recognition network's weights and manifest do not agree");
    return NULL;
  }
  return g_steal_pointer (&graph);
}
