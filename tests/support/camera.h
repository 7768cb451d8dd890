/* An analyzer with a gallery of its own, which checks every result against what the API promises
 * and keeps a record of each visit. */
#pragma once

#include "support.h"

G_BEGIN_DECLS

typedef struct {
  guint64 track;
  gchar *uuid, *name;
  guint appeared, stranger, identified, left; /* Frames, from 0; or FI_NEVER. */
  gboolean had_portrait;
} FiCameraVisit;

#define FI_NEVER G_MAXUINT

typedef struct {
  FiAnalyzerParams params;
  FiAnalyzer *analyzer;
  FiScratch *people; /* The gallery folder. */
  guint64 time_ns;   /* Of the next frame; may be FI_TIME_NONE. */
  guint64 step_ns;   /* A thirtieth of a second at first. */
  guint n_frames;
  const FiResult *result; /* The latest. */
  GArray *visits;         /* Of FiCameraVisit, as they appeared. */
} FiCamera;

/* NULL for the default parameters. It starts with no gallery. */
FiCamera *fi_camera_new (const FiAnalyzerParams *params);
void fi_camera_free (FiCamera *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiCamera, fi_camera_free)

/* Saves @image as NAME.jpg in @folder. */
void fi_test_save_person (const gchar *folder, const gchar *name, const FiImage *image);

/* Has the analyzer follow the gallery at @path, once it has loaded. */
void fi_camera_use_gallery (FiCamera *self, const gchar *path);

/* Analyses @frame, whose time it sets. */
const FiResult *fi_camera_play (FiCamera *self, FiFrame frame);
const FiResult *fi_camera_show (FiCamera *self, FiImage image);
const FiResult *fi_camera_stop (FiCamera *self);

const FiCameraVisit *fi_camera_visit (const FiCamera *self, guint index);
guint fi_camera_count_named (const FiCamera *self);

gfloat fi_test_box_overlap (FiBox a, FiBox b);

G_END_DECLS
