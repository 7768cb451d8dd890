#include "filter.h"

#include "meta.h"
#include "workarounds.h"

G_DEFINE_ABSTRACT_TYPE (GstFaceIdentFilter, gst_face_ident_filter, GST_TYPE_BASE_TRANSFORM)

GstClockTime
gst_fi_stream_time (GstBaseTransform *transform, GstBuffer *buffer)
{
  if (transform->segment.format != GST_FORMAT_TIME)
    return GST_CLOCK_TIME_NONE;
  return gst_segment_to_stream_time (&transform->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));
}

void
gst_face_ident_filter_get_size (
    GstFaceIdentFilter *self, GstBuffer *buffer, gint *width, gint *height)
{
  gst_fi_frame_get_size (&self->info, buffer, width, height);
}

gboolean
gst_fi_frame_map (
    GstFiFrame *frame, GstFaceIdentFilter *filter, GstBuffer *buffer, GstMapFlags flags)
{
  g_autoptr (GError) error = NULL;

  if (!gst_fi_frame_map_buffer (frame, &filter->info, buffer, flags, &error)) {
    GST_ELEMENT_ERROR (filter, STREAM, FORMAT, ("%s", error->message), (NULL));
    return FALSE;
  }
  frame->image.orientation = (FiOrientation) filter->orientation;
  return TRUE;
}

static gboolean
gst_face_ident_filter_set_caps (GstBaseTransform *transform, GstCaps *in, GstCaps *out)
{
  return gst_fi_frame_info_from_caps (&((GstFaceIdentFilter *) transform)->info, in);
}

/* A decoder that is offered its own kind of memory takes it, though that may prove to be tiled or
 * slow to map. So whatever can give system memory is offered nothing else. */
static gboolean
gst_face_ident_filter_query (
    GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  if (!GST_BASE_TRANSFORM_CLASS (gst_face_ident_filter_parent_class)
           ->query (transform, direction, query))
    return FALSE;
  if (direction != GST_PAD_SINK || GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return TRUE;

  GstCaps *offer;
  gst_query_parse_caps_result (query, &offer);

  g_autoptr (GstCaps) raw = gst_caps_new_empty_simple ("video/x-raw");
  g_autoptr (GstCaps) plain = gst_caps_intersect_full (offer, raw, GST_CAPS_INTERSECT_FIRST);
  g_autoptr (GstCaps) upstream = gst_pad_peer_query_caps (transform->sinkpad, NULL);
  if (!gst_caps_is_any (upstream) && gst_caps_can_intersect (upstream, plain))
    gst_query_set_caps_result (query, plain);
  return TRUE;
}

/* Only a video meta can say how another kind of memory is laid out, and decoders refuse to send it
 * to an element that does not ask for one. */
static gboolean
gst_face_ident_filter_propose_allocation (
    GstBaseTransform *transform, GstQuery *decided, GstQuery *query)
{
  gboolean answered = GST_BASE_TRANSFORM_CLASS (gst_face_ident_filter_parent_class)
                          ->propose_allocation (transform, decided, query);
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!caps ||
      gst_caps_features_contains (
          gst_caps_get_features (caps, 0), GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY))
    return answered;
  if (!gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL))
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static gboolean
gst_face_ident_filter_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstFaceIdentFilter *self = (GstFaceIdentFilter *) transform;
  GstTagList *tags;

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    self->orientation = GST_VIDEO_ORIENTATION_IDENTITY;
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    gst_event_parse_tag (event, &tags);
    if (gst_video_orientation_from_tag (tags, &self->orientation) &&
        self->orientation != GST_VIDEO_ORIENTATION_IDENTITY &&
        gst_fi_is_turned_upstream (transform->sinkpad, self->orientation))
      self->orientation = GST_VIDEO_ORIENTATION_IDENTITY;
  }
  return GST_BASE_TRANSFORM_CLASS (gst_face_ident_filter_parent_class)
      ->sink_event (transform, event);
}

static gboolean
gst_face_ident_filter_post_message (GstElement *element, GstMessage *message)
{
  return gst_fi_post_message (element, message, gst_face_ident_filter_parent_class);
}

static void
gst_face_ident_filter_init (GstFaceIdentFilter *self)
{
  gst_base_transform_set_in_place (GST_BASE_TRANSFORM (self), TRUE);
}

static void
gst_face_ident_filter_class_init (GstFaceIdentFilterClass *klass)
{
  g_autoptr (GstCaps) caps = gst_fi_frame_make_caps ();

  GST_MINI_OBJECT_FLAG_SET (caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));

  GST_ELEMENT_CLASS (klass)->post_message = gst_face_ident_filter_post_message;
  klass->parent.set_caps = gst_face_ident_filter_set_caps;
  klass->parent.query = gst_face_ident_filter_query;
  klass->parent.propose_allocation = gst_face_ident_filter_propose_allocation;
  klass->parent.sink_event = gst_face_ident_filter_sink_event;
  gst_fi_meta_register ();
}
