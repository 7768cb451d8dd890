#include "net/flatbuffer.h"

static gboolean
holds (FiFlat *self, guint64 position, guint64 n_bytes)
{
  gboolean inside = position <= self->size && n_bytes <= self->size - position;

  self->broken |= !inside;
  return inside;
}

static guint32
read_number (FiFlat *self, guint64 position, gsize n_bytes)
{
  guint32 value = 0;

  if (holds (self, position, n_bytes)) {
    for (gsize i = 0; i < n_bytes; i++)
      value |= (guint32) self->data[position + i] << (8 * i);
  }
  return value;
}

static gsize
follow (FiFlat *self, gsize position)
{
  guint64 target = (guint64) position + read_number (self, position, 4);

  return holds (self, target, 4) ? target : 0;
}

static gsize
field_position (FiFlat *self, FiFlatTable table, guint field)
{
  if (table == 0)
    return 0;

  guint64 vtable = (gint64) table - (gint32) read_number (self, table, 4);
  guint entry = 4 + 2 * field;
  if (entry >= read_number (self, vtable, 2))
    return 0;

  guint offset = read_number (self, vtable + entry, 2);
  return offset ? table + offset : 0;
}

FiFlatTable
fi_flat_root (FiFlat *self)
{
  return follow (self, 0);
}

guint32
fi_flat_number (FiFlat *self, FiFlatTable table, guint field, gsize n_bytes)
{
  gsize position = field_position (self, table, field);

  return position ? read_number (self, position, n_bytes) : 0;
}

FiFlatTable
fi_flat_table (FiFlat *self, FiFlatTable table, guint field)
{
  gsize position = field_position (self, table, field);

  return position ? follow (self, position) : 0;
}

FiFlatVector
fi_flat_vector (FiFlat *self, FiFlatTable table, guint field, gsize item_bytes)
{
  gsize header = fi_flat_table (self, table, field);
  guint length = header ? read_number (self, header, 4) : 0;

  if (length == 0 || !holds (self, header + 4, (guint64) length * item_bytes))
    return (FiFlatVector){ 0, 0 };
  return (FiFlatVector){ header + 4, length };
}

static gsize
item_position (FiFlat *self, FiFlatVector vector, guint index)
{
  self->broken |= index >= vector.length;
  return index < vector.length ? vector.start + (gsize) index * 4 : 0;
}

guint32
fi_flat_number_at (FiFlat *self, FiFlatVector vector, guint index)
{
  gsize position = item_position (self, vector, index);

  return position ? read_number (self, position, 4) : 0;
}

FiFlatTable
fi_flat_table_at (FiFlat *self, FiFlatVector vector, guint index)
{
  gsize position = item_position (self, vector, index);

  return position ? follow (self, position) : 0;
}
