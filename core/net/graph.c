#include "net/graph.h"

#define MAX_LAYERS 512
#define MAX_CHANNELS 2048
#define MAX_KERNEL 7

static void
clear_layer (gpointer data)
{
  FiLayer *layer = data;

  g_clear_pointer (&layer->weights, g_array_unref);
  g_clear_pointer (&layer->bias, g_array_unref);
}

FiGraph *
fi_graph_new (void)
{
  FiGraph *self = g_new0 (FiGraph, 1);
  FiLayer input = { .op = FI_OP_INPUT, .channels = 3 };

  self->layers = g_array_new (FALSE, FALSE, sizeof (FiLayer));
  g_array_set_clear_func (self->layers, clear_layer);
  g_array_append_val (self->layers, input);
  return self;
}

void
fi_graph_free (FiGraph *self)
{
  g_array_unref (self->layers);
  g_free (self);
}

static gboolean
has_length (const GArray *array, guint length)
{
  return array && array->len == length;
}

static gboolean
fits (const FiGraph *self, const FiLayer *layer)
{
  guint in = fi_graph_layer (self, layer->input)->channels, out = layer->channels;
  guint taps = layer->kernel * layer->kernel;
  gboolean slides = layer->kernel >= 1 && layer->stride >= 1;

  if (out > MAX_CHANNELS || layer->kernel > MAX_KERNEL || layer->stride > MAX_KERNEL)
    return FALSE;

  switch (layer->op) {
    case FI_OP_CONVOLVE:
      return slides && has_length (layer->weights, out * taps * in) &&
          has_length (layer->bias, out);
    case FI_OP_DEPTHWISE:
      return slides && out == in && has_length (layer->weights, taps * in) &&
          has_length (layer->bias, out);
    case FI_OP_MAX_POOL:
    case FI_OP_AVERAGE_POOL:
      return slides && out == in;
    case FI_OP_ADD:
      return out == in && fi_graph_layer (self, layer->other)->channels == in;
    case FI_OP_PRELU:
      return out == in && has_length (layer->weights, in);
    case FI_OP_EXTEND:
      return out >= in;
    case FI_OP_UPSAMPLE:
      return out == in;
    default:
      return FALSE;
  }
}

guint
fi_graph_add (FiGraph *self, FiLayer layer)
{
  guint index = self->layers->len;
  gboolean placed = index < MAX_LAYERS && layer.input < index && layer.other < index;

  if (placed && layer.channels == 0)
    layer.channels = fi_graph_layer (self, layer.input)->channels;
  if (!placed || !fits (self, &layer)) {
    clear_layer (&layer);
    return 0;
  }
  g_array_append_val (self->layers, layer);
  return index;
}

GArray *
fi_floats_new (gsize n)
{
  return g_array_set_size (g_array_sized_new (FALSE, FALSE, sizeof (gfloat), n), n);
}
