/* Model directories, and the files in them. */
#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

#include "net/half.h"
#include "net/onnx/reader.h"
#include "net/tflite.h"
#include "support/support.h"

#define YUNET "face_detection_yunet_2023mar_int8bq.onnx"
#define SFACE "face_recognition_sface_2021dec_int8bq.onnx"

static const gchar *const names[] = { "face_detection_full_range.tflite", "face_landmark.tflite",
  YUNET };

static GBytes *
read_weights (const gchar *name)
{
  g_autofree gchar *path = g_build_filename (fi_default_model_dir (), name, NULL);

  return fi_model_load_file (path, NULL);
}

static GBytes *
read_model (FiModel model)
{
  return fi_model_load_file (
      fi_models_get_path (fi_engine_get_models (fi_test_engine ()), model), NULL);
}

/* Takes @file. With @damaged, one bit of it is changed. */
static void
put (const gchar *folder, const gchar *name, GBytes *file, gboolean damaged)
{
  g_autofree gchar *path = g_build_filename (folder, name, NULL);
  gsize size;
  g_autofree gchar *data = g_bytes_unref_to_data (file, &size);

  data[size / 2] ^= damaged;
  fail_unless (g_file_set_contents_full (path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void
put_list (const gchar *folder, const gchar *text)
{
  put (folder, FI_MODELS_LIST, g_bytes_new (text, strlen (text)), FALSE);
}

static FiScratch *
make_full_set (void)
{
  FiScratch *folder = fi_scratch_new ();

  put (folder, YUNET, read_weights (YUNET), FALSE);
  put (folder, SFACE, read_weights (SFACE), FALSE);
  return folder;
}

static FiMatcher *
open_fused (const gchar *folder, GError **error)
{
  g_autoptr (FiEngine) engine = fi_engine_new (folder, 1, error);

  return engine ? fi_matcher_open ("fused", engine, NULL, error) : NULL;
}

GST_START_TEST (test_two_files_in_a_folder_are_the_full_set)
{
  g_autoptr (FiScratch) folder = make_full_set ();
  g_autoptr (FiMatcher) usual = fi_test_matcher ("fused"), there = open_fused (folder, NULL);

  fail_if (fi_model_dir_get_notice (folder));
  assert_equals_string (there->recipe, usual->recipe);
}
GST_END_TEST;

GST_START_TEST (test_the_basic_set_says_so_and_has_its_own_templates)
{
  g_autoptr (FiScratch) folder = fi_scratch_new ();
  GError *error = NULL;

  put_list (folder, "[yunet]\nfile=\n[recogniser]\nfile=\n");

  g_autofree gchar *notice = fi_model_dir_get_notice (folder);
  g_autoptr (FiMatcher) full = fi_test_matcher ("fused"), basic = open_fused (folder, NULL);
  fail_unless (strstr (notice, "basic set") && strstr (notice, YUNET) && strstr (notice, SFACE));
  fail_if (g_str_equal (basic->recipe, full->recipe));

  FiAnalyzerParams params = FI_ANALYZER_PARAMS_INIT;
  params.model_dir = folder;
  params.thorough = TRUE;
  fail_if (fi_analyzer_new (&params, &error));
  fi_assert_error (&error, FI_ERROR_MODEL, "redaction needs the full set");
}
GST_END_TEST;

GST_START_TEST (test_a_changed_file_is_named_with_the_remedy)
{
  static const struct {
    FiModel model;
    const gchar *name;
  } files[] = { { FI_MODEL_YUNET, YUNET }, { FI_MODEL_RECOGNISER, SFACE },
    { FI_MODEL_MESH, "face_landmark.tflite" }, { FI_MODEL_PARTS, "parts.model" },
    { FI_MODEL_FUSED, "fused.model" } };
  g_autoptr (FiScratch) folder = make_full_set ();
  g_autofree gchar *path = g_build_filename (folder, files[__i__].name, NULL);
  GError *error = NULL;

  put (folder, files[__i__].name, read_model (files[__i__].model), TRUE);
  fail_if (open_fused (folder, &error));
  fail_unless (strstr (error->message, path), "%s", error->message);
  fi_assert_error (&error, FI_ERROR_MODEL, "damaged");
}
GST_END_TEST;

GST_START_TEST (test_what_is_missing_or_too_large_is_named)
{
  g_autoptr (FiScratch) folder = make_full_set ();
  g_autofree gchar *path = g_build_filename (folder, "mine.onnx", NULL);
  GError *error = NULL;

  fail_if (open_fused (path, &error));
  fi_assert_error (&error, FI_ERROR_MODEL, "mine.onnx is missing");

  put_list (folder, "[recogniser]\nfile=mine.onnx\n");
  fail_if (open_fused (folder, &error));
  fi_assert_error (&error, FI_ERROR_MODEL, "mine.onnx is missing");

  put (folder, "mine.onnx", read_weights ("fr_feature.onnx"), FALSE);
  fail_if (open_fused (folder, &error));
  fi_assert_error (&error, FI_ERROR_MODEL, "calibrate");

  assert_equals_int (truncate (path, 401000000), 0);
  fail_if (open_fused (folder, &error));
  fi_assert_error (&error, FI_ERROR_MODEL, "too large");

  put_list (folder, "no list");
  fail_if (open_fused (folder, &error));
  fi_assert_error (&error, FI_ERROR_MODEL, FI_MODELS_LIST " cannot be read");
}
GST_END_TEST;

/* Templates made with another model must not be taken from a gallery's cache. */
GST_START_TEST (test_a_fitted_model_reads_back_and_names_its_templates)
{
  g_autoptr (FiScratch) folder = make_full_set ();
  g_autoptr (GBytes) file = read_model (FI_MODEL_PARTS);
  g_autoptr (FiPartsModel) model = fi_parts_model_read (file, NULL);
  g_autoptr (GBytes) again = fi_parts_model_write (model);

  fail_unless (g_bytes_equal (file, again));
  model->textures.gains[0] += 1;
  put (folder, "parts.model", fi_parts_model_write (model), FALSE);

  g_autoptr (FiMatcher) usual = fi_test_matcher ("fused"), other = open_fused (folder, NULL);
  fail_if (g_str_equal (usual->recipe, other->recipe));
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

    for (gint i = 0; i <= round % 6; i++) {
      gint offset = g_rand_int_range (rand, 0, MIN (kept, i % 2 ? 40000 : 3000));

      data[i % 2 ? kept - 1 - offset : offset] = g_rand_int (rand);
    }

    g_autoptr (FiGraph) graph = g_str_has_suffix (names[__i__], ".onnx")
        ? fi_onnx_read (mangled, &error)
        : fi_tflite_read (mangled, &error);
    fail_unless (graph ? !error : g_error_matches (error, FI_ERROR, FI_ERROR_MODEL));
    n_refused += graph == NULL;
  }
  fail_unless (n_refused >= 15 && n_refused < 150, "%d were refused", n_refused);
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
models_suite (void)
{
  Suite *suite = suite_create ("models");
  TCase *tcase = tcase_create ("files");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_two_files_in_a_folder_are_the_full_set);
  tcase_add_test (tcase, test_the_basic_set_says_so_and_has_its_own_templates);
  tcase_add_loop_test (tcase, test_a_changed_file_is_named_with_the_remedy, 0, 5);
  tcase_add_test (tcase, test_what_is_missing_or_too_large_is_named);
  tcase_add_test (tcase, test_a_fitted_model_reads_back_and_names_its_templates);
  tcase_add_loop_test (tcase, test_a_mangled_network_is_read_or_refused, 0, 3);
  tcase_add_test (tcase, test_every_half_is_read_by_the_standard_and_written_back);
  return suite;
}

GST_CHECK_MAIN (models);
