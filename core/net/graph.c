#include "net/graph.h"

#include "net/kernels/kernels.h"

#define MAX_LAYERS 1024
#define MAX_CHANNELS 4096
#define MAX_KERNEL 16
#define MAX_SIDE 4096

void
fi_layer_clear (FiLayer *self)
{
  g_clear_pointer (&self->weights, g_array_unref);
  g_clear_pointer (&self->bias, g_array_unref);
  g_clear_pointer (&self->quantised, g_bytes_unref);
}

FiGraph *
fi_graph_new (guint width, guint height)
{
  FiGraph *self = g_atomic_rc_box_new0 (FiGraph);
  FiLayer input = { .op = FI_OP_INPUT, .channels = 3, .width = width, .height = height };

  self->layers = g_array_new (FALSE, FALSE, sizeof (FiLayer));
  g_array_set_clear_func (self->layers, (GDestroyNotify) fi_layer_clear);
  g_array_append_val (self->layers, input);
  return self;
}

FiGraph *
fi_graph_ref (FiGraph *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize (gpointer data)
{
  g_array_unref (((FiGraph *) data)->layers);
}

void
fi_graph_unref (FiGraph *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

static guint
side_after (const FiLayer *layer, guint side, guint padding)
{
  if (layer->op == FI_OP_BILINEAR || layer->op == FI_OP_NEAREST)
    return side * 2;
  if (layer->op == FI_OP_DENSE)
    return 1;
  if (layer->stride == 0)
    return side;
  if (layer->same_padding)
    return (side + layer->stride - 1) / layer->stride;
  return side + padding < layer->kernel ? 0 : (side + padding - layer->kernel) / layer->stride + 1;
}

void
fi_layer_resize (const FiLayer *self, guint *width, guint *height)
{
  *width = side_after (self, *width, self->padding.left + self->padding.right);
  *height = side_after (self, *height, self->padding.top + self->padding.bottom);
}

gboolean
fi_layer_takes_relu (const FiLayer *self)
{
  return self->op == FI_OP_CONVOLVE || self->op == FI_OP_DEPTHWISE || self->op == FI_OP_ADD;
}

static gboolean
has_length (const GArray *array, guint64 length)
{
  return array && array->len == length;
}

static gboolean
has_sound_window (const FiLayer *layer)
{
  const FiPadding *pad = &layer->padding;

  return layer->kernel >= 1 && layer->kernel <= MAX_KERNEL && layer->stride >= 1 &&
      layer->stride <= MAX_KERNEL &&
      MAX (MAX (pad->top, pad->bottom), MAX (pad->left, pad->right)) < layer->kernel;
}

static gboolean
dense_fits (const FiLayer *layer, const FiLayer *in)
{
  gsize n_weights = (gsize) layer->channels * in->width * in->height * in->channels;

  return layer->quantised && g_bytes_get_size (layer->quantised) == n_weights && layer->weights &&
      layer->weights->len > 0 && layer->weights->len % (2 * layer->channels) == 0 &&
      n_weights % (layer->weights->len / 2) == 0 && has_length (layer->bias, layer->channels);
}

static gboolean
fits (const FiLayer *layer, const FiLayer *in, const FiLayer *other)
{
  guint64 out = layer->channels, taps = (guint64) layer->kernel * layer->kernel;
  gboolean keeps_channels = out == in->channels;

  if (out > MAX_CHANNELS)
    return FALSE;

  switch (layer->op) {
    case FI_OP_CONVOLVE:
      return has_sound_window (layer) && in->channels % layer->groups == 0 &&
          out % layer->groups == 0 &&
          has_length (layer->weights, out * taps * (in->channels / layer->groups)) &&
          has_length (layer->bias, out);
    case FI_OP_DEPTHWISE:
      return has_sound_window (layer) && keeps_channels &&
          has_length (layer->weights, taps * out) && has_length (layer->bias, out);
    case FI_OP_DENSE:
      return dense_fits (layer, in);
    case FI_OP_MAX_POOL:
    case FI_OP_AVERAGE_POOL:
      return has_sound_window (layer) && keeps_channels;
    case FI_OP_ADD:
    case FI_OP_MULTIPLY:
      return keeps_channels && other->channels == out &&
          ((other->width == in->width && other->height == in->height) ||
              other->width * other->height == 1);
    case FI_OP_PRELU:
      return keeps_channels && has_length (layer->weights, out);
    case FI_OP_EXTEND:
      return out >= in->channels;
    case FI_OP_INPUT:
      return FALSE;
    default:
      return keeps_channels;
  }
}

guint
fi_graph_add (FiGraph *self, FiLayer layer)
{
  guint index = self->layers->len;

  if (index < MAX_LAYERS && layer.input < index && layer.other < index) {
    const FiLayer *in = fi_graph_layer (self, layer.input);

    layer.channels = layer.channels ? layer.channels : in->channels;
    layer.groups = MAX (layer.groups, 1);
    layer.width = in->width;
    layer.height = in->height;
    fi_layer_resize (&layer, &layer.width, &layer.height);
    if (fits (&layer, in, fi_graph_layer (self, layer.other)) &&
        MIN (layer.width, layer.height) > 0 && MAX (layer.width, layer.height) <= MAX_SIDE) {
      g_array_append_val (self->layers, layer);
      return index;
    }
  }
  fi_layer_clear (&layer);
  return 0;
}

void
fi_graph_choose_kernels (FiGraph *self)
{
  static const FiKernel *const kernels[] = { &fi_dense_kernel, &fi_depthwise_kernel,
    &fi_pointwise_kernel };

  for (guint i = 0; i < self->layers->len; i++) {
    FiLayer *layer = fi_graph_layer (self, i);

    for (gsize k = 0; k < G_N_ELEMENTS (kernels) && !layer->own_kernel; k++) {
      if (kernels[k]->adopt (layer, fi_graph_layer (self, layer->input)->channels))
        layer->own_kernel = kernels[k];
    }
  }
}

GArray *
fi_floats_new (gsize n)
{
  return g_array_set_size (g_array_sized_new (FALSE, FALSE, sizeof (gfloat), n), n);
}

GArray *
fi_floats_new_filled (gsize n, gfloat value)
{
  GArray *floats = fi_floats_new (n);

  for (gsize i = 0; i < n; i++)
    g_array_index (floats, gfloat, i) = value;
  return floats;
}
