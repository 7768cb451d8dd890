/* Stochastic gradient descent on the occlusion net's cross-entropy. */
#include "match/fused/occlusion.h"

#include <math.h>

#include "match/vector.h"
#include "study/training/trainer.h"

#define EPOCHS 30
#define FIRST_RATE 1.25e-3f
#define DECAY 3e-3f
#define COVERED_SHARE 0.4f
#define FRINGE_SHARE 0.08f /* Of a part and the eight around it. */
/* Uniform, on inputs of variance 1. This much keeps the net from learning the studio. */
#define INPUT_NOISE 2.1

static void
standardise (FiOcclusionNet *net, gfloat (*inputs)[FI_OCCLUSION_NET_INPUTS], guint n)
{
  for (gint column = 0; column < FI_OCCLUSION_NET_INPUTS; column++) {
    gdouble sum = 0, squares = 0;

    for (guint i = 0; i < n; i++) {
      sum += inputs[i][column];
      squares += inputs[i][column] * inputs[i][column];
    }
    net->mean[column] = sum / n;
    net->gain[column] = 1 / sqrt (squares / n - pow (sum / n, 2) + 1e-6);
    for (guint i = 0; i < n; i++)
      inputs[i][column] = (inputs[i][column] - net->mean[column]) * net->gain[column];
  }
}

static void
descend (gfloat *weights, gfloat *bias, const gfloat *inputs, gint n_inputs, const gfloat *errors,
    gint n_outputs, gfloat rate)
{
  for (gint i = 0; i < n_inputs; i++, weights += n_outputs) {
    for (gint j = 0; j < n_outputs; j++)
      weights[j] -= rate * (inputs[i] * errors[j] + DECAY * weights[j]);
  }
  for (gint j = 0; j < n_outputs; j++)
    bias[j] -= rate * errors[j];
}

static gboolean
is_fringed (const FiExample *example, gint part)
{
  gint column = part % FI_PARTS_PER_SIDE, row = part / FI_PARTS_PER_SIDE;
  gfloat sum = 0;

  for (gint y = MAX (row - 1, 0); y < MIN (row + 2, FI_PARTS_PER_SIDE); y++) {
    for (gint x = MAX (column - 1, 0); x < MIN (column + 2, FI_PARTS_PER_SIDE); x++)
      sum += example->worn[y * FI_PARTS_PER_SIDE + x];
  }
  return sum > 9 * FRINGE_SHARE;
}

static void
learn (FiOcclusionNet *net, const gfloat *inputs, const FiExample *example, gfloat rate)
{
  gfloat hidden[FI_OCCLUSION_NET_HIDDEN], hidden_errors[FI_OCCLUSION_NET_HIDDEN],
      errors[FI_OCCLUSION_NET_OUTPUTS];

  fi_occlusion_run (net, inputs, hidden, errors);
  for (gint i = 0; i < FI_OCCLUSION_NET_OUTPUTS; i++)
    errors[i] = 1 / (1 + expf (-errors[i])) -
        (i < FI_PARTS ? example->covered[i] > COVERED_SHARE : is_fringed (example, i - FI_PARTS));
  for (gint i = 0; i < FI_OCCLUSION_NET_HIDDEN; i++)
    hidden_errors[i] =
        hidden[i] > 0 ? fi_vector_dot (net->output[i], errors, FI_OCCLUSION_NET_OUTPUTS) : 0;

  descend ((gfloat *) net->output, net->output_bias, hidden, FI_OCCLUSION_NET_HIDDEN, errors,
      FI_OCCLUSION_NET_OUTPUTS, rate);
  descend ((gfloat *) net->hidden, net->hidden_bias, inputs, FI_OCCLUSION_NET_INPUTS, hidden_errors,
      FI_OCCLUSION_NET_HIDDEN, rate);
}

void
fi_fit_occlusion_net (FiPartsModel *model, const GPtrArray *examples)
{
  FiOcclusionNet *net = &model->occlusion;
  guint n = examples->len, n_steps = EPOCHS * n;
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  gfloat (*inputs)[FI_OCCLUSION_NET_INPUTS] = g_malloc_n (n, sizeof *inputs);

  for (guint i = 0; i < n; i++)
    fi_occlusion_describe (model, ((FiExample *) examples->pdata[i])->appearance, inputs[i]);
  standardise (net, inputs, n);

  for (gint i = 0; i < FI_OCCLUSION_NET_INPUTS; i++) {
    for (gint j = 0; j < FI_OCCLUSION_NET_HIDDEN; j++)
      net->hidden[i][j] = g_rand_double_range (rand, -1, 1) * sqrt (3.0 / FI_OCCLUSION_NET_INPUTS);
  }

  for (guint step = 0; step < n_steps; step++) {
    guint example = g_rand_int_range (rand, 0, n);
    gfloat noisy[FI_OCCLUSION_NET_INPUTS];

    for (gint i = 0; i < FI_OCCLUSION_NET_INPUTS; i++)
      noisy[i] = inputs[example][i] + g_rand_double_range (rand, -INPUT_NOISE, INPUT_NOISE);
    learn (net, noisy, examples->pdata[example], FIRST_RATE * (n_steps - step) / n_steps);
  }
  g_free (inputs);
}
