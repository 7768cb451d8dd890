#include "study/training/examples.h"

#include "face/subject.h"
#include "gallery/store.h"
#include "study/training/variation.h"

#define WORKING_SIDE 2400
#define FACE_PIXELS 150 /* Variants are made of a picture in which the face is no larger, */
#define MARGIN 2.4f     /* and which is this many faces wide. */

#define PATCH_SIDE 17
#define GLASSES_SHARE 0.3
#define HAT_SHARE 0.15

/* Apart from the seeds that `faceident evaluate` draws its occluders with. */
#define FIRST_SEED 0x40000000
/* Half of the photos share this many occluders of each kind, so that pairs in the very same one
 * occur. */
#define N_SHARED_SEEDS 7

#define NONE FI_OCCLUSION_NONE
#define MASK FI_OCCLUSION_MASK
#define SUNGLASSES FI_OCCLUSION_SUNGLASSES
#define SCARF FI_OCCLUSION_SCARF
#define HAND FI_OCCLUSION_HAND

/* A prime number of them, so that each photo's few come round to every photo in turn. */
static const FiVariant usual_variants[] = { { .occlusion = MASK }, { .poor = TRUE },
  { .occlusion = SUNGLASSES }, { .varied = TRUE }, { .occlusion = SCARF }, { .poor = TRUE },
  { .occlusion = HAND }, { .varied = TRUE, .poor = TRUE }, { .occlusion = FI_OCCLUSION_COMBINED },
  { .poor = TRUE }, { MASK, .varied = TRUE }, { SUNGLASSES, .varied = TRUE },
  { .occlusion = FI_OCCLUSION_GLASSES }, { .poor = TRUE }, { .occlusion = FI_OCCLUSION_HAT },
  { MASK, .poor = TRUE }, { SUNGLASSES, .poor = TRUE }, { .camera = 1 },
  { .poor = TRUE, .camera = 2 } };
#define N_USUAL_EACH 3
#define N_USUAL_CAMERAS 40

/* A studio's photos get these as they were taken, and then varied; and then go before cameras. */
static const FiOcclusion studio_occlusions[] = { MASK, SUNGLASSES, SCARF, HAND,
  FI_OCCLUSION_COMBINED, FI_OCCLUSION_GLASSES, FI_OCCLUSION_HAT, NONE, NONE, NONE, NONE, NONE, NONE,
  NONE, NONE, NONE, NONE, MASK, MASK, SUNGLASSES, SUNGLASSES, SCARF, SCARF, HAND, HAND,
  FI_OCCLUSION_COMBINED, FI_OCCLUSION_PATCH };
#define N_AS_TAKEN 7
#define N_STUDIO_CAMERAS 40

typedef struct {
  const FiCollection *collection;
  const GPtrArray *photos;
  const guint *people; /* Whose each photo is. */
  GPtrArray *examples;
  guint first_photo;
  GError **error;
} Work;

static void
example_free (gpointer data)
{
  FiExample *self = data;

  g_free (self->appearance);
  g_free (self->template);
  g_free (self->embedding);
  g_free (self);
}

GPtrArray *
fi_examples_new (void)
{
  return g_ptr_array_new_with_free_func (example_free);
}

