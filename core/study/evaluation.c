/* First the templates of every photo that some draw enrols are made, and kept. Then the probes are
 * made a batch at a time, and each batch meets every draw. */
#include "study/evaluation.h"

#include <math.h>

#include "match/verdict.h"
#include "study/baselines.h"
#include "study/record.h"

#define BATCH_SAMPLES 256
#define MIN_BATCH_PHOTOS 32

/* One photo under one condition. */
typedef struct {
  FiPortrait *portrait; /* NULL if the face was missed. Not kept of an enrolled photo. */
  FiQuality quality;
  GPtrArray *features; /* A template or a probe for each method; NULL if the face was missed. */
} Sample;

typedef struct {
  const FiEvaluation *evaluation;
  const FiPartsModel *parts;
  GArray **enrolled;  /* For each photo, NULL or its samples: one, or one for each condition. */
  GArray **probes;    /* Likewise, for the photos of the present batch. */
  const guint *batch; /* The photos being worked on. */
  guint n_batch;
  gboolean enrolling;
  guint n_slices;        /* Into which a batch is cut, when there are few rows and draws. */
  guint n_done, n_total; /* Photos. */
  GArray *rows;
  GError **error;
} Run;

guint32
fi_evaluation_seed (const FiEvaluation *self, guint photo)
{
  return self->cover_enrolled ? self->seed : fi_protocol_photo (self->protocol, photo)->seed;
}

FiCondition
fi_evaluation_enrolment (const FiEvaluation *self, const FiCondition *condition)
{
  return (FiCondition){ .label = condition->label,
    .occluder =
        self->cover_enrolled ? condition->occluder : (FiOccluder){ .kind = FI_OCCLUSION_NONE } };
}

static void
clear_sample (gpointer data)
{
  Sample *self = data;

  g_clear_pointer (&self->portrait, fi_portrait_free);
  g_clear_pointer (&self->features, g_ptr_array_unref);
}

static void
tell_oracle (const FiScene *scene, const FiOccluder *occluder, const FiPortrait *found,
    const FiAffine *from_subject, gpointer probe)
{
  FiAffine to_found = fi_crop_to_picture (found, &FI_UNION_FRAMING);
  gfloat covered[FI_UNION_PARTS];

  to_found = fi_affine_chain (&(FiAffine){ .xx = FI_GABOR_SIDE, .yy = FI_GABOR_SIDE }, &to_found);

  FiAffine from_found = fi_affine_invert (&to_found);
  FiAffine to_grid = fi_affine_chain (from_subject, &from_found);
  fi_occluder_cover (occluder, scene->subject, &to_grid, FI_UNION_PER_SIDE, covered);
  fi_cosine_set_aside (probe, covered);
}

static gpointer
describe (const Run *run, const FiMatcher *matcher, const FiPortrait *portrait, GError **error)
{
  FiEngine *engine = run->evaluation->scene.engine;

  if (!run->enrolling)
    return fi_matcher_make_probe (matcher, engine, portrait, error);

  g_autofree gpointer template = g_malloc (matcher->template_bytes);
  return fi_matcher_make_template (matcher, engine, portrait, template, error)
      ? g_steal_pointer (&template)
      : NULL;
}

static gboolean
take_sample (const Run *run, const FiScene *scene, const FiCondition *condition, guint32 seed,
    Sample *sample, GError **error)
{
  const GPtrArray *methods = run->evaluation->methods;
  FiOccluder occluder = condition->occluder;
  FiAffine from_subject;
  g_autoptr (GError) failure = NULL;
  g_autoptr (FiPortrait) portrait = fi_scene_look (scene, condition, seed, &from_subject, &failure);

  if (g_error_matches (failure, FI_ERROR, FI_ERROR_NO_FACE))
    return TRUE;
  if (!portrait) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }

  occluder.seed = seed;
  sample->features = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < methods->len; i++) {
    const FiMethod *method = methods->pdata[i];
    gpointer features = describe (run, method->matcher, portrait, error);

    if (!features)
      return FALSE;
    if (method->oracle && !run->enrolling)
      tell_oracle (scene, &occluder, portrait, &from_subject, features);
    g_ptr_array_add (sample->features, features);
  }
  if (!run->enrolling) {
    sample->quality = fi_quality_assess (run->parts, portrait);
    sample->portrait = g_steal_pointer (&portrait);
  }
  return TRUE;
}

