#include "meta.h"

#include <gst/video/video.h>
#include <math.h>

/* Sizes such as 854 x 480 miss their nominal shape by a pixel or so. */
#define MAX_BORDER_PIXELS 2

/* Arrays of structures */

static void
append_structure (GValue *array, GstStructure *structure)
{
  GValue item = G_VALUE_INIT;

  g_value_take_boxed (g_value_init (&item, GST_TYPE_STRUCTURE), structure);
  gst_value_array_append_and_take_value (array, &item);
}

static guint
count_items (const GstStructure *parent, const gchar *field)
{
  const GValue *array = gst_structure_get_value (parent, field);

  return array && GST_VALUE_HOLDS_ARRAY (array) ? gst_value_array_get_size (array) : 0;
}

static const GstStructure *
get_structure (const GstStructure *parent, const gchar *field, guint index)
{
  return gst_value_get_structure (
      gst_value_array_get_value (gst_structure_get_value (parent, field), index));
}

/* Writing */

static void
set_box (GstStructure *face, FiBox box)
{
  gst_structure_set (face, "x", G_TYPE_INT, box.x, "y", G_TYPE_INT, box.y, "w", G_TYPE_INT, box.w,
      "h", G_TYPE_INT, box.h, NULL);
}

static void
set_landmarks (GstStructure *face, const FiPoint *landmarks)
{
  GValue array = G_VALUE_INIT, item = G_VALUE_INIT;

  gst_value_array_init (&array, 2 * FI_N_LANDMARKS);
  g_value_init (&item, G_TYPE_DOUBLE);
  for (guint i = 0; i < 2 * FI_N_LANDMARKS; i++) {
    g_value_set_double (&item, i % 2 ? landmarks[i / 2].y : landmarks[i / 2].x);
    gst_value_array_append_value (&array, &item);
  }
  gst_structure_take_value (face, "landmarks", &array);
}

static void
set_person (GstStructure *structure, FiCandidate person)
{
  if (person.id)
    gst_structure_set (structure, "id", G_TYPE_INT64, person.id, NULL);
  if (person.name)
    gst_structure_set (structure, "name", G_TYPE_STRING, person.name, NULL);
  if (!isnan (person.score))
    gst_structure_set (structure, "score", G_TYPE_DOUBLE, person.score, NULL);
}

GstStructure *
gst_fi_face_to_structure (const FiFace *face)
{
  GstStructure *structure = gst_structure_new_empty ("face");
  GValue candidates = G_VALUE_INIT;

  set_box (structure, face->box);
  gst_structure_set (structure, "track", G_TYPE_UINT64, face->track, "status", G_TYPE_STRING,
      fi_status_name (face->status), NULL);
  set_person (structure, (FiCandidate){ .id = face->id, .name = face->name, .score = face->score });
  if (!isnan (face->visible))
    gst_structure_set (structure, "visible", G_TYPE_DOUBLE, face->visible, NULL);
  if (face->has_landmarks)
    set_landmarks (structure, face->landmarks);

  gst_value_array_init (&candidates, face->n_candidates);
  for (guint i = 0; i < face->n_candidates; i++) {
    GstStructure *candidate = gst_structure_new_empty ("candidate");

    set_person (candidate, face->candidates[i]);
    append_structure (&candidates, candidate);
  }
  gst_structure_take_value (structure, "candidates", &candidates);
  return structure;
}

