#include "image/view.h"

#include <gst/video/video.h>
#include <math.h>

#include "support/support.h"

static const struct {
  FiFormat ours;
  GstVideoFormat theirs;
} formats[] = {
  { FI_FORMAT_I420, GST_VIDEO_FORMAT_I420 },
  { FI_FORMAT_YV12, GST_VIDEO_FORMAT_YV12 },
  { FI_FORMAT_NV12, GST_VIDEO_FORMAT_NV12 },
  { FI_FORMAT_NV21, GST_VIDEO_FORMAT_NV21 },
  { FI_FORMAT_YUY2, GST_VIDEO_FORMAT_YUY2 },
  { FI_FORMAT_UYVY, GST_VIDEO_FORMAT_UYVY },
  { FI_FORMAT_Y42B, GST_VIDEO_FORMAT_Y42B },
  { FI_FORMAT_Y444, GST_VIDEO_FORMAT_Y444 },
  { FI_FORMAT_RGB, GST_VIDEO_FORMAT_RGB },
  { FI_FORMAT_BGR, GST_VIDEO_FORMAT_BGR },
  { FI_FORMAT_RGBX, GST_VIDEO_FORMAT_RGBx },
  { FI_FORMAT_BGRX, GST_VIDEO_FORMAT_BGRx },
  { FI_FORMAT_XRGB, GST_VIDEO_FORMAT_xRGB },
  { FI_FORMAT_XBGR, GST_VIDEO_FORMAT_xBGR },
  { FI_FORMAT_GRAY8, GST_VIDEO_FORMAT_GRAY8 },
};

/* Each plane is a block of its own that ends with its last sample, so ASan sees any overrun. */
static FiImage
paint (guint format, gint width, gint height, const guint8 *components, GPtrArray *blocks)
{
  const GstVideoFormatInfo *info = gst_video_format_get_info (formats[format].theirs);
  FiImage image = { .format = formats[format].ours, .width = width, .height = height };

  for (guint c = 0; c < MIN (info->n_components, 3); c++) {
    gint plane = info->plane[c], step = info->pixel_stride[c];
    gint columns = GST_VIDEO_FORMAT_INFO_SCALE_WIDTH (info, c, width);
    gint rows = GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT (info, c, height);

    if (!image.planes[plane]) {
      gboolean pairs = info->n_planes == 1 && GST_VIDEO_FORMAT_INFO_IS_YUV (info);
      gint row_bytes = (pairs ? GST_ROUND_UP_2 (columns) : columns) * step;

      image.strides_bytes[plane] = row_bytes + 5;
      image.planes[plane] = g_malloc0 ((rows - 1) * (row_bytes + 5) + row_bytes);
      g_ptr_array_add (blocks, (gpointer) image.planes[plane]);
    }
    for (gint i = 0; i < rows * columns; i++)
      ((guint8 *) image.planes[plane])[i / columns * image.strides_bytes[plane] +
          i % columns * step + info->poffset[c]] = components[c];
  }
  return image;
}

