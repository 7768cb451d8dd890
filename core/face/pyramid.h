/* The first look for faces: the network on tiles of the view, at as many scales as are needed. */
#pragma once

#include "face/detector.h"

G_BEGIN_DECLS

/* As fi_detect_hints(), with the likeliest first. Sets @n_tiles to how often the network ran. */
GArray *fi_pyramid_search (
    FiEngine *engine, const FiImage *image, const FiSearch *search, guint *n_tiles, GError **error);

G_END_DECLS