/* Returns an array of Sample. */
static gpointer
sample_photo (guint job, guint thread, gpointer data, GError **error)
{
  const Run *run = data;
  const FiEvaluation *self = run->evaluation;
  guint photo = run->batch[job];
  gboolean changed = !run->enrolling || self->cover_enrolled;
  g_autoptr (FiScene) scene =
      fi_scene_load (&self->scene, fi_protocol_photo (self->protocol, photo)->file, error);
  g_autoptr (GArray) samples = g_array_new (FALSE, TRUE, sizeof (Sample));

  if (!scene)
    return NULL;
  g_array_set_clear_func (samples, clear_sample);
  g_array_set_size (samples, changed ? self->conditions->len : 1);
  for (guint i = 0; i < samples->len; i++) {
    const FiCondition *probing = self->conditions->pdata[i];
    FiCondition condition = run->enrolling ? fi_evaluation_enrolment (self, probing) : *probing;

    if (!take_sample (run, scene, &condition, fi_evaluation_seed (self, photo),
            &g_array_index (samples, Sample, i), error))
      return NULL;
    if (self->save_dir && changed &&
        !fi_record_photo (self, photo, run->enrolling, scene, &condition, error))
      return NULL;
  }
  return g_steal_pointer (&samples);
}

static gboolean
keep_samples (guint job, gpointer result, const GError *error, gpointer data)
{
  Run *run = data;
  const FiListener *listener = &run->evaluation->listener;
  guint photo = run->batch[job];
  const gchar *file = fi_protocol_photo (run->evaluation->protocol, photo)->file;
  GArray *samples = result;

  listener->progress ("Evaluating", ++run->n_done, run->n_total);
  if (samples) {
    (run->enrolling ? run->enrolled : run->probes)[photo] = g_array_ref (samples);
    if (run->enrolling && !g_array_index (samples, Sample, 0).features)
      listener->refuse (file,
          &(GError){ FI_ERROR, FI_ERROR_NO_FACE, (gchar *) "no face was found to enrol" },
          listener->data);
  } else if (error->domain == FI_ERROR && error->code != FI_ERROR_MODEL) {
    listener->refuse (file, error, listener->data);
  } else {
    g_propagate_error (run->error, g_error_copy (error));
    return FALSE;
  }
  return TRUE;
}

static gboolean
sample_batch (Run *run, const guint *photos, guint n_photos, gboolean enrolling)
{
  run->batch = photos;
  run->n_batch = n_photos;
  run->enrolling = enrolling;
  return fi_jobs_run (&(FiJobs){ .n_jobs = n_photos,
      .work = sample_photo,
      .deliver = keep_samples,
      .free_result = (GDestroyNotify) g_array_unref,
      .data = run });
}

/* One draw's gallery, for one row. */
typedef struct {
  FiTemplates templates;
  guint32 *photos;                /* Of each template. */
  guint8 *has_photo, *has_person; /* Whether each of the protocol's is drawn. */
  FiMatcher *matcher;
} Gallery;

static void
gallery_clear (Gallery *self)
{
  g_free ((gpointer) self->templates.data);
  g_free ((gpointer) self->templates.people);
  g_free (self->photos);
  g_free (self->has_photo);
  g_free (self->has_person);
  fi_matcher_unref (self->matcher);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Gallery, gallery_clear)

