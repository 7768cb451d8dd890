/* A small regression: a perceptron with one hidden layer. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define FI_PERCEPTRON_INPUTS 32
#define FI_PERCEPTRON_HIDDEN 32
#define FI_PERCEPTRON_OUTPUTS 8

/* Only floats, which may be stored as they are. Inputs that a model does not need are 0. */
typedef struct {
  gfloat means[FI_PERCEPTRON_INPUTS], gains[FI_PERCEPTRON_INPUTS];
  gfloat hidden[FI_PERCEPTRON_INPUTS][FI_PERCEPTRON_HIDDEN], hidden_bias[FI_PERCEPTRON_HIDDEN];
  gfloat output[FI_PERCEPTRON_HIDDEN][FI_PERCEPTRON_OUTPUTS], output_bias[FI_PERCEPTRON_OUTPUTS];
} FiPerceptron;

/* The values at each layer. */
typedef struct {
  gfloat inputs[FI_PERCEPTRON_INPUTS]; /* Standardised. */
  gfloat hidden[FI_PERCEPTRON_HIDDEN];
  gfloat outputs[FI_PERCEPTRON_OUTPUTS];
} FiActivations;

void fi_perceptron_run (const FiPerceptron *self, const gfloat *inputs, FiActivations *activations);

G_END_DECLS
