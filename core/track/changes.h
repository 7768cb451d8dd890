/* Remembers what each part of the picture was like when it was last searched, to tell where a face
 * may have come since. */
#pragma once

#include "image/view.h"

G_BEGIN_DECLS

/* Starts as zeros. */
typedef struct {
  gint width, height; /* Of a grid of cells over the view. */
  guint8 *searched;   /* The grey of each. */
} FiChanges;

/* Forgets, so that everything has changed. */
void fi_changes_clear (FiChanges *self);

/* Returns a window, in one of few sizes, that holds every face from @min_face_size that can have
 * come into @area; or an empty one. It is then taken as searched. */
FiRect fi_changes_find (FiChanges *self, const FiImage *image, FiRect area, gfloat min_face_size);

G_END_DECLS