/* Whoever has no template is enrolled all the same, so that their probes count as errors. */
static Gallery
gather (const Run *run, const GArray *draw, guint method_index, guint condition)
{
  const FiProtocol *protocol = run->evaluation->protocol;
  const FiMethod *method = run->evaluation->methods->pdata[method_index];
  gsize bytes = method->matcher->template_bytes;
  guint8 *data = g_malloc_n (draw->len, bytes);
  guint32 *people = g_new (guint32, draw->len);
  Gallery self = { { .data = data, .people = people }, g_new (guint32, draw->len),
    .has_photo = g_new0 (guint8, protocol->photos->len),
    .has_person = g_new0 (guint8, protocol->names->len) };

  for (guint i = 0; i < draw->len; i++) {
    guint photo = g_array_index (draw, guint, i),
          person = fi_protocol_photo (protocol, photo)->person;
    const GArray *samples = run->enrolled[photo];
    const Sample *sample =
        samples ? &g_array_index (samples, Sample, MIN (condition, samples->len - 1)) : NULL;

    self.templates.n_people += !self.has_person[person];
    self.has_photo[photo] = self.has_person[person] = TRUE;
    if (sample && sample->features) {
      guint t = self.templates.n_templates++;

      memcpy (data + t * bytes, sample->features->pdata[method_index], bytes);
      people[t] = self.templates.n_people - 1;
      self.photos[t] = photo;
    }
  }
  self.matcher = method->fit ? method->fit (&self.templates) : fi_matcher_ref (method->matcher);
  return self;
}

static void
judge (const FiEvaluation *self, const Gallery *gallery, const Sample *sample, guint method,
    FiTrial *trial)
{
  FiMatch match;

  fi_match_probe (gallery->matcher, sample->portrait, sample->features->pdata[method],
      &gallery->templates, 2, &match);
  for (guint i = 0; i < self->n_rates; i++)
    trial->statuses[i] = fi_match_status (&match, &sample->quality, self->rates[i], 1);
  if (match.n_ranked == 0)
    return;

  trial->matched = gallery->photos[match.ranked[0].template];
  trial->right = fi_protocol_photo (self->protocol, trial->matched)->person ==
      fi_protocol_photo (self->protocol, trial->photo)->person;
  if (sample->quality.usual >= FI_QUALITY_TO_NAME)
    trial->score = match.ranked[0].score;
}

/* A job is a slice of the batch, against one draw, for one row. Returns an array of FiTrial. */
static gpointer
try_slice (guint job, guint thread, gpointer data, GError **error)
{
  const Run *run = data;
  const FiEvaluation *self = run->evaluation;
  guint slice = job / run->rows->len % run->n_slices, draw = job / run->rows->len / run->n_slices;
  guint row = job % run->rows->len;
  guint method = row % self->methods->len, condition = row / self->methods->len;
  g_auto (Gallery) gallery = gather (run, self->protocol->draws->pdata[draw], method, condition);
  GArray *trials = g_array_new (FALSE, FALSE, sizeof (FiTrial));

  for (guint i = slice; i < run->n_batch; i += run->n_slices) {
    guint index = run->batch[i];
    const FiProtocolPhoto *photo = fi_protocol_photo (self->protocol, index);
    FiTrial trial = { index, draw, FI_NO_PHOTO, -INFINITY,
      .enrolled = gallery.has_person[photo->person] };

    if (!run->probes[index] || gallery.has_photo[index] ||
        (trial.enrolled && !(photo->roles & FI_ROLE_PROBE)))
      continue;

    const Sample *sample = &g_array_index (run->probes[index], Sample, condition);
    trial.missed = !sample->features;
    if (sample->features)
      judge (self, &gallery, sample, method, &trial);
    g_array_append_val (trials, trial);
  }
  return trials;
}

static gboolean
keep_trials (guint job, gpointer result, const GError *error, gpointer data)
{
  const Run *run = data;
  const GArray *trials = result;

  g_array_append_vals (
      g_array_index (run->rows, FiRow, job % run->rows->len).trials, trials->data, trials->len);
  return TRUE;
}

static void
drop_samples (GArray **samples, const guint *photos, guint n_photos)
{
  for (guint i = 0; i < n_photos; i++)
    g_clear_pointer (&samples[photos[i]], g_array_unref);
}

