#include <math.h>
#include <stdio.h>

#include "config.h"
#include "net/engine.h"
#include "net/half.h"
#include "net/resnet.h"
#include "net/tflite.h"
#include "support/support.h"

static const gchar *const names[] = { FI_DETECTOR_FILE, FI_MESH_FILE, FI_RECOGNITION_FILE,
  FI_MANIFEST_FILE };

static GBytes *
read_weights (const gchar *name)
{
  g_autoptr (GFile) file = g_file_new_build_filename (fi_default_model_dir (), name, NULL);

  return g_file_load_bytes (file, NULL, NULL, NULL);
}

GST_START_TEST (test_missing_or_changed_weights_name_the_file_and_the_remedy)
{
  g_autoptr (FiScratch) folder = fi_scratch_new ();
  g_autofree gchar *odd_one = g_build_filename (folder, names[__i__], NULL);
  GError *error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree gchar *path = g_build_filename (folder, names[i], NULL);
    gsize size;
    g_autofree gchar *data = g_bytes_unref_to_data (read_weights (names[i]), &size);

    data[size / 2] ^= i == (gsize) __i__;
    fail_unless (g_file_set_contents_full (path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  }

  fail_if (fi_engine_new (folder, 1, &error));
  fail_unless (strstr (error->message, odd_one) && strstr (error->message, "damaged"));
  fi_assert_error (&error, FI_ERROR_MODEL, "model-dir");

  remove (odd_one);
  fail_if (fi_engine_new (folder, 1, &error));
  fail_unless (strstr (error->message, odd_one) && strstr (error->message, "missing"));
  fi_assert_error (&error, FI_ERROR_MODEL, "model-dir");
}
GST_END_TEST;

/* The tables lie at both ends of the file, with the weights between them. */
GST_START_TEST (test_a_mangled_network_is_read_or_refused)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (GBytes) sound = read_weights (names[__i__]);
  gint size = g_bytes_get_size (sound), n_refused = 0;

  for (gint round = 0; round < 150; round++) {
    gint kept = round % 10 == 0 ? g_rand_int_range (rand, 1, size) : size;
    guint8 *data = g_memdup2 (g_bytes_get_data (sound, NULL), kept);
    g_autoptr (GBytes) mangled = g_bytes_new_take (data, kept);
    g_autoptr (GError) error = NULL;

    for (gint i = 0; i < 6; i++) {
      gint offset = g_rand_int_range (rand, 0, MIN (kept, i % 2 ? 40000 : 3000));

      data[i % 2 ? kept - 1 - offset : offset] = g_rand_int (rand);
    }

    g_autoptr (FiGraph) graph = fi_tflite_read (mangled, &error);
    fail_unless (graph ? !error : g_error_matches (error, FI_ERROR, FI_ERROR_MODEL));
    n_refused += graph == NULL;
  }
  fail_unless (n_refused >= 15 && n_refused < 150, "%d were refused", n_refused);
}
GST_END_TEST;

GST_START_TEST (test_recognition_weights_must_fit_their_manifest)
{
  static const gchar *const manifests[] = { "", "3", "[]", "[{\"weights\":7}]",
    "[{\"weights\":[{\"quantization\":[]}]}]" };
  g_autoptr (GBytes) manifest = read_weights (FI_MANIFEST_FILE);
  g_autoptr (GBytes) weights = read_weights (FI_RECOGNITION_FILE);
  g_autoptr (GBytes) cut = g_bytes_new_from_bytes (weights, 0, g_bytes_get_size (weights) - 1);
  g_autoptr (FiGraph) graph = fi_resnet_read (manifest, weights, NULL);
  GError *error = NULL;

  fail_unless (graph && fi_graph_layer (graph, graph->outputs[0])->channels == 128);
  fail_if (fi_resnet_read (manifest, cut, &error));
  fi_assert_error (&error, FI_ERROR_MODEL, "do not agree");
  for (gsize i = 0; i < G_N_ELEMENTS (manifests); i++) {
    g_autoptr (GBytes) wrong = g_bytes_new_static (manifests[i], strlen (manifests[i]));

    fail_if (fi_resnet_read (wrong, weights, &error));
    fi_assert_error (&error, FI_ERROR_MODEL, "do not agree");
  }
}
GST_END_TEST;

GST_START_TEST (test_every_half_is_read_by_the_standard_and_written_back)
{
  gint n_wrong = 0;

  for (guint bits = 0; bits < 0x10000; bits++) {
    guint exponent = bits >> 10 & 31, fraction = bits & 1023;
    guint8 bytes[] = { bits & 255, bits >> 8 }, again[2];
    gdouble size = exponent ? ldexp (1024 + fraction, (gint) exponent - 25) : ldexp (fraction, -24);

    fi_half_write (fi_half_read (bytes), again);
    n_wrong += fi_half_read (bytes) != (bits >> 15 ? -size : size) || memcmp (bytes, again, 2) != 0;
  }
  fail_unless_equals_int (n_wrong, 0);
}
GST_END_TEST;

static Suite *
weights_suite (void)
{
  Suite *suite = suite_create ("weights");
  TCase *tcase = tcase_create ("files");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (
      tcase, test_missing_or_changed_weights_name_the_file_and_the_remedy, 0, G_N_ELEMENTS (names));
  tcase_add_loop_test (tcase, test_a_mangled_network_is_read_or_refused, 0, 2);
  tcase_add_test (tcase, test_recognition_weights_must_fit_their_manifest);
  tcase_add_test (tcase, test_every_half_is_read_by_the_standard_and_written_back);
  return suite;
}

GST_CHECK_MAIN (weights);
