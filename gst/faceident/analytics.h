/* GstAnalytics metadata. Where GStreamer lacks it, these do nothing. */
#pragma once

#include "regions.h"

G_BEGIN_DECLS

/* Adds @buffer's detections of faces and people to @regions. One that repeats a region is joined to
 * it. */
void gst_fi_analytics_read (GstBuffer *buffer, GArray *regions);

/* Relates @face's name and track to @region's detection, which it adds if there is none. */
void gst_fi_analytics_write (GstBuffer *buffer, const FiFace *face, GstClockTime first_seen,
    GstClockTime time, GstFiRegion *region);

G_END_DECLS
