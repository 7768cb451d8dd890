#include "analytics.h"

#include "config.h"

#ifdef HAVE_GST_ANALYTICS

#include <gst/analytics/analytics.h>
#include <math.h>

/* What GstAnalytics takes for a confidence that is not known. */
#define NO_CONFIDENCE (-1.0f)

static GstFiRegion *
find_region (GArray *regions, FiBox box)
{
  for (guint i = 0; i < regions->len; i++) {
    GstFiRegion *region = &g_array_index (regions, GstFiRegion, i);

    if (memcmp (&region->box, &box, sizeof box) == 0)
      return region;
  }
  return NULL;
}

void
gst_fi_analytics_read (GstBuffer *buffer, GArray *regions)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsODMtd detection;
  gpointer state = NULL;

  while (meta &&
      gst_analytics_relation_meta_iterate (
          meta, &state, gst_analytics_od_mtd_get_mtd_type (), &detection)) {
    GstFiRegion region = { .detection = detection.id };
    FiBox *box = &region.box;

    if (!gst_fi_region_take_label (&region, gst_analytics_od_mtd_get_obj_type (&detection)) ||
        !gst_analytics_od_mtd_get_location (&detection, &box->x, &box->y, &box->w, &box->h, NULL))
      continue;

    GstFiRegion *same = find_region (regions, *box);
    if (same)
      same->detection = region.detection;
    else
      g_array_append_val (regions, region);
  }
}

static void
relate (const GstFiRegion *region, const GstAnalyticsMtd *other)
{
  gst_analytics_relation_meta_set_relation (
      other->meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, region->detection, other->id);
}

void
gst_fi_analytics_write (GstBuffer *buffer, const FiFace *face, GstClockTime first_seen,
    GstClockTime time, GstFiRegion *region)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsMtd added;

  if (!meta)
    meta = gst_buffer_add_analytics_relation_meta (buffer);
  if (region->detection < 0) {
    if (!gst_analytics_relation_meta_add_od_mtd (meta,
            g_quark_from_static_string (GST_FI_REGION_TYPE), face->box.x, face->box.y, face->box.w,
            face->box.h, NO_CONFIDENCE, &added))
      return;
    region->detection = added.id;
  }

  /* Quarks are never freed, so strangers share theirs. */
  GQuark label = g_quark_from_string (face->name ? face->name : fi_status_name (face->status));
  gfloat confidence = face->name ? 1 - pow (10, -face->score) : 0;

  if (gst_analytics_relation_meta_add_one_cls_mtd (meta, confidence, label, &added))
    relate (region, &added);
  if (gst_analytics_relation_meta_add_tracking_mtd (meta, face->track, first_seen, &added)) {
    gst_analytics_tracking_mtd_update_last_seen (&added, time);
    relate (region, &added);
  }
}

#else

void
gst_fi_analytics_read (GstBuffer *buffer, GArray *regions)
{
}

void
gst_fi_analytics_write (GstBuffer *buffer, const FiFace *face, GstClockTime first_seen,
    GstClockTime time, GstFiRegion *region)
{
}

#endif