void
gst_fi_meta_write (GstBuffer *buffer, const GstFiFindings *findings, const gint *roi_ids)
{
  const FiResult *result = &findings->result;
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, GST_FI_META_NAME);
  FiParts *grids = g_new (FiParts, result->n_faces);
  GValue faces = G_VALUE_INIT;

  gst_value_array_init (&faces, result->n_faces);
  for (guint i = 0; i < result->n_faces; i++) {
    GstStructure *face = gst_fi_face_to_structure (&result->faces[i]);

    gst_structure_set (face, "roi-id", G_TYPE_INT, roi_ids[i], "confidence", G_TYPE_DOUBLE,
        (gdouble) result->faces[i].confidence, NULL);
    append_structure (&faces, face);
    grids[i] = result->faces[i].parts;
  }

  g_autoptr (GBytes) parts = g_bytes_new_take (grids, result->n_faces * sizeof *grids);
  GstStructure *structure = gst_custom_meta_get_structure (
      meta ? meta : gst_buffer_add_custom_meta (buffer, GST_FI_META_NAME));
  gst_structure_set (structure, "analysed", G_TYPE_BOOLEAN, result->analysed, "cut", G_TYPE_BOOLEAN,
      result->cut, "source", G_TYPE_STRING, findings->source, "width", G_TYPE_INT, findings->width,
      "height", G_TYPE_INT, findings->height, "thorough", G_TYPE_BOOLEAN, findings->thorough,
      "displaced", G_TYPE_BOOLEAN, findings->displaced, "parts", G_TYPE_BYTES, parts, NULL);
  gst_structure_take_value (structure, "faces", &faces);
}

/* Reading */

static FiBox
get_box (const GstStructure *face)
{
  FiBox box = { 0 };

  gst_structure_get (face, "x", G_TYPE_INT, &box.x, "y", G_TYPE_INT, &box.y, "w", G_TYPE_INT,
      &box.w, "h", G_TYPE_INT, &box.h, NULL);
  return box;
}

static gboolean
get_landmarks (const GstStructure *face, FiPoint *landmarks)
{
  const GValue *array = gst_structure_get_value (face, "landmarks");

  if (count_items (face, "landmarks") != 2 * FI_N_LANDMARKS)
    return FALSE;
  for (guint i = 0; i < FI_N_LANDMARKS; i++)
    landmarks[i] = (FiPoint){ g_value_get_double (gst_value_array_get_value (array, 2 * i)),
      g_value_get_double (gst_value_array_get_value (array, 2 * i + 1)) };
  return TRUE;
}

static FiCandidate
get_person (const GstStructure *structure)
{
  FiCandidate person = { .name = gst_structure_get_string (structure, "name"), .score = NAN };

  gst_structure_get_int64 (structure, "id", &person.id);
  gst_structure_get_double (structure, "score", &person.score);
  return person;
}

static FiStatus
get_status (const GstStructure *face)
{
  const gchar *word = gst_structure_get_string (face, "status");

  if (g_strcmp0 (word, fi_status_name (FI_STATUS_KNOWN)) == 0)
    return FI_STATUS_KNOWN;
  return g_strcmp0 (word, fi_status_name (FI_STATUS_UNKNOWN)) == 0 ? FI_STATUS_UNKNOWN
                                                                   : FI_STATUS_UNCERTAIN;
}

static FiFace
get_face (const GstStructure *structure)
{
  FiCandidate person = get_person (structure);
  guint n_candidates = count_items (structure, "candidates");
  FiCandidate *candidates = g_new (FiCandidate, n_candidates);
  gdouble confidence = 0;
  FiFace face = {
    .box = get_box (structure),
    .status = get_status (structure),
    .id = person.id,
    .name = person.name,
    .score = person.score,
    .visible = NAN,
    .candidates = candidates,
    .n_candidates = n_candidates,
    .given = -1,
  };

  gst_structure_get_double (structure, "confidence", &confidence);
  face.confidence = confidence;
  gst_structure_get_uint64 (structure, "track", &face.track);
  gst_structure_get_double (structure, "visible", &face.visible);
  face.has_landmarks = get_landmarks (structure, face.landmarks);
  for (guint i = 0; i < n_candidates; i++)
    candidates[i] = get_person (get_structure (structure, "candidates", i));
  return face;
}

