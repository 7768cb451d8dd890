/* Remembers what each part of the picture was like when it was last searched, to tell where a face
 * may have come since. */
#pragma once

#include "image/view.h"

G_BEGIN_DECLS

/* Starts as zeros. */
typedef struct {
  FiRect area;
  gfloat min_face_size;
  gint width, height;
  guint8 *searched; /* The grey of each cell. */
} FiChanges;

/* Forgets, so that everything has changed. */
void fi_changes_clear (FiChanges *self);

/* Returns an array of FiRect: windows, of few different sizes, that between them hold every face of
 * up to FI_WINDOW_FACES times @min_face_size that can have come into @area. That is @area itself if
 * searching it whole is as cheap. @changed_area is set to the square pixels that changed. */
GArray *fi_changes_find (
    FiChanges *self, const FiImage *image, FiRect area, gfloat min_face_size, gfloat *changed_area);

#define FI_WINDOW_FACES 5

/* @rect moved, and if need be cut, to lie in @area. */
FiRect fi_rect_confine (FiRect rect, FiRect area);

G_END_DECLS
