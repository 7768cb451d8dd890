/* Reads ONNX files: YuNet, SFace, and the usual networks of the ArcFace kind. */
#pragma once

#include "net/graph.h"

G_BEGIN_DECLS

/* The network takes one picture of three channels. Its outputs come in the file's order, as
 * [row][column][channel]. Any bytes are safe to give. Fails with FI_ERROR_MODEL, naming the cause.
 */
FiGraph *fi_onnx_read (GBytes *file, GError **error);

G_END_DECLS