static gboolean
try_probes (Run *run, const GArray *probes)
{
  guint batch = MAX (BATCH_SAMPLES / run->evaluation->conditions->len, MIN_BATCH_PHOTOS);
  guint n_galleries = run->rows->len * run->evaluation->protocol->draws->len;
  gboolean going = TRUE;

  run->n_slices = (g_get_num_processors () + n_galleries - 1) / n_galleries;
  for (guint first = 0; going && first < probes->len; first += batch) {
    going = sample_batch (run, &g_array_index (probes, guint, first),
                MIN (batch, probes->len - first), FALSE) &&
        fi_jobs_run (&(FiJobs){ .n_jobs = n_galleries * run->n_slices,
            .work = try_slice,
            .deliver = keep_trials,
            .free_result = (GDestroyNotify) g_array_unref,
            .data = run });
    drop_samples (run->probes, run->batch, run->n_batch);
  }
  return going;
}

/* Lists the photos that some draw enrols, and those that some draw leaves to be a probe. */
static void
list_photos (const FiProtocol *protocol, GArray *enrolled, GArray *probes)
{
  g_autofree guint *n_draws = g_new0 (guint, protocol->photos->len);

  for (guint i = 0; i < protocol->draws->len; i++) {
    const GArray *draw = protocol->draws->pdata[i];

    for (guint j = 0; j < draw->len; j++)
      n_draws[g_array_index (draw, guint, j)]++;
  }
  for (guint i = 0; i < protocol->photos->len; i++) {
    if (n_draws[i] > 0)
      g_array_append_val (enrolled, i);
    if (n_draws[i] < protocol->draws->len &&
        (fi_protocol_photo (protocol, i)->roles & (FI_ROLE_PROBE | FI_ROLE_STRANGER)))
      g_array_append_val (probes, i);
  }
}

static void
clear_row (gpointer row)
{
  g_array_unref (((FiRow *) row)->trials);
}

static GArray *
make_rows (const FiEvaluation *self)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (FiRow));

  g_array_set_clear_func (rows, clear_row);
  for (guint i = 0; i < self->conditions->len * self->methods->len; i++) {
    FiRow row = { self->methods->pdata[i % self->methods->len],
      self->conditions->pdata[i / self->methods->len],
      g_array_new (FALSE, FALSE, sizeof (FiTrial)) };

    g_array_append_val (rows, row);
  }
  return rows;
}

static gboolean
check_size (const FiEvaluation *self, guint n_rows, guint n_probes, GError **error)
{
  gdouble n_trials = (gdouble) n_rows * n_probes * self->protocol->draws->len;

  if (n_probes == 0)
    g_set_error_literal (error, FI_ERROR, FI_ERROR_NOT_FOUND,
        "every probe is enrolled, and no photo may be its own probe");
  else if (n_trials > FI_MAX_TRIALS)
    g_set_error (error, FI_ERROR, FI_ERROR_LIMIT,
        "that is %.0f trials, and one run takes %d: ask for fewer draws, matchers or occlusions",
        n_trials, FI_MAX_TRIALS);
  return n_probes > 0 && n_trials <= FI_MAX_TRIALS;
}

GArray *
fi_evaluation_run (const FiEvaluation *self, GError **error)
{
  g_autoptr (GArray) enrolled = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) probes = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) rows = make_rows (self);
  const FiPartsModel *parts = fi_parts_model_get (fi_engine_get_models (self->scene.engine), error);

  list_photos (self->protocol, enrolled, probes);
  if (!parts || !check_size (self, rows->len, probes->len, error) ||
      (self->save_dir && !fi_record_protocol (self, error)))
    return NULL;

  g_autofree GArray **enrolled_samples = g_new0 (GArray *, self->protocol->photos->len);
  g_autofree GArray **probe_samples = g_new0 (GArray *, self->protocol->photos->len);
  Run run = { self, parts, enrolled_samples, probe_samples, .n_total = enrolled->len + probes->len,
    .rows = rows, .error = error };
  gboolean done = sample_batch (&run, (const guint *) enrolled->data, enrolled->len, TRUE) &&
      try_probes (&run, probes);

  drop_samples (enrolled_samples, (const guint *) enrolled->data, enrolled->len);
  return done ? g_steal_pointer (&rows) : NULL;
}
