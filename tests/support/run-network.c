/* Runs a network on the floats of the standard input, three for a pixel, and writes those of its
 * outputs. The least CPU time of the rounds goes to the standard error, in milliseconds.
 *
 * Usage: run-network FILE.onnx WIDTH HEIGHT ROUNDS */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "net/models.h"
#include "net/onnx/reader.h"
#include "net/runtime.h"

static void
write_outputs (const FiGraph *graph, FiRuntime *runtime, guint width, guint height)
{
  g_autofree guint *widths = g_new (guint, graph->layers->len),
                   *heights = g_new (guint, graph->layers->len);

  widths[0] = width;
  heights[0] = height;
  for (guint i = 1; i < graph->layers->len; i++) {
    const FiLayer *layer = fi_graph_layer (graph, i);

    widths[i] = widths[layer->input];
    heights[i] = heights[layer->input];
    fi_layer_resize (layer, &widths[i], &heights[i]);
  }
  for (guint i = 0; i < graph->n_outputs; i++) {
    guint last = graph->outputs[i];

    fwrite (fi_runtime_output (runtime, i),
        sizeof (gfloat) * fi_graph_layer (graph, last)->channels,
        (gsize) widths[last] * heights[last], stdout);
  }
}

int
main (int argc, char **argv)
{
  g_assert_cmpint (argc, ==, 5);

  gint width = strtol (argv[2], NULL, 10), height = strtol (argv[3], NULL, 10);
  gsize n_inputs = (gsize) width * height * 3;
  g_autofree gfloat *input = g_new0 (gfloat, n_inputs);
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) file = fi_model_load_file (argv[1], &error);
  g_autoptr (FiGraph) graph = file ? fi_onnx_read (file, &error) : NULL;
  g_autoptr (FiRuntime) runtime = graph ? fi_runtime_new (graph, width, height, &error) : NULL;
  gdouble best_ms = INFINITY;

  if (!runtime) {
    g_printerr ("%s\n", error->message);
    return 1;
  }
  g_assert_cmpuint (fread (input, sizeof *input, n_inputs, stdin), ==, n_inputs);
  for (gint round = strtol (argv[4], NULL, 10); round > 0; round--) {
    clock_t start = clock ();

    memcpy (fi_runtime_input (runtime), input, n_inputs * sizeof *input);
    fi_runtime_invoke (runtime);
    best_ms = fmin (best_ms, 1e3 * (clock () - start) / CLOCKS_PER_SEC);
  }
  write_outputs (graph, runtime, width, height);
  g_printerr ("%f\n", best_ms);
  return 0;
}
