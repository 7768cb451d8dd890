/* The parsers of bytes that nobody vouches for: stored portraits, photo files, gallery files. */
#include <math.h>

#include "core/gallery/fixtures.h"
#include "face/subject.h"
#include "gallery/packing.h"
#include "image/photo.h"
#include "match/quality.h"

#define NUMBERS_BYTES (4 * (3 + 3 * FI_MESH_POINTS))

/* Overwrites a few of the first @reach bytes, and now and then cuts the whole short. */
static GBytes *
mutate (GRand *rand, GBytes *sound, gsize reach)
{
  gsize size;
  guint8 *bytes = g_bytes_unref_to_data (g_bytes_ref (sound), &size);

  for (gint n = g_rand_int_range (rand, 1, 6); n > 0; n--)
    bytes[g_rand_int_range (rand, 0, MIN (reach, size))] =
        g_rand_boolean (rand) ? 0xff : g_rand_int (rand);
  if (g_rand_int_range (rand, 0, 8) == 0)
    size = g_rand_int_range (rand, 1, size);
  return g_bytes_new_take (g_realloc (bytes, size), size);
}

GST_START_TEST (test_a_packed_portrait_keeps_its_landmarks_and_size)
{
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, NULL);
  g_autoptr (FiPortrait) before = fi_subject_load (engine, FI_TEST_HOPPER, 0, FALSE, NULL);
  g_autoptr (GBytes) packed = fi_portrait_pack (before, NULL);
  g_autoptr (FiPortrait) after = fi_portrait_unpack (packed, NULL);
  gsize n_bytes = (gsize) before->picture->width * before->picture->height * 4, error_sum = 0;

  for (guint i = 0; i < FI_MESH_POINTS; i++)
    fail_unless (fi_point_distance (before->points[i], after->points[i]) == 0 &&
        before->depths[i] == after->depths[i]);
  fail_unless (
      fabsf (fi_portrait_locate (before).rect.w / fi_portrait_locate (after).rect.w - 1) < 0.01f);
  assert_equals_int (after->picture->width, before->picture->width);
  assert_equals_int (after->picture->height, before->picture->height);
  for (gsize i = 0; i < n_bytes; i++)
    error_sum += ABS (after->picture->pixels[i] - before->picture->pixels[i]);
  fail_unless (error_sum < 3 * n_bytes);
}
GST_END_TEST;

GST_START_TEST (test_any_bytes_unpack_to_a_sound_portrait_or_an_error)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (GBytes) sound = fi_test_packed_portrait ();
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, NULL);
  g_autoptr (FiMatcher) matcher = fi_test_matcher (NULL);
  g_autofree gpointer template = g_malloc (matcher->template_bytes);
  guint n_accepted = 0, n_rounds = 400;

  for (guint round = 0; round < n_rounds; round++) {
    g_autoptr (GBytes) bytes = mutate (rand, sound, round % 4 ? NUMBERS_BYTES + 700 : 12);
    g_autoptr (GError) error = NULL;
    g_autoptr (FiPortrait) portrait = fi_portrait_unpack (bytes, &error);

    if (!portrait) {
      fi_assert_error (&error, FI_ERROR_PHOTO, "damaged");
      continue;
    }
    for (guint i = 0; i < FI_MESH_POINTS; i++)
      fail_unless (isfinite (portrait->points[i].x + portrait->points[i].y + portrait->depths[i]));
    fail_unless (isfinite (fi_test_quality (portrait).usual));
    if (n_accepted++ % 8 == 0)
      fail_unless (fi_matcher_make_template (matcher, engine, portrait, template, NULL));
  }
  fail_unless (n_accepted > 0 && n_accepted < n_rounds);
}
GST_END_TEST;

static FiContainer
inspect (GBytes *bytes)
{
  g_autoptr (FiPhotoFile) file =
      fmemopen ((gpointer) g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), "rb");

  return fi_photo_inspect (file);
}

#define EXIF "MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6\0\0"
#define SAMPLE(text) g_bytes_new_static (text, sizeof (text) - 1)

GST_START_TEST (test_containers)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  GBytes *samples[] = {
    SAMPLE ("\xff\xd8\xff\xe1\0\6\xff\xd8\xff\xd9\xff\xda\0\2 scan \xff\xd9"),
    SAMPLE ("\x89PNG\r\n\x1a\n\0\0\0\x16"
            "eXIf" EXIF "crc.\0\0\0\0IEND"),
    SAMPLE ("RIFF\x22\0\0\0WEBPEXIF\x16\0\0\0" EXIF),
  };

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++) {
    g_autoptr (GBytes) whole = samples[i];

    fail_if (inspect (whole).cut_short);
    assert_equals_int (inspect (whole).orientation, i > 0 ? 6 : 0);
    for (gsize size = 1; size < g_bytes_get_size (whole); size++) {
      g_autoptr (GBytes) part = g_bytes_new_from_bytes (whole, 0, size);

      fail_unless (inspect (part).cut_short, "sample %zu at %zu bytes", i, size);
    }
    for (guint round = 0; round < 3000; round++) {
      g_autoptr (GBytes) bytes = mutate (rand, whole, G_MAXINT);

      fail_unless (inspect (bytes).orientation <= 8);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_a_damaged_file_never_gives_a_wrong_template)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiScratch) scratch = fi_scratch_new ();
  g_autofree gchar *path = g_build_filename (scratch, "g.db", NULL);
  g_autoptr (FiGallery) maker = fi_test_gallery (path, FI_OPEN_CREATE);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  guint n_loaded = 0;

  fi_test_enroll (maker, "Grace");
  g_autoptr (GBytes) sound = g_file_load_bytes (file, NULL, NULL, NULL);
  g_autoptr (FiSnapshot) wanted = fi_test_snapshot (path, NULL);
  for (guint round = 0; round < 150; round++) {
    g_autoptr (GBytes) bytes = mutate (rand, sound, round % 3 ? G_MAXINT : 4096);
    g_autoptr (GError) error = NULL;

    fail_unless (g_file_set_contents_full (path, g_bytes_get_data (bytes, NULL),
        g_bytes_get_size (bytes), G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr (FiGallery) gallery = fi_gallery_open (path, FI_OPEN_READ, NULL, &error);
    g_autoptr (FiSnapshot) got =
        gallery ? fi_snapshot_load (gallery, &(FiSnapshotParams){ 0 }, &error) : NULL;
    fail_unless (!got != !error);
    if (got && got->templates.n_templates > 0) {
      fail_if (memcmp (got->templates.data, wanted->templates.data, got->matcher->template_bytes));
      n_loaded++;
    }
  }
  fail_unless (n_loaded > 0);
}
GST_END_TEST;

static Suite *
gallery_bytes_suite (void)
{
  Suite *suite = suite_create ("gallery-bytes");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_a_packed_portrait_keeps_its_landmarks_and_size);
  tcase_add_test (tcase, test_any_bytes_unpack_to_a_sound_portrait_or_an_error);
  tcase_add_test (tcase, test_containers);
  tcase_add_test (tcase, test_a_damaged_file_never_gives_a_wrong_template);
  return suite;
}

GST_CHECK_MAIN (gallery_bytes);
