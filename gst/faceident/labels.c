#include "labels.h"

#include <math.h>
#include <pango/pangocairo.h>

#define FONT "Sans Bold"
#define FONT_PER_SHORT_SIDE (1 / 36.0)
#define MIN_FONT_PIXELS 11
#define MARGIN_PER_FONT 0.3
#define MAX_KEPT 512

struct _GstFiLabels {
  PangoLayout *layout;
  GHashTable *by_text;
  GstFiCanvas canvas; /* The geometry that they were set for. */
};

static void
free_label (gpointer label)
{
  cairo_surface_destroy (((GstFiLabel *) label)->mask);
  g_free (label);
}

GstFiLabels *
gst_fi_labels_new (void)
{
  /* The default font map belongs to one thread, and streaming threads come and go. */
  g_autoptr (PangoFontMap) fonts = pango_cairo_font_map_new ();
  PangoContext *context = pango_font_map_create_context (fonts);
  GstFiLabels *self = g_new0 (GstFiLabels, 1);

  self->layout = pango_layout_new (context);
  g_object_unref (context);
  self->by_text = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_label);
  pango_layout_set_single_paragraph_mode (self->layout, TRUE);
  pango_layout_set_ellipsize (self->layout, PANGO_ELLIPSIZE_END);
  return self;
}

void
gst_fi_labels_free (GstFiLabels *self)
{
  g_hash_table_unref (self->by_text);
  g_object_unref (self->layout);
  g_free (self);
}

static GstFiLabel *
set_label (PangoLayout *layout, const GstFiCanvas *canvas, const gchar *text)
{
  gint size = MAX (MIN (canvas->width, canvas->height) * FONT_PER_SHORT_SIDE, MIN_FONT_PIXELS);
  gint margin = size * MARGIN_PER_FONT;
  g_autoptr (PangoFontDescription) font = pango_font_description_from_string (FONT);
  PangoRectangle extents;

  pango_font_description_set_absolute_size (font, size * PANGO_SCALE);
  pango_layout_set_font_description (layout, font);
  pango_layout_set_width (layout, MAX (canvas->width - 2 * margin, 1) * PANGO_SCALE);
  pango_layout_set_text (layout, text, -1);
  pango_layout_get_pixel_extents (layout, NULL, &extents);

  GstFiLabel *label = g_new (GstFiLabel, 1);
  label->width = extents.width + 2 * margin;
  label->height = extents.height + margin;

  FiBox box =
      gst_fi_canvas_view_to_box (canvas, (cairo_rectangle_t){ 0, 0, label->width, label->height });
  label->mask = cairo_image_surface_create (CAIRO_FORMAT_A8, box.w, box.h);

  g_autoptr (cairo_t) cairo = cairo_create (label->mask);
  cairo_translate (cairo, -box.x, -box.y);
  cairo_transform (cairo, &canvas->to_stored);
  cairo_move_to (cairo, margin - extents.x, floor (margin / 2.0) - extents.y);
  pango_cairo_show_layout (cairo, layout);
  cairo_surface_flush (label->mask);
  return label;
}

static gboolean
have_same_view (const GstFiCanvas *a, const GstFiCanvas *b)
{
  return a->width == b->width && a->height == b->height && a->to_stored.xx == b->to_stored.xx &&
      a->to_stored.xy == b->to_stored.xy && a->to_stored.yx == b->to_stored.yx &&
      a->to_stored.yy == b->to_stored.yy;
}

const GstFiLabel *
gst_fi_labels_get (GstFiLabels *self, const GstFiCanvas *canvas, const gchar *text)
{
  if (!have_same_view (&self->canvas, canvas) || g_hash_table_size (self->by_text) > MAX_KEPT)
    g_hash_table_remove_all (self->by_text);
  self->canvas = *canvas;

  GstFiLabel *label = g_hash_table_lookup (self->by_text, text);
  if (!label) {
    label = set_label (self->layout, canvas, text);
    g_hash_table_insert (self->by_text, g_strdup (text), label);
  }
  return label;
}
