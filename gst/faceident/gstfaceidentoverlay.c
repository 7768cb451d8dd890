/**
 * SECTION:element-faceidentoverlay
 *
 * Draws the boxes and names that faceident attached: green for the known, orange for the unknown,
 * and grey, with no label, for the uncertain.
 *
 * |[
 * gst-launch-1.0 v4l2src ! videoconvert ! faceident gallery=people/ ! \
 *     faceidentoverlay show-parts=true ! videoconvert ! autovideosink
 * ]|
 */
#include <math.h>

#include "elements.h"
#include "labels.h"
#include "meta.h"

GST_DEBUG_CATEGORY_STATIC (overlay_debug);
#define GST_CAT_DEFAULT overlay_debug

#define SHORT_SIDE_PER_LINE 270
#define TEXT_COLOUR 0x000000
#define COVERED_COLOUR 0xff2040
#define COVERED_OPACITY 0.45

static const GstFiColour status_colours[] = {
  [FI_STATUS_KNOWN] = 0x40e070,
  [FI_STATUS_UNKNOWN] = 0xffa030,
  [FI_STATUS_UNCERTAIN] = 0xc0c0c0,
};

enum {
  PROP_SHOW_PARTS = 1
};

#define GST_TYPE_FACE_IDENT_OVERLAY (gst_face_ident_overlay_get_type ())
G_DECLARE_FINAL_TYPE (
    GstFaceIdentOverlay, gst_face_ident_overlay, GST, FACE_IDENT_OVERLAY, GstFaceIdentFilter)

struct _GstFaceIdentOverlay {
  GstFaceIdentFilter parent;

  gboolean show_parts; /* Atomic. */

  /* For the streaming thread. */
  GstFiLabels *labels;
  gboolean warned;
};

G_DEFINE_TYPE (GstFaceIdentOverlay, gst_face_ident_overlay, GST_TYPE_FACE_IDENT_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    faceidentoverlay, "faceidentoverlay", GST_RANK_NONE, GST_TYPE_FACE_IDENT_OVERLAY)

static void
gst_face_ident_overlay_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  g_atomic_int_set (&GST_FACE_IDENT_OVERLAY (object)->show_parts, g_value_get_boolean (value));
}

static void
gst_face_ident_overlay_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_boolean (value, g_atomic_int_get (&GST_FACE_IDENT_OVERLAY (object)->show_parts));
}

static gboolean
gst_face_ident_overlay_start (GstBaseTransform *transform)
{
  GstFaceIdentOverlay *self = GST_FACE_IDENT_OVERLAY (transform);

  self->labels = gst_fi_labels_new ();
  self->warned = FALSE;
  return TRUE;
}

static gboolean
gst_face_ident_overlay_stop (GstBaseTransform *transform)
{
  g_clear_pointer (&GST_FACE_IDENT_OVERLAY (transform)->labels, gst_fi_labels_free);
  return TRUE;
}

/* Adds the outline of @face's covered parts to @cairo's path, in stored pixels. */
static void
trace_covered_parts (cairo_t *cairo, const FiFace *face)
{
  const gfloat (*corners)[2] = face->parts.corners;
  const cairo_matrix_t grid = { corners[1][0] - corners[0][0], corners[1][1] - corners[0][1],
    corners[2][0] - corners[0][0], corners[2][1] - corners[0][1], corners[0][0], corners[0][1] };
  guint n = face->parts.per_side;

  cairo_save (cairo);
  cairo_translate (cairo, face->box.x, face->box.y);
  cairo_scale (cairo, face->box.w, face->box.h);
  cairo_transform (cairo, &grid);
  cairo_scale (cairo, 1.0 / n, 1.0 / n);
  for (guint row = 0; row < n; row++) {
    const guint8 *covered = face->parts.covered + row * n;

    /* Each run of parts is one rectangle, which is much quicker to fill. */
    for (guint start = 0, end = 0; start < n; start = ++end) {
      while (end < n && covered[end])
        end++;
      if (end > start)
        cairo_rectangle (cairo, start, row, end - start, 1);
    }
  }
  cairo_restore (cairo);
}

static FiBox
measure_covered_parts (const FiFace *face)
{
  g_autoptr (cairo_surface_t) nothing = cairo_image_surface_create (CAIRO_FORMAT_A8, 0, 0);
  g_autoptr (cairo_t) cairo = cairo_create (nothing);
  gdouble left, top, right, bottom;

  trace_covered_parts (cairo, face);
  cairo_path_extents (cairo, &left, &top, &right, &bottom);
  return (FiBox){ left, top, ceil (right - left), ceil (bottom - top) };
}

static void
shade_covered_parts (GstFiCanvas *canvas, const FiFace *face)
{
  if (face->parts.per_side == 0 || face->parts.per_side > FI_MAX_PARTS_PER_SIDE)
    return;

  FiBox reach = gst_fi_box_clip (measure_covered_parts (face), canvas->stored);
  g_autoptr (cairo_surface_t) mask = cairo_image_surface_create (CAIRO_FORMAT_A8, reach.w, reach.h);
  g_autoptr (cairo_t) cairo = cairo_create (mask);

  cairo_translate (cairo, -reach.x, -reach.y);
  trace_covered_parts (cairo, face);
  cairo_set_antialias (cairo, CAIRO_ANTIALIAS_NONE);
  cairo_set_operator (cairo, CAIRO_OPERATOR_SOURCE);
  cairo_set_source_rgba (cairo, 0, 0, 0, COVERED_OPACITY);
  cairo_fill (cairo);
  cairo_surface_flush (mask);
  gst_fi_canvas_stencil (canvas, mask, reach.x, reach.y, COVERED_COLOUR);
}

