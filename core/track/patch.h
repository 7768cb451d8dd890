/* A small grey picture of a face, which finds that face in later frames for a hundredth of the cost
 * of a network, and tells whether it has been replaced. */
#pragma once

#include "image/view.h"

G_BEGIN_DECLS

#define FI_PATCH_SIDE 32

typedef struct {
  guint8 pixels[FI_PATCH_SIDE * FI_PATCH_SIDE];
} FiPatch;

typedef struct {
  FiRect rect;
  /* 0 for the same picture under any brightness and contrast, and about 1 for an unrelated one. It
   * stays low while some parts of the face are unchanged, as behind a hand. */
  gfloat change;
} FiPatchMatch;

/* @rect may reach past the edges of the view. */
void fi_patch_take (FiPatch *self, const FiImage *image, FiRect rect);

/* Finds the place most like @self, within a third of a face of @expected, and of that size. */
FiPatchMatch fi_patch_find (const FiPatch *self, const FiImage *image, FiRect expected);

G_END_DECLS