GST_START_TEST (test_any_part_of_any_format_has_the_right_colour)
{
  static const guint8 rgb[] = { 200, 120, 40 }, yuv[] = { 132, 81, 169 };
  const GstVideoFormatInfo *info = gst_video_format_get_info (formats[__i__].theirs);
  gboolean grey = GST_VIDEO_FORMAT_INFO_IS_GRAY (info);
  g_autoptr (GRand) rand = fi_test_rand ();

  for (gint round = 0; round < 150; round++) {
    g_autoptr (GPtrArray) blocks = g_ptr_array_new_with_free_func (g_free);
    gint width = g_rand_int_range (rand, 1, round % 2 ? 5 : 90),
         height = g_rand_int_range (rand, 1, round % 3 ? 90 : 5);
    FiImage image =
        paint (__i__, width, height, GST_VIDEO_FORMAT_INFO_IS_YUV (info) ? yuv : rgb, blocks);
    FiRect rect = { g_rand_int_range (rand, -20, 90), g_rand_int_range (rand, -20, 90),
      g_rand_int_range (rand, 0, 120), g_rand_int_range (rand, 0, 120) };

    image.orientation = g_rand_int_range (rand, 0, 8);
    image.pixel_aspect = g_rand_double_range (rand, 0.5, 2);
    if (round % 5 == 0)
      image.crop = (FiBox){ width / 3, height / 3, width - width / 2, height - height / 2 };
    fail_unless (fi_view_check (&image, NULL));

    g_autoptr (FiPicture) picture =
        fi_view_extract (&image, rect, g_rand_double_range (rand, 0.05, 2), NULL);
    gint worst = 0;
    for (gint i = 0; i < picture->width * picture->height * 3; i++)
      worst = MAX (worst, ABS (picture->pixels[i / 3 * 4 + i % 3] - rgb[grey ? 0 : 2 - i % 3]));
    fail_unless (worst <= 6, "%s is off by %d in round %d", info->name, worst, round);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_spot_maps_back_to_where_it_is_stored)
{
  enum {
    WIDTH = 64,
    HEIGHT = 40,
    X = 10,
    Y = 6
  };
  /* Where EXIF and GStreamer's videoflip put the stored spot, for each orientation. */
  static const FiPoint shown[] = { { X, Y }, { HEIGHT - Y, X }, { WIDTH - X, HEIGHT - Y },
    { Y, WIDTH - X }, { WIDTH - X, Y }, { X, HEIGHT - Y }, { Y, X }, { HEIGHT - Y, WIDTH - X } };
  guint8 pixels[HEIGHT][WIDTH] = { { 0 } };
  FiImage image = { FI_FORMAT_GRAY8, WIDTH, HEIGHT, { pixels[0] }, { WIDTH },
    .orientation = __i__ };
  FiRect spot = fi_rect_around (shown[__i__], 2, 2);
  gint width, height;

  pixels[Y - 1][X - 1] = pixels[Y - 1][X] = pixels[Y][X - 1] = pixels[Y][X] = 255;
  g_autoptr (FiPicture) picture = fi_view_extract (&image, fi_view_bounds (&image), 1, NULL);
  g_autofree guint8 *grey =
      fi_view_extract_grey (&image, fi_view_bounds (&image), 1, &width, &height, NULL);
  gint at = shown[__i__].y * width + shown[__i__].x;
  fail_unless_equals_int (picture->pixels[4 * at], 255);
  fail_unless_equals_int (grey[at], 255);

  FiBox box = fi_view_rect_to_box (&image, spot);
  fail_unless (box.x == X - 1 && box.y == Y - 1 && box.w == 2 && box.h == 2);
  fail_unless (fi_rect_overlap (fi_view_box_to_rect (&image, box), spot) > 0.99f);
}
GST_END_TEST;

/* The BT.2100 signal for @light, where 1 is reference white, by GStreamer's own curves. */
static guint8
encode_hdr (FiTransfer transfer, gdouble light)
{
  if (transfer == FI_TRANSFER_PQ)
    return lround (
        255 * gst_video_transfer_function_encode (GST_VIDEO_TRANSFER_SMPTE2084, light * 0.0203));
  return lround (255 *
      gst_video_transfer_function_encode (
          GST_VIDEO_TRANSFER_ARIB_STD_B67, pow (light * 0.203, 1 / 1.2)));
}

GST_START_TEST (test_hdr_has_the_colours_of_its_sdr_original)
{
  /* From BT.709's primaries to BT.2020's, as in BT.2087. */
  static const gdouble widen[3][3] = { { 0.6274, 0.3293, 0.0433 }, { 0.0691, 0.9195, 0.0114 },
    { 0.0164, 0.0880, 0.8956 } };
  g_autoptr (GRand) rand = fi_test_rand ();

  for (gint round = 0; round < 500; round++) {
    guint8 sdr[3], hdr[3];
    FiImage image = { FI_FORMAT_RGB, 1, 1, { hdr }, { 3 }, .transfer = __i__ };
    gint level = g_rand_int_range (rand, 60, 150);

    for (gint c = 0; c < 3; c++)
      sdr[c] = level + g_rand_int_range (rand, -20, 21);
    for (gint c = 0; c < 3; c++) {
      gdouble light = 0;

      for (gint from = 0; from < 3; from++)
        light += widen[c][from] * pow (sdr[from] / 255.0, 2.4);
      hdr[c] = encode_hdr (__i__, light);
    }

    g_autoptr (FiPicture) picture = fi_view_extract (&image, fi_view_bounds (&image), 1, NULL);
    for (gint c = 0; c < 3; c++)
      fail_unless (ABS (picture->pixels[2 - c] - sdr[c]) <= 4, "%d became %d", sdr[c],
          picture->pixels[2 - c]);
  }
}
GST_END_TEST;

GST_START_TEST (test_bright_hdr_keeps_its_contrast)
{
  guint8 hdr[] = { encode_hdr (__i__, 2), encode_hdr (__i__, 3), encode_hdr (__i__, 4) };
  FiImage image = { FI_FORMAT_GRAY8, 3, 1, { hdr }, { 3 }, .transfer = __i__ };
  g_autoptr (FiPicture) picture = fi_view_extract (&image, fi_view_bounds (&image), 1, NULL);

  for (gint i = 0; i < 3; i++) {
    gdouble ratio = pow ((i + 2) / 3.0, 1 / 2.4);

    fail_unless (fabs (picture->pixels[4 * i] - ratio * picture->pixels[4]) <= 4);
  }
}
GST_END_TEST;

GST_START_TEST (test_hdr_brightness_is_that_of_sdr)
{
  static const guint8 neutral[] = { 128 };

  for (gint sdr = 30; sdr < 230; sdr++) {
    guint8 luma = 16 + lround (encode_hdr (__i__, pow (sdr / 255.0, 2.4)) * 219 / 255.0);
    FiImage image = { FI_FORMAT_I420, 1, 1, { &luma, neutral, neutral }, { 1, 1, 1 },
      .transfer = __i__ };
    gint width, height;
    g_autofree guint8 *grey =
        fi_view_extract_grey (&image, fi_view_bounds (&image), 1, &width, &height, NULL);

    fail_unless (fabs (*grey - (16 + sdr * 219 / 255.0)) <= 4, "%d became %d", sdr, *grey);
  }
}
GST_END_TEST;

/* libyuv's own sums and steps overflow past these sizes. */
GST_START_TEST (test_very_long_pictures_shrink_to_the_same_grey)
{
  const gint length = 70000;
  g_autofree guint8 *pixels = memset (g_malloc (length * 4), 250, length * 4);
  FiImage tall = { .width = 4, .height = length, .planes = { pixels }, .strides_bytes = { 4 } };
  FiImage wide = {
    .width = length, .height = 4, .planes = { pixels }, .strides_bytes = { length }
  };
  const FiImage *image = __i__ ? &tall : &wide;
  gint width, height;

  g_autofree guint8 *grey =
      fi_view_extract_grey (image, fi_view_bounds (image), 0.001f, &width, &height, NULL);
  for (gint i = 0; i < width * height; i++)
    fail_unless (ABS (grey[i] - 250) <= 3, "%d", grey[i]);
}
GST_END_TEST;

GST_START_TEST (test_an_image_that_contradicts_itself_is_refused)
{
  static const guint8 pixels[64];
  const FiImage sound = { .width = 8, .height = 8, .planes = { pixels }, .strides_bytes = { 8 } };
  FiImage images[] = { sound, sound, sound, sound, sound, sound, sound };
  const gchar *words[] = { "no pixels", "strides", "planes", "crop", "aspect", "orientation",
    "transfer" };
  GError *error = NULL;

  images[0].height = 0;
  images[1].strides_bytes[0] = 7;
  images[2].format = FI_FORMAT_I420;
  images[3].crop = (FiBox){ 4, 0, G_MAXINT, 1 };
  images[4].pixel_aspect = NAN;
  images[5].orientation = 8;
  images[6].transfer = FI_TRANSFER_HLG + 1;
  fail_unless (fi_view_check (&sound, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (images); i++) {
    fail_if (fi_view_check (&images[i], &error));
    fi_assert_error (&error, FI_ERROR_PARAMS, words[i]);
  }
}
GST_END_TEST;

static Suite *
view_suite (void)
{
  Suite *suite = suite_create ("view");
  TCase *tcase = tcase_create ("view");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (
      tcase, test_any_part_of_any_format_has_the_right_colour, 0, G_N_ELEMENTS (formats));
  tcase_add_loop_test (tcase, test_a_spot_maps_back_to_where_it_is_stored, 0, 8);
  tcase_add_loop_test (
      tcase, test_hdr_has_the_colours_of_its_sdr_original, FI_TRANSFER_PQ, FI_TRANSFER_HLG + 1);
  tcase_add_loop_test (
      tcase, test_bright_hdr_keeps_its_contrast, FI_TRANSFER_PQ, FI_TRANSFER_HLG + 1);
  tcase_add_loop_test (
      tcase, test_hdr_brightness_is_that_of_sdr, FI_TRANSFER_PQ, FI_TRANSFER_HLG + 1);
  tcase_add_loop_test (tcase, test_very_long_pictures_shrink_to_the_same_grey, 0, 2);
  tcase_add_test (tcase, test_an_image_that_contradicts_itself_is_refused);
  return suite;
}

GST_CHECK_MAIN (view);