static FiExample *
measure (const FiCollection *collection, const FiPortrait *face, GError **error)
{
  const FiRecogniser *recogniser = collection->recogniser;
  g_autofree FiAppearance *appearance = g_new (FiAppearance, 1);
  g_autofree gfloat *embedding = recogniser ? g_new (gfloat, recogniser->n_values) : NULL;

  if (recogniser && !fi_recogniser_embed (recogniser, collection->engine, face, embedding, error))
    return NULL;

  FiExample *self = g_new0 (FiExample, 1);
  self->in_studio = collection->in_studio;
  fi_appearance_measure (appearance, collection->model, face);
  if (recogniser) {
    self->embedding = g_steal_pointer (&embedding);
    self->template = g_malloc0 (fi_template_bytes (recogniser->n_values));
    fi_template_set_parts (self->template, collection->model, appearance);
  } else {
    self->appearance = g_steal_pointer (&appearance);
  }
  return self;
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
measure_occlusion (const FiPartsModel *model, const FiPortrait *face, const FiPicture *changes,
    gfloat scale, FiExample *example)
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

    example->covered[part] += warped->pixels[4 * i + COVERED] / whole_part;
    example->worn[part] += warped->pixels[4 * i + WORN] / whole_part;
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

/* The subject is at the middle of a variant, and may be as small as any face that is sought. */
static FiPortrait *
find_again (FiEngine *engine, const FiPicture *picture, gfloat face_size)
{
  FiImage image = fi_picture_as_image (picture);
  FiRect place = fi_rect_around (fi_rect_centre (fi_view_bounds (&image)), face_size, face_size);
  FiSearch search = { .min_face_size = face_size / 3 };
  g_autoptr (GArray) faces = fi_detect_faces (engine, &image, &search, NULL);

  for (guint i = 0; faces && i < faces->len; i++) {
    const FiDetection *face = &g_array_index (faces, FiDetection, i);

    if (fi_rect_overlap (face->rect, place) > FI_SAME_FACE_OVERLAP)
      return fi_portrait_new (engine, &image, face, NULL);
  }
  return NULL;
}

/* @face was cut from @bare. Returns NULL without an error if the face is lost on the way. */
static FiExample *
make_variant (const Work *work, const FiPicture *bare, const FiPortrait *face, FiVariant variant,
    guint32 occluder_seed, GRand *rand, GError **error)
{
  FiOccluder occluder = { variant.occlusion, PATCH_SIDE, occluder_seed };
  g_autoptr (FiPicture) uncovered = fi_picture_copy (bare);
  gfloat share = fi_portrait_locate (face).rect.w / bare->width;

  /* Clear glasses hide nothing. */
  if (variant.varied && !fi_occlusion_has_sunglasses (occluder.kind))
    maybe_draw (FI_OCCLUSION_GLASSES, GLASSES_SHARE, face, rand, uncovered);
  if (occluder.kind == FI_OCCLUSION_GLASSES)
    fi_occluder_draw (&occluder, face, &face->to_view, uncovered);

  g_autoptr (FiPicture) picture = fi_picture_copy (uncovered);
  if (occluder.kind != FI_OCCLUSION_GLASSES)
    fi_occluder_draw (&occluder, face, &face->to_view, picture);
  if (variant.varied)
    maybe_draw (FI_OCCLUSION_HAT, HAT_SHARE, face, rand, picture);

  g_autoptr (FiPicture) changes = find_changes (bare, uncovered, picture);
  guint32 camera = variant.camera ? variant.camera : g_rand_int (rand);
  if (variant.varied)
    fi_vary_pose (&picture, &changes, face, rand);
  if (variant.varied || variant.camera)
    fi_vary_camera (&picture, camera, rand);
  if (variant.poor)
    fi_vary_poorly (&picture, share * picture->width, camera, rand);

  g_autoptr (FiPortrait) found =
      find_again (work->collection->engine, picture, share * picture->width);
  FiExample *example = found ? measure (work->collection, found, error) : NULL;
  if (example) {
    example->variant = variant;
    example->occluder_seed = occluder_seed;
    measure_occlusion (
        work->collection->model, found, changes, (gfloat) changes->width / picture->width, example);
  }
  return example;
}

/* Returns the surroundings of @face, with it at the middle, and makes them its view. */
static FiPicture *
cut_around (const FiImage *image, FiPortrait *face)
{
  FiRect rect = fi_portrait_locate (face).rect, view = fi_view_bounds (image);
  FiPoint centre = fi_rect_centre (rect);
  gfloat w = CLAMP (2 * MIN (centre.x, view.w - centre.x), rect.w, MARGIN * rect.w);
  gfloat h = CLAMP (2 * MIN (centre.y, view.h - centre.y), rect.h, MARGIN * rect.h);
  FiAffine to_view;
  FiPicture *picture = fi_view_extract (
      image, fi_rect_around (centre, w, h), MIN (FACE_PIXELS / rect.w, 1), &to_view);
  FiAffine from_view = fi_affine_invert (&to_view);

  face->to_view = fi_affine_chain (&face->to_view, &from_view);
  return picture;
}

static FiVariant
get_studio_variant (guint index)
{
  if (index < G_N_ELEMENTS (studio_occlusions))
    return (FiVariant){ studio_occlusions[index], .varied = index >= N_AS_TAKEN };

  guint camera = index - G_N_ELEMENTS (studio_occlusions) + 1;
  return (FiVariant){ camera % 4 == 0 ? studio_occlusions[camera / 4 % N_AS_TAKEN] : NONE,
    camera % 8 == 2, camera % 2 == 1, camera };
}

/* Returns an array of FiExample. */
static gpointer
collect_photo (guint job, guint thread, gpointer data, GError **error)
{
  const Work *work = data;
  const FiCollection *collection = work->collection;
  const FiEntry *entry = work->photos->pdata[job];

  if (collection->held_in_only &&
      fi_example_is_held_out (&(FiExample){ .person = work->people[job] }))
    return NULL;

  g_autoptr (GRand) rand = g_rand_new_with_seed (work->first_photo + job);
  g_autoptr (GPtrArray) examples = fi_examples_new ();
  g_autoptr (FiPhoto) photo = fi_photo_load (entry->file, WORKING_SIDE, error);
  const FiImage *image = photo ? fi_photo_get_image (photo) : NULL;
  g_autoptr (FiPortrait) face =
      image ? fi_subject_find (collection->engine, image, 0, error) : NULL;
  FiExample *plain = face ? measure (work->collection, face, error) : NULL;

  if (!plain)
    return NULL;
  g_ptr_array_add (examples, plain);

  g_autoptr (FiPicture) bare = cut_around (image, face);
  guint n =
      collection->in_studio ? G_N_ELEMENTS (studio_occlusions) + N_STUDIO_CAMERAS : N_USUAL_EACH;
  for (guint i = 0; i < n && !*error; i++) {
    FiVariant variant = collection->in_studio
        ? get_studio_variant (i)
        : usual_variants[(job * n + i) % G_N_ELEMENTS (usual_variants)];
    guint32 seed = FIRST_SEED +
        g_rand_int_range (rand, 0, g_rand_boolean (rand) ? N_SHARED_SEEDS : FIRST_SEED);

    if (variant.camera && !collection->in_studio)
      variant.camera += 2 * g_rand_int_range (rand, 0, N_USUAL_CAMERAS / 2);
    /* Those who pass one camera may well wear one uniform. */
    if (variant.camera)
      seed = FIRST_SEED + variant.camera;

    FiExample *example = make_variant (work, bare, face, variant, seed, rand, error);

    if (example)
      g_ptr_array_add (examples, example);
  }
  return *error ? NULL : g_steal_pointer (&examples);
}

static gboolean
keep_examples (guint job, gpointer result, const GError *error, gpointer data)
{
  Work *work = data;
  const FiListener *listener = work->collection->listener;
  const FiEntry *entry = work->photos->pdata[job];
  GPtrArray *examples = result;

  if (fi_error_is_general (error)) {
    g_propagate_error (work->error, g_error_copy (error));
    return FALSE;
  }
  listener->progress ("Measuring faces", job + 1, work->photos->len);
  if (error)
    listener->refuse (entry->file, error, listener->data);
  while (examples && examples->len > 0) {
    FiExample *example = g_ptr_array_steal_index (examples, 0);

    example->person = work->people[job];
    example->photo = work->first_photo + job;
    g_ptr_array_add (work->examples, example);
  }
  return TRUE;
}

gboolean
fi_examples_collect (
    const FiCollection *collection, const GPtrArray *photos, GPtrArray *examples, GError **error)
{
  const FiExample *last = examples->len > 0 ? examples->pdata[examples->len - 1] : NULL;
  g_autofree guint *people = g_new (guint, photos->len);
  Work work = { collection, photos, people, examples, last ? last->photo + 1 : 0, error };

  for (guint i = 0, person = last ? last->person + 1 : 0; i < photos->len; i++) {
    person += i > 0 &&
        g_strcmp0 (
            ((FiEntry *) photos->pdata[i])->name, ((FiEntry *) photos->pdata[i - 1])->name) != 0;
    people[i] = person;
  }
  return fi_jobs_run (&(FiJobs){ .n_jobs = photos->len,
      .work = collect_photo,
      .deliver = keep_examples,
      .free_result = (GDestroyNotify) g_ptr_array_unref,
      .data = &work });
}

GPtrArray *
fi_examples_choose (const GPtrArray *examples, gboolean (*wanted) (const FiExample *))
{
  GPtrArray *chosen = g_ptr_array_new ();

  for (guint i = 0; i < examples->len; i++) {
    if (wanted (examples->pdata[i]))
      g_ptr_array_add (chosen, examples->pdata[i]);
  }
  return chosen;
}

guint
fi_examples_count_people (const GPtrArray *examples)
{
  guint n = 0;

  for (guint i = 0; i < examples->len; i++)
    n += i == 0 ||
        ((FiExample *) examples->pdata[i])->person !=
            ((FiExample *) examples->pdata[i - 1])->person;
  return n;
}
