/* Copies outlive what they were made from. The sanitisers judge much of this. */
#include "image/planes.h"
#include "image/view.h"
#include "support/support.h"

#define FRAME_NS 40000000

static FiAnalyzer *
analyzer_of_grace (const FiScratch *folder, const FiImage *image)
{
  g_autofree gchar *path = g_build_filename (folder, "people.db", NULL);
  g_autoptr (FiGallery) gallery = fi_gallery_open (path, FI_OPEN_CREATE, NULL, NULL);
  FiAnalyzerParams params = FI_ANALYZER_PARAMS_INIT;

  fail_unless (
      fi_gallery_enroll_image (gallery, image, NULL, &(FiEnrollParams){ .name = "Grace" }, NULL));
  params.top = 1;

  g_autoptr (FiRoster) roster = fi_roster_new (path, NULL, NULL);
  FiAnalyzer *analyzer = fi_analyzer_new (&params, NULL);
  fail_unless (fi_roster_wait (roster, NULL, NULL));
  fi_analyzer_set_roster (analyzer, roster);
  return analyzer;
}

GST_START_TEST (test_results_and_events_outlive_their_analyzer)
{
  g_autoptr (FiScratch) folder = fi_scratch_new ();
  g_autoptr (FiPhoto) photo = fi_test_photo (FI_TEST_HOPPER);
  g_autoptr (FiFrame) frame = fi_frame_new (fi_photo_get_image (photo), 0);
  FiAnalyzer *analyzer = analyzer_of_grace (folder, &frame->image);
  const FiResult *lent = NULL;

  for (gint i = 0; i < 4; i++, frame->time_ns += FRAME_NS)
    lent = fi_analyzer_analyse_frame (analyzer, frame, NULL);

  g_autofree gchar *faces_then = fi_json_photo ("", lent);
  g_autoptr (FiResult) result = fi_result_copy (lent);

  lent = fi_analyzer_end_tracks (analyzer);
  fail_unless_equals_int (lent->n_events, 1);

  g_autofree gchar *event_then = fi_json_event ("", &lent->events[0], NULL);
  g_autoptr (GBytes) portrait_then = fi_image_to_jpeg (lent->events[0].portrait, NULL);
  FiResult *ending = fi_result_copy (lent);
  g_autoptr (FiEvent) event = fi_event_copy (&ending->events[0]);
  fi_result_free (ending);
  fi_analyzer_free (analyzer);

  g_autofree gchar *faces_now = fi_json_photo ("", result);
  g_autofree gchar *event_now = fi_json_event ("", event, NULL);
  g_autoptr (GBytes) portrait_now = fi_image_to_jpeg (event->portrait, NULL);
  fail_unless_equals_string (result->faces[0].candidates[0].name, "Grace");
  fail_unless_equals_string (faces_now, faces_then);
  fail_unless_equals_string (event_now, event_then);
  fail_unless (g_bytes_equal (portrait_now, portrait_then));
}
GST_END_TEST

static GBytes *
look_at (const FiImage *image)
{
  g_autoptr (FiPicture) picture = fi_view_extract (image, fi_view_bounds (image), 1, NULL);

  return g_bytes_new (picture->pixels, (gsize) picture->width * picture->height * 4);
}

/* With padded rows, stored from the top or from the bottom. */
GST_START_TEST (test_a_copy_of_any_format_looks_the_same)
{
  g_autoptr (GRand) rand = fi_test_rand ();

  for (FiFormat format = 0; format <= FI_FORMAT_BGR10A2; format++) {
    FiImage view = { .format = format,
      .width = g_rand_int_range (rand, 1, 20),
      .height = g_rand_int_range (rand, 1, 20),
      .orientation = g_rand_int_range (rand, 0, 8) };
    FiPlaneSize sizes[3];
    guint8 *blocks[3] = { NULL };

    for (guint i = 0, n_planes = fi_planes_measure (&view, sizes); i < n_planes; i++) {
      gint stride = sizes[i].row_bytes + 3, last_row = (sizes[i].n_rows - 1) * stride;

      blocks[i] = g_malloc (last_row + sizes[i].row_bytes);
      for (gint at = 0; at < last_row + sizes[i].row_bytes; at++)
        blocks[i][at] = g_rand_int (rand);
      view.planes[i] = blocks[i] + (__i__ ? last_row : 0);
      view.strides_bytes[i] = __i__ ? -stride : stride;
    }

    g_autoptr (GBytes) wanted = look_at (&view);
    g_autoptr (FiImage) copy = fi_image_copy (&view);
    for (gsize i = 0; i < G_N_ELEMENTS (blocks); i++)
      g_free (blocks[i]);

    g_autoptr (GBytes) found = look_at (copy);
    fail_unless (g_bytes_equal (found, wanted), "in format %d", format);
  }
}
GST_END_TEST

GST_START_TEST (test_pixels_must_fit_their_picture)
{
  static const guint8 pixels[64];
  g_autoptr (FiImage) image = fi_image_new (FI_FORMAT_NV12, 5, 3, pixels, 27, NULL);
  GError *error = NULL;

  fail_unless (image && image->planes[1] == image->planes[0] + 15);
  fail_if (fi_image_new (FI_FORMAT_NV12, 5, 3, pixels, 26, &error));
  fi_assert_error (&error, FI_ERROR_PARAMS, "27 bytes");
  fail_if (fi_image_new (FI_FORMAT_Y210, G_MAXINT, G_MAXINT, pixels, 64, &error));
  fi_assert_error (&error, FI_ERROR_PARAMS, "64 were given");
  fail_if (fi_image_new (FI_FORMAT_RGB, -1, 3, pixels, 0, &error));
  fi_assert_error (&error, FI_ERROR_PARAMS, "no pixels");
}
GST_END_TEST

GST_START_TEST (test_a_frame_keeps_the_boxes_of_people_last)
{
  g_autoptr (FiFrame) frame = fi_frame_new (&(FiImage){ 0 }, 0);

  for (gint i = 0; i < 4; i++)
    fi_frame_add_box (frame, &(FiBox){ .x = i }, i % 2 == 0);
  fail_unless (frame->has_boxes && frame->n_boxes == 4 && frame->n_people == 2);
  for (gint i = 0; i < 4; i++)
    fail_unless_equals_int (frame->boxes[i].x, ((gint[]){ 1, 3, 0, 2 })[i]);
}
GST_END_TEST

static Suite *
copies_suite (void)
{
  Suite *suite = suite_create ("copies");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_results_and_events_outlive_their_analyzer);
  tcase_add_loop_test (tcase, test_a_copy_of_any_format_looks_the_same, 0, 2);
  tcase_add_test (tcase, test_pixels_must_fit_their_picture);
  tcase_add_test (tcase, test_a_frame_keeps_the_boxes_of_people_last);
  return suite;
}

GST_CHECK_MAIN (copies)