/* Draws just outside @face, and returns the outer edge. Even numbers keep the colour sharp. */
static FiBox
draw_box (GstFiCanvas *canvas, const FiFace *face)
{
  gint line =
      GST_ROUND_UP_2 (MAX (MIN (canvas->stored.w, canvas->stored.h) / SHORT_SIDE_PER_LINE, 1));
  gint x = GST_ROUND_DOWN_2 (face->box.x) - line, y = GST_ROUND_DOWN_2 (face->box.y) - line;
  gint w = GST_ROUND_UP_2 (face->box.x + face->box.w) + line - x;
  gint h = GST_ROUND_UP_2 (face->box.y + face->box.h) + line - y;
  const FiBox sides[] = { { x, y, w, line }, { x, y + h - line, w, line }, { x, y, line, h },
    { x + w - line, y, line, h } };

  for (gsize i = 0; i < G_N_ELEMENTS (sides); i++)
    gst_fi_canvas_fill (canvas, sides[i], status_colours[face->status]);
  return (FiBox){ x, y, w, h };
}

/* Above @outline, or below it if there is no room, and always inside the view. */
static void
draw_label (GstFiCanvas *canvas, const GstFiLabel *label, FiBox outline, GstFiColour colour)
{
  cairo_rectangle_t face = gst_fi_canvas_box_to_view (canvas, outline);
  gdouble y = face.y >= label->height ? face.y - label->height : face.y + face.height;
  cairo_rectangle_t place = { MAX (MIN (face.x, canvas->width - label->width), 0),
    MAX (MIN (y, canvas->height - label->height), 0), label->width, label->height };
  FiBox box = gst_fi_canvas_view_to_box (canvas, place);

  gst_fi_canvas_fill (canvas, box, colour);
  gst_fi_canvas_stencil (canvas, label->mask, box.x, box.y, TEXT_COLOUR);
}

static GstFlowReturn
gst_face_ident_overlay_transform_ip (GstBaseTransform *transform, GstBuffer *buffer)
{
  GstFaceIdentOverlay *self = GST_FACE_IDENT_OVERLAY (transform);
  g_autoptr (GstFiFindings) findings =
      gst_fi_meta_read_or_warn (buffer, GST_ELEMENT (self), &self->warned);
  g_auto (GstFiFrame) frame = { 0 };

  /* Mapping a shared frame for writing copies it. */
  if (!findings || findings->result.n_faces == 0)
    return GST_FLOW_OK;
  if (!gst_fi_frame_map (&frame, &self->parent, buffer, GST_MAP_READWRITE))
    return GST_FLOW_ERROR;

  GstFiCanvas canvas = gst_fi_canvas_for (&frame);
  const FiFace *faces = findings->result.faces;
  guint n_faces = findings->result.n_faces;
  g_autofree FiBox *outlines = g_new (FiBox, n_faces);

  GST_LOG_OBJECT (self, "drawing %u faces", n_faces);
  for (guint i = 0; i < n_faces; i++) {
    if (g_atomic_int_get (&self->show_parts))
      shade_covered_parts (&canvas, &faces[i]);
    outlines[i] = draw_box (&canvas, &faces[i]);
  }
  /* In a crowd, names go over the word "unknown", and both over the lines. */
  for (FiStatus status = FI_STATUS_UNKNOWN; status <= FI_STATUS_KNOWN; status++) {
    for (guint i = 0; i < n_faces; i++) {
      const gchar *text = faces[i].name ? faces[i].name : fi_status_name (status);

      if (faces[i].status == status)
        draw_label (&canvas, gst_fi_labels_get (self->labels, &canvas, text), outlines[i],
            status_colours[status]);
    }
  }
  return GST_FLOW_OK;
}

static void
gst_face_ident_overlay_init (GstFaceIdentOverlay *self)
{
}

static void
gst_face_ident_overlay_class_init (GstFaceIdentOverlayClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_face_ident_overlay_set_property;
  object_class->get_property = gst_face_ident_overlay_get_property;
  g_object_class_install_property (object_class, PROP_SHOW_PARTS,
      g_param_spec_boolean ("show-parts", "Show parts",
          "Shade the parts of each face that were judged covered", FALSE, GST_FI_PARAM_PLAYING));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Face overlay",
      "Filter/Editor/Video", "Draws faceident's boxes and names", GST_FI_AUTHOR);

  transform_class->start = gst_face_ident_overlay_start;
  transform_class->stop = gst_face_ident_overlay_stop;
  transform_class->transform_ip = gst_face_ident_overlay_transform_ip;

  GST_DEBUG_CATEGORY_INIT (overlay_debug, "faceidentoverlay", 0, "Face overlay");
}
