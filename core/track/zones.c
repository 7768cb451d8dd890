#include "track/zones.h"

#include <math.h>

/* Keeps a point on the picture's edge inside a zone that reaches that edge. */
#define INSET 1e-5f

struct _FiZones {
  GPtrArray *polygons; /* Each a GArray of FiPoint. */
};

static gboolean
refuse (GError **error, const gchar *text, const gchar *fault)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);

  g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
      "zones: \"%s\" %s; zones look like \"0,0 0.5,0 0.5,1; ...\"", valid, fault);
  return FALSE;
}

/* Reads a number that ends at @end, and steps past both. */
static gboolean
read_number (const gchar **text, gchar end, gfloat *number)
{
  const gchar *start = *text;
  gchar *rest;
  gdouble value = g_ascii_strtod (start, &rest);

  *number = CLAMP (value, -1, 2);
  *text = rest + 1;
  return rest > start && *rest == end;
}

static gboolean
read_corner (const gchar *word, FiPoint *corner, GError **error)
{
  const gchar *rest = word;

  if (!read_number (&rest, ',', &corner->x) || !read_number (&rest, '\0', &corner->y))
    return refuse (error, word, "is not a point x,y");
  if (!(corner->x >= 0 && corner->x <= 1 && corner->y >= 0 && corner->y <= 1))
    return refuse (error, word, "is not in fractions of the frame, from 0 to 1");
  return TRUE;
}

static gboolean
has_area (const FiPoint *corners, guint n_corners)
{
  for (guint i = 2; i < n_corners; i++) {
    FiPoint a = { corners[i - 1].x - corners[0].x, corners[i - 1].y - corners[0].y };
    FiPoint b = { corners[i].x - corners[0].x, corners[i].y - corners[0].y };

    if (fabsf (a.x * b.y - a.y * b.x) > 1e-7f)
      return TRUE;
  }
  return FALSE;
}

static gboolean
add_polygon (FiZones *self, const gchar *text, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text, " \t\r\n", -1);
  g_autoptr (GArray) corners = g_array_new (FALSE, FALSE, sizeof (FiPoint));

  for (gchar **word = words; *word; word++) {
    FiPoint corner;

    if (**word == '\0')
      continue;
    if (!read_corner (*word, &corner, error))
      return FALSE;
    g_array_append_val (corners, corner);
  }
  if (corners->len == 0)
    return TRUE;
  if (!has_area ((const FiPoint *) corners->data, corners->len))
    return refuse (error, text, "needs three corners that are not in one line");
  g_ptr_array_add (self->polygons, g_steal_pointer (&corners));
  return TRUE;
}

FiZones *
fi_zones_parse (const gchar *text, GError **error)
{
  g_autoptr (FiZones) self = g_new0 (FiZones, 1);
  g_auto (GStrv) polygons = g_strsplit (text ? text : "", ";", -1);

  self->polygons = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (gchar **polygon = polygons; *polygon; polygon++) {
    if (!add_polygon (self, g_strstrip (*polygon), error))
      return NULL;
  }
  return g_steal_pointer (&self);
}

void
fi_zones_free (FiZones *self)
{
  g_ptr_array_unref (self->polygons);
  g_free (self);
}

/* A ray from a point inside crosses the outline an odd number of times. */
static gboolean
polygon_contains (const GArray *corners, FiPoint p)
{
  gboolean inside = FALSE;

  for (guint i = 0; i < corners->len; i++) {
    FiPoint a = g_array_index (corners, FiPoint, i);
    FiPoint b = g_array_index (corners, FiPoint, (i + 1) % corners->len);

    if ((a.y > p.y) != (b.y > p.y) && p.x < a.x + (p.y - a.y) / (b.y - a.y) * (b.x - a.x))
      inside = !inside;
  }
  return inside;
}

gboolean
fi_zones_contain (const FiZones *self, FiRect view, FiPoint point)
{
  FiPoint fraction = { CLAMP (point.x / view.w, INSET, 1 - INSET),
    CLAMP (point.y / view.h, INSET, 1 - INSET) };

  for (guint i = 0; i < self->polygons->len; i++) {
    if (polygon_contains (self->polygons->pdata[i], fraction))
      return TRUE;
  }
  return self->polygons->len == 0;
}

FiRect
fi_zones_bounds (const FiZones *self, FiRect view)
{
  FiPoint low = { 1, 1 }, high = { 0, 0 };

  if (self->polygons->len == 0)
    return view;
  for (guint i = 0; i < self->polygons->len; i++) {
    const GArray *corners = self->polygons->pdata[i];

    for (guint j = 0; j < corners->len; j++) {
      FiPoint corner = g_array_index (corners, FiPoint, j);

      low = (FiPoint){ MIN (low.x, corner.x), MIN (low.y, corner.y) };
      high = (FiPoint){ MAX (high.x, corner.x), MAX (high.y, corner.y) };
    }
  }
  return (FiRect){ low.x * view.w, low.y * view.h, (high.x - low.x) * view.w,
    (high.y - low.y) * view.h };
}
