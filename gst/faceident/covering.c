/* A true blur or a mosaic can be matched against photos, or undone, and even a face's mean colour
 * tells people apart. So no cover takes anything from the pixels under it. */
#include "covering.h"

#include <math.h>

#define SOLID_COLOUR 0x404040

/* A soft cover is the likeness of a blurred head, the same for everyone: a light oval on a dark. */
#define HEAD_COLOUR 0x645a55
#define FACE_COLOUR 0x8c7a70
/* Where each is whole and where it has faded out, in radii of the oval that must be hidden. */
#define HEAD_WHOLE 1.0
#define HEAD_FADED 1.35
#define FACE_WHOLE 0.85
#define FACE_FADED 1.2
/* In a picture with less light than this, soft covers are dimmed so that they do not glow. */
#define DIM_LIGHT 0.3

gboolean
gst_fi_covering_hides (const GstFiCovering *self, const FiCover *cover)
{
  return !cover->name ||
      (self->who == GST_FI_WHO_ALL &&
          !(self->keep && g_strv_contains ((const gchar *const *) self->keep, cover->name)));
}

/* In stored pixels. */
typedef struct {
  gfloat x, y, across, down; /* Its centre, and its radii. */
} Oval;

static Oval
oval_in (FiBox box)
{
  return (Oval){ box.x + box.w / 2.0f, box.y + box.h / 2.0f, box.w / 2.0f, box.h / 2.0f };
}

static void
paint_oval (GstFiCanvas *canvas, Oval oval, gfloat whole, gfloat faded, GstFiColour colour)
{
  FiBox box = gst_fi_box_clip ((FiBox){ oval.x - faded * oval.across, oval.y - faded * oval.down,
                                   2 * faded * oval.across + 1, 2 * faded * oval.down + 1 },
      canvas->stored);
  g_autoptr (cairo_surface_t) mask = cairo_image_surface_create (CAIRO_FORMAT_A8, box.w, box.h);
  guint8 *row = cairo_image_surface_get_data (mask);
  gfloat slope = 1 / (faded * faded - whole * whole);

  /* Nothing can be let through for want of memory. */
  if (!row) {
    gst_fi_canvas_fill (canvas, box, colour);
    return;
  }
  for (gint y = 0; y < box.h; y++, row += cairo_image_surface_get_stride (mask)) {
    gfloat v = (box.y + y + 0.5f - oval.y) / oval.down;

    for (gint x = 0; x < box.w; x++) {
      gfloat u = (box.x + x + 0.5f - oval.x) / oval.across;
      gfloat inside = CLAMP ((faded * faded - u * u - v * v) * slope, 0, 1);

      row[x] = 255 * inside * inside * (3 - 2 * inside) + 0.5f;
    }
  }
  gst_fi_canvas_stencil (canvas, mask, box.x, box.y, colour);
}

static GstFiColour
dim (GstFiColour colour, gdouble gain)
{
  return (GstFiColour) ((colour >> 16) * gain) << 16 |
      (GstFiColour) ((colour >> 8 & 255) * gain) << 8 | (GstFiColour) ((colour & 255) * gain);
}

static void
paint_softly (GstFiCanvas *canvas, const FiCover *cover, gdouble gain)
{
  Oval head = oval_in (cover->head), face = oval_in (cover->face);
  /* A box that is drawn out by motion has corners outside the oval of its head. */
  gfloat growth = MAX (hypotf ((fabsf (face.x - head.x) + face.across) / head.across,
                           (fabsf (face.y - head.y) + face.down) / head.down),
      1);

  head.across *= growth;
  head.down *= growth;
  paint_oval (canvas, head, HEAD_WHOLE, HEAD_FADED, dim (HEAD_COLOUR, gain));
  paint_oval (canvas, (Oval){ face.x, face.y, head.across, head.down }, FACE_WHOLE, FACE_FADED,
      dim (FACE_COLOUR, gain));
}

gboolean
gst_fi_covering_paint (const GstFiCovering *self, const FiCoverage *coverage,
    GstFaceIdentFilter *filter, GstBuffer *buffer)
{
  g_auto (GstFiFrame) frame = { 0 };
  guint first = 0;

  /* Mapping a frame for writing may copy it. */
  while (coverage && first < coverage->n_covers &&
      !gst_fi_covering_hides (self, &coverage->covers[first]))
    first++;
  if (coverage && first == coverage->n_covers)
    return TRUE;
  if (!gst_fi_frame_map (&frame, filter, buffer, GST_MAP_READWRITE))
    return FALSE;

  GstFiCanvas canvas = gst_fi_canvas_for (&frame);
  gboolean is_soft = self->style == GST_FI_STYLE_SOFT;
  gdouble gain = is_soft ? MIN (gst_fi_canvas_measure_light (&canvas) / DIM_LIGHT, 1) : 1;

  if (!coverage)
    gst_fi_canvas_fill (&canvas, canvas.stored, SOLID_COLOUR);
  for (guint i = first; coverage && i < coverage->n_covers; i++) {
    const FiCover *cover = &coverage->covers[i];

    if (!gst_fi_covering_hides (self, cover))
      continue;
    if (is_soft)
      paint_softly (&canvas, cover, gain);
    else
      gst_fi_canvas_fill (&canvas, cover->head, SOLID_COLOUR);
  }
  return TRUE;
}
