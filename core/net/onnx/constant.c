#include "net/onnx/constant.h"

#include <math.h>
#include <string.h>

#define MAX_VALUES (1 << 27)

#define TYPE(name) ONNX__TENSOR_PROTO__DATA_TYPE__##name

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

static gboolean
refuse (GError **error, const gchar *cause)
{
  g_set_error_literal (error, FI_ERROR, FI_ERROR_MODEL, cause);
  return FALSE;
}

/* A tensor's values are either its raw bytes or a list of their type. */
static gdouble
value_at (const Onnx__TensorProto *tensor, gsize index)
{
  const guint8 *raw = tensor->raw_data.len > 0 ? tensor->raw_data.data : NULL;
  gfloat real;
  gint64 integer;

  switch (tensor->data_type) {
    case TYPE (FLOAT):
      memcpy (&real, raw ? raw + 4 * index : (const guint8 *) &tensor->float_data[index], 4);
      return real;
    case TYPE (INT64):
      memcpy (&integer, raw ? raw + 8 * index : (const guint8 *) &tensor->int64_data[index], 8);
      return integer;
    case TYPE (INT8):
      return raw ? (gint8) raw[index] : tensor->int32_data[index];
    default:
      return raw ? raw[index] : tensor->int32_data[index];
  }
}

/* Returns -1 for a type that cannot be read. */
static gssize
count_values (const Onnx__TensorProto *tensor)
{
  gsize n_raw = tensor->raw_data.len;

  switch (tensor->data_type) {
    case TYPE (FLOAT):
      return n_raw > 0 ? n_raw / 4 : tensor->n_float_data;
    case TYPE (INT64):
      return n_raw > 0 ? n_raw / 8 : tensor->n_int64_data;
    case TYPE (INT8):
    case TYPE (UINT8):
      return n_raw > 0 ? n_raw : tensor->n_int32_data;
    default:
      return -1;
  }
}

gboolean
fi_onnx_constant_init (FiOnnxConstant *self, const Onnx__TensorProto *tensor, GError **error)
{
  gdouble n_values = 1;

  if (tensor->data_location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL)
    return refuse (error, "keeps its weights in another file; save the network as one");
  if (count_values (tensor) < 0)
    return refuse (error, "has weights that are neither 32-bit floats nor 8-bit integers");
  if (tensor->n_dims > FI_ONNX_MAX_DIMS)
    return refuse (error, "has weights of more than four dimensions");

  *self = (FiOnnxConstant){ .tensor = tensor, .n_dims = tensor->n_dims };
  for (gsize i = 0; i < tensor->n_dims; i++)
    n_values *= self->dims[i] = CLAMP (tensor->dims[i], 0, MAX_VALUES + 1);
  if (n_values > MAX_VALUES || n_values != count_values (tensor))
    return refuse (error, "has damaged weights: they are not as many as their shape says");
  self->n_values = n_values;
  return TRUE;
}

/* How many values lie between neighbours along the axis, and how many scales there are along it. */
static void
lay_out_scales (const FiOnnxConstant *self, gsize *step, gsize *n_along)
{
  const Onnx__TensorProto *tensor = self->tensor;
  gsize block = MAX (self->block, 1);

  *step = 1;
  for (gsize i = self->axis + 1; i < tensor->n_dims; i++)
    *step *= tensor->dims[i];
  *n_along = (tensor->dims[self->axis] + block - 1) / block;
}

gboolean
fi_onnx_constant_dequantize (FiOnnxConstant *self, const FiOnnxConstant *scales,
    const FiOnnxConstant *zero_points, gint64 axis, gint64 block, GError **error)
{
  gint64 n_dims = self->tensor->n_dims;
  gboolean fits = !self->scales && self->n_values > 0 && block >= 0 && block <= MAX_VALUES &&
      (!zero_points || zero_points->n_values == scales->n_values);

  self->scales = scales->tensor;
  self->zero_points = zero_points ? zero_points->tensor : NULL;
  if (fits && scales->n_values == 1)
    return TRUE;
  if (fits && axis >= -n_dims && axis < n_dims) {
    gsize step, n_along;

    self->axis = (axis + n_dims) % n_dims;
    self->block = block;
    lay_out_scales (self, &step, &n_along);
    if (scales->n_values ==
        (block ? self->n_values / self->tensor->dims[self->axis] * n_along : n_along))
      return TRUE;
  }
  return refuse (error, "has scales that do not fit its weights");
}

