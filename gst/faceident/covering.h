/* Paints covers on a frame. */
#pragma once

#include "canvas.h"

G_BEGIN_DECLS

typedef enum {
  GST_FI_WHO_ALL,
  GST_FI_WHO_STRANGERS,
} GstFiWho;

typedef enum {
  GST_FI_STYLE_SOLID,
  GST_FI_STYLE_SOFT,
} GstFiStyle;

/* Whom to hide, and how. */
typedef struct {
  GstFiWho who;
  GStrv keep; /* Names as a gallery has them; or NULL. */
  GstFiStyle style;
} GstFiCovering;

gboolean gst_fi_covering_hides (const GstFiCovering *self, const FiCover *cover);

/* Paints those of @coverage that hide someone on @buffer, which is writable; or with NULL, the
 * whole picture. On failure, posts an error from @filter. */
gboolean gst_fi_covering_paint (const GstFiCovering *self, const FiCoverage *coverage,
    GstFaceIdentFilter *filter, GstBuffer *buffer);

G_END_DECLS
