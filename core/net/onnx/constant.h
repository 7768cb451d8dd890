/* The constants of an ONNX graph, which stay packed until a layer takes them. */
#pragma once

#include "net/graph.h"
#include "net/onnx.pb-c.h"

G_BEGIN_DECLS

#define FI_ONNX_MAX_DIMS 4

/* It points into the parsed file. */
typedef struct {
  const Onnx__TensorProto *tensor;
  gsize dims[FI_ONNX_MAX_DIMS], n_dims; /* A Reshape changes these, and not the tensor's own. */
  gsize n_values;

  /* For the output of a DequantizeLinear. A @block of 0 stands for a scale for each index along the
   * axis, or one for all. */
  const Onnx__TensorProto *scales, *zero_points;
  gsize axis, block;
} FiOnnxConstant;

/* Each fails with FI_ERROR_MODEL, whose message ends the sentence "its operator X ...". */

/* Checks that @tensor is of a type that can be read, and has as many values as it says. */
gboolean fi_onnx_constant_init (
    FiOnnxConstant *self, const Onnx__TensorProto *tensor, GError **error);

/* @zero_points may be NULL. */
gboolean fi_onnx_constant_dequantize (FiOnnxConstant *self, const FiOnnxConstant *scales,
    const FiOnnxConstant *zero_points, gint64 axis, gint64 block, GError **error);

gboolean fi_onnx_constant_reshape (
    FiOnnxConstant *self, const FiOnnxConstant *shape, GError **error);

/* Returns the values as floats, all of them finite. */
GArray *fi_onnx_constant_unpack (const FiOnnxConstant *self, GError **error);

/* If @self is a matrix of signed bytes whose rows are cut into whole blocks, sets the weights of
 * @layer to it as FI_OP_DENSE takes them. */
gboolean fi_onnx_constant_take_dense (const FiOnnxConstant *self, FiLayer *layer);

G_END_DECLS
