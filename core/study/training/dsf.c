#include "study/training/dsf.h"

#include <math.h>

#include "study/discriminant.h"
#include "study/strangers.h"

#define FOLDS 3
#define MAX_LAMBDA 100

/* The features of some faces against every reference, row by row. */
typedef struct {
  const FiDsfModel *model;
  const FiDsfFace *faces;
  gsize n_references;
  gfloat *values;
} Features;

static gpointer
measure_face (guint job, guint thread, gpointer data, GError **error)
{
  const Features *self = data;

  fi_dsf_features (self->model, &self->faces[job], self->model->references, self->n_references,
      self->values + job * self->n_references);
  return NULL;
}

static gboolean
go_on (guint job, gpointer result, const GError *error, gpointer data)
{
  return TRUE;
}

static gfloat *
measure (const FiDsfModel *model, guint n_references, const FiDsfFace *faces, guint n_faces)
{
  Features self = { model, faces, n_references, g_new (gfloat, (gsize) n_faces * n_references) };

  fi_jobs_run (
      &(FiJobs){ .n_jobs = n_faces, .work = measure_face, .deliver = go_on, .data = &self });
  return self.values;
}

/* Some of the faces of a set, and some of the references. */
typedef struct {
  const FiSamples *samples;
  gsize n_references;
  const gfloat *bare, *covered; /* The features of all of them. */
  guint rows[FI_MAX_SAMPLES], n_rows;
  guint columns[FI_DSF_MAX_REFERENCES], n_columns;
} Selection;

static void
select_all (Selection *self)
{
  for (self->n_rows = 0; self->n_rows < self->samples->n_faces; self->n_rows++)
    self->rows[self->n_rows] = self->n_rows;
  for (self->n_columns = 0; self->n_columns < self->n_references; self->n_columns++)
    self->columns[self->n_columns] = self->n_columns;
}

static void
select_fold (Selection *self, guint fold, gboolean inside)
{
  self->n_rows = 0;
  for (guint i = 0; i < self->samples->n_faces; i++) {
    if ((self->samples->people[i] % FOLDS == fold) == inside)
      self->rows[self->n_rows++] = i;
  }
}

static gboolean
fit (const Selection *self, guint max_dimensions, FiSubspace *subspace, GError **error)
{
  g_autoptr (FiMat) features = fi_mat_new (self->n_rows, self->n_columns);
  guint32 people[FI_MAX_SAMPLES];

  for (guint i = 0; i < self->n_rows; i++) {
    people[i] = self->samples->people[self->rows[i]];
    for (guint j = 0; j < self->n_columns; j++)
      fi_mat_row (features, i)[j] =
          self->bare[self->rows[i] * self->n_references + self->columns[j]];
  }
  return fi_discriminant_fit (features, people, max_dimensions, subspace, error);
}

static gfloat *
project (const Selection *self, const gfloat *values, const FiSubspace *subspace)
{
  gfloat *points = g_new (gfloat, (gsize) self->n_rows * subspace->n_dimensions);
  gfloat features[FI_DSF_MAX_REFERENCES] = { 0 };

  for (gsize i = 0; i < self->n_rows; i++) {
    for (guint j = 0; j < self->n_columns; j++)
      features[j] = values[self->rows[i] * self->n_references + self->columns[j]];
    fi_subspace_project (subspace, features, points + i * subspace->n_dimensions);
  }
  return points;
}

/* The evidence of pairs of different people: both bare, and one covered. */
typedef struct {
  GArray *bare, *covered;
} Pairs;

static Pairs
pairs_new (void)
{
  return (Pairs){ g_array_new (FALSE, FALSE, sizeof (gfloat)),
    g_array_new (FALSE, FALSE, sizeof (gfloat)) };
}

static void
pairs_clear (Pairs *self)
{
  g_array_unref (self->bare);
  g_array_unref (self->covered);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pairs, pairs_clear)

static void
pairs_add (Pairs *self, const Selection *faces, const FiSubspace *subspace)
{
  g_autofree gfloat *bare = project (faces, faces->bare, subspace);
  g_autofree gfloat *covered = project (faces, faces->covered, subspace);
  const guint32 *people = faces->samples->people;
  gsize d = subspace->n_dimensions;

  for (gsize i = 0; i < faces->n_rows; i++) {
    for (gsize j = 0; j < i && people[faces->rows[j]] != people[faces->rows[i]]; j++) {
      gfloat evidence[] = { fi_subspace_evidence (bare + i * d, bare + j * d, d),
        fi_subspace_evidence (covered + i * d, bare + j * d, d) };

      g_array_append_val (self->bare, evidence[0]);
      g_array_append_val (self->covered, evidence[1]);
    }
  }
}

