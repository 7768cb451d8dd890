/* GstAnalytics metadata. Where GStreamer lacks it, these do nothing. */
#pragma once

#include "config.h"
#include "regions.h"

G_BEGIN_DECLS

#ifdef HAVE_GST_ANALYTICS

/* Adds @buffer's detections of faces to @regions. One that repeats a region is joined to it. */
void gst_fi_analytics_read (GstBuffer *buffer, GArray *regions);

/* Relates @face's name and track to @region's detection, which it adds if there is none. */
void gst_fi_analytics_write (
    GstBuffer *buffer, const FiFace *face, GstClockTime time, GstFiRegion *region);

#else
#define gst_fi_analytics_read(buffer, regions)
#define gst_fi_analytics_write(buffer, face, time, region)
#endif

G_END_DECLS
