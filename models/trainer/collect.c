/* Turns photos into samples, on every core. Each photo's randomness comes from its place in the
 * list, so the result does not depend on the threads. */
#include "face/quality.h"
#include "face/subject.h"
#include "faceident/batch.h"
#include "study/scene.h"
#include "trainer.h"

#define PUPIL_SIDE 340
#define PUPIL_PATCH_SIDE 17
#define GLASSES_SHARE 0.3
#define HAT_SHARE 0.15
/* Apart from the seeds that `faceident evaluate` draws its occluders with. */
#define FIRST_SEED 0x40000000
/* Strangers share this many occluders of each kind, so that pairs in the very same one occur. */
#define N_STRANGER_SEEDS 23
#define CONDITIONS_PER_STRANGER 2

/* The first N_AS_TAKEN keep the studio's pose and camera. */
static const FiOcclusion pupil_occlusions[] = { FI_OCCLUSION_NONE, FI_OCCLUSION_MASK,
  FI_OCCLUSION_SUNGLASSES, FI_OCCLUSION_NONE, FI_OCCLUSION_NONE, FI_OCCLUSION_NONE,
  FI_OCCLUSION_NONE, FI_OCCLUSION_NONE, FI_OCCLUSION_NONE, FI_OCCLUSION_NONE, FI_OCCLUSION_NONE,
  FI_OCCLUSION_NONE, FI_OCCLUSION_NONE, FI_OCCLUSION_MASK, FI_OCCLUSION_MASK,
  FI_OCCLUSION_SUNGLASSES, FI_OCCLUSION_SUNGLASSES, FI_OCCLUSION_SCARF, FI_OCCLUSION_SCARF,
  FI_OCCLUSION_HAND, FI_OCCLUSION_HAND, FI_OCCLUSION_COMBINED, FI_OCCLUSION_PATCH };
#define N_AS_TAKEN 3

static const gchar *const stranger_conditions[][2] = {
  { "mask", "none" },
  { "sunglasses", "none" },
  { "scarf", "none" },
  { "none", "grey" },
  { "combined", "none" },
  { "none", "shrunk-44" },
  { "mask", "none" },
  { "sunglasses", "none" },
  { "none", "dark+noisy" },
  { "hand", "none" },
  { "none", "blurred-36+grey" },
};

typedef struct {
  Trainer *trainer;
  const GPtrArray *photos;
  GPtrArray *samples;
  guint person;
  GError **error;
} Collection;

static Sample *
measure (Trainer *trainer, const FiPortrait *face, GError **error)
{
  const FiPartsModel *model = trainer->model;
  FiEngine *engine = trainer->engine;
  g_autofree Sample *sample = g_new0 (Sample, 1);
  g_autofree FiAppearance *appearance = fi_appearance_new (model, trainer->bank, face);

  sample->appearance = *appearance;
  if (!fi_embedding_compute (engine, model, face, FI_CHIP_WHOLE, &sample->whole, error) ||
      !fi_embedding_compute (engine, model, face, FI_CHIP_UPPER, &sample->upper, error) ||
      !fi_embedding_add_mirror (engine, model, face, FI_CHIP_UPPER, &sample->upper, error))
    return NULL;
  return g_steal_pointer (&sample);
}

/* The colours of a picture that shows what was drawn. */
enum {
  COVERED,
  WORN
};

static FiPicture *
find_changes (const FiPicture *bare, const FiPicture *uncovered, const FiPicture *occluded)
{
  FiPicture *changes = fi_picture_copy (bare);

  for (gint i = 0; i < bare->width * bare->height * 4; i += 4) {
    changes->pixels[i + COVERED] =
        memcmp (uncovered->pixels + i, occluded->pixels + i, 3) ? 255 : 0;
    changes->pixels[i + WORN] = memcmp (bare->pixels + i, occluded->pixels + i, 3) ? 255 : 0;
  }
  return changes;
}

