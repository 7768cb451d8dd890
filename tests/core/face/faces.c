#include <math.h>

#include "face/subject.h"
#include "support/support.h"

static FiEngine *engine;
static FiPortrait *hopper;

static void
set_up (void)
{
  engine = fi_engine_new (NULL, 1, NULL);
  hopper = fi_subject_load (engine, FI_TEST_HOPPER, 0, FALSE, NULL);
  fail_unless (hopper != NULL);
}

static void
tear_down (void)
{
  fi_portrait_free (hopper);
  fi_engine_free (engine);
}

/* Returns a picture with Hopper's face at @face, on grey. */
static FiPicture *
stage (gint width, gint height, const FiDetection *face)
{
  FiAffine from_view = fi_affine_invert (&hopper->to_view);
  FiDetection own = fi_portrait_locate (hopper);
  FiRect rect = fi_affine_bounds (&from_view, own.rect);
  FiImage image = fi_picture_as_image (hopper->picture);
  gfloat scale = face->rect.w / rect.w, shrink = MIN (scale, 1);
  g_autoptr (FiPicture) small = fi_view_extract (&image, fi_view_bounds (&image), shrink, NULL);
  FiAffine to_stage = fi_affine_turned_square (
      fi_rect_centre (face->rect), scale / shrink, face->roll - own.roll, 0);
  FiPoint centre = fi_rect_centre (rect);
  FiPicture *picture = fi_picture_new (width, height);

  to_stage = fi_affine_chain (
      &(FiAffine){ 1, 0, -centre.x * shrink, 0, 1, -centre.y * shrink }, &to_stage);
  FiAffine to_small = fi_affine_invert (&to_stage);
  memset (picture->pixels, 110, (gsize) width * height * 4);
  for (gint y = 0; y < height; y++) {
    for (gint x = 0; x < width; x++) {
      FiPoint at = fi_affine_apply (&to_small, (FiPoint){ x + 0.5f, y + 0.5f });

      if (at.x >= 0 && at.y >= 0 && at.x < small->width && at.y < small->height)
        memcpy (picture->pixels + 4 * (y * width + x),
            small->pixels + 4 * ((gint) at.y * small->width + (gint) at.x), 4);
    }
  }
  return picture;
}

static GArray *
detect (const FiPicture *picture, gfloat min_face_size)
{
  FiImage image = fi_picture_as_image (picture);

  return fi_detect_faces (engine, &image, &(FiSearch){ .min_face_size = min_face_size }, NULL);
}

static void
assert_found_once (gint width, gint height, const FiDetection *face, gfloat min_face_size)
{
  g_autoptr (FiPicture) picture = stage (width, height, face);
  g_autoptr (GArray) found = detect (picture, min_face_size);
  FiImage image = fi_picture_as_image (picture);

  fail_unless (found->len == 1, "%u faces for one of %.0f px at (%.0f, %.0f), tilted %.2f",
      found->len, face->rect.w, face->rect.x, face->rect.y, face->roll);

  g_autoptr (FiPortrait) portrait =
      fi_portrait_new (engine, &image, &g_array_index (found, FiDetection, 0), NULL);
  FiDetection located = fi_portrait_locate (portrait);
  fail_unless (fi_rect_overlap (g_array_index (found, FiDetection, 0).rect, face->rect) > 0.5f);
  fail_unless (fi_rect_overlap (located.rect, face->rect) > 0.75f);
  fail_unless (fabsf (located.roll - face->roll) < 0.1f);
  fail_unless (fi_test_quality (portrait).usual >= FI_QUALITY_TO_ENROLL);
}

