#include <math.h>
#include <orc/orc.h>
#include <orc/orcparse.h>

#include "face/crop.h"
#include "face/subject.h"
#include "gabor/reference.h"
#include "gabor/separable.h"
#include "support/support.h"

#define N_PIXELS (FI_GABOR_SIDE * FI_GABOR_SIDE)
#define GUARD 12345

/* The length of the difference from the reference, over the reference's length. */
static gdouble
relative_error (gdouble sigma, const guint8 *grey)
{
  g_autoptr (FiGaborBank) bank = fi_gabor_bank_new (sigma);
  g_autofree gfloat *fast = g_new (gfloat, FI_GABOR_VALUES);
  g_autofree gfloat *plain = g_new (gfloat, FI_GABOR_VALUES);
  gdouble difference = 0, length = 0;

  fi_gabor_bank_apply (bank, grey, fast);
  fi_gabor_reference (sigma, grey, plain);
  for (gint i = 0; i < FI_GABOR_VALUES; i++) {
    difference += pow (fast[i] - plain[i], 2);
    length += pow (plain[i], 2);
  }
  g_print ("sigma %.2f: %.2f%% from the reference\n", sigma, 100 * sqrt (difference / length));
  return sqrt (difference / length);
}

static const gdouble sigmas[] = { 2, 2.4, G_PI, 2 * G_PI };

GST_START_TEST (test_face_is_within_one_percent_of_reference)
{
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, NULL);
  g_autoptr (FiPhoto) photo = fi_test_photo (FI_TEST_HOPPER);
  g_autoptr (FiPortrait) portrait = fi_subject_find (engine, fi_photo_get_image (photo), 0, NULL);
  guint8 grey[N_PIXELS];

  fi_crop_grey (portrait, &(FiFraming){ FI_GABOR_SIDE, FI_GABOR_SIDE, 40, 30 }, grey);
  fail_unless (relative_error (sigmas[__i__], grey) < 0.01);
}
GST_END_TEST;

GST_START_TEST (test_extreme_pictures_are_within_one_percent_of_reference)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  guint8 noise[N_PIXELS], faint[N_PIXELS], stripes[N_PIXELS];

  for (gint i = 0; i < N_PIXELS; i++) {
    noise[i] = g_rand_boolean (rand) ? 255 : 0;
    faint[i] = g_rand_int_range (rand, 252, 256);
    stripes[i] = i / 2 % 2 ? 255 : 0;
  }
  fail_unless (relative_error (G_PI, noise) < 0.01);
  fail_unless (relative_error (G_PI, faint) < 0.01);
  fail_unless (relative_error (G_PI, stripes) < 0.01);
}
GST_END_TEST;

GST_START_TEST (test_flat_picture_gives_nothing)
{
  g_autoptr (FiGaborBank) bank = fi_gabor_bank_new (G_PI);
  g_autofree gfloat *magnitudes = g_new (gfloat, FI_GABOR_VALUES);
  guint8 grey[N_PIXELS];

  memset (grey, 200, sizeof grey);
  fi_gabor_bank_apply (bank, grey, magnitudes);
  for (gint i = 0; i < FI_GABOR_VALUES; i++)
    fail_unless (magnitudes[i] == 0);
}
GST_END_TEST;

static gint
plain_output (const gint16 *line, gint length, gint centre, const FiTaps *taps)
{
  gint sum = taps->n_pairs / 2;

  for (gint i = 0; i < taps->n_pairs; i++) {
    gint after = line[centre + i < length ? centre + i : 2 * length - 1 - centre - i];
    gint before = line[centre - 1 - i >= 0 ? centre - 1 - i : i - centre];

    sum += floor ((taps->odd ? after - before : after + before) * taps->values[i] / 65536.0);
  }
  return sum;
}

GST_START_TEST (test_pass_equals_plain_loop)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autofree FiPhases *phases = g_new (FiPhases, 1);
  gint16 plane[N_PIXELS] = { 0 }, out[N_PIXELS / 2 + 1];

  for (gint round = 0; round < 50; round++) {
    gint width = 8 * g_rand_int_range (rand, 3, 13), height = 8 * g_rand_int_range (rand, 1, 13);
    gint step = g_rand_boolean (rand) ? 2 : 4, n_outputs = width / step * height;
    FiTaps taps = { .odd = g_rand_boolean (rand), .n_pairs = 3 * g_rand_int_range (rand, 1, 9) };

    for (gint i = 0; i < taps.n_pairs; i++)
      taps.values[i] = g_rand_int_range (rand, -32767, 32768) / taps.n_pairs;
    for (gint i = 0; i < width * height; i++) {
      gint sample = g_rand_int_range (rand, -24000, 24000);

      plane[i] = CLAMP (sample, -FI_SEPARABLE_MAX_SAMPLE, FI_SEPARABLE_MAX_SAMPLE);
    }

    out[n_outputs] = GUARD;
    fi_phases_deal (phases, plane, width, height, step, taps.n_pairs);
    fi_phases_filter (phases, &taps, out);

    gint n_wrong = 0;
    for (gint i = 0; i < n_outputs; i++)
      n_wrong += out[i] !=
          plain_output (plane + i % height * width, width, i / height * step + step / 2, &taps);
    fail_unless_equals_int (n_wrong, 0);
    fail_unless_equals_int (out[n_outputs], GUARD);
  }
}
GST_END_TEST;

/* On x86-64, ORC 0.4.33 lists a push for each of r12 to r15 that it uses, but its machine code
 * does not bring their values back. */
static void
assert_high_registers_are_unused (const gchar *assembly)
{
  fail_if (g_regex_match_simple ("%r1[2-5]", assembly, 0, 0));
}

/* ORC falls back to C without a word. */
GST_START_TEST (test_every_function_compiles_to_machine_code)
{
  g_autofree gchar *path =
      g_build_filename (g_getenv ("FACEIDENT_SOURCE_DIR"), "core/gabor/kernels.orc", NULL);
  g_autofree gchar *source = NULL;
  OrcProgram **programs;
  char *log;

  fail_unless (g_file_get_contents (path, &source, NULL, NULL));
  g_auto (GStrv) functions = g_strsplit (source, ".function", -1);

  orc_init ();
  gint n_programs = orc_parse_full (source, &programs, &log);
  fail_unless_equals_string (log ? log : "", "");
  fail_unless_equals_int (n_programs, g_strv_length (functions) - 1);
  fail_unless (n_programs > 0);
  for (gint i = 0; i < n_programs; i++) {
    fail_unless (ORC_COMPILE_RESULT_IS_SUCCESSFUL (orc_program_compile (programs[i])),
        "%s does not compile", orc_program_get_name (programs[i]));
    assert_high_registers_are_unused (orc_program_get_asm_code (programs[i]));
    orc_program_free (programs[i]);
  }
  free (programs);
  free (log);
}
GST_END_TEST;

static Suite *
gabor_suite (void)
{
  Suite *suite = suite_create ("gabor");
  TCase *tcase = tcase_create ("bank");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (
      tcase, test_face_is_within_one_percent_of_reference, 0, G_N_ELEMENTS (sigmas));
  tcase_add_test (tcase, test_extreme_pictures_are_within_one_percent_of_reference);
  tcase_add_test (tcase, test_flat_picture_gives_nothing);
  tcase_add_test (tcase, test_pass_equals_plain_loop);
  tcase_add_test (tcase, test_every_function_compiles_to_machine_code);
  return suite;
}

GST_CHECK_MAIN (gabor);