GstFiFindings *
gst_fi_meta_read (GstBuffer *buffer)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, GST_FI_META_NAME);

  if (!meta)
    return NULL;

  const GstStructure *structure = gst_custom_meta_get_structure (meta);
  GstFiFindings *self = g_new0 (GstFiFindings, 1);
  guint n_faces = count_items (structure, "faces");
  FiFace *faces = g_new (FiFace, n_faces);
  g_autoptr (GBytes) parts = NULL;

  self->result = (FiResult){ .faces = faces, .n_faces = n_faces };
  gst_structure_get_boolean (structure, "cut", &self->result.cut);
  self->source = gst_structure_get_string (structure, "source");
  gst_structure_get (structure, "analysed", G_TYPE_BOOLEAN, &self->result.analysed, "width",
      G_TYPE_INT, &self->width, "height", G_TYPE_INT, &self->height, "thorough", G_TYPE_BOOLEAN,
      &self->thorough, "displaced", G_TYPE_BOOLEAN, &self->displaced, "parts", G_TYPE_BYTES, &parts,
      NULL);

  gboolean has_parts =
      parts && !self->displaced && g_bytes_get_size (parts) == n_faces * sizeof (FiParts);
  for (guint i = 0; i < n_faces; i++) {
    faces[i] = get_face (get_structure (structure, "faces", i));
    if (has_parts)
      faces[i].parts = ((const FiParts *) g_bytes_get_data (parts, NULL))[i];
  }
  return self;
}

GstFiFindings *
gst_fi_meta_read_or_warn (GstBuffer *buffer, GstElement *element, gboolean *warned)
{
  GstFiFindings *findings = gst_fi_meta_read (buffer);

  if (!findings && !*warned) {
    GST_ELEMENT_WARNING (element, STREAM, FAILED,
        ("Frames reach %s without face metadata. Put faceident before it, and any flip, crop or "
         "compositor before faceident.",
            GST_ELEMENT_NAME (element)),
        (NULL));
    *warned = TRUE;
  }
  return findings;
}

void
gst_fi_findings_free (GstFiFindings *self)
{
  for (guint i = 0; i < self->result.n_faces; i++)
    g_free ((gpointer) self->result.faces[i].candidates);
  g_free ((gpointer) self->result.faces);
  g_free (self);
}

/* Following the frame */

/* Returns where @box goes, or an empty box if it leaves the picture. */
typedef FiBox (*MoveFunc) (FiBox box, gconstpointer transform);

/* The landmarks keep their places in the box. */
static void
move_face (GstStructure *face, FiBox to)
{
  FiBox from = get_box (face);
  FiPoint landmarks[FI_N_LANDMARKS];

  set_box (face, to);
  if (!get_landmarks (face, landmarks))
    return;
  for (guint i = 0; i < FI_N_LANDMARKS; i++)
    landmarks[i] = (FiPoint){ to.x + (landmarks[i].x - from.x) * to.w / from.w,
      to.y + (landmarks[i].y - from.y) * to.h / from.h };
  set_landmarks (face, landmarks);
}

static void
move_faces (GstStructure *meta, const GstVideoInfo *to, MoveFunc move, gconstpointer transform)
{
  guint n_faces = count_items (meta, "faces");
  GValue faces = G_VALUE_INIT;

  gst_value_array_init (&faces, n_faces);
  for (guint i = 0; i < n_faces; i++) {
    const GstStructure *face = get_structure (meta, "faces", i);
    FiBox box = move (get_box (face), transform);

    if (box.w > 0 && box.h > 0) {
      GstStructure *moved = gst_structure_copy (face);

      move_face (moved, box);
      append_structure (&faces, moved);
    }
  }
  gst_structure_take_value (meta, "faces", &faces);
  gst_structure_set (meta, "width", G_TYPE_INT, to->width, "height", G_TYPE_INT, to->height, NULL);
}

/* Rounds down as the ROI meta does, so that the two agree, but keeps a pixel at least. */
static FiBox
scale_box (FiBox box, gconstpointer data)
{
  const GstVideoInfo *from = ((const GstVideoMetaTransform *) data)->in_info;
  const GstVideoInfo *to = ((const GstVideoMetaTransform *) data)->out_info;

  return (FiBox){
    (gint64) box.x * to->width / from->width,
    (gint64) box.y * to->height / from->height,
    MAX ((gint64) box.w * to->width / from->width, 1),
    MAX ((gint64) box.h * to->height / from->height, 1),
  };
}

