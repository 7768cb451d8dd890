/**
 * SECTION:element-faceidentredact
 *
 * Paints over heads, so that nothing of them can be recovered. It fails closed: it has the
 * faceident upstream search every frame thoroughly, and lets no frame through as it came unless the
 * metadata can be trusted. With `lookahead`, it holds frames back until it knows what follows them.
 *
 * |[
 * gst-launch-1.0 v4l2src ! videoconvert ! faceident gallery=staff/ ! \
 *     faceidentredact who=strangers ! videoconvert ! autovideosink
 * ]|
 */
#include "covering.h"
#include "elements.h"
#include "meta.h"
#include "regions.h"

GST_DEBUG_CATEGORY_STATIC (redact_debug);
#define GST_CAT_DEFAULT redact_debug

#define MAX_LOOKAHEAD_SECONDS 10
#define MAX_HELD_BYTES 128000000

enum {
  PROP_WHO = 1,
  PROP_KEEP,
  PROP_STYLE,
  PROP_LOOKAHEAD,
};

#define GST_TYPE_FACE_IDENT_REDACT (gst_face_ident_redact_get_type ())
G_DECLARE_FINAL_TYPE (
    GstFaceIdentRedact, gst_face_ident_redact, GST, FACE_IDENT_REDACT, GstFaceIdentFilter)

struct _GstFaceIdentRedact {
  GstFaceIdentFilter parent;

  /* Under the object lock. */
  GstFiCovering covering;
  GstClockTime lookahead;

  /* For the streaming thread. */
  FiCovers *covers;
  GQueue held; /* A buffer for each frame in @covers. */
  gsize held_bytes;
  gboolean blanking; /* The last frame was covered whole. */
};

G_DEFINE_TYPE (GstFaceIdentRedact, gst_face_ident_redact, GST_TYPE_FACE_IDENT_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    faceidentredact, "faceidentredact", GST_RANK_NONE, GST_TYPE_FACE_IDENT_REDACT)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_face_ident_redact_parent_class)

/* What cannot be a name is nobody's, and so keeps nobody. */
static GStrv
read_names (const GValue *array)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; i < gst_value_array_get_size (array); i++) {
    const gchar *text = g_value_get_string (gst_value_array_get_value (array, i));
    g_autofree gchar *name = text ? fi_name_normalise (text, NULL) : NULL;

    if (name)
      g_strv_builder_add (names, name);
  }
  return g_strv_builder_end (names);
}

static void
gst_face_ident_redact_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstFaceIdentRedact *self = GST_FACE_IDENT_REDACT (object);

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_WHO:
      self->covering.who = g_value_get_enum (value);
      break;
    case PROP_KEEP:
      g_strfreev (self->covering.keep);
      self->covering.keep = read_names (value);
      break;
    case PROP_STYLE:
      self->covering.style = g_value_get_enum (value);
      break;
    default:
      self->lookahead = g_value_get_double (value) * GST_SECOND + 0.5;
  }
  GST_OBJECT_UNLOCK (self);
  if (id == PROP_LOOKAHEAD)
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

static void
gst_face_ident_redact_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstFaceIdentRedact *self = GST_FACE_IDENT_REDACT (object);

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_WHO:
      g_value_set_enum (value, self->covering.who);
      break;
    case PROP_KEEP:
      for (gchar **name = self->covering.keep; name && *name; name++) {
        GValue item = G_VALUE_INIT;

        g_value_set_string (g_value_init (&item, G_TYPE_STRING), *name);
        gst_value_array_append_and_take_value (value, &item);
      }
      break;
    case PROP_STYLE:
      g_value_set_enum (value, self->covering.style);
      break;
    default:
      g_value_set_double (value, (gdouble) self->lookahead / GST_SECOND);
  }
  GST_OBJECT_UNLOCK (self);
}

static GstClockTime
get_lookahead (GstFaceIdentRedact *self)
{
  GST_OBJECT_LOCK (self);
  GstClockTime lookahead = self->lookahead;
  GST_OBJECT_UNLOCK (self);
  return lookahead;
}

/* Drops the frames that are held, and all that is known of the stream. */
static gboolean
gst_face_ident_redact_stop (GstBaseTransform *transform)
{
  GstFaceIdentRedact *self = GST_FACE_IDENT_REDACT (transform);

  g_clear_pointer (&self->covers, fi_covers_free);
  g_queue_clear_full (&self->held, (GDestroyNotify) gst_buffer_unref);
  self->held_bytes = 0;
  return TRUE;
}

static gboolean
gst_face_ident_redact_query (
    GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  const GstStructure *structure = gst_query_get_structure (query);

  if (structure && gst_structure_has_name (structure, GST_FI_THOROUGH_QUERY))
    return TRUE;
  if (!PARENT_CLASS->query (transform, direction, query))
    return FALSE;

  if (direction == GST_PAD_SRC && GST_QUERY_TYPE (query) == GST_QUERY_LATENCY) {
    GstClockTime least, most, delay = get_lookahead (GST_FACE_IDENT_REDACT (transform));
    gboolean live;

    gst_query_parse_latency (query, &live, &least, &most);
    gst_query_set_latency (
        query, live, least + delay, GST_CLOCK_TIME_IS_VALID (most) ? most + delay : most);
  }
  return TRUE;
}

