/* Liu, Yan, Lu & Ma, "Occlusion robust face recognition with dynamic similarity features".
 * Equations and sections are numbered as there. The projection W comes from study/discriminant.c.
 */
#include "match/papers/dsf.h"

#include <math.h>

#include "cloned.h"

#define LANES 32 /* Divides the pixels, and leaves few enough in a lane to count in a byte. */
#define GRID 6   /* Divides the width and the height. */
#define ATYPICALITY_COST \
  8 /* At this, strangers under one occluder match no better than bare ones. */

/* Under a model of news photos, strangers from one studio have a mean evidence of this much rather
 * than 0, and their tail moves twice as far. */
#define STUDIO_LIKENESS 0.25
#define LIKENESS_COST 2
#define PRIOR_PEOPLE 2

G_STATIC_ASSERT (FI_DSF_PIXELS == FI_DSF_WIDTH * FI_DSF_HEIGHT && FI_DSF_PIXELS % LANES == 0);

typedef struct {
  FiMatcher matcher;
  FiDsfModel model;
} Dsf;

typedef struct {
  gfloat point[FI_DSF_MAX_DIMENSIONS];
  gfloat counted[GRID * GRID];
  gfloat
      atypicality; /* By what share its nearest reference is further off than is usual; from 0. */
} Probe;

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

gsize
fi_subspace_template_bytes (const FiSubspace *self)
{
  return (self->n_dimensions * sizeof (gfloat) + 15) / 16 * 16;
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

void
fi_subspace_scan (
    const FiSubspace *self, const gfloat *point, const FiTemplates *templates, gfloat *evidence)
{
  gsize bytes = fi_subspace_template_bytes (self);

  for (gsize t = 0; t < templates->n_templates; t++)
    evidence[t] = fi_subspace_evidence (
        point, (const gfloat *) (templates->data + t * bytes), self->n_dimensions);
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

static gboolean
make_template (const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait,
    gpointer template, GError **error)
{
  FiDsfFace face;

  fi_dsf_crop (portrait, &face);
  locate (&((const Dsf *) matcher)->model, &face, template);
  return TRUE;
}

/* A template has no pixels, so what counted is told against the nearest reference. */
static gboolean
make_probe (const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait, gpointer out,
    GError **error)
{
  const FiDsfModel *model = &((const Dsf *) matcher)->model;
  Probe *probe = out;
  FiDsfFace face;
  guint8 d[FI_DSF_PIXELS];

  fi_dsf_crop (portrait, &face);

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

/* Photos from one source are alike in ways that training may never have seen. A face's likeness to
 * the other people in the gallery shows how much; where they are few, assume a studio. */
static void
discount_likeness (const FiTemplates *templates, gfloat *evidence)
{
  g_autofree gdouble *sums = g_new0 (gdouble, templates->n_people);
  g_autofree guint *counts = g_new0 (guint, templates->n_people);
  gdouble total = 0, n_others = templates->n_people - 1.0;

  for (guint t = 0; t < templates->n_templates; t++) {
    gfloat value = isnan (evidence[t]) ? 0 : evidence[t];

    total += value;
    sums[templates->people[t]] += value;
    counts[templates->people[t]]++;
  }
  for (guint t = 0; t < templates->n_templates; t++) {
    guint person = templates->people[t];
    gdouble mean = (total - sums[person]) / MAX (templates->n_templates - counts[person], 1);
    gdouble likeness =
        (n_others * mean + PRIOR_PEOPLE * STUDIO_LIKENESS) / (n_others + PRIOR_PEOPLE);

    evidence[t] -= LIKENESS_COST * MAX (likeness, 0);
  }
}

/* The nearest template ranks people; the rest is for telling strangers, which the paper does not.
 * An occluder moves every face the same way in the subspace, so that two strangers who share one
 * come out alike. It also moves a face away from the references: that is held against it. */
static void
scan (const FiMatcher *matcher, gconstpointer in, const FiTemplates *templates, gfloat *evidence,
    gfloat *ranks)
{
  const Probe *probe = in;

  fi_subspace_scan (&((const Dsf *) matcher)->model.subspace, probe->point, templates, evidence);
  for (guint person = 0; person < templates->n_people; person++)
    ranks[person] = -G_MAXFLOAT;
  for (guint t = 0; t < templates->n_templates; t++)
    ranks[templates->people[t]] = fmaxf (ranks[templates->people[t]], evidence[t]);

  discount_likeness (templates, evidence);
  for (guint t = 0; t < templates->n_templates; t++)
    evidence[t] -= ATYPICALITY_COST * probe->atypicality;
}

static void
explain (const FiMatcher *matcher, const FiPortrait *portrait, gconstpointer probe,
    gconstpointer template, FiExplanation *explanation)
{
  FiAffine to_picture = fi_crop_to_picture (portrait, &FI_DSF_FRAMING);

  explanation->per_side = GRID;
  explanation->to_picture =
      fi_affine_chain (&(FiAffine){ .xx = FI_DSF_WIDTH, .yy = FI_DSF_HEIGHT }, &to_picture);
  memcpy (explanation->counted, ((const Probe *) probe)->counted, sizeof (gfloat[GRID][GRID]));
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

  Dsf *self = g_atomic_rc_box_new0 (Dsf);
  g_autofree gchar *digest = g_compute_checksum_for_bytes (G_CHECKSUM_MD5, trained);
  self->matcher = (FiMatcher){
    .klass = &fi_dsf_class,
    .recipe = g_strconcat ("dsf-1-", digest, NULL),
    .template_bytes = fi_subspace_template_bytes (&model.subspace),
    .probe_bytes = sizeof (Probe),
    .calibration = model.calibration,
  };
  self->model = model;
  model = (FiDsfModel){ 0 };
  return &self->matcher;
}

static void
close_matcher (FiMatcher *matcher)
{
  fi_dsf_model_clear (&((Dsf *) matcher)->model);
}

const FiMatcherClass fi_dsf_class = {
  .name = "dsf",
  .open = open_matcher,
  .close = close_matcher,
  .make_template = make_template,
  .make_probe = make_probe,
  .scan = scan,
  .ranks_people = TRUE,
  .explain = explain,
  .forget = fi_dsf_forget,
};
