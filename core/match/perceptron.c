#include "match/perceptron.h"

#include "match/vector.h"

/* In deviations. An input beyond any that was seen in training counts as one at the edge. */
#define MAX_DEVIATIONS 4.0f

void
fi_perceptron_run (const FiPerceptron *self, const gfloat *inputs, FiActivations *activations)
{
  gfloat *hidden = activations->hidden;

  for (gint i = 0; i < FI_PERCEPTRON_INPUTS; i++)
    activations->inputs[i] =
        CLAMP ((inputs[i] - self->means[i]) * self->gains[i], -MAX_DEVIATIONS, MAX_DEVIATIONS);

  memcpy (hidden, self->hidden_bias, sizeof self->hidden_bias);
  fi_vector_add_rows (
      hidden, self->hidden[0], activations->inputs, FI_PERCEPTRON_INPUTS, FI_PERCEPTRON_HIDDEN);
  for (gint i = 0; i < FI_PERCEPTRON_HIDDEN; i++)
    hidden[i] = MAX (hidden[i], 0);

  memcpy (activations->outputs, self->output_bias, sizeof self->output_bias);
  fi_vector_add_rows (
      activations->outputs, self->output[0], hidden, FI_PERCEPTRON_HIDDEN, FI_PERCEPTRON_OUTPUTS);
}