/* Says why @findings cannot be trusted for @buffer, or returns NULL. */
static const gchar *
find_fault (GstFaceIdentRedact *self, GstBuffer *buffer, const GstFiFindings *findings)
{
  gint width, height;

  if (!findings)
    return "a frame came without face metadata";

  gst_face_ident_filter_get_size (&self->parent, buffer, &width, &height);
  if (findings->displaced || findings->width != width || findings->height != height ||
      gst_buffer_get_n_meta (buffer, gst_meta_get_info (GST_FI_META_NAME)->api) > 1)
    return "the picture was moved or reshaped after its faces were found";
  return NULL;
}

/* Whether they share most of each, and not just a part of one. */
static gboolean
are_one_face (FiBox a, FiBox b)
{
  FiBox both = gst_fi_box_clip (a, b);

  return 2.0 * both.w * both.h > MAX ((gdouble) a.w * a.h, (gdouble) b.w * b.h);
}

/* Returns faceident's faces, and any more that other detectors saw. */
static GArray *
list_faces (GstBuffer *buffer, const GstFiFindings *findings)
{
  const FiResult *result = &findings->result;
  GArray *faces = g_array_new (FALSE, FALSE, sizeof (FiFace));
  g_autoptr (GArray) regions = gst_fi_regions_read (buffer);

  g_array_append_vals (faces, result->faces, result->n_faces);
  for (guint i = 0; i < regions->len; i++) {
    const GstFiRegion *region = &g_array_index (regions, GstFiRegion, i);
    FiFace face = { gst_fi_box_clip (
                        region->box, (FiBox){ 0, 0, findings->width, findings->height }),
      .status = FI_STATUS_UNCERTAIN };
    gboolean judged = face.box.w == 0 || region->is_person;

    for (guint j = 0; j < result->n_faces && !judged; j++)
      judged = are_one_face (result->faces[j].box, face.box);
    if (!judged)
      g_array_append_val (faces, face);
  }
  return faces;
}

static gboolean
note_faces (GstFaceIdentRedact *self, GstBuffer *buffer, const GstFiFindings *findings)
{
  g_autoptr (GArray) faces = list_faces (buffer, findings);
  g_auto (GstFiFrame) frame = { 0 };
  FiResult result = findings->result;

  if (!gst_fi_frame_map (&frame, &self->parent, buffer, GST_MAP_READ))
    return FALSE;
  if (!self->covers)
    self->covers = fi_covers_new ();
  result.faces = (const FiFace *) faces->data;
  result.n_faces = faces->len;
  fi_covers_push (self->covers,
      &(FiFrame){ frame.image, .time_ns = gst_fi_stream_time (&self->parent.parent, buffer) },
      &result);
  return TRUE;
}

/* Takes in @input, to be held until its turn comes. */
static GstFlowReturn
hold (GstFaceIdentRedact *self, GstBuffer *input)
{
  /* A camera or a decoder may have only a few buffers, and would wait for those that are held. */
  g_autoptr (GstBuffer) lent = get_lookahead (self) > 0 ? input : NULL;
  g_autoptr (GstBuffer) buffer =
      lent ? gst_buffer_copy_deep (lent) : gst_buffer_make_writable (input);
  g_autoptr (GstFiFindings) findings = gst_fi_meta_read (buffer);
  const gchar *fault = find_fault (self, buffer, findings);
  gboolean was_blanking = self->blanking;

  if (fault) {
    GST_ELEMENT_ERROR (self, STREAM, FAILED,
        ("Cannot redact: %s. Put faceident right before faceidentredact, and any flip, crop, "
         "letterbox or compositor before them both or after them both.",
            fault),
        (NULL));
    return GST_FLOW_ERROR;
  }
  if (findings->thorough && !findings->result.analysed) {
    GST_LOG_OBJECT (self, "dropping a frame that was too late to be searched");
    return GST_BASE_TRANSFORM_FLOW_DROPPED;
  }

  /* As for frames that were queued before this element was linked in. */
  self->blanking = !findings->thorough;
  if (self->blanking && !was_blanking)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("Frames that were not searched for redaction are covered whole. Link faceidentredact "
         "after faceident in the same pipeline."),
        (NULL));
  if (!note_faces (self, buffer, findings))
    return GST_FLOW_ERROR;
  self->held_bytes += gst_buffer_get_size (buffer);
  g_queue_push_tail (&self->held, g_steal_pointer (&buffer));
  return GST_FLOW_OK;
}

