/* Text set once with pango, and kept as stencils that read upright in a canvas's view. */
#pragma once

#include "canvas.h"

G_BEGIN_DECLS

typedef struct {
  cairo_surface_t *mask; /* A8, turned and stretched as the stored picture is. */
  gdouble width, height; /* In the view, with a margin. */
} GstFiLabel;

typedef struct _GstFiLabels GstFiLabels; /* One thread at a time. */

GstFiLabels *gst_fi_labels_new (void);
void gst_fi_labels_free (GstFiLabels *self);

/* @text is plain UTF-8, and is shortened if it is wider than the view. The result is valid until
 * the next call. */
const GstFiLabel *gst_fi_labels_get (
    GstFiLabels *self, const GstFiCanvas *canvas, const gchar *text);

G_END_DECLS
