/**
 * SECTION:element-faceidentredact
 *
 * Paints over heads, so that nothing of them can be recovered. It fails closed: it has the
 * faceident upstream search every frame thoroughly, and lets no frame through as it came unless the
 * metadata can be trusted.
 *
 * |[
 * gst-launch-1.0 v4l2src ! videoconvert ! faceident gallery=staff/ ! \
 *     faceidentredact who=strangers ! videoconvert ! autovideosink
 * ]|
 */
#include "canvas.h"
#include "elements.h"
#include "meta.h"
#include "regions.h"

GST_DEBUG_CATEGORY_STATIC (redact_debug);
#define GST_CAT_DEFAULT redact_debug

/* Blurs and mosaics can be matched against photos, or undone; one flat colour cannot. */
#define COVER_COLOUR 0x404040

/* How far a head reaches past its face's box, in sizes of that box: hair, ears and chin. */
#define HEAD_ABOVE 0.65
#define HEAD_BESIDE 0.4
#define HEAD_BELOW 0.3
/* Scaling may leave a box that was at the edge a little short of it. */
#define EDGE_PER_SIDE 0.1

typedef enum {
  WHO_ALL,
  WHO_STRANGERS,
} Who;

enum {
  PROP_WHO = 1
};

#define GST_TYPE_FACE_IDENT_REDACT (gst_face_ident_redact_get_type ())
G_DECLARE_FINAL_TYPE (
    GstFaceIdentRedact, gst_face_ident_redact, GST, FACE_IDENT_REDACT, GstFaceIdentFilter)

struct _GstFaceIdentRedact {
  GstFaceIdentFilter parent;

  gint who;          /* A Who; atomic. */
  gboolean blanking; /* The last frame was covered whole. For the streaming thread. */
};

G_DEFINE_TYPE (GstFaceIdentRedact, gst_face_ident_redact, GST_TYPE_FACE_IDENT_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    faceidentredact, "faceidentredact", GST_RANK_NONE, GST_TYPE_FACE_IDENT_REDACT)

static void
gst_face_ident_redact_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  g_atomic_int_set (&GST_FACE_IDENT_REDACT (object)->who, g_value_get_enum (value));
}

static void
gst_face_ident_redact_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_enum (value, g_atomic_int_get (&GST_FACE_IDENT_REDACT (object)->who));
}

static gboolean
gst_face_ident_redact_query (
    GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  const GstStructure *structure = gst_query_get_structure (query);

  if (structure && gst_structure_has_name (structure, GST_FI_THOROUGH_QUERY))
    return TRUE;
  return GST_BASE_TRANSFORM_CLASS (gst_face_ident_redact_parent_class)
      ->query (transform, direction, query);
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

static gboolean
holds_centre (FiBox box, FiBox other)
{
  return gst_fi_box_clip ((FiBox){ other.x + other.w / 2, other.y + other.h / 2, 1, 1 }, box).w > 0;
}

/* Returns the boxes of the faces to hide: faceident's, and any more that other detectors saw. */
static GArray *
choose_faces (GstBuffer *buffer, const GstFiFindings *findings, Who who)
{
  const FiResult *result = &findings->result;
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (FiBox));
  g_autoptr (GArray) regions = gst_fi_regions_read (buffer);

  for (guint i = 0; i < result->n_faces; i++) {
    if (who == WHO_ALL || result->faces[i].status != FI_STATUS_KNOWN)
      g_array_append_val (boxes, result->faces[i].box);
  }
  for (guint i = 0; i < regions->len; i++) {
    FiBox box = gst_fi_box_clip (g_array_index (regions, GstFiRegion, i).box,
        (FiBox){ 0, 0, findings->width, findings->height });
    gboolean judged = box.w == 0 || g_array_index (regions, GstFiRegion, i).is_person;

    for (guint j = 0; j < result->n_faces && !judged; j++)
      judged = holds_centre (result->faces[j].box, box);
    if (!judged)
      g_array_append_val (boxes, box);
  }
  return boxes;
}

static void
cover_head (GstFiCanvas *canvas, FiBox box)
{
  cairo_rectangle_t face = gst_fi_canvas_box_to_view (canvas, box);
  gboolean at_edge = MIN (MIN (face.x, canvas->width - face.x - face.width),
                         MIN (face.y, canvas->height - face.y - face.height)) <
      EDGE_PER_SIDE * MAX (face.width, face.height);
  /* A face's box is square, unless the edge cuts it short or its motion draws it out. */
  gdouble size = at_edge ? MAX (face.width, face.height) : MIN (face.width, face.height);
  cairo_rectangle_t head = { face.x - HEAD_BESIDE * size, face.y - HEAD_ABOVE * size,
    face.width + 2 * HEAD_BESIDE * size, face.height + (HEAD_ABOVE + HEAD_BELOW) * size };

  gst_fi_canvas_fill (canvas, gst_fi_canvas_view_to_box (canvas, head), COVER_COLOUR);
}

static GstFlowReturn
gst_face_ident_redact_transform_ip (GstBaseTransform *transform, GstBuffer *buffer)
{
  GstFaceIdentRedact *self = GST_FACE_IDENT_REDACT (transform);
  g_autoptr (GstFiFindings) findings = gst_fi_meta_read (buffer);
  const gchar *fault = find_fault (self, buffer, findings);
  g_auto (GstFiFrame) frame = { 0 };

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
  if (!findings->thorough && !self->blanking)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("Frames that were not searched for redaction are covered whole. Link faceidentredact "
         "after faceident in the same pipeline."),
        (NULL));
  self->blanking = !findings->thorough;

  g_autoptr (GArray) boxes = choose_faces (buffer, findings, g_atomic_int_get (&self->who));
  if (boxes->len == 0 && !self->blanking)
    return GST_FLOW_OK;
  if (!gst_fi_frame_map (&frame, &self->parent, buffer, GST_MAP_READWRITE))
    return GST_FLOW_ERROR;

  GstFiCanvas canvas = gst_fi_canvas_for (&frame);
  if (self->blanking)
    gst_fi_canvas_fill (&canvas, canvas.stored, COVER_COLOUR);
  for (guint i = 0; i < boxes->len; i++)
    cover_head (&canvas, g_array_index (boxes, FiBox, i));
  return GST_FLOW_OK;
}

static void
gst_face_ident_redact_init (GstFaceIdentRedact *self)
{
}

static void
gst_face_ident_redact_class_init (GstFaceIdentRedactClass *klass)
{
  static const GEnumValue choices[] = {
    { WHO_ALL, "Everyone", "all" },
    { WHO_STRANGERS, "Everyone who is not yet known", "strangers" },
    { 0 },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_face_ident_redact_set_property;
  object_class->get_property = gst_face_ident_redact_get_property;
  g_object_class_install_property (object_class, PROP_WHO,
      g_param_spec_enum ("who", "Who", "Whose faces to hide",
          g_enum_register_static ("GstFaceIdentRedactWho", choices), WHO_ALL,
          GST_FI_PARAM_PLAYING));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Face redaction",
      "Filter/Editor/Video", "Hides the faces that faceident found, for good", GST_FI_AUTHOR);

  transform_class->query = gst_face_ident_redact_query;
  transform_class->transform_ip = gst_face_ident_redact_transform_ip;

  GST_DEBUG_CATEGORY_INIT (redact_debug, "faceidentredact", 0, "Face redaction");
}
