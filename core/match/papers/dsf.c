/* Liu, Yan, Lu & Ma, "Occlusion robust face recognition with dynamic similarity features".
 * Equations and sections are numbered as there. The projection W comes from study/discriminant.c.
 */
#include "match/papers/dsf.h"

#include <math.h>

#include "cloned.h"
#include "match/papers/open-set.h"

#define LANES 32 /* Divides the pixels, and leaves few enough in a lane to count in a byte. */
#define GRID 6   /* Divides the width and the height. */

/* Whatever training never saw, be it an occluder or a camera, moves all faces one way in the
 * subspace, and so makes strangers alike. By about this much, for each unit of a probe's
 * atypicality and of the share that both faces have covered. */
#define ATYPICALITY_COST 1.5f
#define SHARED_WEAR_COST 3

/* One studio's strangers spread this widely, however narrowly those of training did. */
#define MIN_DEVIATION 0.24f
/* Training on a dozen people errs far too wide: their few dimensions are most of the spread. Its
 * variance is at most the first of these, and the second over the dimensions. */
#define MAX_OWN_VARIANCE 0.16f
#define MAX_CHANCE_VARIANCE 3.3f

G_STATIC_ASSERT (FI_DSF_PIXELS == FI_DSF_WIDTH * FI_DSF_HEIGHT && FI_DSF_PIXELS % LANES == 0);

typedef struct {
  FiMatcher matcher;
  FiDsfModel model;
  FiPrior prior;
  FiModels *models; /* They own the next. */
  const FiPartsModel *parts;
} Dsf;

/* Both the template and the probe. */
typedef struct {
  gfloat point[FI_DSF_MAX_DIMENSIONS];
  gfloat counted[GRID * GRID];
  /* By what share its nearest reference is further off than is usual; from 0. */
  gfloat atypicality, padding[3];
  FiCropFacts facts;
} Face;

G_STATIC_ASSERT (sizeof (Face) % 16 == 0);

/* Section 3: aligned by the eyes, with the histogram equalised. */
void
fi_dsf_crop (const FiPortrait *portrait, FiDsfFace *face)
{
  guint counts[256] = { 0 }, darker = 0;
  guint8 levels[256];

  fi_crop_grey (portrait, &FI_DSF_FRAMING, face->pixels);
  for (gint i = 0; i < FI_DSF_PIXELS; i++)
    counts[face->pixels[i]]++;
  for (gint level = 0; level < 256; darker += counts[level++])
    levels[level] = (darker + counts[level] / 2) * 255 / FI_DSF_PIXELS;
  for (gint i = 0; i < FI_DSF_PIXELS; i++)
    face->pixels[i] = levels[face->pixels[i]];
}

/* Sets the differences d, and returns the mth smallest. Counting finds it a bit at a time, at a
 * hundredth of the cost of a sort. */
static inline __attribute__ ((always_inline)) guint8
find_cut (const FiDsfFace *x, const FiDsfFace *y, guint m, guint8 *restrict d)
{
  guint8 cut = 0;

  for (gint i = 0; i < FI_DSF_PIXELS; i++)
    d[i] = MAX (x->pixels[i], y->pixels[i]) - MIN (x->pixels[i], y->pixels[i]);
  for (guint bit = 128; bit > 0; bit /= 2) {
    guint8 trial = cut | bit, lanes[LANES] = { 0 };
    guint n_below = 0;

    for (gint i = 0; i < FI_DSF_PIXELS; i += LANES) {
      for (gint lane = 0; lane < LANES; lane++)
        lanes[lane] += d[i + lane] < trial;
    }
    for (gint lane = 0; lane < LANES; lane++)
      n_below += lanes[lane];
    if (n_below < m)
      cut = trial;
  }
  return cut;
}

/* Equation 3, with p = 2. Each difference past the mth is summed as the mth, and taken off again.
 */
FI_CLONED gfloat
fi_dsf_distance (const FiDsfFace *x, const FiDsfFace *y, guint n_kept)
{
  guint8 d[FI_DSF_PIXELS], cut = find_cut (x, y, n_kept, d);
  gint squares = 0;

  for (gint i = 0; i < FI_DSF_PIXELS; i++) {
    gint16 capped = MIN (d[i], cut);

    squares += capped * capped;
  }
  return sqrtf (squares - (FI_DSF_PIXELS - n_kept) * cut * cut) / 255;
}

