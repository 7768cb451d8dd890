/* Reads the subset of TensorFlow Lite that the detector and the face mesh use. */
#pragma once

#include "net/graph.h"

G_BEGIN_DECLS

/* Any bytes are safe to give. Fails with FI_ERROR_MODEL. */
FiGraph *fi_tflite_read (GBytes *file, GError **error);

G_END_DECLS
