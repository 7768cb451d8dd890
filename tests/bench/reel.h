/* The video that the benchmarks time, made from the face data a frame at a time. */
#pragma once

#include "support/footage.h"

G_BEGIN_DECLS

/* Takes each frame, in I420. @newcomers is the names of those who come in with it, or NULL. */
typedef void (*FiProjector) (GstSample *frame, const gchar *const *newcomers, gpointer data);
typedef void (*FiReel) (FiProjector project, gpointer data);

/* 720p: every signer's clip, cut from one person to another. */
void fi_reel_signers (FiProjector project, gpointer data);

/* 720p: people seen from behind. */
void fi_reel_room (FiProjector project, gpointer data);

/* 720p: that room while it is empty, with fresh noise in each frame. */
void fi_reel_still (FiProjector project, gpointer data);

/* 1080p: ten clips side by side, each played to and fro. */
void fi_reel_mosaic (FiProjector project, gpointer data);

G_END_DECLS
