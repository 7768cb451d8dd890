#include "regions.h"

#include "analytics.h"

static GstVideoRegionOfInterestMeta *
next_roi (GstBuffer *buffer, gpointer *state)
{
  return (GstVideoRegionOfInterestMeta *) gst_buffer_iterate_meta_filtered (
      buffer, state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}

gboolean
gst_fi_region_take_label (GstFiRegion *region, GQuark label)
{
  const gchar *text = label ? g_quark_to_string (label) : "";

  region->is_person = g_ascii_strcasecmp (text, "person") == 0;
  return region->is_person || g_ascii_strcasecmp (text, GST_FI_REGION_TYPE) == 0;
}

static gint
faces_first (gconstpointer a, gconstpointer b)
{
  return ((const GstFiRegion *) a)->is_person - ((const GstFiRegion *) b)->is_person;
}

GArray *
gst_fi_regions_read (GstBuffer *buffer)
{
  GArray *regions = g_array_new (FALSE, FALSE, sizeof (GstFiRegion));
  GstVideoRegionOfInterestMeta *roi;
  gpointer state = NULL;

  while ((roi = next_roi (buffer, &state))) {
    GstFiRegion region = { { roi->x, roi->y, roi->w, roi->h }, roi, -1, FALSE };

    if (gst_fi_region_take_label (&region, roi->roi_type))
      g_array_append_val (regions, region);
  }
  gst_fi_analytics_read (buffer, regions);
  g_array_sort (regions, faces_first);
  return regions;
}

/* Gives @roi an id of its own, keeping the one it has if it can. Some detectors leave them all 0.
 */
static void
make_id_unique (GstBuffer *buffer, GstVideoRegionOfInterestMeta *roi)
{
  GstVideoRegionOfInterestMeta *other;
  gpointer state = NULL;
  gboolean taken = FALSE;
  gint highest = 0;

  while ((other = next_roi (buffer, &state))) {
    taken |= other != roi && other->id == roi->id;
    highest = MAX (highest, other->id);
  }
  if (taken && highest < G_MAXINT)
    roi->id = highest + 1;
}

gint *
gst_fi_regions_write (GstBuffer *buffer, const FiResult *result, GArray *given, GstFiTracks *tracks,
    GstClockTime time)
{
  gint *ids = g_new (gint, result->n_faces);

  for (guint i = 0; i < result->n_faces; i++) {
    const FiFace *face = &result->faces[i];
    const GstFiRegion *own =
        given && face->given >= 0 ? &g_array_index (given, GstFiRegion, face->given) : NULL;
    GstFiRegion region =
        own && !own->is_person ? *own : (GstFiRegion){ .box = face->box, .detection = -1 };

    gst_fi_analytics_write (
        buffer, face, gst_fi_tracks_get_first_seen (tracks, face), time, &region);
    if (!region.roi) {
      region.roi = gst_buffer_add_video_region_of_interest_meta (
          buffer, GST_FI_REGION_TYPE, face->box.x, face->box.y, face->box.w, face->box.h);
      region.roi->id = region.detection >= 0 ? region.detection : (gint) i;
    }
    make_id_unique (buffer, region.roi);
    ids[i] = region.roi->id;
  }
  return ids;
}
