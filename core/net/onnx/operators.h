/* Turns the nodes of an ONNX graph into layers, one by one. */
#pragma once

#include "net/onnx/constant.h"

G_BEGIN_DECLS

typedef enum {
  FI_ONNX_CONSTANT,
  FI_ONNX_SHAPE, /* Sizes that the graph works out for a Reshape, which needs none here. */
  /* A layer's output, and the order that the file takes it to be in: */
  FI_ONNX_MAP,           /* [channel][row][column] */
  FI_ONNX_FLAT,          /* the same, as one vector */
  FI_ONNX_CHANNELS_LAST, /* [row][column][channel], in any shape */
} FiOnnxKind;

/* What a name in the file stands for. */
typedef struct {
  FiOnnxKind kind;
  FiOnnxConstant constant;
  guint layer;
  gboolean
      shared; /* Another node reads the layer's output too, so nothing may be folded into it. */
} FiOnnxValue;

typedef struct {
  FiGraph *graph;
  gint64 spare_floats; /* Bounds the memory that a file can ask for by using weights again. */
} FiOnnxBuilder;

#define FI_ONNX_MAX_INPUTS 5

/* Whether nodes of this type can be read. */
gboolean fi_onnx_has_operator (const gchar *type);

/* Sets the @output of a @proto of such a type from its FI_ONNX_MAX_INPUTS @inputs, of which those
 * that it lacks are NULL. Fails with
 * FI_ERROR_MODEL, whose message ends the sentence "its operator X ...". */
gboolean fi_onnx_read_node (FiOnnxBuilder *builder, const Onnx__NodeProto *proto,
    const FiOnnxValue *const *inputs, FiOnnxValue *output, GError **error);

G_END_DECLS
