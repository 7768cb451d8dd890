#include "net/runtime.h"

#include "net/xnnpack.h"

#define MAX_MAP_VALUES (1 << 26)
#define MAX_ARENA_BYTES (1 << 30)
#define ALIGNMENT_BYTES 64
#define TO_THE_END G_MAXUINT

/* The work of one layer. */
typedef struct {
  FiMap output;
  gsize offset, n_bytes; /* Of that in the arena. */
  guint last_reader, n_readers;

  FiXnnpackLayer *xnnpack; /* Or NULL. */
  GArray *slopes;          /* For a kernel of our own. */
  gboolean fused;          /* A PReLU that the layer before it applies, in whose output it lies. */
} Step;

struct _FiRuntime {
  FiGraph *graph; /* XNNPACK may read the weights for as long as the runtime lives. */
  Step *steps;
  guint8 *arena;
};

static gboolean
has_two_inputs (const FiLayer *layer)
{
  return layer->op == FI_OP_ADD || layer->op == FI_OP_MULTIPLY;
}

static gboolean
is_same_size (const FiMap *map, guint width, guint height)
{
  return map->width == width && map->height == height;
}

/* Returns FALSE if the layer cannot take its inputs at this size. */
static gboolean
size_step (FiRuntime *self, guint index)
{
  const FiLayer *layer = fi_graph_layer (self->graph, index);
  const FiLayer *before = fi_graph_layer (self->graph, layer->input);
  const FiMap *in = &self->steps[layer->input].output, *other = &self->steps[layer->other].output;
  FiMap out = { in->width, in->height, layer->channels, NULL };

  fi_layer_resize (layer, &out.width, &out.height);

  guint64 n_values = (guint64) out.width * out.height * out.channels;
  self->steps[index].output = out;
  self->steps[index].n_bytes =
      (n_values * sizeof (gfloat) + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
  if (layer->op == FI_OP_DENSE && !is_same_size (in, before->width, before->height))
    return FALSE;
  if (has_two_inputs (layer) && !is_same_size (other, in->width, in->height) &&
      !is_same_size (other, 1, 1))
    return FALSE;
  return n_values > 0 && n_values <= MAX_MAP_VALUES;
}

static void
add_reader (Step *step, guint reader)
{
  step->last_reader = reader;
  step->n_readers++;
}

static void
find_readers (FiRuntime *self)
{
  const FiGraph *graph = self->graph;

  for (guint i = 1; i < graph->layers->len; i++) {
    const FiLayer *layer = fi_graph_layer (graph, i);

    add_reader (&self->steps[layer->input], i);
    if (has_two_inputs (layer))
      add_reader (&self->steps[layer->other], i);
  }
  for (guint i = 0; i < graph->n_outputs; i++)
    add_reader (&self->steps[graph->outputs[i]], TO_THE_END);
}

/* Gives a kernel its activation: the PReLU that alone reads it, a ReLU, or none. */
static void
choose_slopes (FiRuntime *self, guint index)
{
  const FiLayer *layer = fi_graph_layer (self->graph, index);
  Step *step = &self->steps[index];
  const FiLayer *reader = step->n_readers == 1 && step->last_reader != TO_THE_END
      ? fi_graph_layer (self->graph, step->last_reader)
      : NULL;

  if (reader && reader->op == FI_OP_PRELU && !layer->relu) {
    step->slopes = g_array_ref (reader->weights);
    self->steps[step->last_reader].fused = TRUE;
    step->last_reader = self->steps[step->last_reader].last_reader;
  } else {
    step->slopes = fi_floats_new_filled (layer->channels, layer->relu ? 0 : 1);
  }
}

/* The lowest place in the arena that holds nothing which step @index or a later one reads. */
static gsize
find_room (const FiRuntime *self, guint index)
{
  gsize offset = 0, n_bytes = self->steps[index].n_bytes;

  for (guint i = 0; i < index; i++) {
    const Step *other = &self->steps[i];

    if (other->last_reader >= index && offset < other->offset + other->n_bytes &&
        other->offset < offset + n_bytes) {
      offset = other->offset + other->n_bytes;
      i = -1;
    }
  }
  return offset;
}

/* Returns the size of the arena, or 0 if the graph cannot run at this size. */
static gsize
plan (FiRuntime *self)
{
  gsize n_bytes = 0;

  find_readers (self);
  for (guint i = 0; i < self->graph->layers->len; i++) {
    const FiLayer *layer = fi_graph_layer (self->graph, i);
    Step *step = &self->steps[i];

    if (!size_step (self, i))
      return 0;
    if (layer->own_kernel)
      choose_slopes (self, i);
    step->offset = step->fused ? self->steps[layer->input].offset : find_room (self, i);
    n_bytes = MAX (n_bytes, step->offset + step->n_bytes);
  }
  return n_bytes <= MAX_ARENA_BYTES ? n_bytes : 0;
}

FiRuntime *
fi_runtime_new (FiGraph *graph, gint width, gint height, GError **error)
{
  g_autoptr (FiRuntime) self = g_new0 (FiRuntime, 1);

  self->graph = fi_graph_ref (graph);
  self->steps = g_new0 (Step, graph->layers->len);
  self->steps[0].output = (FiMap){ .width = width, .height = height };

  gsize n_bytes = plan (self);
  if (n_bytes == 0) {
    g_set_error (error, FI_ERROR, FI_ERROR_MODEL, "it cannot run at %d x %d", width, height);
    return NULL;
  }

  self->arena = g_aligned_alloc0 (1, n_bytes + FI_XNNPACK_SPARE_BYTES, ALIGNMENT_BYTES);
  for (guint i = 0; i < graph->layers->len; i++) {
    const FiLayer *layer = fi_graph_layer (graph, i);
    Step *step = &self->steps[i];

    step->output.values = (gfloat *) (self->arena + step->offset);
    if (i == 0 || layer->own_kernel || step->fused)
      continue;
    step->xnnpack = fi_xnnpack_layer_new (layer, &self->steps[layer->input].output,
        has_two_inputs (layer) ? &self->steps[layer->other].output : NULL, &step->output, error);
    if (!step->xnnpack)
      return NULL;
  }
  return g_steal_pointer (&self);
}

void
fi_runtime_free (FiRuntime *self)
{
  for (guint i = 0; i < self->graph->layers->len; i++) {
    g_clear_pointer (&self->steps[i].xnnpack, fi_xnnpack_layer_free);
    g_clear_pointer (&self->steps[i].slopes, g_array_unref);
  }
  g_aligned_free (self->arena);
  g_free (self->steps);
  fi_graph_unref (self->graph);
  g_free (self);
}

gfloat *
fi_runtime_input (FiRuntime *self)
{
  return self->steps[0].output.values;
}

void
fi_runtime_invoke (FiRuntime *self)
{
  for (guint i = 0; i < self->graph->layers->len; i++) {
    const FiLayer *layer = fi_graph_layer (self->graph, i);
    const Step *step = &self->steps[i];

    if (step->xnnpack)
      fi_xnnpack_layer_run (step->xnnpack);
    else if (layer->own_kernel)
      layer->own_kernel->run (layer, (const gfloat *) step->slopes->data,
          &self->steps[layer->input].output, &step->output);
  }
}

const gfloat *
fi_runtime_output (FiRuntime *self, guint index)
{
  return self->steps[self->graph->outputs[index]].output.values;
}
