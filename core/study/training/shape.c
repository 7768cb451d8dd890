#include <math.h>

#include "face/subject.h"
#include "faceident/batch.h"
#include "study/training/trainer.h"

#define WARP_SMOOTHING 0.03 /* With lengths in eye distances. */

/* The spline's terms at each of @points: a bend about each anchor, and a plane. */
static FiMat *
spline_terms (const FiPoint *anchors, guint n_anchors, const FiPoint *points, guint n_points)
{
  FiMat *terms = fi_mat_new (n_points, n_anchors + 3);

  for (guint i = 0; i < n_points; i++) {
    gdouble *row = fi_mat_row (terms, i);

    for (guint j = 0; j < n_anchors; j++) {
      gdouble distance = fi_point_distance (points[i], anchors[j]);

      row[j] = distance > 0 ? distance * distance * log (distance) : 0;
    }
    row[n_anchors] = 1;
    row[n_anchors + 1] = points[i].x;
    row[n_anchors + 2] = points[i].y;
  }
  return terms;
}

/* The weights that give a thin-plate spline's value at each of @queries from its values at
 * @anchors; a row for each query. */
static FiMat *
spline_weights (const FiPoint *anchors, guint n_anchors, const FiPoint *queries, guint n_queries,
    gdouble smoothing)
{
  guint n = n_anchors + 3;
  g_autoptr (FiMat) at_anchors = spline_terms (anchors, n_anchors, anchors, n_anchors);
  g_autoptr (FiMat) at_queries = spline_terms (anchors, n_anchors, queries, n_queries);
  g_autoptr (FiMat) system = fi_mat_new (n, n);
  g_autofree gdouble *values = g_new (gdouble, n);

  for (guint i = 0; i < n_anchors; i++) {
    for (guint j = 0; j < n; j++)
      fi_mat_row (system, i)[j] = fi_mat_row (system, j)[i] =
          fi_mat_row (at_anchors, i)[j] + (i == j ? smoothing : 0);
  }

  g_autoptr (FiMat) vectors = fi_eigen (system, n, values);
  g_autoptr (FiMat) turned = fi_mat_product (vectors, FI_MAT_PLAIN, at_queries, FI_MAT_TRANSPOSED);
  for (guint i = 0; i < n; i++)
    fi_mat_scale_row (turned, i, 1 / values[i]);
  return fi_mat_product (turned, FI_MAT_TRANSPOSED, vectors, FI_MAT_PLAIN);
}

gboolean
fi_fit_shape (FiPartsModel *model, FiEngine *engine, const GPtrArray *photos, GError **error)
{
  static const FiPoint wanted[] = { { -0.5f, 0 }, { 0.5f, 0 } };
  FiPoint anchors[FI_WARP_ANCHORS], nodes[FI_WARP_NODES];

  for (guint i = 0; i < photos->len; i++) {
    const FiEntry *photo = photos->pdata[i];
    g_autoptr (FiPortrait) face = fi_subject_load (engine, photo->file, 0, FALSE, error);

    if (!face) {
      g_prefix_error (error, "%s: ", photo->file);
      return FALSE;
    }

    FiPoint eyes[] = { fi_portrait_pupil (face, FI_LANDMARK_LEFT_EYE),
      fi_portrait_pupil (face, FI_LANDMARK_RIGHT_EYE) };
    FiAffine to_shape = fi_affine_fit_similarity (eyes, wanted, 2);
    for (guint j = 0; j < FI_MESH_POINTS; j++) {
      FiPoint point = fi_affine_apply (&to_shape, face->points[j]);

      model->shape[j].x += point.x / photos->len;
      model->shape[j].y += point.y / photos->len;
    }
  }

  for (guint i = 0; i < FI_WARP_ANCHORS; i++)
    anchors[i] = model->shape[fi_warp_anchors[i]];
  for (guint i = 0; i < FI_WARP_NODES; i++)
    nodes[i] = fi_warp_node_on_shape (i);

  g_autoptr (FiMat) weights =
      spline_weights (anchors, FI_WARP_ANCHORS, nodes, FI_WARP_NODES, WARP_SMOOTHING);
  for (guint i = 0; i < FI_WARP_NODES; i++) {
    for (guint j = 0; j < FI_WARP_ANCHORS; j++)
      model->warp[i][j] = fi_mat_row (weights, i)[j];
  }
  return TRUE;
}
