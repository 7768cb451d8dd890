#include "study/training/regression.h"

#include <math.h>

#include "match/vector.h"

#define BATCH_ROWS 2048
#define FIRST_RATE 0.01f
#define MOMENTUM 0.9f
#define SQUARES_MOMENTUM 0.99f

/* All that is learned lies after the standardisation. */
#define N_LEARNED ((sizeof (FiPerceptron) - offsetof (FiPerceptron, hidden)) / sizeof (gfloat))

static gfloat *
get_learned (FiPerceptron *perceptron)
{
  return G_STRUCT_MEMBER_P (perceptron, offsetof (FiPerceptron, hidden));
}

static const gfloat *
get_row (const FiRegression *self, gsize row)
{
  return (const gfloat *) ((const gchar *) self->inputs + row * self->stride_bytes);
}

static void
initialise (const FiRegression *self, FiPerceptron *perceptron, GRand *rand)
{
  for (gint i = 0; i < FI_PERCEPTRON_INPUTS; i++) {
    gdouble mean = 0, squares = 0;

    for (gsize row = 0; row < self->n_rows; row++) {
      mean += get_row (self, row)[i] / (gdouble) self->n_rows;
      squares += pow (get_row (self, row)[i], 2) / self->n_rows;
    }
    perceptron->means[i] = mean;
    perceptron->gains[i] = 1 / sqrt (squares - mean * mean + 1e-4);
    for (gint j = 0; j < FI_PERCEPTRON_HIDDEN; j++)
      perceptron->hidden[i][j] =
          g_rand_double_range (rand, -1, 1) * sqrt (3.0 / FI_PERCEPTRON_INPUTS);
  }
  memset (perceptron->hidden_bias, 0, sizeof perceptron->hidden_bias);
  memset (perceptron->output, 0, sizeof perceptron->output);
}

static void
add_gradient (
    const FiRegression *self, const FiPerceptron *perceptron, guint row, FiPerceptron *sum)
{
  gfloat by_output[FI_PERCEPTRON_OUTPUTS] = { 0 }, by_hidden[FI_PERCEPTRON_HIDDEN];
  FiActivations at;

  fi_perceptron_run (perceptron, get_row (self, row), &at);
  self->differentiate (row, at.outputs, by_output, self->data);
  for (gint j = 0; j < FI_PERCEPTRON_HIDDEN; j++) {
    by_hidden[j] = 0;
    for (gint k = 0; k < FI_PERCEPTRON_OUTPUTS; k++) {
      by_hidden[j] += perceptron->output[j][k] * by_output[k];
      sum->output[j][k] += at.hidden[j] * by_output[k];
    }
    by_hidden[j] *= at.hidden[j] > 0;
    sum->hidden_bias[j] += by_hidden[j];
  }
  for (gint i = 0; i < FI_PERCEPTRON_INPUTS; i++) {
    for (gint j = 0; j < FI_PERCEPTRON_HIDDEN; j++)
      sum->hidden[i][j] += at.inputs[i] * by_hidden[j];
  }
  for (gint k = 0; k < FI_PERCEPTRON_OUTPUTS; k++)
    sum->output_bias[k] += by_output[k];
}

void
fi_regression_fit (const FiRegression *regression, FiPerceptron *perceptron)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  gfloat means[N_LEARNED] = { 0 }, squares[N_LEARNED] = { 0 }, *learned = get_learned (perceptron);

  initialise (regression, perceptron, rand);
  for (guint step = 0; step < regression->n_steps; step++) {
    gfloat rate = FIRST_RATE * (regression->n_steps - step) / regression->n_steps;
    gfloat warmth = 1 - powf (SQUARES_MOMENTUM, step + 1), decay = regression->decay * BATCH_ROWS;
    FiPerceptron sum = { 0 };

    for (gint i = 0; i < BATCH_ROWS; i++)
      add_gradient (regression, perceptron, g_rand_int_range (rand, 0, regression->n_rows), &sum);
    fi_vector_add_rows (
        sum.hidden[0], perceptron->hidden[0], &decay, 1, sizeof sum.hidden / sizeof decay);
    fi_vector_add_rows (
        sum.output[0], perceptron->output[0], &decay, 1, sizeof sum.output / sizeof decay);

    for (gsize i = 0; i < N_LEARNED; i++) {
      gfloat gradient = get_learned (&sum)[i] / BATCH_ROWS;

      means[i] += (1 - MOMENTUM) * (gradient - means[i]);
      squares[i] += (1 - SQUARES_MOMENTUM) * (gradient * gradient - squares[i]);
      learned[i] -= rate * means[i] / (sqrtf (squares[i] / warmth) + 1e-8f);
      /* The weights of a dead unit decay for ever, and denormal numbers are slow. */
      if (fabsf (learned[i]) < 1e-9f)
        learned[i] = means[i] = 0;
    }
  }
}