/* Sets @output to the oldest frame, painted, unless that can wait longer within @lookahead. */
static GstFlowReturn
release (GstFaceIdentRedact *self, GstClockTime lookahead, GstBuffer **output)
{
  const FiCoverage *coverage = self->covers ? fi_covers_pop (self->covers, lookahead) : NULL;

  *output = NULL;
  if (!coverage)
    return GST_FLOW_OK;

  g_autoptr (GstBuffer) buffer = g_queue_pop_head (&self->held);
  gboolean thorough = FALSE;

  self->held_bytes -= gst_buffer_get_size (buffer);
  gst_structure_get_boolean (
      gst_custom_meta_get_structure (gst_buffer_get_custom_meta (buffer, GST_FI_META_NAME)),
      "thorough", &thorough);

  GST_OBJECT_LOCK (self);
  GstFiCovering covering = self->covering;
  G_GNUC_UNUSED g_auto (GStrv) keep = covering.keep = g_strdupv (covering.keep);
  GST_OBJECT_UNLOCK (self);

  if (!gst_fi_covering_paint (&covering, thorough ? coverage : NULL, &self->parent, buffer))
    return GST_FLOW_ERROR;
  *output = g_steal_pointer (&buffer);
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_face_ident_redact_generate_output (GstBaseTransform *transform, GstBuffer **output)
{
  GstFaceIdentRedact *self = GST_FACE_IDENT_REDACT (transform);
  GstFlowReturn flow =
      transform->queued_buf ? hold (self, g_steal_pointer (&transform->queued_buf)) : GST_FLOW_OK;

  return flow == GST_FLOW_OK
      ? release (self, self->held_bytes > MAX_HELD_BYTES ? 0 : get_lookahead (self), output)
      : flow;
}

/* Frames go out before any event that came after them, but for tags, which may come with each. */
static gboolean
gst_face_ident_redact_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstFaceIdentRedact *self = GST_FACE_IDENT_REDACT (transform);
  GstEventType type = GST_EVENT_TYPE (event);
  GstBuffer *buffer;

  if (GST_EVENT_IS_SERIALIZED (event) && type != GST_EVENT_TAG && type != GST_EVENT_FLUSH_STOP) {
    /* A failure downstream will be heard of with the next frame. */
    while (release (self, 0, &buffer) == GST_FLOW_OK && buffer)
      gst_pad_push (transform->srcpad, buffer);
  }
  if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START)
    gst_face_ident_redact_stop (transform);
  return PARENT_CLASS->sink_event (transform, event);
}

static void
gst_face_ident_redact_init (GstFaceIdentRedact *self)
{
}

static void
gst_face_ident_redact_finalize (GObject *object)
{
  g_strfreev (GST_FACE_IDENT_REDACT (object)->covering.keep);
  G_OBJECT_CLASS (gst_face_ident_redact_parent_class)->finalize (object);
}

static void
gst_face_ident_redact_class_init (GstFaceIdentRedactClass *klass)
{
  static const GEnumValue choices[] = {
    { GST_FI_WHO_ALL, "Everyone who is not kept", "all" },
    { GST_FI_WHO_STRANGERS, "Everyone who is not known", "strangers" },
    { 0 },
  };
  static const GEnumValue styles[] = {
    { GST_FI_STYLE_SOLID, "A grey rectangle", "solid" },
    { GST_FI_STYLE_SOFT, "A feathered oval, like a blurred head", "soft" },
    { 0 },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_face_ident_redact_set_property;
  object_class->get_property = gst_face_ident_redact_get_property;
  object_class->finalize = gst_face_ident_redact_finalize;
  g_object_class_install_property (object_class, PROP_WHO,
      g_param_spec_enum ("who", "Who", "Whose faces to hide",
          g_enum_register_static ("GstFaceIdentRedactWho", choices), GST_FI_WHO_ALL,
          GST_FI_PARAM_PLAYING));
  g_object_class_install_property (object_class, PROP_KEEP,
      gst_param_spec_array ("keep", "Keep", "The names of people to leave visible",
          g_param_spec_string ("name", "Name", "As in the gallery", NULL, GST_FI_PARAM_PLAYING),
          GST_FI_PARAM_PLAYING));
  g_object_class_install_property (object_class, PROP_STYLE,
      g_param_spec_enum ("style", "Style", "How covers look",
          g_enum_register_static ("GstFaceIdentRedactStyle", styles), GST_FI_STYLE_SOLID,
          GST_FI_PARAM_PLAYING));
  g_object_class_install_property (object_class, PROP_LOOKAHEAD,
      g_param_spec_double ("lookahead", "Lookahead",
          "Seconds by which to delay the video, so as to cover faces from before they are found", 0,
          MAX_LOOKAHEAD_SECONDS, 0, GST_FI_PARAM_PLAYING));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Face redaction",
      "Filter/Editor/Video", "Hides the faces that faceident found, for good", GST_FI_AUTHOR);

  transform_class->stop = gst_face_ident_redact_stop;
  transform_class->query = gst_face_ident_redact_query;
  transform_class->sink_event = gst_face_ident_redact_sink_event;
  transform_class->generate_output = gst_face_ident_redact_generate_output;

  GST_DEBUG_CATEGORY_INIT (redact_debug, "faceidentredact", 0, "Face redaction");
}
