/* Builds dlib's face recognition ResNet from face-api.js's copy of its weights. */
#pragma once

#include "net/graph.h"

G_BEGIN_DECLS

/* For a 150 x 150 input, the first output is the 128-value embedding, and the second is the
 * 4 x 4 x 256 map before the last block. Any bytes are safe to give. Fails with FI_ERROR_MODEL. */
FiGraph *fi_resnet_read (GBytes *manifest, GBytes *weights, GError **error);

G_END_DECLS
