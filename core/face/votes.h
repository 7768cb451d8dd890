/* Each cell of the detector's network votes for a box; a face is where the votes agree. */
#pragma once

#include "face/detector.h"

G_BEGIN_DECLS

#define FI_VOTES_LEVELS ((FiLevels){ { 127.5f, 127.5f, 127.5f }, 1 / 127.5f })
#define FI_VOTES_SAME_FACE_OVERLAP 0.3f

/* The faces that one run of the network answers for. */
typedef struct {
  gfloat scale;             /* From the view to the input. */
  gfloat smallest, largest; /* In pixels of the input. */
  FiRect centres;           /* In the view. */
} FiWard;

/* Returns an empty array of votes. */
GArray *fi_votes_new (void);

/* Adds those of a finished @run, whose input was @width by @height. */
void fi_votes_collect (GArray *votes, FiRun *run, gint width, gint height, const FiAffine *to_view,
    const FiWard *ward);

/* Uses up @votes, and returns an array of FiDetection, the likeliest first. */
GArray *fi_votes_count (GArray *votes);

G_END_DECLS
