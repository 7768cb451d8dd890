/* Fits and calibrates the `dsf` matcher. */
#pragma once

#include "study/samples.h"

G_BEGIN_DECLS

#define FI_DSF_DEFAULT_KEEP 0.8
#define FI_DSF_DEFAULT_LAMBDA 0.1

typedef struct {
  gdouble keep;   /* The paper's m/M: above 0, up to 1. */
  gdouble lambda; /* Above 0, up to 100. */
  guint max_dimensions;
  const FiSamples *labelled;
  const FiSamples *references; /* NULL for the labelled faces. */
} FiDsfTraining;

#define FI_DSF_TRAINING_INIT \
  { \
    .keep = FI_DSF_DEFAULT_KEEP, .lambda = FI_DSF_DEFAULT_LAMBDA, \
    .max_dimensions = FI_DSF_MAX_DIMENSIONS \
  }

/* Judges the settings alone. Fails with FI_ERROR_PARAMS. */
gboolean fi_dsf_training_check (const FiDsfTraining *training, GError **error);

/* Returns the model for fi_matcher_open(). Also fails with FI_ERROR_UNTRAINED or FI_ERROR_MODEL. */
GBytes *fi_dsf_train (const FiDsfTraining *training, GError **error);

G_END_DECLS
