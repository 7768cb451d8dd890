/* Fits a perceptron to any loss, by Adam. */
#pragma once

#include "match/perceptron.h"

G_BEGIN_DECLS

typedef struct {
  /* The inputs of row 0, and the distance from those of one row to the next's. */
  const gfloat *inputs;
  gsize stride_bytes;
  guint n_rows;
  /* Sets the loss's @gradient by each output, for the @outputs of one row. It starts as zeros. */
  void (*differentiate) (guint row, const gfloat *outputs, gfloat *gradient, gconstpointer data);
  gconstpointer data;
  guint n_steps;
  gfloat decay; /* Of the weights. */
} FiRegression;

/* The biases of the outputs start as they are in @perceptron. The fit is seeded. */
void fi_regression_fit (const FiRegression *regression, FiPerceptron *perceptron);

G_END_DECLS
