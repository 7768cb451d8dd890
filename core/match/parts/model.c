/* The file is a line that names the layout, and then the model's floats as halves. */
#include "match/parts/model.h"

#include <gio/gio.h>

#include "match/parts/resource.h"
#include "net/half.h"

#define MAGIC "faceident parts 1\n"
#define MAGIC_BYTES (sizeof MAGIC - 1)
#define FIRST_FLOAT offsetof (FiPartsModel, shape)

static const FiChannelShape shapes[FI_N_CHANNELS] = {
  [FI_CHANNEL_GABOR] = { FI_PARTS, FI_PART_INPUTS, FI_PART_KEPT, 56, 32, 0.007f },
  [FI_CHANNEL_WHOLE] = { 1, FI_EMBEDDING_VALUES, FI_EMBEDDING_VALUES, 0, 48, 0.1f },
  [FI_CHANNEL_MAP] = { FI_MAP_CELLS, FI_MAP_INPUTS, FI_MAP_KEPT, 0, 32, 0.05f },
  [FI_CHANNEL_UPPER] = { 1, FI_EMBEDDING_VALUES, FI_EMBEDDING_VALUES, 0, 48, 0.15f },
};

static gsize
count_floats (void)
{
  gsize n = (offsetof (FiPartsModel, channel_values) - FIRST_FLOAT) / sizeof (gfloat);
  FiChannel unused;

  for (gint i = 0; i < FI_N_CHANNELS; i++)
    n += fi_channel_lay_out (&unused, &shapes[i], NULL);
  return n;
}

static gfloat *
floats_of (const FiPartsModel *self)
{
  return G_STRUCT_MEMBER_P (self, FIRST_FLOAT);
}

FiPartsModel *
fi_parts_model_new (void)
{
  FiPartsModel *self = g_malloc0 (sizeof *self + count_floats () * sizeof (gfloat));
  gfloat *values = self->channel_values;

  for (gint i = 0; i < FI_N_CHANNELS; i++)
    values += fi_channel_lay_out (&self->channels[i], &shapes[i], values);
  return self;
}

FiPartsModel *
fi_parts_model_read (GBytes *file, GError **error)
{
  gsize size, n = count_floats ();
  const guint8 *bytes = g_bytes_get_data (file, &size);

  if (size == MAGIC_BYTES + 2 * n && memcmp (bytes, MAGIC, MAGIC_BYTES) == 0) {
    g_autoptr (FiPartsModel) self = fi_parts_model_new ();
    gfloat *floats = floats_of (self);

    for (gsize i = 0; i < n; i++)
      floats[i] = fi_half_read (bytes + MAGIC_BYTES + 2 * i);
    self->fingerprint = g_bytes_hash (file);
    if (fi_calibration_is_valid (&self->scales[0].calibration) &&
        fi_calibration_is_valid (&self->scales[1].calibration))
      return g_steal_pointer (&self);
  }

  g_set_error (error, FI_ERROR, FI_ERROR_MODEL,
      "the model of `parts` and `fused` is damaged, or is for another release");
  return NULL;
}

GBytes *
fi_parts_model_write (const FiPartsModel *self)
{
  gsize n = count_floats (), size = MAGIC_BYTES + 2 * n;
  guint8 *bytes = g_malloc (size);

  memcpy (bytes, MAGIC, MAGIC_BYTES);
  for (gsize i = 0; i < n; i++)
    fi_half_write (floats_of (self)[i], bytes + MAGIC_BYTES + 2 * i);
  return g_bytes_new_take (bytes, size);
}

GBytes *
fi_parts_model_builtin (void)
{
  return g_resource_lookup_data (
      fi_parts_get_resource (), "/faceident/parts.model", G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}
