#include "still.h"

#include "faceident/batch.h"

typedef struct {
  const FiMatchContext *context;
  const FiImage *image;
  const GArray *detections; /* NULL for a face crop. */
  GArray *faces;
} Still;

static void
clear_face (gpointer data)
{
  FiStillFace *face = data;

  g_clear_pointer (&face->sighting.verdict, fi_verdict_unref);
  g_clear_pointer (&face->sample, fi_sample_unref);
}

static gboolean
match_face (guint index, gpointer data, GError **error)
{
  const Still *self = data;
  FiStillFace *face = &g_array_index (self->faces, FiStillFace, index);
  const FiDetection *detection =
      self->detections ? &g_array_index (self->detections, FiDetection, index) : NULL;

  face->sample = fi_sample_new (self->context, self->image, detection, error);
  if (!face->sample)
    return FALSE;
  /* A crop is framed as the gallery's faces are. */
  if (self->context->snapshot && self->context->snapshot->n_whole_crops == 0)
    face->sample->portrait->aligned = FALSE;
  face->sighting.verdict = fi_sample_judge (face->sample, self->context, 1, error);
  if (face->sighting.verdict)
    face->sighting.status = face->sighting.verdict->status;
  return face->sighting.verdict != NULL;
}

static GArray *
detect (const FiMatchContext *context, const FiImage *image, const FiStillParams *params,
    GError **error)
{
  GArray *found = fi_detect_faces (context->engine, image,
      &(FiSearch){ .min_face_size = params->min_face_size, .any_way_up = TRUE }, error);

  for (guint i = found && params->zones ? found->len : 0; i-- > 0;) {
    FiPoint centre = fi_rect_centre (g_array_index (found, FiDetection, i).rect);

    if (!fi_zones_contain (params->zones, fi_view_bounds (image), centre))
      g_array_remove_index (found, i);
  }
  return found;
}

static gboolean
check_can_search (const FiSnapshot *snapshot, GError **error)
{
  if (!snapshot || snapshot->n_whole_crops == 0 ||
      snapshot->n_whole_crops < snapshot->templates.n_templates)
    return TRUE;
  g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
      "the gallery was enrolled with --aligned, so the matcher %s needs face crops and --aligned "
      "here too",
      snapshot->matcher->klass->name);
  return FALSE;
}

GArray *
fi_still_analyse (const FiMatchContext *context, const FiImage *image, const FiStillParams *params,
    GError **error)
{
  if (!params->aligned && !check_can_search (context->snapshot, error))
    return NULL;

  g_autoptr (GArray) detections = params->aligned ? NULL : detect (context, image, params, error);
  g_autoptr (GArray) faces = g_array_new (FALSE, FALSE, sizeof (FiStillFace));

  if (!params->aligned && !detections)
    return NULL;
  g_array_set_clear_func (faces, clear_face);
  for (guint i = 0; i < (detections ? detections->len : 1); i++) {
    FiRect rect =
        detections ? g_array_index (detections, FiDetection, i).rect : fi_view_bounds (image);

    g_array_append_vals (faces, &(FiStillFace){ fi_sighting_at (image, rect), NULL }, 1);
    g_array_index (faces, FiStillFace, i).sighting.confidence =
        detections ? g_array_index (detections, FiDetection, i).confidence : 0;
  }

  guint n = MIN (faces->len, FI_MAX_MATCHED_FACES);
  if (!fi_engine_run_tasks (
          context->engine, n, match_face, &(Still){ context, image, detections, faces }, error))
    return NULL;

  FiSighting *sightings[FI_MAX_MATCHED_FACES];
  gdouble claims[FI_MAX_MATCHED_FACES];
  for (guint i = 0; i < n; i++) {
    sightings[i] = &g_array_index (faces, FiStillFace, i).sighting;
    claims[i] = sightings[i]->verdict->pair_score;
  }
  fi_sightings_settle_names (sightings, claims, n);
  return g_steal_pointer (&faces);
}
