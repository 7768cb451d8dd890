#include <math.h>

#include "gallery/entry.h"
#include "study/discriminant.h"
#include "study/training/dsf.h"
#include "support/support.h"

#define N_PEOPLE 30
#define N_PHOTOS 4
#define N_FACES 120
#define N_TRAITS 12
#define N_MOODS 6

/* Made-up faces: sums of fixed patterns, some by person and some by photo, with noise. */
typedef struct {
  GRand *rand;
  gfloat patterns[N_TRAITS + N_MOODS][FI_DSF_PIXELS];
} World;

static void
world_free (World *self)
{
  g_rand_free (self->rand);
  g_free (self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (World, world_free)

static World *
world_new (void)
{
  World *self = g_new (World, 1);

  self->rand = fi_test_rand ();
  for (gint k = 0; k < N_TRAITS + N_MOODS; k++) {
    for (gint i = 0; i < FI_DSF_PIXELS; i++)
      self->patterns[k][i] = g_rand_double_range (self->rand, -25, 25);
  }
  return self;
}

static void
make_face (World *world, const gdouble *amounts, FiDsfFace *face)
{
  for (gint i = 0; i < FI_DSF_PIXELS; i++) {
    gdouble level = g_rand_double_range (world->rand, 100, 156);

    for (gint k = 0; k < N_TRAITS + N_MOODS; k++)
      level += amounts[k] * world->patterns[k][i];
    face->pixels[i] = CLAMP (level, 0, 255);
  }
}

/* New people, each time. */
static FiSamples *
make_samples (World *world)
{
  FiSamples *self = g_new (FiSamples, 1);
  gdouble amounts[N_TRAITS + N_MOODS];

  *self = (FiSamples){ N_FACES, g_new (FiDsfFace, N_FACES), g_new (FiDsfFace, N_FACES),
    g_new (guint32, N_FACES), g_new (const FiEntry *, N_FACES), fi_entries_new () };
  for (guint i = 0; i < N_FACES; i++) {
    FiEntry *entry = fi_entries_add (self->listing, "made-up");

    for (gint k = i % N_PHOTOS == 0 ? 0 : N_TRAITS; k < N_TRAITS + N_MOODS; k++)
      amounts[k] = g_rand_double_range (world->rand, -1, 1) * (k < N_TRAITS ? 1 : 2);
    make_face (world, amounts, &self->faces[i]);
    self->covered[i] = self->faces[i];
    memset (self->covered[i].pixels, 0, FI_DSF_PIXELS / 8);
    self->people[i] = i / N_PHOTOS;
    entry->name = g_strdup_printf ("%u", self->people[i]);
    self->entries[i] = entry;
  }
  return self;
}

static GBytes *
train (const FiSamples *labelled, const FiSamples *references, gdouble keep)
{
  g_autoptr (GError) error = NULL;
  FiDsfTraining training = FI_DSF_TRAINING_INIT;

  training.labelled = labelled;
  training.references = references;
  training.keep = keep;

  GBytes *trained = fi_dsf_train (&training, &error);
  fi_assert_ok (error);
  return trained;
}

/* The cosine between each two of @samples. */
static FiMat *
compare_all (GBytes *trained, const FiSamples *samples)
{
  g_auto (FiDsfModel) model = { 0 };

  fail_unless (fi_dsf_model_unpack (&model, trained));

  g_autoptr (FiMat) points = fi_mat_new (N_FACES, model.subspace.n_dimensions);
  for (guint i = 0; i < N_FACES; i++) {
    gfloat features[N_FACES], point[FI_DSF_MAX_DIMENSIONS];

    fi_dsf_features (
        &model, &samples->faces[i], model.references, model.subspace.n_features, features);
    fi_subspace_project (&model.subspace, features, point);
    for (guint k = 0; k < points->columns; k++)
      fi_mat_row (points, i)[k] = point[k];
  }
  return fi_mat_product (points, FI_MAT_PLAIN, points, FI_MAT_TRANSPOSED);
}

/* With each person's first photo enrolled. */
static gdouble
measure_rank1 (const FiMat *cosines)
{
  gdouble n_right = 0;

  for (guint i = 0; i < N_FACES; i++) {
    const gdouble *row = fi_mat_row (cosines, i);
    guint best = 0;

    for (guint j = 0; j < N_FACES; j += N_PHOTOS)
      best = row[j] > row[best] ? j : best;
    n_right += i % N_PHOTOS > 0 && best / N_PHOTOS == i / N_PHOTOS;
  }
  return n_right / (N_FACES - N_PEOPLE);
}

static int
by_size (const void *a, const void *b)
{
  return *(const gint *) a - *(const gint *) b;
}

GST_START_TEST (test_trimmed_distance_equals_sorting)
{
  g_autoptr (GRand) rand = fi_test_rand ();

  for (gint round = 0; round < 300; round++) {
    /* From all equal, through many ties, to black against white. */
    gint step = round % 3 == 0 ? 255 : g_rand_int_range (rand, 1, 100), n_levels = 255 / step + 1;
    const guint edges[] = { 1, FI_DSF_PIXELS - 1, FI_DSF_PIXELS };
    guint m = round < 30 ? edges[round / 10] : (guint) g_rand_int_range (rand, 1, FI_DSF_PIXELS);
    FiDsfFace x, y;
    gint d[FI_DSF_PIXELS];
    gdouble squares = 0;

    for (gint i = 0; i < FI_DSF_PIXELS; i++) {
      x.pixels[i] = step * g_rand_int_range (rand, 0, n_levels);
      y.pixels[i] = step * g_rand_int_range (rand, 0, n_levels);
      if (round % 10 < 2)
        y.pixels[i] = round % 10 == 0 ? x.pixels[i] : 255 - x.pixels[i];
      d[i] = abs (x.pixels[i] - y.pixels[i]);
    }
    qsort (d, FI_DSF_PIXELS, sizeof *d, by_size);
    for (guint i = 0; i < m; i++)
      squares += pow (d[i] / 255.0, 2);
    fail_unless (fabs (fi_dsf_distance (&x, &y, m) - sqrt (squares)) < 1e-4, "round %d", round);
  }
}
GST_END_TEST;

/* K_x for each of @faces, less the mean K_i: with the Laplacian kernel, which meets Mercer's
 * condition. */
static FiMat *
find_kernel_values (const FiSamples *faces, const FiSamples *training)
{
  FiMat *k = fi_mat_new (N_FACES, N_FACES);

  for (guint i = 0; i < N_FACES * N_FACES; i++) {
    const guint8 *x = faces->faces[i / N_FACES].pixels, *y = training->faces[i % N_FACES].pixels;
    gint squares = 0;

    for (gint p = 0; p < FI_DSF_PIXELS; p++)
      squares += (x[p] - y[p]) * (x[p] - y[p]);
    k->values[i] = exp (-FI_DSF_DEFAULT_LAMBDA * sqrt (squares) / 255);
  }
  return k;
}

/* K' A K. */
static FiMat *
sandwich (const FiMat *k, const FiMat *a)
{
  g_autoptr (FiMat) half = fi_mat_product (a, FI_MAT_PLAIN, k, FI_MAT_PLAIN);

  return fi_mat_product (k, FI_MAT_TRANSPOSED, half, FI_MAT_PLAIN);
}

/* Equation 6 of the paper as Baudat & Anouar solve it, which is another way than the product's:
 * with K = U D V', alpha = V D^-1 beta, where beta are the eigenvectors of U' B U and B averages
 * each person's rows. Then alpha' G_B alpha is lambda, and alpha' G_W alpha is 1 - lambda. */
static FiMat *
solve_kda (const FiMat *k)
{
  guint rank = fi_discriminant_components (N_FACES, N_PEOPLE, N_FACES);
  gdouble values[N_FACES];
  g_autoptr (FiMat) square = fi_mat_product (k, FI_MAT_TRANSPOSED, k, FI_MAT_PLAIN);
  g_autoptr (FiMat) v = fi_mat_eigen (square, rank, values, NULL);
  g_autoptr (FiMat) b = fi_mat_new (N_FACES, N_FACES);

  for (guint i = 0; i < rank; i++)
    fi_mat_scale_row (v, i, 1 / sqrt (values[i]));
  for (guint i = 0; i < N_FACES * N_FACES; i++)
    b->values[i] = i / N_FACES / N_PHOTOS == i % N_FACES / N_PHOTOS ? 1.0 / N_PHOTOS : 0;

  g_autoptr (FiMat) u = fi_mat_product (k, FI_MAT_PLAIN, v, FI_MAT_TRANSPOSED);
  g_autoptr (FiMat) between = sandwich (u, b);
  g_autoptr (FiMat) beta = fi_mat_eigen (between, N_PEOPLE - 1, values, NULL);
  for (guint i = 0; i < beta->rows; i++)
    fi_mat_scale_row (beta, i, 1 / sqrt (MAX (1 - values[i], FI_DISCRIMINANT_MIN_WITHIN)));
  return fi_mat_product (beta, FI_MAT_PLAIN, v, FI_MAT_PLAIN);
}

GST_START_TEST (test_mercer_kernel_on_the_training_set_is_kda)
{
  g_autoptr (World) world = world_new ();
  g_autoptr (FiSamples) training = make_samples (world), others = make_samples (world);
  g_autoptr (GBytes) trained = train (training, NULL, 1);
  g_autoptr (FiMat) ours = compare_all (trained, others);

  g_autoptr (FiMat) k = find_kernel_values (training, training), mean = fi_mat_centre (k);
  g_autoptr (FiMat) alpha = solve_kda (k), kx = find_kernel_values (others, training);
  for (guint i = 0; i < N_FACES * N_FACES; i++)
    kx->values[i] -= mean->values[i % N_FACES];

  g_autoptr (FiMat) points = fi_mat_product (kx, FI_MAT_PLAIN, alpha, FI_MAT_TRANSPOSED);
  g_autoptr (FiMat) dots = fi_mat_product (points, FI_MAT_PLAIN, points, FI_MAT_TRANSPOSED);
  for (guint i = 0; i < N_FACES; i++) {
    for (guint j = 0; j < i; j++) {
      gdouble kda =
          fi_mat_row (dots, i)[j] / sqrt (fi_mat_row (dots, i)[i] * fi_mat_row (dots, j)[j]);

      fail_unless (
          fabs (fi_mat_row (ours, i)[j] - kda) < 1e-3, "%g, not %g", fi_mat_row (ours, i)[j], kda);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_references_training_and_gallery_may_all_differ)
{
  g_autoptr (World) world = world_new ();
  g_autoptr (FiSamples) labelled = make_samples (world), references = make_samples (world);
  g_autoptr (FiSamples) gallery = make_samples (world);
  g_autoptr (GBytes) trained = train (labelled, references, FI_DSF_DEFAULT_KEEP);
  g_autoptr (FiMat) cosines = compare_all (trained, gallery);

  fail_unless (measure_rank1 (cosines) > 0.9, "%g", measure_rank1 (cosines));
}
GST_END_TEST;

static gboolean
holds_face (GBytes *trained, const FiDsfFace *face)
{
  return memmem (g_bytes_get_data (trained, NULL), g_bytes_get_size (trained), face, 64) != NULL;
}

GST_START_TEST (test_forgetting_drops_the_faces_and_keeps_the_model_sound)
{
  g_autoptr (World) world = world_new ();
  g_autoptr (FiSamples) labelled = make_samples (world), gallery = make_samples (world);
  g_autoptr (GBytes) trained = train (labelled, NULL, FI_DSF_DEFAULT_KEEP);
  gboolean forgotten[N_FACES];

  for (guint i = 0; i < N_FACES; i++)
    forgotten[i] = labelled->people[i] % 5 == 1;

  g_autoptr (GBytes) rest = fi_matcher_forget ("dsf", trained, forgotten, N_FACES);
  for (guint i = 0; i < N_FACES; i++)
    fail_unless (holds_face (rest, &labelled->faces[i]) == !forgotten[i]);

  g_autoptr (FiMat) cosines = compare_all (rest, gallery);
  fail_unless (measure_rank1 (cosines) > 0.9, "%g", measure_rank1 (cosines));

  g_autoptr (FiMatcher) before = fi_matcher_open ("dsf", fi_test_engine (), trained, NULL);
  g_autoptr (FiMatcher) after = fi_matcher_open ("dsf", fi_test_engine (), rest, NULL);
  fail_if (g_str_equal (before->recipe, after->recipe));

  g_auto (FiDsfModel) whole = { 0 }, less = { 0 };
  fail_unless (fi_dsf_model_unpack (&whole, trained) && fi_dsf_model_unpack (&less, rest));
  for (gint i = 0; i < FI_CALIBRATION_QUANTILES; i++)
    fail_unless (less.calibration.quantiles[i] > whole.calibration.quantiles[i]);

  fail_unless (fi_matcher_forget ("dsf", trained, forgotten, N_FACES - 1) == NULL);
  for (guint i = 2; i < N_FACES; i++)
    forgotten[i] = TRUE;
  fail_unless (fi_matcher_forget ("dsf", trained, forgotten, N_FACES) == NULL);
}
GST_END_TEST;

static void
assert_refused (GBytes *trained, const gchar *words)
{
  g_autoptr (GError) error = NULL;

  fail_unless (fi_matcher_open ("dsf", fi_test_engine (), trained, &error) == NULL);
  fi_assert_error (&error, FI_ERROR_UNTRAINED, words);
}

GST_START_TEST (test_damaged_model_is_refused)
{
  g_autoptr (World) world = world_new ();
  g_autoptr (FiSamples) labelled = make_samples (world);
  g_autoptr (GBytes) trained = train (labelled, NULL, FI_DSF_DEFAULT_KEEP);
  gsize size = g_bytes_get_size (trained);

  assert_refused (NULL, "faceident train");
  for (gsize length = 0; length < size; length = length * 3 + 1) {
    g_autoptr (GBytes) cut = g_bytes_new (g_bytes_get_data (trained, NULL), length);

    assert_refused (cut, "damaged");
  }
  /* The counts, the settings, the quantiles, the means and the first weights; as a float, NAN. */
  for (gsize word = 0; word < 2 * N_FACES; word++) {
    guint32 *words = g_memdup2 (g_bytes_get_data (trained, NULL), size);
    g_autoptr (GBytes) spoilt = g_bytes_new_take (words, size);

    words[word] = G_MAXUINT32;
    assert_refused (spoilt, "damaged");
  }
}
GST_END_TEST;

GST_START_TEST (test_copies_of_one_photo_are_refused)
{
  g_autoptr (World) world = world_new ();
  g_autoptr (FiSamples) labelled = make_samples (world);
  g_autoptr (GError) error = NULL;
  FiDsfTraining training = FI_DSF_TRAINING_INIT;

  for (guint i = 1; i < N_FACES; i++)
    labelled->faces[i] = labelled->faces[0];
  training.labelled = labelled;
  fail_unless (fi_dsf_train (&training, &error) == NULL);
  fi_assert_error (&error, FI_ERROR_UNTRAINED, "copies");
}
GST_END_TEST;

static Suite *
dsf_suite (void)
{
  Suite *suite = suite_create ("dsf");
  TCase *tcase = tcase_create ("dsf");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_trimmed_distance_equals_sorting);
  tcase_add_test (tcase, test_mercer_kernel_on_the_training_set_is_kda);
  tcase_add_test (tcase, test_references_training_and_gallery_may_all_differ);
  tcase_add_test (tcase, test_forgetting_drops_the_faces_and_keeps_the_model_sound);
  tcase_add_test (tcase, test_damaged_model_is_refused);
  tcase_add_test (tcase, test_copies_of_one_photo_are_refused);
  return suite;
}

GST_CHECK_MAIN (dsf);
