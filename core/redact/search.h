/* The search for redaction, where a missed face is the worst mistake. */
#pragma once

#include "track/track.h"

G_BEGIN_DECLS

/* A round of the searches takes this long, and so a tiny or turned face may go unseen for as long.
 * Half as long would cost a third more. */
#define FI_SEARCH_CYCLE FI_MILLISECONDS (500)

/* Starts as zeros, which has the next frame searched in every way. */
typedef struct {
  guint64 n_frames, n_cycles; /* Of the shot. */
  gboolean is_cut;            /* The frame that was last searched begins a new shot. */
  gfloat done;                /* The share of the present cycle. */
  FiPatch overview;           /* Of the frame before, */
  gsize n_changed;            /* and how many of its pixels had changed. */
  gboolean is_sudden;
} FiThoroughSearch;

/* Returns an array of FiDetection with all that may be a face. Faces have lately been turned by
 * @quarter_turns. */
GArray *fi_search_thoroughly (FiThoroughSearch *self, const GPtrArray *tracks,
    const FiFrameContext *context, guint quarter_turns, GError **error);

G_END_DECLS