/* Equations 1 and 4. */
void
fi_dsf_features (const FiDsfModel *model, const FiDsfFace *face, const FiDsfFace *references,
    guint n_references, gfloat *features)
{
  for (guint r = 0; r < n_references; r++)
    features[r] = expf (-model->lambda * fi_dsf_distance (face, &references[r], model->n_kept));
}

/* Section 2.2: beta = W' F. */
FI_CLONED void
fi_subspace_project (const FiSubspace *self, const gfloat *features, gfloat *point)
{
  gfloat beta[FI_DSF_MAX_DIMENSIONS] = { 0 }, squares = 0;

  for (gsize r = 0; r < self->n_features; r++) {
    const gfloat *row = self->weights + r * self->n_dimensions;
    gfloat feature = features[r] - self->means[r];

    for (guint i = 0; i < self->n_dimensions; i++)
      beta[i] += feature * row[i];
  }
  for (guint i = 0; i < self->n_dimensions; i++)
    squares += beta[i] * beta[i];
  for (guint i = 0; i < self->n_dimensions; i++)
    point[i] = squares > 0 ? beta[i] / sqrtf (squares) : 0;
}

/* The paper names no classifier past W. This is Fisher's z of the cosine, which has no end at 1. */
gfloat
fi_subspace_evidence (const gfloat *x, const gfloat *y, guint n_dimensions)
{
  gfloat sums[8] = { 0 }, cosine = 0; /* Apart, so that they can be added to at once. */
  guint i = 0;

  for (; i + 8 <= n_dimensions; i += 8) {
    for (guint lane = 0; lane < 8; lane++)
      sums[lane] += x[i + lane] * y[i + lane];
  }
  for (; i < n_dimensions; i++)
    cosine += x[i] * y[i];
  for (guint lane = 0; lane < 8; lane++)
    cosine += sums[lane];
  return atanhf (CLAMP (cosine, -0.999999f, 0.999999f));
}

/* Returns the reference that is most like @face. */
static const FiDsfFace *
locate (const FiDsfModel *model, const FiDsfFace *face, gfloat *point)
{
  gfloat features[FI_DSF_MAX_REFERENCES] = { 0 };
  guint nearest = 0;

  fi_dsf_features (model, face, model->references, model->subspace.n_features, features);
  fi_subspace_project (&model->subspace, features, point);
  for (guint r = 1; r < model->subspace.n_features; r++) {
    if (features[r] > features[nearest])
      nearest = r;
  }
  return &model->references[nearest];
}

/* A template has no pixels, so what counted is told against the nearest reference. */
static gboolean
describe (const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait, gpointer out,
    GError **error)
{
  const Dsf *self = (const Dsf *) matcher;
  const FiDsfModel *model = &self->model;
  Face *probe = out;
  FiDsfFace face;
  guint8 d[FI_DSF_PIXELS];

  fi_dsf_crop (portrait, &face);
  probe->facts = fi_crop_facts_measure (self->parts, portrait, &FI_DSF_FRAMING);

  const FiDsfFace *nearest = locate (model, &face, probe->point);
  gfloat usual_distance = -logf (model->usual) / model->lambda;
  probe->atypicality =
      MAX (fi_dsf_distance (&face, nearest, model->n_kept) / usual_distance - 1, 0);

  guint8 cut = find_cut (&face, nearest, model->n_kept, d);
  for (gint i = 0; i < FI_DSF_PIXELS; i++) {
    gint row = i / FI_DSF_WIDTH * GRID / FI_DSF_HEIGHT;
    gint column = i % FI_DSF_WIDTH * GRID / FI_DSF_WIDTH;

    probe->counted[row * GRID + column] += d[i] <= cut;
  }
  for (gint i = 0; i < GRID * GRID; i++)
    probe->counted[i] /= (gfloat) FI_DSF_PIXELS / (GRID * GRID);
  return TRUE;
}