static gdouble
shape_of (const GstVideoInfo *info)
{
  return (gdouble) info->width * info->par_n / ((gdouble) info->height * info->par_d);
}

/* A scaler does not say whether it added borders, so any change of shape may mean that it did. */
static gboolean
may_have_borders (const GstVideoMetaTransform *scale)
{
  gdouble widening = shape_of (scale->out_info) / shape_of (scale->in_info);

  return scale->out_info->width * (1 - 1 / widening) > MAX_BORDER_PIXELS ||
      scale->out_info->height * (1 - widening) > MAX_BORDER_PIXELS;
}

#if GST_CHECK_VERSION(1, 28, 0)
/* Corner by corner, since the call for rectangles gives up halfway on one that is partly out. */
static FiBox
project_box (FiBox box, gconstpointer matrix)
{
  gint x0 = box.x, y0 = box.y, x1 = box.x + box.w, y1 = box.y + box.h;

  gst_video_meta_transform_matrix_point_clipped (matrix, &x0, &y0);
  gst_video_meta_transform_matrix_point_clipped (matrix, &x1, &y1);
  return (FiBox){ MIN (x0, x1), MIN (y0, y1), ABS (x1 - x0), ABS (y1 - y0) };
}

static gboolean
is_whole (GstVideoRectangle part, const GstVideoInfo *info)
{
  return info->width - part.w <= MAX_BORDER_PIXELS && info->height - part.h <= MAX_BORDER_PIXELS &&
      ABS (part.x) <= MAX_BORDER_PIXELS && ABS (part.y) <= MAX_BORDER_PIXELS;
}

static gboolean
only_scales (const GstVideoMetaTransformMatrix *transform)
{
  return is_whole (transform->in_rectangle, transform->in_info) &&
      is_whole (transform->out_rectangle, transform->out_info) && transform->matrix[0][0] > 0 &&
      transform->matrix[1][1] > 0 && transform->matrix[0][1] == 0 && transform->matrix[1][0] == 0;
}
#endif

static gboolean
copy_field (GQuark field, const GValue *value, gpointer to)
{
  gst_structure_set_value (to, g_quark_to_string (field), value);
  return TRUE;
}

static gboolean
transform_meta (GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark type, gpointer data,
    gpointer unused)
{
  const GstVideoInfo *to_info = NULL;
  MoveFunc move = NULL;
  gboolean displaced = FALSE;

  if (GST_VIDEO_META_TRANSFORM_IS_SCALE (type)) {
    to_info = ((GstVideoMetaTransform *) data)->out_info;
    move = scale_box;
    displaced = may_have_borders (data);
#if GST_CHECK_VERSION(1, 28, 0)
  } else if (GST_VIDEO_META_TRANSFORM_IS_MATRIX (type)) {
    to_info = ((GstVideoMetaTransformMatrix *) data)->out_info;
    move = project_box;
    displaced = !only_scales (data);
#endif
  } else if (!GST_META_TRANSFORM_IS_COPY (type)) {
    return FALSE;
  }

  GstStructure *copy =
      gst_custom_meta_get_structure (gst_buffer_add_custom_meta (to, GST_FI_META_NAME));
  /* Its successor, gst_structure_foreach_id_str(), came in 1.26. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  gst_structure_foreach (gst_custom_meta_get_structure (meta), copy_field, copy);
  G_GNUC_END_IGNORE_DEPRECATIONS
  if (move)
    move_faces (copy, to_info, move, data);
  if (displaced)
    gst_structure_set (copy, "displaced", G_TYPE_BOOLEAN, TRUE, NULL);
  return TRUE;
}

static gpointer
register_once (gpointer unused)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
    GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };

  return (gpointer) gst_meta_register_custom (GST_FI_META_NAME, tags, transform_meta, NULL, NULL);
}

void
gst_fi_meta_register (void)
{
  static GOnce once = G_ONCE_INIT;

  g_once (&once, register_once, NULL);
}
