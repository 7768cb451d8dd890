/* When each of an analyzer's tracks began. */
#pragma once

#include <gst/gst.h>

#include "faceident.h"

G_BEGIN_DECLS

typedef struct _GstFiTracks GstFiTracks; /* One thread at a time. */

GstFiTracks *gst_fi_tracks_new (void);
void gst_fi_tracks_free (GstFiTracks *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstFiTracks, gst_fi_tracks_free)

/* Takes in a result, of the frame at @time. It must be given every one, to learn of tracks' ends.
 */
void gst_fi_tracks_update (GstFiTracks *self, const FiResult *result, GstClockTime time);

/* The time of the first frame of @face's track. @face must be in the last result. */
GstClockTime gst_fi_tracks_get_first_seen (GstFiTracks *self, const FiFace *face);

G_END_DECLS
