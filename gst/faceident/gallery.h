/* Keeps an analyzer supplied with the gallery that the properties name, as they change. */
#pragma once

#include "settings.h"

G_BEGIN_DECLS

/* Zeroed to begin with. For the streaming thread. */
typedef struct {
  gchar *path, *matcher; /* As last chosen. */
  FiRoster *current;     /* The analyzer's. */
  FiRoster *next;        /* Loading, to take its place; NULL for no gallery. */
  gboolean has_next;
  gboolean running; /* Frames have passed. */
} GstFiGallery;

void gst_fi_gallery_clear (GstFiGallery *self);

/* Starts to load the gallery of @settings, unless it is the one last chosen. Never waits. */
void gst_fi_gallery_choose (GstFiGallery *self, const GstFiSettings *settings);

/* Call before each frame. Hands @analyzer a gallery that has finished loading, and posts warnings
 * from @element. The first frame waits for its gallery, and fails as the load did or with
 * G_IO_ERROR_CANCELLED. Later ones never wait or fail. */
gboolean gst_fi_gallery_update (GstFiGallery *self, FiAnalyzer *analyzer, GstElement *element,
    GCancellable *cancellable, GError **error);

G_END_DECLS
