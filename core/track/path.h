/* Where a face was last seen, and where it is heading. */
#pragma once

#include "image/geometry.h"

G_BEGIN_DECLS

typedef struct {
  FiRect rect;
  FiPoint velocity; /* In pixels a second. */
  gint64 seen_ns;
} FiPath;

FiRect fi_path_predict (const FiPath *self, gint64 now_ns);

/* @now_ns is later than the last time. */
void fi_path_extend (FiPath *self, FiRect rect, gint64 now_ns);

/* Carries the path over from a view of one size to a view of another. */
void fi_path_rescale (FiPath *self, FiRect from, FiRect to);

G_END_DECLS
