/* The real video in the face data, frame by frame. */
#pragma once

#include <gst/video/video.h>

#include "support.h"

G_BEGIN_DECLS

typedef struct {
  FiScratch *scratch;
  GstElement *pipeline, *sink;
  GstSample *sample; /* The present frame, in I420, */
  GstVideoFrame frame;
  FiImage image; /* and a view of it. */
  guint64 step_ns;
} FiFootage;

/* @filters is a piece of a pipeline to pass the video through, or NULL. */
FiFootage *fi_footage_open (const gchar *path, const gchar *filters);
void fi_footage_free (FiFootage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiFootage, fi_footage_free)

/* Returns FALSE at the end. */
gboolean fi_footage_next (FiFootage *self);

/* The paths that match @pattern under the face data, sorted. */
GStrv fi_footage_list (const gchar *pattern);

/* The signers' clips, in an order in which each is of another person than the one before. */
GStrv fi_footage_list_signers (void);

/* The name of the folder that the clip or photo at @path is in. */
gchar *fi_footage_owner (const gchar *path);

/* Saves to @folder one frame of each signer but @left_out, who may be NULL: the one of most merit
 * among the first @n_frames of their first clip. */
void fi_footage_enrol_signers (const gchar *folder, const gchar *left_out, guint n_frames);
#define FI_FOOTAGE_HALF_SECOND 15

G_END_DECLS
