/* The stock metadata that other people's elements read and write: regions of interest, and
 * GstAnalytics where GStreamer has it. */
#pragma once

#include <gst/video/video.h>

#include "tracks.h"

G_BEGIN_DECLS

#define GST_FI_REGION_TYPE "face"

/* Where one face's box stands in a buffer's stock metadata. */
typedef struct {
  FiBox box;
  GstVideoRegionOfInterestMeta *roi; /* Or NULL. */
  gint detection;                    /* The id of its GstAnalytics detection, or -1. */
  gboolean is_person;                /* It is around a whole person. */
} GstFiRegion;

/* Whether a box with this @label may hold a face. If so, sets what kind of @region it is. */
gboolean gst_fi_region_take_label (GstFiRegion *region, GQuark label);

/* Returns the faces and then the people that earlier elements attached to @buffer, as GstFiRegion.
 */
GArray *gst_fi_regions_read (GstBuffer *buffer);

/* Describes @result's faces on @buffer, building on the regions in @given (which may be NULL) that
 * they came from. Returns the id of each face's ROI meta; free it with g_free(). */
gint *gst_fi_regions_write (GstBuffer *buffer, const FiResult *result, GArray *given,
    GstFiTracks *tracks, GstClockTime time);

G_END_DECLS