/* Each third of the people in turn are strangers to a model of the rest. Those models have fewer
 * dimensions than the final one, so their strangers match more easily, which errs the safe way. */
static gboolean
hold_out (const FiDsfTraining *training, Selection *faces, Pairs *pairs, GError **error)
{
  for (guint fold = 0; fold < FOLDS; fold++) {
    g_auto (FiSubspace) subspace = { 0 };

    select_fold (faces, fold, FALSE);
    if (!training->references) {
      faces->n_columns = faces->n_rows;
      memcpy (faces->columns, faces->rows, faces->n_rows * sizeof *faces->rows);
    }
    if (!fit (faces, training->max_dimensions, &subspace, error))
      return FALSE;
    select_fold (faces, fold, TRUE);
    pairs_add (pairs, faces, &subspace);
  }
  return TRUE;
}

static void
calibrate (FiDsfModel *model, const FiSamples *labelled, Pairs *strangers)
{
  /* More photos of the same people tell less than more people would, but they do tell something:
   * count midway between the two. The folds have a third of all the pairs between them. */
  guint n_people = sqrt ((gdouble) fi_samples_count_people (labelled) * labelled->n_faces / FOLDS);

  fi_strangers_raise_envelope (&model->calibration, strangers->bare, n_people);
  fi_strangers_raise_envelope (&model->calibration, strangers->covered, n_people);
}

/* The upper quartile of the faces' similarities to their nearest reference of another name. */
static gfloat
find_usual (const Selection *faces, const FiSamples *references)
{
  g_autoptr (GArray) nearest = g_array_new (FALSE, FALSE, sizeof (gfloat));

  for (gsize i = 0; i < faces->samples->n_faces; i++) {
    const gfloat *features = faces->bare + i * faces->n_references;
    gfloat best = G_MINFLOAT;

    for (guint r = 0; r < references->n_faces; r++) {
      if (features[r] > best && features[r] < 1 &&
          !g_str_equal (references->entries[r]->name, faces->samples->entries[i]->name))
        best = features[r];
    }
    g_array_append_val (nearest, best);
  }
  fi_floats_sort_falling (nearest);
  return g_array_index (nearest, gfloat, nearest->len / 4);
}

gboolean
fi_dsf_training_check (const FiDsfTraining *training, GError **error)
{
  const gchar *fault = NULL;

  if (!(training->keep > 0 && training->keep <= 1))
    fault = "keep, the share of the pixels that count, must be above 0 and at most 1";
  else if (!(training->lambda >= G_MINFLOAT && training->lambda <= MAX_LAMBDA))
    fault = "lambda must be above 0 and at most " G_STRINGIFY (MAX_LAMBDA);
  if (fault)
    g_set_error_literal (error, FI_ERROR, FI_ERROR_PARAMS, fault);
  return !fault;
}

GBytes *
fi_dsf_train (const FiDsfTraining *training, GError **error)
{
  const FiSamples *labelled = training->labelled;
  const FiSamples *references = training->references ? training->references : labelled;
  guint n = references->n_faces;

  if (!fi_dsf_training_check (training, error) || !fi_samples_check (labelled, error) ||
      !fi_algebra_load (error))
    return NULL;
  if (n < 2) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_UNTRAINED, "there are too few references");
    return NULL;
  }

  g_auto (FiDsfModel) model = {
    .n_kept = MAX (lround (training->keep * FI_DSF_PIXELS), 1),
    .lambda = training->lambda,
    .references = g_memdup2 (references->faces, n * sizeof (FiDsfFace)),
  };
  g_autofree gfloat *bare = measure (&model, n, labelled->faces, labelled->n_faces);
  g_autofree gfloat *covered = measure (&model, n, labelled->covered, labelled->n_faces);
  Selection faces = { labelled, n, .bare = bare, .covered = covered };
  g_auto (Pairs) strangers = pairs_new ();

  select_all (&faces);
  if (!fit (&faces, training->max_dimensions, &model.subspace, error) ||
      !hold_out (training, &faces, &strangers, error))
    return NULL;
  calibrate (&model, labelled, &strangers);
  model.usual = find_usual (&faces, references);

  return fi_dsf_model_pack (&model);
}
