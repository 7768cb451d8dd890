/* Times the papers' matchers: training dsf, a match against its references, and a scan of union. */
#include <glib/gstdio.h>
#include <time.h>

#include "match/verdict.h"
#include "study/training/dsf.h"
#include "support/support.h"

#define N_TRAINING 1200
#define N_PHOTOS_EACH 4
#define N_ENROLLED 1000
#define N_ROUNDS 200

static gdouble
seconds (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

/* Crops of the Solvay faces, each framed at random. Whose they are does not change the time. */
static void
write_crops (const FiImage *image, const GArray *faces, const gchar *folder)
{
  g_autoptr (GRand) rand = fi_test_rand ();

  for (guint i = 0; i < N_TRAINING; i++) {
    FiRect face = g_array_index (faces, FiDetection, i / N_PHOTOS_EACH % faces->len).rect;
    gfloat side = face.w * g_rand_double_range (rand, 1, 1.4);
    FiRect rect =
        fi_rect_around (fi_rect_centre (face), side, side * g_rand_double_range (rand, 1, 1.3));
    g_autoptr (FiPicture) crop = fi_view_extract (image, rect, 96 / side, NULL);
    FiImage view = fi_picture_as_image (crop);
    g_autoptr (GBytes) jpeg = fi_image_to_jpeg (&view, NULL);
    g_autofree gchar *person = g_strdup_printf ("%s/%u", folder, i / N_PHOTOS_EACH);
    g_autofree gchar *path = g_strdup_printf ("%s/%u.jpg", person, i);

    g_mkdir (person, 0700);
    if (!g_file_set_contents_full (path, g_bytes_get_data (jpeg, NULL), g_bytes_get_size (jpeg),
            G_FILE_SET_CONTENTS_NONE, 0600, NULL))
      g_error ("cannot write %s", path);
  }
}

static void
ignore_progress (const gchar *label, gdouble done, gdouble total)
{
}

static void
give_up (const gchar *file, const GError *error, gpointer data)
{
  g_error ("%s: %s", file, error->message);
}

static GBytes *
time_training (FiEngine *engine, const gchar *folder)
{
  gdouble wall = seconds (CLOCK_MONOTONIC), cpu = seconds (CLOCK_PROCESS_CPUTIME_ID);
  g_autoptr (FiSamples) samples =
      fi_samples_load (engine, &(FiSampleSource){ .path = folder, .aligned = TRUE },
          &(FiListener){ ignore_progress, give_up, NULL }, NULL);
  FiDsfTraining training = FI_DSF_TRAINING_INIT;

  training.labelled = samples;

  GBytes *trained = fi_dsf_train (&training, NULL);
  g_print ("dsf: reading and training on %u aligned photos: %.1f s (%.1f s of CPU)\n",
      samples->n_faces, seconds (CLOCK_MONOTONIC) - wall, seconds (CLOCK_PROCESS_CPUTIME_ID) - cpu);
  return trained;
}

static void
time_forgetting (GBytes *trained)
{
  gboolean forgotten[N_TRAINING] = { TRUE, TRUE, TRUE, TRUE };
  gdouble start = seconds (CLOCK_THREAD_CPUTIME_ID);
  g_autoptr (GBytes) rest = fi_matcher_forget ("dsf", trained, forgotten, N_TRAINING);

  g_assert_nonnull (rest);
  g_print (
      "dsf: taking a person out of the model: %.2f s\n", seconds (CLOCK_THREAD_CPUTIME_ID) - start);
}

/* From a portrait to a ranking, beside the time to merely read the templates. */
static void
time_match (const gchar *name, GBytes *trained, FiEngine *engine, const FiPortrait *portrait)
{
  g_autoptr (FiMatcher) matcher = fi_matcher_open (name, fi_test_engine (), trained, NULL);
  gsize bytes = matcher->template_bytes;
  g_autofree guint8 *data = g_malloc_n (N_ENROLLED, bytes);
  guint32 people[N_ENROLLED];
  gdouble probing = 0, scanning = 0, reading = 0;

  for (guint32 i = 0; i < N_ENROLLED; i++) {
    fi_matcher_make_template (matcher, engine, portrait, data + i * bytes, NULL);
    people[i] = i;
  }
  for (gint round = 0; round < N_ROUNDS; round++) {
    FiTemplates templates = { N_ENROLLED, data, people, N_ENROLLED };
    FiMatch match;
    gdouble start = seconds (CLOCK_THREAD_CPUTIME_ID);
    g_autofree gpointer probe = fi_matcher_make_probe (matcher, engine, portrait, NULL);
    gdouble probed = seconds (CLOCK_THREAD_CPUTIME_ID);

    fi_match_probe (matcher, portrait, probe, &templates, 1, &match);

    gdouble scanned = seconds (CLOCK_THREAD_CPUTIME_ID);
    g_assert_true (memcmp (data, data + bytes, (N_ENROLLED - 1) * bytes) == 0);
    probing += probed - start;
    scanning += scanned - probed;
    reading += seconds (CLOCK_THREAD_CPUTIME_ID) - scanned;
  }
  g_print ("%s: features %.2f ms; scoring %d photos %.2f ms, %.1f times as long as reading them\n",
      name, probing * 1e3 / N_ROUNDS, N_ENROLLED, scanning * 1e3 / N_ROUNDS, scanning / reading);
}

int
main (void)
{
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, NULL);
  g_autoptr (FiPhoto) photo = fi_test_photo (FI_TEST_SOLVAY);
  g_autoptr (FiScratch) folder = fi_scratch_new ();
  const FiImage *image = fi_photo_get_image (photo);
  g_autoptr (GArray) faces =
      fi_detect_faces (engine, image, &(FiSearch){ .min_face_size = 48 }, NULL);
  g_autoptr (FiPortrait) portrait =
      fi_portrait_new (engine, image, &g_array_index (faces, FiDetection, 0), NULL);

  write_crops (image, faces, folder);

  g_autoptr (GBytes) trained = time_training (engine, folder);
  time_forgetting (trained);
  time_match ("dsf", trained, engine, portrait);
  time_match ("union", NULL, engine, portrait);
  return 0;
}