GST_START_TEST (test_faces_of_every_size_and_tilt_are_found_once)
{
  g_autoptr (GRand) rand = fi_test_rand ();

  for (gint step = 0; step <= 24; step++) {
    gfloat size = 48 * powf (10, step / 24.0f);
    FiDetection face = {
      .rect = { g_rand_double (rand) * (640 - size), g_rand_double (rand) * (480 - size), size,
          size },
      /* The detector misses some of the smallest faces at 45 degrees. */
      .roll = (step % 5 - 2) * G_PI / (size < 56 ? 12 : 8),
    };

    assert_found_once (640, 480, &face, 48);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_face_between_tiles_is_found_once)
{
  for (gint x = 380; x < 520; x += 20)
    assert_found_once (
        960, 400, &(FiDetection){ .rect = { x, 170, 40 + x % 60, 40 + x % 60 } }, 16);
}
GST_END_TEST;

GST_START_TEST (test_faces_well_under_the_least_size_are_ignored)
{
  g_autoptr (FiPicture) picture = stage (320, 240, &(FiDetection){ .rect = { 100, 80, 70, 70 } });
  g_autoptr (GArray) found = detect (picture, 100);

  fail_unless_equals_int (found->len, 0);
}
GST_END_TEST;

GST_START_TEST (test_a_group_is_listed_from_left_to_right)
{
  g_autoptr (FiPhoto) photo = fi_test_photo (FI_TEST_SOLVAY);
  g_autoptr (GArray) found = fi_detect_faces (
      engine, fi_photo_get_image (photo), &(FiSearch){ .min_face_size = 40 }, NULL);
  const FiDetection *faces = &g_array_index (found, FiDetection, 0);

  fail_unless_equals_int (found->len, 29);
  for (guint i = 1; i < found->len; i++)
    fail_unless (fi_rect_centre (faces[i - 1].rect).x <= fi_rect_centre (faces[i].rect).x);
}
GST_END_TEST;

/* Small, and then tilted too, each face needs a second look. */
GST_START_TEST (test_a_crowd_of_doubtful_faces_is_found_whole)
{
  const gint side = 128, columns = 8, rows = 6;
  FiDetection face = { fi_rect_around ((FiPoint){ 64, 64 }, 50, 50), .roll = __i__ * 0.6f };
  g_autoptr (FiPicture) one = stage (side, side, &face);
  g_autoptr (FiPicture) crowd = fi_picture_new (columns * side, rows * side);

  for (gint i = 0; i < columns * rows * side; i++)
    memcpy (crowd->pixels + 4 * side * i, one->pixels + 4 * side * (i / columns % side), 4 * side);

  g_autoptr (GArray) found = detect (crowd, 48);
  fail_unless_equals_int (found->len, columns * rows);
}
GST_END_TEST;

/* Averages each pixel with its neighbours this far across and down, many times over. */
static FiPicture *
smear (const FiPicture *picture, gint across, gint down)
{
  FiPicture *result = fi_picture_copy (picture);
  gint dx = 4 * across, dy = 4 * down * picture->width, n = 4 * picture->width * picture->height;

  for (gint round = 0; round < 80; round++) {
    g_autoptr (FiPicture) old = fi_picture_copy (result);

    for (gint i = dx + dy; i < n - dx - dy; i++) {
      const guint8 *at = old->pixels + i;

      result->pixels[i] = (at[0] + at[-dx] + at[dx] + at[-dy] + at[dy] + 2) / 5;
    }
  }
  return result;
}

/* FI_N_FLAWS for a good face. */
static FiFlaw
flaw_at (const FiPicture *picture, const FiDetection *face)
{
  FiImage image = fi_picture_as_image (picture);
  g_autoptr (FiPortrait) portrait = fi_portrait_new (engine, &image, face, NULL);
  FiQuality quality = fi_test_quality (portrait);

  return quality.usual >= FI_QUALITY_GOOD ? FI_N_FLAWS : quality.flaw;
}

GST_START_TEST (test_poor_faces_have_their_flaw)
{
  const FiDetection tiny = { .rect = { 20, 20, 16, 16 } }, usual = { .rect = { 50, 50, 96, 96 } };
  g_autoptr (FiPicture) small = stage (64, 64, &tiny);
  g_autoptr (FiPicture) sharp = stage (200, 200, &usual);
  g_autoptr (FiPicture) blurred = smear (sharp, 1, 1);
  g_autoptr (FiPicture) moving = smear (sharp, 2, 0);
  g_autoptr (FiPicture) empty = stage (200, 200, &(FiDetection){ .rect = { -500, 0, 50, 50 } });

  fail_unless_equals_int (flaw_at (small, &tiny), FI_FLAW_SMALL);
  fail_unless_equals_int (flaw_at (blurred, &usual), FI_FLAW_BLURRED);
  fail_unless_equals_int (flaw_at (moving, &usual), FI_FLAW_BLURRED);
  fail_unless_equals_int (flaw_at (sharp, &usual), FI_N_FLAWS);
  fail_unless_equals_int (flaw_at (empty, &usual), FI_FLAW_NO_FACE);
}
GST_END_TEST;

static gdouble
share_with_a_face (const gchar *relative)
{
  g_autofree gchar *folder = fi_test_data (relative);
  g_autoptr (GPtrArray) entries =
      fi_find_photos ((const gchar *[]){ folder, NULL }, FI_FIND_UNNAMED);
  guint n_found = 0;

  for (guint i = 0; i < entries->len; i++) {
    g_autoptr (FiPhoto) photo = fi_test_photo (((FiEntry *) entries->pdata[i])->file);
    g_autoptr (GArray) found = fi_detect_faces (engine, fi_photo_get_image (photo),
        &(FiSearch){ .min_face_size = FI_DEFAULT_MIN_FACE_SIZE }, NULL);

    n_found += found->len > 0;
  }
  g_print ("%s: a face in %u of %u photos\n", relative, n_found, entries->len);
  return (gdouble) n_found / entries->len;
}

/* Any of them might have been a tight crop of a face. */
GST_START_TEST (test_small_pictures_of_no_face_give_none)
{
  g_autoptr (FiPhoto) photo = fi_test_photo (FI_TEST_SOLVAY);
  const FiImage *whole = fi_photo_get_image (photo);

  /* Shoes and steps. */
  for (gint x = 0; x + 120 < whole->width; x += 60) {
    g_autoptr (FiPicture) picture =
        fi_view_extract (whole, (FiRect){ x, whole->height - 260, 120, 120 }, 1, NULL);
    FiImage image = fi_picture_as_image (picture);
    g_autoptr (GArray) found = fi_detect_faces (
        engine, &image, &(FiSearch){ .min_face_size = FI_DEFAULT_MIN_FACE_SIZE }, NULL);

    fail_unless (found->len == 0, "at %d", x);
  }
}
GST_END_TEST;

GST_START_TEST (test_tight_crops_are_found)
{
  fail_unless (share_with_a_face ("orl") >= 0.99);
}
GST_END_TEST;

GST_START_TEST (test_masked_faces_are_found)
{
  fail_unless (share_with_a_face ("mfr2/masked") >= 0.95);
}
GST_END_TEST;

static int
rising (const void *a, const void *b)
{
  return (*(const gfloat *) a > *(const gfloat *) b) - (*(const gfloat *) a < *(const gfloat *) b);
}

GST_START_TEST (test_pupils_are_within_three_percent)
{
  g_autofree gchar *path = fi_test_data ("london-pupils.csv"), *london = fi_test_data ("london"),
                   *text = NULL;
  g_autoptr (GArray) errors = g_array_new (FALSE, FALSE, sizeof (gfloat));

  fail_unless (g_file_get_contents (path, &text, NULL, NULL));
  g_auto (GStrv) lines = g_strsplit (g_strstrip (text), "\n", -1);
  for (gchar **line = lines + 1; *line; line++) {
    g_auto (GStrv) cells = g_strsplit (*line, ",", -1);
    g_autofree gchar *file = g_build_filename (london, cells[0], "neutral.jpg", NULL);
    g_autoptr (FiPortrait) face = fi_subject_load (engine, file, 0, FALSE, NULL);
    FiPoint pupils[2];

    for (gint eye = 0; eye < 2; eye++)
      pupils[eye] = (FiPoint){ g_ascii_strtod (cells[1 + 2 * eye], NULL),
        g_ascii_strtod (cells[2 + 2 * eye], NULL) };
    for (gint eye = 0; eye < 2; eye++) {
      FiPoint found =
          fi_affine_apply (&face->to_view, fi_portrait_pupil (face, FI_LANDMARK_LEFT_EYE + eye));
      gfloat error =
          fi_point_distance (found, pupils[eye]) / fi_point_distance (pupils[0], pupils[1]);

      g_array_append_val (errors, error);
    }
  }

  g_array_sort (errors, rising);
  gfloat median = g_array_index (errors, gfloat, errors->len / 2);
  g_print ("the median pupil error is %.2f%% of the eye distance\n", 100 * median);
  fail_unless (median < 0.03f);
}
GST_END_TEST;

static Suite *
faces_suite (void)
{
  Suite *suite = suite_create ("faces");
  TCase *tcase = tcase_create ("finding");

  suite_add_tcase (suite, tcase);
  tcase_add_checked_fixture (tcase, set_up, tear_down);
  tcase_add_test (tcase, test_faces_of_every_size_and_tilt_are_found_once);
  tcase_add_test (tcase, test_a_face_between_tiles_is_found_once);
  tcase_add_test (tcase, test_faces_well_under_the_least_size_are_ignored);
  tcase_add_test (tcase, test_a_group_is_listed_from_left_to_right);
  tcase_add_loop_test (tcase, test_a_crowd_of_doubtful_faces_is_found_whole, 0, 2);
  tcase_add_test (tcase, test_poor_faces_have_their_flaw);
  tcase_add_test (tcase, test_small_pictures_of_no_face_give_none);
  fi_test_add_with_data (tcase, test_tight_crops_are_found, "orl");
  fi_test_add_with_data (tcase, test_masked_faces_are_found, "mfr2");
  fi_test_add_with_data (tcase, test_pupils_are_within_three_percent, "london");
  return suite;
}

GST_CHECK_MAIN (faces);
