/* Remembers what each part of the picture was like when it was last searched, to tell where a face
 * may have come since. */
#pragma once

#include "image/view.h"

G_BEGIN_DECLS

/* Starts as zeros. */
typedef struct {
  gint width, height; /* Of a grid of cells. */
  FiAffine to_view;
  guint8 *searched; /* The grey of each cell, */
  guint8 *changed;  /* and whether the last fi_changes_find() found it changed. */
} FiChanges;

/* Forgets, so that everything has changed. */
void fi_changes_clear (FiChanges *self);

/* Returns an array of FiRect: windows, of few different sizes, that between them hold every face of
 * up to FI_WINDOW_FACES times @min_face_size that can have come into @area. That is @area itself if
 * searching it whole is as cheap. */
GArray *fi_changes_find (FiChanges *self, const FiImage *image, FiRect area, gfloat min_face_size);

#define FI_WINDOW_FACES 5

/* How many square pixels of @rect that call found changed. */
gfloat fi_changes_measure (const FiChanges *self, FiRect rect);

G_END_DECLS