/* @changes is @scale times the size of the picture that @face was cut from. */
static void
measure_cover (const FiPartsModel *model, const FiPortrait *face, const FiPicture *changes,
    gfloat scale, Sample *sample)
{
  FiAffine to_changes = fi_affine_chain (&face->to_view, &(FiAffine){ .xx = scale, .yy = scale });
  const gfloat whole_part = 255 * FI_PART_PIXELS * FI_PART_PIXELS;
  FiPoint nodes[FI_WARP_NODES];

  fi_warp_find_nodes (model, face, nodes);
  for (gint i = 0; i < FI_WARP_NODES; i++)
    nodes[i] = fi_affine_apply (&to_changes, nodes[i]);

  g_autoptr (FiPicture) warped =
      fi_picture_warp_mesh (changes, nodes, FI_PARTS_PER_SIDE, FI_PARTS_PER_SIDE, FI_PART_PIXELS);
  for (gint i = 0; i < FI_GABOR_SIDE * FI_GABOR_SIDE; i++) {
    gint part =
        i / FI_GABOR_SIDE / FI_PART_PIXELS * FI_PARTS_PER_SIDE + i % FI_GABOR_SIDE / FI_PART_PIXELS;

    sample->covered[part] += warped->pixels[4 * i + COVERED] / whole_part;
    sample->worn[part] += warped->pixels[4 * i + WORN] / whole_part;
  }
}

static void
maybe_draw (
    FiOcclusion kind, gdouble chance, const FiPortrait *face, GRand *rand, FiPicture *picture)
{
  if (g_rand_double (rand) < chance)
    fi_occluder_draw (
        &(FiOccluder){ .kind = kind, .seed = g_rand_int (rand) }, face, &face->to_view, picture);
}

/* Returns NULL without an error if the face is lost in the process. */
static Sample *
vary_pupil (Trainer *trainer, const FiPicture *bare, const FiPortrait *face,
    const FiOccluder *occluder, gboolean degraded, GError **error)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (~occluder->seed);
  g_autoptr (FiPicture) uncovered = fi_picture_copy (bare);

  /* Clear glasses hide nothing. */
  if (degraded && !fi_occlusion_has_sunglasses (occluder->kind))
    maybe_draw (FI_OCCLUSION_GLASSES, GLASSES_SHARE, face, rand, uncovered);

  g_autoptr (FiPicture) picture = fi_picture_copy (uncovered);
  fi_occluder_draw (occluder, face, &face->to_view, picture);
  if (degraded)
    maybe_draw (FI_OCCLUSION_HAT, HAT_SHARE, face, rand, picture);

  g_autoptr (FiPicture) changes = find_changes (bare, uncovered, picture);
  if (degraded) {
    g_autoptr (FiPicture) turned = vary_pose (picture, face, rand, &changes);

    g_free (picture);
    picture = vary_camera (turned, rand);
  }

  FiImage image = fi_picture_as_image (picture);
  g_autoptr (FiPortrait) found = fi_subject_find (trainer->engine, &image, 0, NULL);
  Sample *sample = found ? measure (trainer, found, error) : NULL;
  if (sample) {
    sample->occluder = *occluder;
    sample->degraded = degraded;
    measure_cover (
        trainer->model, found, changes, (gfloat) changes->width / picture->width, sample);
  }
  return sample;
}

static gpointer
sample_pupil (guint job, guint thread, gpointer data, GError **error)
{
  Collection *self = data;
  const FiEntry *entry = self->photos->pdata[job];
  g_autoptr (GPtrArray) samples = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (FiPhoto) photo = fi_photo_load (entry->file, PUPIL_SIDE, error);
  const FiImage *image = photo ? fi_photo_get_image (photo) : NULL;
  g_autoptr (FiPortrait) face =
      image ? fi_subject_find (self->trainer->engine, image, 0, error) : NULL;

  if (!face)
    return NULL;

  g_autoptr (FiPicture) bare = fi_view_extract (image, fi_view_bounds (image), 1, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (pupil_occlusions) && !*error; i++) {
    FiOccluder occluder = { pupil_occlusions[i], PUPIL_PATCH_SIDE,
      FIRST_SEED + job * G_N_ELEMENTS (pupil_occlusions) + i };
    Sample *sample = vary_pupil (self->trainer, bare, face, &occluder, i >= N_AS_TAKEN, error);

    if (sample)
      g_ptr_array_add (samples, sample);
  }
  return *error ? NULL : g_steal_pointer (&samples);
}