/* The nearest template ranks people; the rest is for telling strangers, which the paper does not.
 */
static void
scan (const FiMatcher *matcher, gconstpointer in, const FiTemplates *templates, gfloat *evidence,
    gfloat *ranks)
{
  const Dsf *self = (const Dsf *) matcher;
  const Face *probe = in, *faces = (const Face *) templates->data;

  for (guint person = 0; person < templates->n_people; person++)
    ranks[person] = -G_MAXFLOAT;
  for (guint t = 0; t < templates->n_templates; t++) {
    evidence[t] =
        fi_subspace_evidence (probe->point, faces[t].point, self->model.subspace.n_dimensions);
    ranks[templates->people[t]] = fmaxf (ranks[templates->people[t]], evidence[t]);
    evidence[t] -= ATYPICALITY_COST * probe->atypicality;
    for (guint cell = 0; cell < FI_CROP_CELLS; cell++)
      evidence[t] -= SHARED_WEAR_COST *
          fi_crop_facts_both_wear (&probe->facts, &faces[t].facts, cell) / FI_CROP_CELLS;
  }
  fi_open_set_weigh (self->prior, templates, evidence);
}

static gboolean
is_whole_crop (gconstpointer template)
{
  return ((const Face *) template)->facts.is_whole != 0;
}

static FiPrior
find_prior (const FiDsfModel *model)
{
  FiPrior prior = fi_prior_fit (&model->calibration);
  gfloat widest = sqrtf (MAX_OWN_VARIANCE + MAX_CHANCE_VARIANCE / model->subspace.n_dimensions);
  gfloat deviation = CLAMP (prior.deviation, MIN_DEVIATION, widest);

  return (FiPrior){ prior.mean, deviation };
}

static void
explain (const FiMatcher *matcher, const FiPortrait *portrait, gconstpointer probe,
    gconstpointer template, FiExplanation *explanation)
{
  FiAffine to_picture = fi_crop_to_picture (portrait, &FI_DSF_FRAMING);

  explanation->per_side = GRID;
  explanation->to_picture =
      fi_affine_chain (&(FiAffine){ .xx = FI_DSF_WIDTH, .yy = FI_DSF_HEIGHT }, &to_picture);
  memcpy (explanation->counted, ((const Face *) probe)->counted, sizeof (gfloat[GRID][GRID]));
}

static FiMatcher *
open_matcher (FiModels *models, GBytes *trained, GError **error)
{
  g_auto (FiDsfModel) model = { 0 };

  if (!trained) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_UNTRAINED,
        "the matcher dsf needs training: run `faceident train GALLERY`");
    return NULL;
  }
  if (!fi_dsf_model_unpack (&model, trained)) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_UNTRAINED,
        "the trained model of dsf is damaged: run `faceident train GALLERY` again");
    return NULL;
  }

  const FiPartsModel *parts = fi_parts_model_get (models, error);
  if (!parts)
    return NULL;

  Dsf *self = g_atomic_rc_box_new0 (Dsf);
  g_autofree gchar *digest = g_compute_checksum_for_bytes (G_CHECKSUM_MD5, trained);
  self->matcher = (FiMatcher){
    .klass = &fi_dsf_class,
    .recipe = g_strdup_printf ("dsf-2-%s-%.12s", digest, parts->checksum),
    .template_bytes = sizeof (Face),
    .probe_bytes = sizeof (Face),
    .calibration = fi_open_set_calibration (),
  };
  self->prior = find_prior (&model);
  self->models = fi_models_ref (models);
  self->parts = parts;
  self->model = model;
  model = (FiDsfModel){ 0 };
  return &self->matcher;
}

static void
close_matcher (FiMatcher *matcher)
{
  fi_dsf_model_clear (&((Dsf *) matcher)->model);
  fi_models_unref (((Dsf *) matcher)->models);
}

const FiMatcherClass fi_dsf_class = {
  .name = "dsf",
  .open = open_matcher,
  .close = close_matcher,
  .make_template = describe,
  .make_probe = describe,
  .scan = scan,
  .ranks_people = TRUE,
  .explain = explain,
  .is_whole_crop = is_whole_crop,
  .forget = fi_dsf_forget,
};