gboolean
fi_onnx_constant_reshape (FiOnnxConstant *self, const FiOnnxConstant *shape, GError **error)
{
  gdouble n_values = 1;
  gsize *rest = NULL;

  if (shape->n_values > FI_ONNX_MAX_DIMS)
    return refuse (error, "has weights of more than four dimensions");
  self->n_dims = shape->n_values;
  for (gsize i = 0; i < self->n_dims; i++) {
    gdouble dim = value_at (shape->tensor, i);

    if (dim == -1)
      rest = &self->dims[i];
    if (dim != 0)
      self->dims[i] = dim > 0 ? MIN (dim, MAX_VALUES + 1) : 1;
    n_values *= self->dims[i];
  }
  if (rest && n_values > 0)
    n_values *= *rest = self->n_values / n_values;
  return n_values == self->n_values || refuse (error, "has a shape that does not fit its weights");
}

static GArray *
unpack (const Onnx__TensorProto *tensor)
{
  GArray *floats = fi_floats_new (count_values (tensor));
  gfloat *values = (gfloat *) floats->data;
  const gint8 *bytes = (const gint8 *) tensor->raw_data.data;
  gsize n = floats->len;

  /* Nearly all weights come in one of the first two forms. */
  if (tensor->raw_data.len > 0 && tensor->data_type == TYPE (FLOAT)) {
    memcpy (values, bytes, n * sizeof *values);
  } else if (tensor->raw_data.len > 0 && tensor->data_type == TYPE (INT8)) {
    for (gsize i = 0; i < n; i++)
      values[i] = bytes[i];
  } else {
    for (gsize i = 0; i < n; i++)
      values[i] = value_at (tensor, i);
  }
  return floats;
}

/* Applies the scale at @index to @n values that lie @step apart. */
static void
apply_scale (const FiOnnxConstant *self, gsize index, gfloat *values, gsize n, gsize step)
{
  gfloat scale = value_at (self->scales, index);
  gfloat zero = self->zero_points ? value_at (self->zero_points, index) : 0;

  for (gsize i = 0; i < n; i++)
    values[i * step] = (values[i * step] - zero) * scale;
}

static void
dequantize (const FiOnnxConstant *self, gfloat *values)
{
  gsize step, n_along, block = self->block, index = 0;

  if (count_values (self->scales) == 1) {
    apply_scale (self, 0, values, self->n_values, 1);
    return;
  }
  lay_out_scales (self, &step, &n_along);

  gsize length = self->tensor->dims[self->axis];
  for (gsize first = 0; first < self->n_values; first += length * step) {
    for (gsize along = 0; along < n_along; along++) {
      if (block == 0)
        apply_scale (self, along, values + first + along * step, step, 1);
      for (gsize inner = 0; block > 0 && inner < step; inner++)
        apply_scale (self, index++, values + first + along * block * step + inner,
            MIN (block, length - along * block), step);
    }
  }
}

static gboolean
are_finite (const GArray *floats)
{
  guint n_finite = 0;

  for (gsize i = 0; i < floats->len; i++)
    n_finite += fabsf (g_array_index (floats, gfloat, i)) <= G_MAXFLOAT;
  return n_finite == floats->len;
}

GArray *
fi_onnx_constant_unpack (const FiOnnxConstant *self, GError **error)
{
  g_autoptr (GArray) floats = unpack (self->tensor);

  if (self->scales)
    dequantize (self, (gfloat *) floats->data);
  if (!are_finite (floats)) {
    refuse (error, "has damaged weights: some are not numbers");
    return NULL;
  }
  return g_steal_pointer (&floats);
}

gboolean
fi_onnx_constant_take_dense (const FiOnnxConstant *self, FiLayer *layer)
{
  const Onnx__TensorProto *tensor = self->tensor;

  if (tensor->data_type != TYPE (INT8) || tensor->raw_data.len == 0 || tensor->n_dims != 2 ||
      self->dims[1] != (gsize) tensor->dims[1] || self->block == 0 || self->axis != 1 ||
      self->dims[1] % self->block != 0)
    return FALSE;

  g_autoptr (GArray) scales = fi_floats_new (2 * count_values (self->scales));
  for (gsize i = 0; i < scales->len / 2; i++) {
    gfloat *pair = &g_array_index (scales, gfloat, 2 * i);

    pair[0] = value_at (self->scales, i);
    pair[1] = self->zero_points ? -pair[0] * value_at (self->zero_points, i) : 0;
  }
  if (!are_finite (scales))
    return FALSE;
  layer->weights = g_steal_pointer (&scales);
  layer->quantised = g_bytes_new (tensor->raw_data.data, tensor->raw_data.len);
  return TRUE;
}
