/* Paints on a mapped frame in its own format, of 8 bits or more, and leaves every other pixel as it
 * was. */
#pragma once

#include <cairo.h>

#include "filter.h"

G_BEGIN_DECLS

typedef guint32 GstFiColour; /* 0xRRGGBB */

/* The view is the picture as a viewer sees it: cropped, upright, with square pixels. */
typedef struct {
  GstVideoFrame *frame;
  FiBox stored;             /* The whole picture. Painting is clipped to it. */
  gdouble width, height;    /* Of the view. */
  cairo_matrix_t to_stored; /* From the view. */
} GstFiCanvas;

/* @frame must stay mapped for writing while the canvas is used. */
GstFiCanvas gst_fi_canvas_for (GstFiFrame *frame);

cairo_rectangle_t gst_fi_canvas_box_to_view (const GstFiCanvas *self, FiBox box);
/* The stored pixels that @rect touches, not clipped. */
FiBox gst_fi_canvas_view_to_box (const GstFiCanvas *self, cairo_rectangle_t rect);

/* The mean luma or green of a few rows spread over the picture, from 0 to 1. */
gdouble gst_fi_canvas_measure_light (const GstFiCanvas *self);

/* Replaces every sample that @box touches, so it may grow by a pixel where colour is subsampled. */
void gst_fi_canvas_fill (GstFiCanvas *self, FiBox box, GstFiColour colour);

/* Lays @colour on through the A8 surface @mask, whose corner goes on the stored pixel (@x, @y). */
void gst_fi_canvas_stencil (
    GstFiCanvas *self, cairo_surface_t *mask, gint x, gint y, GstFiColour colour);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (cairo_t, cairo_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (cairo_surface_t, cairo_surface_destroy)

G_END_DECLS