/* A face that is missed, or would be `uncertain`, is never named and so has no place here. */
static void
add_stranger (Trainer *trainer, const FiScene *scene, const gchar *const *words, guint32 seed,
    GPtrArray *samples, GError **error)
{
  g_autoptr (FiCondition) condition = fi_condition_new (words[0], words[1], error);
  g_autoptr (FiPortrait) face =
      condition ? fi_scene_look (scene, condition, seed, NULL, NULL) : NULL;
  Sample *sample =
      face && fi_quality_assess (face).flaw == FI_FLAW_NONE ? measure (trainer, face, error) : NULL;

  if (!sample)
    return;
  g_ptr_array_add (samples, sample);
  sample->occluder = (FiOccluder){ .kind = condition->occluder.kind, .seed = seed };
  sample->degraded = !g_str_equal (words[1], "none");
  sample->enrolled = sample->whole;
  fi_embedding_add_mirror (
      trainer->engine, trainer->model, face, FI_CHIP_WHOLE, &sample->enrolled, error);
}

static gpointer
sample_stranger (guint job, guint thread, gpointer data, GError **error)
{
  Collection *self = data;
  const FiEntry *entry = self->photos->pdata[job];
  FiSceneParams params = { .engine = self->trainer->engine, .min_face_size = 40 };
  g_autoptr (GPtrArray) samples = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (FiScene) scene = fi_scene_load (&params, entry->file, error);

  if (scene)
    add_stranger (self->trainer, scene, (const gchar *[]){ "none", "none" }, 0, samples, error);
  for (guint i = 0; i < CONDITIONS_PER_STRANGER && !*error; i++) {
    guint condition = (job * CONDITIONS_PER_STRANGER + i) % G_N_ELEMENTS (stranger_conditions);

    add_stranger (self->trainer, scene, stranger_conditions[condition],
        FIRST_SEED + job % N_STRANGER_SEEDS, samples, error);
  }
  return *error ? NULL : g_steal_pointer (&samples);
}

static gboolean
keep_samples (guint job, gpointer result, const GError *error, gpointer data)
{
  Collection *self = data;
  const FiEntry *entry = self->photos->pdata[job];
  GPtrArray *samples = result;

  if (error) {
    g_propagate_prefixed_error (self->error, g_error_copy (error), "%s: ", entry->file);
    return FALSE;
  }
  if (job > 0 && g_strcmp0 (entry->name, ((FiEntry *) self->photos->pdata[job - 1])->name) != 0)
    self->person++;
  while (samples->len > 0) {
    Sample *sample = g_ptr_array_steal_index (samples, 0);

    sample->person = self->person;
    g_ptr_array_add (self->samples, sample);
  }
  return TRUE;
}

static gboolean
collect (Collection *self, gpointer (*work) (guint, guint, gpointer, GError **))
{
  return fi_jobs_run (&(FiJobs){ .n_jobs = self->photos->len,
      .work = work,
      .deliver = keep_samples,
      .free_result = (GDestroyNotify) g_ptr_array_unref,
      .data = self });
}

gboolean
collect_pupils (Trainer *self, const GPtrArray *photos, GError **error)
{
  return collect (&(Collection){ self, photos, self->pupils, 0, error }, sample_pupil);
}

gboolean
collect_strangers (Trainer *self, const GPtrArray *photos, GError **error)
{
  return collect (&(Collection){ self, photos, self->strangers, 0, error }, sample_stranger);
}

void
hold_out_strangers (Trainer *self)
{
  gsize n;
  g_autofree Sample **all = (Sample **) g_ptr_array_steal (self->strangers, &n);

  for (gsize i = 0; i < n; i++)
    g_ptr_array_add (all[i]->person % 5 < 2 ? self->strangers : self->held_out, all[i]);
}
