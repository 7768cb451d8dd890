/* Between the library's pictures and cairo. */
#pragma once

#include <cairo.h>

#include "image/picture.h"

G_BEGIN_DECLS

G_DEFINE_AUTOPTR_CLEANUP_FUNC (cairo_t, cairo_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (cairo_surface_t, cairo_surface_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (cairo_pattern_t, cairo_pattern_destroy)

/* A surface over the pixels of @picture, which must outlive it. */
cairo_surface_t *fi_drawing_wrap (const FiPicture *picture);

void fi_drawing_transform (cairo_t *cr, const FiAffine *map);

/* One dark line of plain @text, shortened to @width. */
void fi_drawing_write (
    cairo_t *cr, gdouble x, gdouble y, gint width, const gchar *font, const gchar *text);

/* Writes @surface as a PNG file. Fails in G_FILE_ERROR. */
gboolean fi_drawing_save (cairo_surface_t *surface, const gchar *path, GError **error);

G_END_DECLS
